/* Checking a matrix, putting it on the device, and dividing its rows among groups. */
#include "algo/solve/matrix.h"

#include "algo/common/arguments.h"
#include "base/array.h"

#include <sys/param.h>

/* Leaves room for an index that has gone one stride past the end. */
#define MOST_ENTRIES ((size_t)UINT32_MAX - (1 << 20))

/* On a GPU, the most products that one work-item adds up. */
#define MOST_PRODUCTS_PER_ITEM 64

static void check_one_of(const kiln *k, const char *name, const void *host, cl_mem buffer,
                         struct error *error)
{
    algo_check_host(k, name, host, error);
    if (!host == !buffer)
        error_set(error, CL_INVALID_VALUE, "give either %s or %s_buffer%s", name, name,
                  host ? ", not both" : "");
}

/* Checks that the matrix fits the device, before anything is read or allocated. Sizes are bytes. */
static cl_int check_fits(const kiln_solver *solver, double largest_array, double all_arrays,
                         struct error *error)
{
    const kiln_device_info *device = kiln_device_describe(solver->k);
    double vectors = (double)solver_offset(solver, solver->vector_count);
    double largest = MAX(largest_array, vectors), all = all_arrays + vectors;
    bool fits_at_all = all <= (double)device->global_memory;
    if (fits_at_all && largest <= (double)device->max_allocation)
        return error->code;
    return error_set(error, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                     "the matrix is too large for %s: it needs %.4g MB %s, and the limit is %.4g "
                     "MB; try %sa device with more memory",
                     device->name, (fits_at_all ? largest : all) / 1e6,
                     fits_at_all ? "in one buffer" : "with its vectors",
                     (double)(fits_at_all ? device->max_allocation : device->global_memory) / 1e6,
                     solver_is_double(solver) ? "f32, or " : "");
}

static cl_mem keep(kiln_solver *solver, cl_mem buffer)
{
    return kiln_object_keep(solver->k, solver, buffer);
}

/* One of the matrix's arrays, in host memory or in a buffer. */
struct matrix_array {
    const char *name;
    const void *host;
    cl_mem buffer;
    kiln_type type;
    size_t count;
};

static cl_mem take_array(kiln_solver *solver, struct matrix_array array, struct error *error)
{
    kiln *k = solver->k;
    if (error->code)
        return NULL;
    if (!array.buffer)
        return keep(solver, kiln_buffer_from(k, array.type, 0, MAX(array.count, 1),
                                             array.count ? array.host : NULL));
    if (algo_check_buffer(k, array.name, array.buffer, array.type, array.count, error))
        return NULL;
    cl_mem *slot = solver->matrix.retained;
    while (*slot)
        slot++;
    clRetainMemObject(*slot = array.buffer);
    return array.buffer;
}

/* Rows are uploaded to aligned addresses, where the widest loads work. */
static void upload_dense(kiln_solver *solver, const void *values, size_t length, size_t pitch)
{
    struct solver_matrix *matrix = &solver->matrix;
    size_t n = solver->n, size = solver_bytes(solver, (n - 1) * pitch + length);
    matrix->values =
        keep(solver, kiln_buffer_from(solver->k, solver->type, 0, n * matrix->pitch, NULL));
    if (pitch == matrix->pitch)
        kiln_write(solver->k, matrix->values, values, size);
    else
        kiln_rectangle_write(solver->k, matrix->values, values, size,
                             KILN_RECTANGLE(.extent = {solver_bytes(solver, length), n, 1},
                                            .from.row_pitch = solver_bytes(solver, pitch),
                                            .to.row_pitch = solver_bytes(solver, matrix->pitch)),
                             NULL);
}

static void prepare_dense(kiln_solver *solver, const kiln_solver_options *options,
                          struct error *error)
{
    struct solver_matrix *matrix = &solver->matrix;
    const struct solver_tuning *tuning = &solver->tuning;
    size_t n = solver->n, length = n + options->augmented;
    size_t pitch = options->pitch ? options->pitch : length;
    if (pitch < length || pitch > UINT32_MAX)
        error_set(error, CL_INVALID_VALUE, "the pitch is %zu, but a row has %zu elements", pitch,
                  length);
    matrix->is_augmented = options->augmented;
    matrix->pitch = options->values ? kiln_round_up(length, tuning->width) : pitch;
    double bytes = (double)n * (double)solver_bytes(solver, matrix->pitch);
    if (check_fits(solver, options->values ? bytes : 0, bytes, error))
        return;
    if (options->values)
        upload_dense(solver, options->values, length, pitch);
    else
        matrix->values =
            take_array(solver,
                       (struct matrix_array){"values_buffer", NULL, options->values_buffer,
                                             solver->type, (n - 1) * pitch + length},
                       error);
    matrix->is_aligned = matrix->values && matrix->pitch % tuning->width == 0 &&
                         algo_is_aligned(matrix->values, solver_bytes(solver, tuning->width));
    matrix->partition =
        partition_units(solver->k, howmany(n, tuning->group / tuning->lanes * tuning->rows),
                        tuning->groups_per_compute_unit);
}

static cl_int check_row_starts(const uint32_t *starts, size_t n, struct error *error)
{
    if (starts[0] != 0)
        error_set(error, CL_INVALID_VALUE, "row_starts[0] is %u, but must be 0", starts[0]);
    for (size_t row = 0; row < n && !error->code; row++)
        if (starts[row + 1] < starts[row])
            error_set(error, CL_INVALID_VALUE, "row_starts[%zu] is less than the one before it",
                      row + 1);
    if (starts[n] > MOST_ENTRIES)
        error_set(error, CL_INVALID_VALUE, "the matrix has %u entries, and the limit is %zu",
                  starts[n], MOST_ENTRIES);
    return error->code;
}

/* Each piece of a long row is a start and a length among the entries. */
typedef ARRAY(cl_uint2) piece_array;

static struct block split_long_row(const uint32_t *starts, unsigned row, unsigned piece_length,
                                   piece_array *pieces)
{
    struct block block = {.row = row, .start = (unsigned)pieces->count};
    for (unsigned at = starts[row]; at < starts[row + 1]; at += piece_length, block.length++)
        ARRAY_PUSH(pieces, (cl_uint2){{at, MIN(piece_length, starts[row + 1] - at)}});
    return block;
}

/* The block that starts at row `first`; it has no rows if that row is too long for one. A GPU's
 * group gives each row equally many work-items, so a long row must not sit among many others. */
static struct block gather_rows(const kiln_solver *solver, const uint32_t *starts, unsigned first)
{
    const struct solver_tuning *tuning = &solver->tuning;
    size_t most_entries = tuning->group * tuning->items;
    size_t most_rows = tuning->for_gpu ? tuning->group : most_entries;
    size_t longest = 0, lanes = tuning->group;
    struct block block = {.row = first, .start = starts[first]};
    for (size_t row = first; row < solver->n && block.rows < most_rows; row++) {
        size_t length = starts[row + 1] - starts[row];
        longest = MAX(longest, length);
        if ((block.rows + 1) * lanes > tuning->group)
            lanes /= 2;
        if (block.length + length > most_entries ||
            (tuning->for_gpu && block.rows && longest > lanes * MOST_PRODUCTS_PER_ITEM))
            break;
        block.rows++;
        block.length += (unsigned)length;
    }
    return block;
}

static void divide_rows(kiln_solver *solver, const uint32_t *starts, struct error *error)
{
    kiln *k = solver->k;
    struct solver_matrix *matrix = &solver->matrix;
    /* Where rows are short a block runs out of work-items first, and needs less local memory. */
    if (solver->tuning.for_gpu)
        solver->tuning.items =
            MIN(solver->tuning.items, MAX(howmany(starts[solver->n], solver->n), 4));
    unsigned piece_length = (unsigned)(solver->tuning.group * solver->tuning.items);
    ARRAY(struct block) blocks = {0};
    piece_array pieces = {0};
    for (unsigned row = 0; row < solver->n;) {
        struct block block = gather_rows(solver, starts, row);
        if (!block.rows)
            block = split_long_row(starts, row, piece_length, &pieces);
        ARRAY_PUSH(&blocks, block);
        row += MAX(block.rows, 1);
    }
    matrix->partition = partition_units(k, blocks.count, solver->tuning.groups_per_compute_unit);
    matrix->piece_count = pieces.count;
    if (blocks.failed || pieces.failed)
        error_out_of_memory(error);
    else
        matrix->blocks = keep(solver, kiln_buffer_from(k, KILN_UNTYPED, sizeof *blocks.items,
                                                       blocks.count, blocks.items));
    if (matrix->piece_count && !error->code) {
        matrix->pieces = keep(solver, kiln_buffer_from(k, KILN_UNTYPED, sizeof *pieces.items,
                                                       pieces.count, pieces.items));
        matrix->piece_sums =
            keep(solver, kiln_zeros(k, KILN_UNTYPED, matrix->piece_count * sizeof(double)));
    }
    ARRAY_FREE(&blocks);
    ARRAY_FREE(&pieces);
}

static void take_csr(kiln_solver *solver, const kiln_solver_options *options,
                     const uint32_t *starts, struct error *error)
{
    struct solver_matrix *matrix = &solver->matrix;
    size_t entries = starts[solver->n];
    double values = (double)solver_bytes(solver, entries);
    double indices = (double)((entries + solver->n) * sizeof *starts);
    if (check_fits(solver, values, values + indices, error))
        return;
    matrix->values =
        take_array(solver,
                   (struct matrix_array){"values_buffer", options->values, options->values_buffer,
                                         solver->type, entries},
                   error);
    matrix->columns = take_array(solver,
                                 (struct matrix_array){"columns_buffer", options->columns,
                                                       options->columns_buffer, KILN_UINT, entries},
                                 error);
    if (!error->code)
        divide_rows(solver, starts, error);
}

static void prepare_csr(kiln_solver *solver, const kiln_solver_options *options,
                        struct error *error)
{
    size_t count = solver->n + 1;
    check_one_of(solver->k, "row_starts", options->row_starts, options->row_starts_buffer, error);
    check_one_of(solver->k, "columns", options->columns, options->columns_buffer, error);
    if (options->pitch || options->augmented)
        error_set(error, CL_INVALID_VALUE, "pitch and augmented are for dense matrices only");
    check_fits(solver, 0, 0, error);
    solver->matrix.row_starts =
        take_array(solver,
                   (struct matrix_array){"row_starts_buffer", options->row_starts,
                                         options->row_starts_buffer, KILN_UINT, count},
                   error);
    if (error->code || kiln_status(solver->k))
        return;
    struct buffer storage = {0};
    void *copy = options->row_starts ? NULL : buffer_extend(&storage, count * sizeof(uint32_t));
    const uint32_t *starts = options->row_starts ? options->row_starts : copy;
    if (!starts)
        error_out_of_memory(error);
    else if (!(copy &&
               kiln_read(solver->k, options->row_starts_buffer, copy, count * sizeof *starts)) &&
             !check_row_starts(starts, solver->n, error))
        take_csr(solver, options, starts, error);
    buffer_free(&storage);
}

cl_int matrix_prepare(kiln_solver *solver, const kiln_solver_options *options, struct error *error)
{
    check_one_of(solver->k, "values", options->values, options->values_buffer, error);
    if (options->row_starts || options->row_starts_buffer || options->columns ||
        options->columns_buffer)
        prepare_csr(solver, options, error);
    else
        prepare_dense(solver, options, error);
    return error->code ? error->code : kiln_status(solver->k);
}
