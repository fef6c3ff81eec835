/* Choosing a library and a way of pivoting, and keeping the factorisation within the memory. */
#include "algo/direct/direct.h"

#include "algo/direct/factors.h"
#include "algo/direct/matching.h"
#include "algo/direct/refine.h"
#include "os/machine.h"

#include <stdlib.h>

/* SuperLU counts the bytes of its panels, and COLAMD its workspace, in ints. */
#define MOST_ROWS 6000000
#define MOST_ENTRIES 800000000

/* The arrays as fetched and as converted, with the vectors of the scaling and the refinement. */
#define BYTES_PER_ENTRY 24.0
#define BYTES_PER_ROW 128.0

/* With more than this share of its entries, a matrix has all but dense factors. */
#define DENSE_SHARE 0.25

/* A pattern counts as symmetric if this share of its entries have a mirror image. */
#define SYMMETRIC_SHARE 0.7

/* Factors are unstable if they solve a trial system with a larger backward error than this. */
#define MOST_TRIAL_ERROR 1e-11

bool direct_has_memory(double bytes)
{
    return bytes <= (double)os_memory_size() / 2 && os_can_allocate((size_t)bytes);
}

static void drop_factors(struct direct_solver *direct)
{
    if (direct->factors)
        direct->factors->factoriser->release(direct->factors);
    free(direct->factors);
    direct->factors = NULL;
}

/* After a failure, only the verdict is kept. */
static void set_status(struct direct_solver *direct, enum direct_status status)
{
    direct->status = status;
    if (status == DIRECT_READY)
        return;
    if (status == DIRECT_TOO_LARGE && direct->cost.bytes > 0)
        buffer_format(&direct->reason, "the factors would take about %.3g GB, which is too much",
                      direct->cost.bytes / 1e9);
    else if (status == DIRECT_TOO_LARGE)
        buffer_add_text(&direct->reason, "the matrix is too large to factorise");
    else if (status == DIRECT_SINGULAR)
        buffer_add_text(&direct->reason, "the matrix is singular");
    drop_factors(direct);
    host_matrix_free(&direct->matrix);
    refinement_free(direct->refinement);
    direct->refinement = NULL;
}

bool direct_admits(struct direct_solver *direct, size_t n, size_t entries)
{
    direct->spare_row = SIZE_MAX;
    if (n > MOST_ROWS || entries > MOST_ENTRIES ||
        !direct_has_memory(BYTES_PER_ENTRY * (double)entries + BYTES_PER_ROW * (double)n))
        set_status(direct, DIRECT_TOO_LARGE);
    return direct->status == DIRECT_READY;
}

static int compare_rows(const void *one, const void *other)
{
    return *(const int *)one - *(const int *)other;
}

static bool has_entry(const struct host_matrix *matrix, int row, int column)
{
    const int *starts = matrix->starts + column;
    return bsearch(&row, matrix->rows + starts[0], (size_t)(starts[1] - starts[0]), sizeof row,
                   compare_rows);
}

/* Diagonal pivots give such a matrix far smaller factors. */
static bool suits_diagonal_pivots(const struct host_matrix *matrix)
{
    int mirrored = 0;
    for (int own = 0; own < matrix->n; own++) {
        if (!has_entry(matrix, own, own))
            return false;
        for (int place = matrix->starts[own]; place < matrix->starts[own + 1]; place++)
            mirrored += has_entry(matrix, own, matrix->rows[place]);
    }
    return mirrored - matrix->n >= SYMMETRIC_SHARE * (host_matrix_entries(matrix) - matrix->n);
}

static enum direct_status plan_factors(struct direct_solver *direct, struct factors wanted)
{
    drop_factors(direct);
    struct factors *factors = direct->factors = calloc(1, wanted.factoriser->size);
    if (!factors)
        return DIRECT_TOO_LARGE;
    *factors = wanted;
    factors->matrix = &direct->matrix;
    enum direct_status status = wanted.factoriser->plan(factors, &direct->reason);
    direct->cost = factors->cost;
    return status || direct_has_memory(direct->cost.bytes) ? status : DIRECT_TOO_LARGE;
}

static enum direct_status plan(struct direct_solver *direct, const struct matrix_arrays *arrays)
{
    struct host_matrix *matrix = &direct->matrix;
    direct->spare_row = SIZE_MAX;
    direct->refinement = refinement_create(arrays->n);
    if (!direct->refinement || !host_matrix_make(matrix, arrays) ||
        !matching_find_spare_row(matrix, &direct->spare_row))
        return DIRECT_TOO_LARGE;
    if (direct->spare_row != SIZE_MAX)
        return DIRECT_SINGULAR;
    bool is_dense = host_matrix_entries(matrix) > DENSE_SHARE * matrix->n * matrix->n;
    bool keeps_diagonal = !is_dense && suits_diagonal_pivots(matrix);
    return plan_factors(
        direct, (struct factors){.factoriser = is_dense ? &dense_factoriser : &sparse_factoriser,
                                 .pivoting = keeps_diagonal ? PIVOTING_DIAGONAL : PIVOTING_PARTIAL,
                                 .is_rough = true});
}

void direct_plan(struct direct_solver *direct, const struct matrix_arrays *arrays)
{
    set_status(direct, plan(direct, arrays));
}

static enum direct_status factorise_with(struct direct_solver *direct, enum pivoting pivoting)
{
    const struct factoriser *factoriser = direct->factors->factoriser;
    enum direct_status status = DIRECT_READY;
    if (direct->factors->is_rough || direct->factors->pivoting != pivoting)
        status =
            plan_factors(direct, (struct factors){.factoriser = factoriser, .pivoting = pivoting});
    else if (!direct_has_memory(direct->cost.bytes))
        status = DIRECT_TOO_LARGE;
    return status ? status : factoriser->factorise(direct->factors);
}

/* Diagonal pivots are not checked as they are taken, so that the fill is as predicted. If they turn
 * out too small, the work is done again. */
void direct_factorise(struct direct_solver *direct)
{
    if (direct->status != DIRECT_READY || direct->is_factorised)
        return;
    enum pivoting pivoting = direct->factors->pivoting;
    enum direct_status status = factorise_with(direct, pivoting);
    if (pivoting == PIVOTING_DIAGONAL &&
        (status == DIRECT_SINGULAR ||
         (status == DIRECT_READY && !(refine_trial(direct) <= MOST_TRIAL_ERROR))))
        status = factorise_with(direct, PIVOTING_PARTIAL);
    direct->is_factorised = status == DIRECT_READY;
    set_status(direct, status);
}

void direct_free(struct direct_solver *direct)
{
    drop_factors(direct);
    host_matrix_free(&direct->matrix);
    refinement_free(direct->refinement);
    buffer_free(&direct->reason);
    *direct = (struct direct_solver){0};
}
