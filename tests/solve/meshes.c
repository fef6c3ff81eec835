/* Systems from meshes and graphs. Each is a list of triplets first, so entries repeat. */
#include "solve/meshes.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

struct triplet_list {
    size_t count;
    uint32_t *rows, *columns;
    double *values;
};

static struct triplet_list list_for(size_t most)
{
    return (struct triplet_list){0, scratch_keep(calloc(most, sizeof(uint32_t))),
                                 scratch_keep(calloc(most, sizeof(uint32_t))), numbers(most)};
}

static void add(struct triplet_list *list, size_t row, size_t column, double value)
{
    list->rows[list->count] = (uint32_t)row;
    list->columns[list->count] = (uint32_t)column;
    list->values[list->count++] = value;
}

static struct system assemble(kiln_type type, size_t n, const struct triplet_list *list)
{
    struct system system = {type,
                            n,
                            scratch_keep(calloc(n + 2, sizeof(uint32_t))),
                            scratch_keep(calloc(list->count + 1, sizeof(uint32_t))),
                            numbers(list->count),
                            numbers(n)};
    for (size_t i = 0; i < list->count; i++)
        system.starts[list->rows[i] + 2]++;
    for (size_t row = 0; row < n; row++) {
        system.starts[row + 2] += system.starts[row + 1];
        system.b[row] = sin((double)(row * row + 1));
    }
    for (size_t i = 0; i < list->count; i++) {
        uint32_t place = system.starts[list->rows[i] + 1]++;
        system.columns[place] = list->columns[i];
        system.values[place] = list->values[i];
    }
    system_scale(&system, 1, 1);
    return system;
}

static double conductivity(const struct diffusion *problem, const size_t *cell)
{
    return problem->jump > 0 && (cell[0] / 7 + cell[1] / 7 + cell[2] / 7) % 2 ? problem->jump : 1;
}

static void add_cell(struct triplet_list *list, const struct diffusion *problem, size_t row)
{
    const size_t *sides = problem->sides, strides[] = {1, sides[0], sides[0] * sides[1]};
    const size_t cell[] = {row % sides[0], row / sides[0] % sides[1], row / strides[2]};
    double diagonal = 0;
    for (size_t face = 0; face < 6; face++) {
        size_t axis = face / 2, next[] = {cell[0], cell[1], cell[2]};
        next[axis] += face % 2 ? 1 : SIZE_MAX;
        bool is_inside = next[axis] < sides[axis];
        double weight =
            fmin(conductivity(problem, cell), conductivity(problem, is_inside ? next : cell));
        weight *= axis == 0 && problem->anisotropy > 0 ? problem->anisotropy : 1;
        weight += face == 0 ? problem->wind : 0;
        weight -= face == 1 && problem->is_centred ? problem->wind : 0;
        if (is_inside)
            add(list, row, face % 2 ? row + strides[axis] : row - strides[axis], -weight);
        if (is_inside || (!problem->is_insulated && sides[axis] > 1))
            diagonal += weight;
    }
    add(list, row, row, diagonal);
}

struct system mesh_diffusion(struct diffusion problem)
{
    size_t n = 1;
    for (size_t axis = 0; axis < 3; axis++)
        n *= problem.sides[axis] = MAX(problem.sides[axis], 1);
    struct triplet_list list = list_for(7 * n);
    for (size_t row = 0; row < n; row++)
        add_cell(&list, &problem, row);
    struct system system = assemble(problem.type, n, &list);
    for (size_t row = 0; row < n && problem.is_insulated; row++)
        system.b[row] = (row > n - 1 - row) - (row < n - 1 - row);
    return system;
}

struct system mesh_springs(size_t side)
{
    struct triplet_list list = list_for(side * side * 9 * 8);
    for (size_t point = 0; point < side * side; point++)
        for (int around = 0; around < 9; around++) {
            const int step[] = {around % 3 - 1, around / 3 - 1};
            long x = (long)(point % side) + step[0], y = (long)(point / side) + step[1];
            if (around == 4 || x >= (long)side || y < 0 || y >= (long)side)
                continue;
            for (size_t i = 0; i < 4; i++) {
                int product = step[i / 2] * step[i % 2];
                double stiffness = step[0] && step[1] ? product / 2.0 : product;
                add(&list, 2 * point + i / 2, 2 * point + i % 2, stiffness);
                if (x >= 0)
                    add(&list, 2 * point + i / 2, 2 * ((size_t)y * side + (size_t)x) + i % 2,
                        -stiffness);
            }
        }
    return assemble(KILN_DOUBLE, 2 * side * side, &list);
}

struct system graph_laplacian(size_t n, size_t hub, double shift, uint64_t *seed)
{
    size_t edges = 4 * n + hub;
    struct triplet_list list = list_for(2 * edges + n);
    double *degrees = numbers(n);
    for (size_t i = 0; i < edges; i++) {
        size_t from = i < hub ? 0 : i % n, to = (from + 1 + random_below(seed, n - 1)) % n;
        add(&list, from, to, -1);
        add(&list, to, from, -1);
        degrees[from]++;
        degrees[to]++;
    }
    for (size_t row = 0; row < n; row++)
        add(&list, row, row, degrees[row] + shift);
    return assemble(KILN_DOUBLE, n, &list);
}
