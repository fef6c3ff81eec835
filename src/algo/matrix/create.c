/* Making a matrix, from what a caller gives or from arrays that Kiln has computed. */
#include "algo/matrix/create.h"

#include "algo/common/arguments.h"
#include "algo/matrix/analysis.h"
#include "algo/matrix/storage.h"
#include "algo/matrix/triplets.h"
#include "algo/matrix/tuned.h"
#include "base/sized.h"

#include <stdatomic.h>

static void destroy(void *object)
{
    kiln_matrix *matrix = object;
    for (size_t i = 0; i < COUNT_OF(matrix->retained); i++)
        if (matrix->retained[i])
            clReleaseMemObject(matrix->retained[i]);
}

const kiln_object_kind matrix_kind = {sizeof matrix_kind, sizeof(kiln_matrix), destroy};

static bool is_own(kiln *k, const char *call, const kiln_matrix *matrix)
{
    if (!report_status(k) && !kiln_object_is(k, matrix, &matrix_kind))
        kiln_fail(k, call, CL_INVALID_VALUE, "the matrix is none of this kiln's");
    return !kiln_status(k);
}

bool matrix_is_usable(kiln *k, const char *call, const kiln_matrix *matrix)
{
    struct error error = {0};
    if (!is_own(k, call, matrix))
        return false;
    algo_check_queue(k, matrix->device, &error);
    return !report_error(k, call, &error);
}

const kiln_matrix_info *kiln_matrix_describe(kiln *k, const kiln_matrix *matrix)
{
    return is_own(k, __func__, matrix) ? &matrix->info : NULL;
}

static kiln_matrix *begin(kiln *k)
{
    static atomic_uint_fast64_t made;
    kiln_matrix *matrix = kiln_object_create(k, &matrix_kind);
    if (matrix)
        *matrix = (kiln_matrix){.k = k, .device = kiln_device(k), .identity = ++made};
    return matrix;
}

static kiln_matrix *finish(kiln_matrix *matrix, const char *call, const struct matrix_tuning *trial,
                           struct error *error)
{
    kiln *k = matrix->k;
    if (!report_error(k, call, error))
        analysis_divide(matrix, trial);
    if (!kiln_status(k))
        return matrix;
    kiln_release(k, matrix);
    return NULL;
}

static void check_count(const char *name, size_t count, struct error *error)
{
    if (count == 0 || count > MATRIX_MOST_ROWS)
        error_set(error, CL_INVALID_VALUE, "the matrix has %zu %s, not 1 to %zu", count, name,
                  MATRIX_MOST_ROWS);
}

static cl_int take_sizes(kiln_matrix *matrix, const kiln_matrix_options *options,
                         struct error *error)
{
    const kiln_device_info *device = kiln_device_describe(matrix->k);
    kiln_matrix_info *info = &matrix->info;
    info->type = options->type;
    if (!info->type)
        info->type = kiln_type_scalar(options->values_buffer
                                          ? kiln_buffer_type(matrix->k, options->values_buffer)
                                          : options->values_array.type);
    info->row_count = options->row_count;
    info->column_count = options->column_count ? options->column_count : options->row_count;
    if (info->type != KILN_FLOAT && info->type != KILN_DOUBLE)
        error_set(error, CL_INVALID_VALUE, "the type must be KILN_FLOAT or KILN_DOUBLE");
    if (info->type == KILN_DOUBLE && !device->has_double)
        error_set(error, CL_INVALID_OPERATION, "%s has no double precision; use f32", device->name);
    check_count("rows", info->row_count, error);
    check_count("columns", info->column_count, error);
    matrix->tuning.for_gpu = tuning_is_for_gpu(matrix->k, options->tuned_for, error);
    return algo_check_queue(matrix->k, matrix->device, error);
}

static void take_dense(kiln_matrix *matrix, const kiln_matrix_options *options,
                       struct given_array values, struct error *error)
{
    kiln_matrix_info *info = &matrix->info;
    info->layout = KILN_LAYOUT_DENSE;
    info->entry_count = info->row_count * info->column_count;
    matrix->given_pitch = options->pitch ? options->pitch : info->column_count;
    if (matrix->given_pitch < info->column_count || matrix->given_pitch > UINT32_MAX)
        error_set(error, CL_INVALID_VALUE, "the pitch is %zu, but a row has %zu elements",
                  matrix->given_pitch, info->column_count);
    else
        storage_take_values(matrix, values, error);
}

static void take_csr(kiln_matrix *matrix, const kiln_matrix_options *options,
                     struct given_array values, struct error *error)
{
    kiln_matrix_info *info = &matrix->info;
    struct given_array starts = {"row_starts", options->row_starts, options->row_starts_buffer};
    struct given_array columns = {"columns", options->columns, options->columns_buffer};
    info->layout = KILN_LAYOUT_CSR;
    storage_check_given(matrix->k, starts, error);
    storage_check_given(matrix->k, columns, error);
    if (options->pitch)
        error_set(error, CL_INVALID_VALUE, "a pitch is for dense matrices only");
    storage_take_indexes(matrix, &info->row_starts, starts, info->row_count + 1, error);
    if (error->code || analysis_survey_rows(matrix, error))
        return;
    if (options->entry_count && options->entry_count != info->entry_count)
        error_set(error, CL_INVALID_VALUE, "entry_count is %zu, but row_starts ends with %zu",
                  options->entry_count, info->entry_count);
    storage_take_values(matrix, values, error);
    storage_take_indexes(matrix, &info->columns, columns, info->entry_count, error);
    if (!error->code)
        analysis_check_columns(matrix, error);
}

static void take_arrays(kiln_matrix *matrix, const char *call, const kiln_matrix_options *options,
                        struct error *error)
{
    struct given_array values = {"values", NULL, options->values_buffer};
    algo_take_input("values", options->values_array, matrix->info.type, &values.host, error);
    if (storage_check_given(matrix->k, values, error))
        return;
    if (options->rows || options->rows_buffer)
        triplets_take(matrix, call, options, values, error);
    else if (options->row_starts || options->row_starts_buffer || options->columns ||
             options->columns_buffer)
        take_csr(matrix, options, values, error);
    else
        take_dense(matrix, options, values, error);
}

kiln_matrix *matrix_create(kiln *k, const char *call, const kiln_matrix_options *options,
                           const struct matrix_tuning *trial)
{
    struct error error = {0};
    kiln_matrix_options own;
    kiln_matrix *matrix = begin(k);
    if (!matrix)
        return NULL;
    if (!sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_matrix_options, tuned_for),
                    &error) &&
        !take_sizes(matrix, &own, &error))
        take_arrays(matrix, call, &own, &error);
    return finish(matrix, call, trial, &error);
}

kiln_matrix *kiln_matrix_create(kiln *k, const kiln_matrix_options *options)
{
    return matrix_create(k, __func__, options, NULL);
}

kiln_matrix *matrix_adopt(kiln *k, kiln_matrix_info arrays, cl_device_type tuned_for)
{
    struct error error = {0};
    kiln_matrix *matrix = begin(k);
    const cl_mem buffers[] = {arrays.values, arrays.row_starts, arrays.columns};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (matrix)
            kiln_object_keep(k, matrix, buffers[i]);
        else
            kiln_release(k, buffers[i]);
    if (!matrix)
        return NULL;
    matrix->info = arrays;
    matrix->given_pitch = arrays.column_count;
    matrix->tuning.for_gpu = tuning_is_for_gpu(k, tuned_for, &error);
    if (arrays.layout == KILN_LAYOUT_CSR)
        analysis_survey_rows(matrix, &error);
    else
        kiln_check(k, "clFinish", clFinish(kiln_queue(k)));
    return finish(matrix, "kiln_matrix_create", NULL, &error);
}
