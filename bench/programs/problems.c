/* Finite volumes for diffusion and convection, finite elements for elasticity, and a dense matrix.
 */
#include "problems.h"

#include "assembly.h"

#include <math.h>
#include <string.h>

#define JUMP 1000.0
#define POISSONS_RATIO 0.3
#define CORNERS 8
#define ELEMENT_UNKNOWNS 24

/* On cells of size one, with zeros around the grid. */
typedef struct transport {
    const char *name;
    size_t dimensions;
    size_t block;      /* the side of a checkerboard's fields; 0 for one material */
    double anisotropy; /* diffusion along the first axis is so many times that along the others */
    double wind;       /* the greatest speed of a flow that circles in the first two axes */
    double mass;       /* added to the diagonal, as by an implicit time step */
} transport;

static const transport transports[] = {{"poisson-2d", 2, .anisotropy = 1},
                                       {"poisson-3d", 3, .anisotropy = 1},
                                       {"jumps-2d", 2, .block = 37, .anisotropy = 1},
                                       {"jumps-3d", 3, .block = 13, .anisotropy = 1},
                                       {"anisotropic", 2, .anisotropy = 1000},
                                       {"convection-2d", 2, .anisotropy = 1, .wind = 2},
                                       {"convection-3d", 3, .anisotropy = 1, .wind = 2},
                                       {"time-step", 3, .anisotropy = 1, .mass = 6}};

static double conductivity(const transport *problem, const size_t *cell)
{
    size_t block = problem->block;
    return block && (cell[0] / block + cell[1] / block + cell[2] / block) % 2 ? JUMP : 1;
}

static double velocity(const matrix_recipe *self, const size_t *cell, size_t axis)
{
    double x = (2 * (double)cell[0] + 1) / (double)self->side - 1;
    double y = (2 * (double)cell[1] + 1) / (double)self->side - 1;
    const double flow[] = {y * (1 - x * x), -x * (1 - y * y), 0};
    return ((const transport *)self->details)->wind * flow[axis];
}

/* A face has the harmonic mean of its cells' conductivities, and takes the flow from upwind. */
static size_t transport_row(const matrix_recipe *self, size_t row, uint32_t *columns,
                            double *values)
{
    const transport *problem = self->details;
    const size_t side = self->side, strides[] = {1, side, side * side};
    const size_t cell[] = {row % side, row / side % side, row / side / side};
    double own = conductivity(problem, cell), diagonal = problem->mass;
    size_t length = 0, middle = 0;
    for (size_t face = 0; face < 2 * self->dimensions; face++) {
        if (face == self->dimensions)
            middle = length++;
        bool ahead = face >= self->dimensions;
        size_t axis = ahead ? face - self->dimensions : self->dimensions - 1 - face;
        size_t next[] = {cell[0], cell[1], cell[2]};
        bool inside = cell[axis] != (ahead ? side - 1 : 0);
        next[axis] = ahead ? cell[axis] + 1 : cell[axis] - 1;
        double other = inside ? conductivity(problem, next) : own;
        double weight = 2 * own * other / (own + other) * (axis == 0 ? problem->anisotropy : 1) +
                        fmax(0, (ahead ? -1 : 1) * velocity(self, cell, axis));
        diagonal += weight;
        if (inside) {
            columns[length] = (uint32_t)(ahead ? row + strides[axis] : row - strides[axis]);
            values[length++] = -weight;
        }
    }
    columns[middle] = (uint32_t)row;
    values[middle] = diagonal;
    return length;
}

/* The integral over a unit cube of the derivative of corner a's trilinear function along axis i,
 * times that of corner b's along axis j. A corner's bits are its coordinates. */
static double gradient_integral(size_t a, size_t i, size_t b, size_t j)
{
    double product = 1;
    for (size_t axis = 0; axis < 3; axis++) {
        double slope_a = a >> axis & 1 ? 1 : -1, slope_b = b >> axis & 1 ? 1 : -1;
        if (axis == i && axis == j)
            product *= slope_a * slope_b;
        else if (axis == i || axis == j)
            product *= (axis == i ? slope_a : slope_b) / 2;
        else
            product *= slope_a * slope_b > 0 ? 1.0 / 3 : 1.0 / 6;
    }
    return product;
}

typedef struct element {
    double stiffness[ELEMENT_UNKNOWNS][ELEMENT_UNKNOWNS];
} element;

/* For a Young's modulus of one. */
static element make_element(void)
{
    const double mu = 0.5 / (1 + POISSONS_RATIO);
    const double lambda = 2 * mu * POISSONS_RATIO / (1 - 2 * POISSONS_RATIO);
    element made;
    for (size_t row = 0; row < ELEMENT_UNKNOWNS; row++)
        for (size_t column = 0; column <= row; column++) {
            size_t a = row / 3, i = row % 3, b = column / 3, j = column % 3;
            double sum =
                lambda * gradient_integral(a, i, b, j) + mu * gradient_integral(a, j, b, i);
            for (size_t axis = 0; axis < 3 && i == j; axis++)
                sum += mu * gradient_integral(a, axis, b, axis);
            made.stiffness[row][column] = made.stiffness[column][row] = sum;
        }
    return made;
}

/* A cube of side³ free nodes. One more layer, before the first along x, is clamped. */
static size_t elasticity_row(const matrix_recipe *self, size_t row, uint32_t *columns,
                             double *values)
{
    const element *cube = self->details;
    const long side = (long)self->side, node = (long)row / 3;
    const long place[] = {node % side, node / side % side, node / side / side};
    size_t length = 0;
    for (long around = 0; around < 27; around++) {
        const long step[] = {around % 3 - 1, around / 3 % 3 - 1, around / 9 - 1};
        bool is_free = true;
        for (size_t axis = 0; axis < 3; axis++)
            is_free = is_free && place[axis] + step[axis] >= 0 && place[axis] + step[axis] < side;
        for (size_t j = 0; j < 3 && is_free; j++) {
            long neighbour = node + (step[2] * side + step[1]) * side + step[0];
            columns[length] = (uint32_t)(3 * (size_t)neighbour + j);
            values[length++] = 0;
        }
        /* The node is corner `a` of one element, where the neighbour may be corner `b`. */
        for (size_t a = 0; a < CORNERS && is_free; a++) {
            size_t b = 0;
            bool shared = true;
            for (size_t axis = 0; axis < 3; axis++) {
                long own = (long)(a >> axis & 1), other = own + step[axis];
                long origin = place[axis] - own;
                shared = shared && (other == 0 || other == 1) && origin < side - 1 &&
                         (origin >= 0 || axis == 0);
                b |= (size_t)(other == 1) << axis;
            }
            for (size_t j = 0; j < 3 && shared; j++)
                values[length - 3 + j] += cube->stiffness[3 * a + row % 3][3 * b + j];
        }
    }
    return length;
}

static size_t full_row(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)row, (void)values;
    for (size_t i = 0; i < self->n; i++)
        columns[i] = (uint32_t)i;
    return self->n;
}

linear_system problem_named(const char *name, size_t side)
{
    if (strcmp(name, "dense") == 0) {
        linear_system system =
            assemble(&(matrix_recipe){.n = side, .longest = side, .row = full_row}, true);
        free(system.row_starts);
        free(system.columns);
        system.row_starts = system.columns = NULL;
        return system;
    }
    matrix_recipe recipe = {.longest = 81, .writes_values = true, .side = side};
    if (strcmp(name, "elasticity") == 0) {
        const element cube = make_element();
        recipe.n = 3 * side * side * side;
        recipe.row = elasticity_row;
        recipe.details = &cube;
        return assemble(&recipe, true);
    }
    for (const transport *found = transports; found < transports + COUNT_OF(transports); found++)
        if (strcmp(found->name, name) == 0) {
            recipe.n = side * side * (found->dimensions == 3 ? side : 1);
            recipe.row = transport_row;
            recipe.dimensions = found->dimensions;
            recipe.details = found;
            return assemble(&recipe, true);
        }
    fail("'%s' is no problem", name);
}
