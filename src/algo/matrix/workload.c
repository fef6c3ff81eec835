/* The matrices on which the tuner times and checks the candidates. The product of the
 * matrix and a vector is what is timed. */
#include "algo/matrix/workload.h"

#include "algo/matrix/create.h"
#include "algo/matrix/tuned.h"

#include <stdlib.h>

#define STENCIL_POINTS 7

struct matrix_workload {
    kiln *k;
    const struct matrix_tuning *changes;
    kiln_matrix_options options;
    void *values, *x;
    void *product, *found; /* the right result, and a candidate's */
    cl_mem x_buffer, y_buffer;
    uint32_t *columns, *row_starts;
    size_t vector_size; /* in bytes */
};

static void put(const struct matrix_workload *workload, void *array, size_t index, int number)
{
    if (workload->options.type == KILN_DOUBLE)
        ((double *)array)[index] = number;
    else
        ((float *)array)[index] = (float)number;
}

/* Sets an entry, and returns its share of the row's product. No entry is zero. */
static int put_entry(struct matrix_workload *workload, size_t index, size_t column)
{
    int entry = case_number(index) + 5;
    put(workload, workload->values, index, entry);
    return entry * (case_number(column) + 5);
}

static void fill_dense(struct matrix_workload *workload)
{
    size_t n = workload->options.row_count;
    for (size_t row = 0; row < n; row++) {
        int sum = 0;
        for (size_t column = 0; column < n; column++)
            sum += put_entry(workload, row * n + column, column);
        put(workload, workload->product, row, sum);
    }
}

/* The 7-point stencil on a cube. The last point of a row or layer is a neighbour of the next one's
 * first. */
static void fill_stencil(struct matrix_workload *workload, size_t side)
{
    size_t n = workload->options.row_count, layer = side * side;
    uint32_t index = 0, *starts = workload->row_starts;
    for (size_t row = 0; row < n; row++) {
        const size_t columns[STENCIL_POINTS] = {row - layer, row - side, row - 1,    row,
                                                row + 1,     row + side, row + layer};
        int sum = 0;
        starts[row] = index;
        for (size_t i = 0; i < STENCIL_POINTS; i++) {
            if (columns[i] >= n)
                continue;
            workload->columns[index] = (uint32_t)columns[i];
            sum += put_entry(workload, index++, columns[i]);
        }
        put(workload, workload->product, row, sum);
    }
    starts[n] = index;
}

/* The matrix is larger than the device's caches, unless that does not fit. */
static cl_int make_system(struct matrix_workload *workload, const struct matrix_class *class,
                          struct error *error)
{
    bool is_csr = class->is_csr;
    kiln *k = workload->k;
    kiln_matrix_options *options = &workload->options;
    const kiln_device_info *device = kiln_device_describe(k);
    bool is_large = device_is_gpu(k) && device->max_allocation >= UINT64_C(1) << 30;
    size_t side = is_large ? 160 : 100, element = kiln_type_size(options->type);
    size_t n = is_csr ? side * side * side : (size_t)LEAST_DENSE_ROWS << is_large;
    size_t entries = n * (is_csr ? STENCIL_POINTS : n);
    options->row_count = n;
    workload->vector_size = n * element;
    workload->values = calloc(entries, element);
    workload->x = calloc(n, element);
    workload->product = calloc(n, element);
    workload->found = calloc(n, element);
    workload->columns = is_csr ? calloc(entries, sizeof(uint32_t)) : NULL;
    workload->row_starts = is_csr ? calloc(n + 1, sizeof(uint32_t)) : NULL;
    if (!workload->values || !workload->x || !workload->product || !workload->found ||
        (is_csr && (!workload->columns || !workload->row_starts)))
        return error_out_of_memory(error);
    for (size_t i = 0; i < n; i++)
        put(workload, workload->x, i, case_number(i) + 5);
    if (is_csr) {
        fill_stencil(workload, side);
        options->row_starts = workload->row_starts;
        entries = options->row_starts[n];
        options->columns_buffer =
            kiln_buffer_from(k, KILN_UINT, sizeof(uint32_t), entries, workload->columns);
    } else {
        fill_dense(workload);
    }
    options->values_buffer = kiln_buffer_from(k, options->type, element, entries, workload->values);
    workload->x_buffer = kiln_buffer_from(k, options->type, element, n, workload->x);
    workload->y_buffer = kiln_zeros(k, options->type, n);
    return CL_SUCCESS;
}

static void launch(void *state, struct tune_candidate *candidate)
{
    const struct matrix_workload *workload = state;
    kiln_matrix_multiply(workload->k, 1, candidate->built, workload->x_buffer, 0,
                         workload->y_buffer, KILN_MULTIPLY_OPTIONS(.when = KILN_ASYNC()));
}

/* A matrix builds a kernel at its first launch. */
static void build(void *state, struct tune_candidate *candidate)
{
    const struct matrix_workload *workload = state;
    candidate->built = matrix_create(workload->k, "kiln_tune_case", &workload->options,
                                     &workload->changes[candidate->info.index]);
    launch(state, candidate);
}

static void reset(void *state, struct tune_candidate *candidate)
{
    (void)candidate;
    const struct matrix_workload *workload = state;
    kiln_fill_typed(workload->k, workload->y_buffer, 0, KILN_UNTYPED, &(cl_uint){0},
                    sizeof(cl_uint), workload->vector_size, NULL);
}

static bool check(void *state, struct tune_candidate *candidate)
{
    (void)candidate;
    const struct matrix_workload *workload = state;
    return !kiln_read(workload->k, workload->y_buffer, workload->found, workload->vector_size) &&
           memcmp(workload->found, workload->product, workload->vector_size) == 0;
}

void matrix_workload_run(const struct tuning_case *tuning_case,
                         const struct tune_benchmark *benchmark, struct tune_result *result,
                         struct error *error)
{
    struct matrix_workload workload = {.k = benchmark->trial,
                                       .changes = tuning_candidates(benchmark->trial, tuning_case),
                                       .options = *KILN_MATRIX_OPTIONS(.type = tuning_case->type)};
    if (!make_system(&workload, tuning_case->details, error))
        benchmark_run(&(struct tune_benchmark){benchmark->trial, &workload, build, reset, launch,
                                               check, benchmark->progress, benchmark->user_data},
                      result, error);
    void *all[] = {workload.values, workload.columns, workload.row_starts,
                   workload.x,      workload.product, workload.found};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        free(all[i]);
}
