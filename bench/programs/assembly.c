/* Counts a matrix's rows, and then writes them, on all cores. */
#include "assembly.h"

#include "parallel.h"

#include <stdlib.h>
#include <string.h>

/* Sets the keys of the values and of b apart from those that a recipe uses. */
#define VALUE_KEYS (UINT64_C(1) << 62)
#define VECTOR_KEYS (UINT64_C(1) << 63)

typedef struct assembly {
    const matrix_recipe *recipe;
    linear_system system;
} assembly;

/* Before the entries have their memory, this only leaves each row's length after its start. */
static void make_rows(void *context, size_t first, size_t end)
{
    const matrix_recipe *recipe = ((assembly *)context)->recipe;
    const linear_system *system = &((assembly *)context)->system;
    /* Not zeroed, since one long row would make every range pay for it. */
    uint32_t *columns = malloc(recipe->longest * sizeof *columns);
    double *values = malloc(recipe->longest * sizeof *values);
    if (!columns || !values)
        fail("there is no memory for a row");
    for (size_t row = first; row < end; row++) {
        size_t length = recipe->row(recipe, row, columns, values);
        if (!system->values) {
            system->row_starts[row + 1] = (uint32_t)length;
            continue;
        }
        size_t start = system->row_starts[row];
        memcpy(system->columns + start, columns, length * sizeof *columns);
        for (size_t i = 0; i < length; i++)
            system_put(system, system->values, start + i,
                       recipe->writes_values ? values[i]
                                             : 2 * random_fraction(VALUE_KEYS + start + i) - 1);
        system_put(system, system->b, row, 2 * random_fraction(VECTOR_KEYS + row) - 1);
    }
    free(columns);
    free(values);
}

linear_system assemble(const matrix_recipe *recipe, bool is_double)
{
    assembly work = {recipe,
                     {.is_double = is_double,
                      .element_size = is_double ? sizeof(double) : sizeof(float),
                      .n = recipe->n,
                      .row_starts = allocate_zeros(recipe->n + 1, sizeof(uint32_t))}};
    linear_system *system = &work.system;
    in_parallel(system->n, make_rows, &work);
    for (size_t row = 1; row <= system->n; row++)
        system->row_starts[row] = (uint32_t)(system->entries += system->row_starts[row]);
    if (system->entries == 0 || system->entries > INT32_MAX)
        fail("a matrix of %zu entries is beyond the benchmarks", system->entries);
    system->columns = allocate_zeros(system->entries, sizeof(uint32_t));
    system->values = allocate_zeros(system->entries, system->element_size);
    system->b = allocate_zeros(system->n, system->element_size);
    in_parallel(system->n, make_rows, &work);
    return *system;
}
