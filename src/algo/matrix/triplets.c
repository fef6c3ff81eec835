/* Matrices that are given as triplets. */
#include "algo/matrix/triplets.h"

#include "algo/common/arguments.h"
#include "algo/matrix/analysis.h"
#include "algo/matrix/job.h"

#include <stdio.h>

static cl_int check_array(const kiln_matrix *matrix, struct given_array array, kiln_type type,
                          struct error *error)
{
    char name[32];
    snprintf(name, sizeof name, "%s_buffer", array.name);
    if (!storage_check_given(matrix->k, array, error) && array.buffer)
        algo_check_buffer(matrix->k, name, array.buffer, type, matrix->triplet_count, error);
    return error->code;
}

static cl_mem on_device(struct matrix_job *job, struct given_array array, kiln_type type,
                        size_t count)
{
    if (array.buffer)
        return array.buffer;
    cl_mem copy = job_scratch(job, type, count);
    kiln_write(job->k, copy, array.host, count * kiln_type_size(type));
    return copy;
}

static cl_mem own_buffer(struct matrix_job *job, kiln_matrix *matrix, kiln_type type, size_t count)
{
    return kiln_object_keep(job->k, matrix, job_result(job, type, count));
}

static cl_uint read_index(kiln *k, cl_mem indexes, size_t i)
{
    cl_uint index = 0;
    cl_mem copy = kiln_scratch(k, KILN_UNTYPED, sizeof index); /* the host may lack access */
    kiln_copy(k, copy, 0, indexes, i * sizeof index, sizeof index, NULL);
    kiln_read(k, copy, &index, sizeof index);
    kiln_release(k, copy);
    return index;
}

static cl_mem checked_keys(struct matrix_job *job, const kiln_matrix *matrix, cl_mem rows,
                           cl_mem columns)
{
    const kiln_matrix_info *info = &matrix->info;
    size_t count = matrix->triplet_count;
    cl_mem keys = job_scratch(job, KILN_ULONG, count), fault = job_fault_word(job);
    kiln_run(job->k, job_kernel(job, "make_keys"), job_range(job, count), count, kiln_untyped(rows),
             kiln_untyped(columns), info->row_count, info->column_count, column_bits(info), keys,
             fault);
    cl_uint i;
    if (job_read_fault(job, fault, &i))
        job_fail(job, CL_INVALID_VALUE,
                 "triplet %u has row %d and column %d, but the matrix has rows 0 to %zu and "
                 "columns 0 to %zu",
                 i, (cl_int)read_index(job->k, rows, i), (cl_int)read_index(job->k, columns, i),
                 info->row_count - 1, info->column_count - 1);
    return keys;
}

static void sort_keys(struct matrix_job *job, kiln_matrix *matrix, cl_mem keys)
{
    kiln *k = job->k;
    size_t count = matrix->triplet_count, *entries = &matrix->info.entry_count;
    matrix->triplet_order = own_buffer(job, matrix, KILN_UINT, count);
    kiln_sort(k, keys,
              KILN_SORT_OPTIONS(.permutation = matrix->triplet_order, .when = KILN_ASYNC()));
    cl_mem firsts = job_scratch(job, KILN_UINT, count);
    kiln_select(k, keys, firsts, KILN_UNIQUE, entries, KILN_SELECT_OPTIONS(.map = "i"));
    if (*entries == count)
        return;
    matrix->triplet_starts = own_buffer(job, matrix, KILN_UINT, *entries);
    kiln_copy(k, matrix->triplet_starts, 0, firsts, 0, *entries * sizeof(cl_uint), KILN_ASYNC());
}

static void make_pattern(struct matrix_job *job, kiln_matrix *matrix, cl_mem keys)
{
    kiln_matrix_info *info = &matrix->info;
    size_t count = info->entry_count;
    cl_uint most_repeats = job_most_terms(job);
    cl_mem rows = job_scratch(job, KILN_UINT, count), fault = job_fault_word(job);
    info->row_starts = own_buffer(job, matrix, KILN_UINT, info->row_count + 1);
    info->columns = own_buffer(job, matrix, KILN_UINT, count);
    kiln_run(job->k, job_kernel(job, "split_keys"), job_range(job, count), count, keys,
             column_bits(info), matrix->triplet_order, buffer_or_null(matrix->triplet_starts),
             matrix->triplet_count, most_repeats, rows, info->columns, fault);
    kiln_run(job->k, job_kernel(job, "find_starts"), job_range(job, info->row_count + 1),
             info->row_count + 1, rows, count, info->row_starts);
    cl_uint i;
    if (job_read_fault(job, fault, &i))
        job_fail(job, CL_INVALID_OPERATION,
                 "the place of triplet %u has more than the %u triplets that %s can add up", i,
                 most_repeats, job->device->name);
}

void triplets_take_values(kiln_matrix *matrix, const char *call, struct given_array values,
                          struct error *error)
{
    kiln *k = matrix->k;
    const kiln_matrix_info *info = &matrix->info;
    size_t count = matrix->triplet_count;
    if (!check_array(matrix, values, info->type, error) && values.buffer &&
        algo_overlap(k, values.buffer, count * kiln_type_size(info->type), info->values,
                     storage_value_bytes(info)))
        error_set(error, CL_MEM_COPY_OVERLAP, "the triplets' values overlap the matrix's own");
    struct matrix_job *job = error->code ? NULL : job_begin(work_on(matrix, call), info->type);
    if (!job)
        return;
    kiln_run(k, job_kernel(job, "add_triplets"), job_range(job, info->entry_count),
             info->entry_count, matrix->triplet_order, buffer_or_null(matrix->triplet_starts),
             count, on_device(job, values, info->type, count), info->values);
    job_wait(job);
    kiln_release(k, job);
}

void triplets_take(kiln_matrix *matrix, const char *call, const kiln_matrix_options *options,
                   struct given_array values, struct error *error)
{
    kiln *k = matrix->k;
    kiln_matrix_info *info = &matrix->info;
    struct given_array rows = {"rows", options->rows, options->rows_buffer};
    struct given_array columns = {"columns", options->columns, options->columns_buffer};
    size_t count = matrix->triplet_count = options->entry_count;
    info->layout = KILN_LAYOUT_CSR;
    if (options->row_starts || options->row_starts_buffer)
        error_set(error, CL_INVALID_VALUE, "give either rows or row_starts, not both");
    if (options->pitch)
        error_set(error, CL_INVALID_VALUE, "a pitch is for dense matrices only");
    if (count > MATRIX_MOST_ENTRIES)
        error_set(error, CL_INVALID_VALUE, "the matrix has %zu triplets, and the limit is %zu",
                  count, MATRIX_MOST_ENTRIES);
    check_array(matrix, rows, KILN_UINT, error);
    check_array(matrix, columns, KILN_UINT, error);
    check_array(matrix, values, info->type, error);
    struct matrix_job *job = error->code ? NULL : job_begin(work_on(matrix, call), info->type);
    if (!job)
        return;
    cl_mem keys = checked_keys(job, matrix, on_device(job, rows, KILN_UINT, count),
                               on_device(job, columns, KILN_UINT, count));
    sort_keys(job, matrix, keys);
    make_pattern(job, matrix, keys);
    info->values = own_buffer(job, matrix, info->type, info->entry_count);
    kiln_release(k, job);
    if (kiln_status(k))
        return;
    triplets_take_values(matrix, call, values, error);
    analysis_survey_rows(matrix, error);
}
