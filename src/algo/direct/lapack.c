/* Dense LU factors with partial pivoting, by LAPACK. */
#include "algo/direct/factors.h"
#include "os/loading.h"

#include <stdlib.h>

#define LIBRARY "liblapack.so.3"

struct dense_factors {
    struct factors base;
    void (*dgetrf)(const int *rows, const int *columns, double *a, const int *pitch, int *pivots,
                   int *info);
    /* Fortran passes the length of a string after all other arguments. */
    void (*dgetrs)(const char *transposed, const int *n, const int *count, const double *a,
                   const int *pitch, const int *pivots, double *b, const int *b_pitch, int *info,
                   size_t transposed_length);
    double *values;
    int *pivots;
};

static enum direct_status plan(struct factors *base, struct buffer *reason)
{
    struct dense_factors *factors = (struct dense_factors *)base;
    const struct os_function functions[] = {{"dgetrf_", &factors->dgetrf},
                                            {"dgetrs_", &factors->dgetrs},
                                            {"dlacn2_", &base->estimate_norm}};
    const char *failure = os_load_functions(LIBRARY, functions, COUNT_OF(functions));
    if (failure) {
        buffer_format(reason, "LAPACK cannot be loaded (%s)", failure);
        return DIRECT_UNAVAILABLE;
    }
    base->is_rough = false;
    double n = base->matrix->n;
    base->cost = (struct direct_cost){.operations = 2 * n * n * n / 3, .bytes = 8 * n * (n + 1)};
    return DIRECT_READY;
}

static enum direct_status factorise(struct factors *base)
{
    struct dense_factors *factors = (struct dense_factors *)base;
    const struct host_matrix *matrix = base->matrix;
    size_t n = (size_t)matrix->n;
    factors->values = calloc(n * n, sizeof *factors->values);
    factors->pivots = calloc(n, sizeof *factors->pivots);
    if (!factors->values || !factors->pivots)
        return DIRECT_TOO_LARGE;
    for (size_t column = 0; column < n; column++)
        for (int place = matrix->starts[column]; place < matrix->starts[column + 1]; place++)
            factors->values[column * n + (size_t)matrix->rows[place]] = matrix->values[place];
    int info;
    factors->dgetrf(&matrix->n, &matrix->n, factors->values, &matrix->n, factors->pivots, &info);
    return info ? DIRECT_SINGULAR : DIRECT_READY;
}

static void solve(struct factors *base, double *x, bool transposed)
{
    const struct dense_factors *factors = (struct dense_factors *)base;
    const int *n = &base->matrix->n, one = 1;
    int info;
    factors->dgetrs(transposed ? "T" : "N", n, &one, factors->values, n, factors->pivots, x, n,
                    &info, 1);
}

static void release(struct factors *base)
{
    struct dense_factors *factors = (struct dense_factors *)base;
    free(factors->values);
    free(factors->pivots);
}

const struct factoriser dense_factoriser = {.size = sizeof(struct dense_factors),
                                            .plan = plan,
                                            .factorise = factorise,
                                            .solve = solve,
                                            .release = release};
