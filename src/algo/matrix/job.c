/* What the functions of arrays.h share. */
#include "algo/matrix/job.h"

#include "algo/matrix/matrix.h"

#include <stdarg.h>
#include <sys/param.h>

extern const char matrix_arrays_text[], matrix_transpose_text[], matrix_convert_text[],
    matrix_triplets_text[], matrix_sparse_product_long_text[];

#define MOST_TERMS_IN_LIMITED_LOOPS 60000

struct matrix_job *job_begin(struct matrix_work work, kiln_type type)
{
    static const kiln_object_kind kind = {sizeof kind, sizeof(struct matrix_job), NULL};
    struct matrix_job *job = kiln_object_create(work.k, &kind);
    if (!job)
        return NULL;
    *job = (struct matrix_job){work.k, kiln_device_describe(work.k), work, type};
    /* The CPU's kernels have long loops. */
    job->work.for_gpu |= job->device->limits_loops;
    return job;
}

void arrays_release(kiln *k, kiln_matrix_info *arrays)
{
    kiln_release(k, arrays->values);
    kiln_release(k, arrays->row_starts);
    kiln_release(k, arrays->columns);
    arrays->values = arrays->row_starts = arrays->columns = NULL;
}

kiln_matrix_info job_end(struct matrix_job *job, kiln_matrix_info result)
{
    kiln *k = job->k;
    kiln_release(k, job);
    if (kiln_status(k))
        arrays_release(k, &result);
    return result;
}

void job_fail(struct matrix_job *job, cl_int code, const char *format, ...)
{
    struct error error = {0};
    va_list values;
    va_start(values, format);
    error_vset(&error, code, format, values);
    va_end(values);
    report_error(job->k, job->work.call, &error);
}

void job_wait(struct matrix_job *job)
{
    kiln_check(job->k, job->work.call, clFinish(kiln_queue(job->k)));
}

static cl_mem allocate(struct matrix_job *job, kiln_type type, size_t count, bool from_pool)
{
    if (count > job->device->max_allocation / kiln_type_size(type))
        job_fail(job, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 "%zu elements of %s are more than %s allows in one buffer", count,
                 kiln_type_name(type), job->device->name);
    return from_pool ? kiln_scratch(job->k, type, count)
                     : kiln_buffer_from(job->k, type, 0, count, NULL);
}

cl_mem job_scratch(struct matrix_job *job, kiln_type type, size_t count)
{
    return kiln_object_keep(job->k, job, allocate(job, type, count, true));
}

cl_mem job_result(struct matrix_job *job, kiln_type type, size_t count)
{
    return allocate(job, type, count, job->work.is_temporary);
}

size_t job_most_entries(const struct matrix_job *job)
{
    size_t size = kiln_type_size(job->type);
    return (size_t)MIN(MIN(job->device->max_allocation / size, MATRIX_MOST_ENTRIES),
                       job->device->global_memory / (size + sizeof(cl_uint)));
}

cl_uint job_most_terms(const struct matrix_job *job)
{
    return job->device->limits_loops ? MOST_TERMS_IN_LIMITED_LOOPS : UINT32_MAX;
}

cl_uint column_bits(const kiln_matrix_info *info)
{
    cl_uint bits = 0;
    while ((info->column_count - 1) >> bits)
        bits++;
    return bits;
}

cl_kernel job_kernel(struct matrix_job *job, const char *name)
{
    struct embedded_program program = {
        "<kiln>/arrays.cl",
        (const char *const[]){matrix_arrays_text, matrix_transpose_text, matrix_convert_text,
                              matrix_triplets_text, matrix_sparse_product_long_text, NULL},
        .options = "", .types = {{"REAL", job->type}}};
    return embedded_kernel(job->k, job, program, name);
}

kiln_range job_range(const struct matrix_job *job, size_t count)
{
    size_t group = group_size_up_to(job->k, 256);
    return range_of_groups(howmany(count, group), group);
}

void job_clear(struct matrix_job *job, cl_mem indexes, size_t first, size_t count)
{
    const cl_uint zero = 0;
    kiln_fill(job->k, indexes, first * sizeof zero, &zero, count * sizeof zero, KILN_ASYNC());
}

cl_mem job_copy_indexes(struct matrix_job *job, cl_mem indexes, size_t count)
{
    cl_mem copy = job_scratch(job, KILN_UINT, count);
    kiln_run(job->k, job_kernel(job, "copy_indexes"), job_range(job, count), count,
             kiln_untyped(indexes), copy);
    return copy;
}

cl_mem job_fault_word(struct matrix_job *job)
{
    const cl_uint none = UINT32_MAX;
    cl_mem word = job_scratch(job, KILN_UINT, 1);
    kiln_fill(job->k, word, 0, &none, sizeof none, KILN_ASYNC());
    return word;
}

bool job_read_fault(struct matrix_job *job, cl_mem word, cl_uint *index)
{
    return !kiln_read(job->k, word, index, sizeof *index) && *index != UINT32_MAX;
}

cl_mem job_sequence(struct matrix_job *job, size_t count)
{
    cl_mem sequence = job_scratch(job, KILN_UINT, count);
    kiln_run(job->k, job_kernel(job, "copy_indexes"), job_range(job, count), count, kiln_null(),
             sequence);
    return sequence;
}

void job_add_up_lengths(struct matrix_job *job, cl_mem lengths)
{
    kiln_scan(job->k, lengths, lengths, KILN_SCAN_OPTIONS(.exclusive = true, .when = KILN_ASYNC()));
}
