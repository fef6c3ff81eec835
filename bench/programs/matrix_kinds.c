/* The pattern of each kind of matrix. */
#include "matrix_kinds.h"

#include "assembly.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

#define HALF_BAND 16
#define MEAN_LENGTH 16
#define EXPONENT 0.8 /* the degree of a graph's r-th vertex falls with r to this power */
#define ROWS_FOR_A_FILLED_ONE 8
#define WINDOW 20000 /* the columns that a filled row among empty ones draws from */

static size_t stencil(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    const size_t strides[] = {1, self->side, self->side * self->side};
    size_t length = 0;
    for (size_t axis = self->dimensions; axis-- > 0;)
        if (row / strides[axis] % self->side > 0)
            columns[length++] = (uint32_t)(row - strides[axis]);
    columns[length++] = (uint32_t)row;
    for (size_t axis = 0; axis < self->dimensions; axis++)
        if (row / strides[axis] % self->side < self->side - 1)
            columns[length++] = (uint32_t)(row + strides[axis]);
    return length;
}

/* Every unknown of the 27 nodes around the row's. */
static size_t hexahedra(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    size_t side = self->side, unknowns = self->n / (side * side * side), node = row / unknowns;
    size_t length = 0, x = node % side, y = node / side % side, z = node / side / side;
    for (size_t k = z ? z - 1 : 0; k <= z + 1 && k < side; k++)
        for (size_t j = y ? y - 1 : 0; j <= y + 1 && j < side; j++)
            for (size_t i = x ? x - 1 : 0; i <= x + 1 && i < side; i++)
                for (size_t unknown = 0; unknown < unknowns; unknown++)
                    columns[length++] =
                        (uint32_t)(((k * side + j) * side + i) * unknowns + unknown);
    return length;
}

static size_t columns_between(size_t first, size_t end, uint32_t *columns)
{
    for (size_t column = first; column < end; column++)
        columns[column - first] = (uint32_t)column;
    return end - first;
}

static size_t banded(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    return columns_between(row < HALF_BAND ? 0 : row - HALF_BAND,
                           row + HALF_BAND < self->n ? row + HALF_BAND + 1 : self->n, columns);
}

static size_t dense_row(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    return row == self->n / 3 ? columns_between(0, self->n, columns)
                              : stencil(self, row, columns, values);
}

/* Of a row's `draw`-th random number. */
static uint64_t key(size_t row, size_t draw)
{
    return (uint64_t)row << 30 | draw;
}

static int compare_columns(const void *a, const void *b)
{
    return (*(const uint32_t *)a > *(const uint32_t *)b) -
           (*(const uint32_t *)a < *(const uint32_t *)b);
}

static size_t sort_without_repeats(uint32_t *columns, size_t length)
{
    qsort(columns, length, sizeof *columns, compare_columns);
    size_t kept = 0;
    for (size_t i = 0; i < length; i++)
        if (kept == 0 || columns[i] != columns[kept - 1])
            columns[kept++] = columns[i];
    return kept;
}

static size_t draw_between(size_t row, size_t first, size_t end, uint32_t *columns)
{
    size_t length = 1 + random_bits(key(row, 0)) % (2 * MEAN_LENGTH - 1);
    for (size_t i = 0; i < length; i++)
        columns[i] = (uint32_t)(first + random_bits(key(row, i + 2)) % (end - first));
    return sort_without_repeats(columns, length);
}

static size_t scattered(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    return draw_between(row, 0, self->n, columns);
}

static size_t empty_rows(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    if (random_bits(key(row, 1)) % ROWS_FOR_A_FILLED_ONE != 0)
        return 0;
    return draw_between(row, row < WINDOW / 2 ? 0 : row - WINDOW / 2,
                        row + WINDOW / 2 < self->n ? row + WINDOW / 2 : self->n, columns);
}

/* A directed graph. Both degrees follow the power law, and the hubs lie anywhere. */
static size_t power_law(const matrix_recipe *self, size_t row, uint32_t *columns, double *values)
{
    (void)values;
    double n = (double)self->n, rank = (double)(1 + random_bits(key(row, 0)) % self->n);
    double degree = MEAN_LENGTH * (1 - EXPONENT) * pow(rank / n, -EXPONENT);
    size_t length = (size_t)fmin(degree + random_fraction(key(row, 1)), n);
    for (size_t i = 0; i < length; i++) {
        double target = n * pow(random_fraction(key(row, i + 2)), 1 / (1 - EXPONENT));
        columns[i] = (uint32_t)(random_bits(key(self->n, (size_t)target)) % self->n);
    }
    return sort_without_repeats(columns, length);
}

static const struct kind {
    const char *name;
    size_t (*row)(const matrix_recipe *self, size_t row, uint32_t *columns, double *values);
    size_t mean_length, dimensions, unknowns; /* the last is for each point of the grid */
} kinds[] = {{"stencil-2d", stencil, 5, 2, 1},
             {"stencil-3d", stencil, 7, 3, 1},
             {"stencil-27", hexahedra, 27, 3, 1},
             {"block-fem", hexahedra, 81, 3, 3},
             {"banded", banded, 2 * HALF_BAND + 1, 1, 1},
             {"power-law", power_law, MEAN_LENGTH, 1, 1},
             {"dense-row", dense_row, 6, 2, 1},
             {"empty-rows", empty_rows, MEAN_LENGTH / ROWS_FOR_A_FILLED_ONE, 1, 1},
             {"random", scattered, MEAN_LENGTH, 1, 1}};

linear_system matrix_of_kind(const char *kind, size_t entries, bool is_double)
{
    for (const struct kind *found = kinds; found < kinds + COUNT_OF(kinds); found++) {
        if (strcmp(found->name, kind) != 0)
            continue;
        double points = (double)entries / (double)(found->mean_length * found->unknowns);
        matrix_recipe recipe = {.n = found->unknowns,
                                .row = found->row,
                                .side = (size_t)ceil(pow(points, 1 / (double)found->dimensions)),
                                .dimensions = found->dimensions};
        for (size_t axis = 0; axis < found->dimensions; axis++)
            recipe.n *= recipe.side;
        recipe.longest = recipe.n + 2 * found->mean_length + 2 * (size_t)MEAN_LENGTH;
        return assemble(&recipe, is_double);
    }
    fail("'%s' is no kind of matrix", kind);
}
