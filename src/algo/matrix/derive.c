/* The public calls that make a matrix, or a list of its rows, from other matrices. */
#include "algo/common/arguments.h"
#include "algo/matrix/job.h"
#include "algo/matrix/storage.h"

static void need_csr(const kiln_matrix *matrix, const char *name, struct error *error)
{
    if (matrix->info.layout != KILN_LAYOUT_CSR)
        error_set(error, CL_INVALID_VALUE, "%s is dense; kiln_matrix_convert() gives it as CSR",
                  name);
}

kiln_matrix *kiln_matrix_product(kiln *k, const kiln_matrix *a, const kiln_matrix *b)
{
    struct error error = {0};
    if (!matrix_is_usable(k, __func__, a) || !matrix_is_usable(k, __func__, b))
        return NULL;
    need_csr(a, "A", &error);
    need_csr(b, "B", &error);
    if (a->info.column_count != b->info.row_count)
        error_set(&error, CL_INVALID_VALUE, "A has %zu columns, but B has %zu rows",
                  a->info.column_count, b->info.row_count);
    if (a->info.type != b->info.type)
        error_set(&error, CL_INVALID_VALUE, "A holds %s, but B holds %s",
                  kiln_type_name(a->info.type), kiln_type_name(b->info.type));
    if (report_error(k, __func__, &error))
        return NULL;
    return matrix_adopt(k, arrays_product(work_on(a, __func__), &a->info, &b->info),
                        matrix_tuned_for(a));
}

kiln_matrix *kiln_matrix_transpose(kiln *k, const kiln_matrix *matrix)
{
    if (!matrix_is_usable(k, __func__, matrix))
        return NULL;
    return matrix_adopt(k, arrays_transpose(work_on(matrix, __func__), &matrix->info, NULL),
                        matrix_tuned_for(matrix));
}

kiln_matrix *kiln_matrix_convert(kiln *k, const kiln_matrix *matrix, kiln_type type,
                                 kiln_matrix_layout layout)
{
    struct error error = {0};
    if (!matrix_is_usable(k, __func__, matrix))
        return NULL;
    const kiln_matrix_info *info = &matrix->info;
    const kiln_device_info *device = kiln_device_describe(k);
    if (type != KILN_UNTYPED && type != KILN_FLOAT && type != KILN_DOUBLE)
        error_set(&error, CL_INVALID_VALUE,
                  "the type must be KILN_FLOAT, KILN_DOUBLE or KILN_UNTYPED");
    if (type == KILN_DOUBLE && !device->has_double)
        error_set(&error, CL_INVALID_OPERATION, "%s has no double precision; use f32",
                  device->name);
    if ((unsigned)layout > KILN_LAYOUT_CSR)
        error_set(&error, CL_INVALID_VALUE, "the layout must be KILN_LAYOUT_SAME, _DENSE or _CSR");
    if (report_error(k, __func__, &error))
        return NULL;
    return matrix_adopt(k,
                        arrays_convert(work_on(matrix, __func__), info, type ? type : info->type,
                                       layout ? layout : info->layout),
                        matrix_tuned_for(matrix));
}

cl_int kiln_matrix_rows(kiln *k, const kiln_matrix *matrix, cl_mem rows)
{
    struct error error = {0};
    if (!matrix_is_usable(k, __func__, matrix))
        return kiln_status(k);
    const kiln_matrix_info *info = &matrix->info;
    size_t count = info->entry_count, bytes = count * sizeof(cl_uint);
    need_csr(matrix, "the matrix", &error);
    if (!algo_check_buffer(k, "rows", rows, KILN_UINT, count, &error) &&
        (algo_overlap(k, rows, bytes, info->row_starts, (info->row_count + 1) * sizeof(cl_uint)) ||
         algo_overlap(k, rows, bytes, info->columns, bytes) ||
         algo_overlap(k, rows, bytes, info->values, storage_value_bytes(info))))
        error_set(&error, CL_MEM_COPY_OVERLAP, "rows overlaps the matrix");
    report_error(k, __func__, &error);
    struct matrix_job *job = job_begin(work_on(matrix, __func__), info->type);
    if (job)
        kiln_run_when(k, NULL, job_kernel(job, "find_rows"), job_range(job, count), count,
                      kiln_null(), kiln_untyped(info->row_starts), info->row_count,
                      kiln_untyped(rows));
    kiln_release(k, job);
    return kiln_status(k);
}
