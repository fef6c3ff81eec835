/* Changing the type or the layout of a matrix's arrays. */
#include "algo/matrix/job.h"

#include <sys/param.h>

#define PIECE_LENGTH 32 /* of a dense row, for one work-item */

static struct matrix_work temporary(struct matrix_work work)
{
    work.is_temporary = true;
    return work;
}

static cl_mem copy_of_indexes(struct matrix_job *job, cl_mem indexes, size_t count)
{
    cl_mem copy = job_result(job, KILN_UINT, count);
    kiln_run(job->k, job_kernel(job, "copy_indexes"), job_range(job, count), count,
             kiln_untyped(indexes), copy);
    return copy;
}

static kiln_argument values_if(bool is_used, const kiln_matrix_info *arrays)
{
    return buffer_or_null(is_used ? arrays->values : NULL);
}

static kiln_matrix_info with_type(struct matrix_work work, const kiln_matrix_info *a,
                                  kiln_type type)
{
    kiln_matrix_info b = {type, a->layout, a->row_count, a->column_count,
                          .entry_count = a->entry_count};
    kiln_type wider = a->type == KILN_DOUBLE ? KILN_DOUBLE : type;
    struct matrix_job *job = job_begin(work, wider);
    if (!job)
        return b;
    b.values = job_result(job, type, b.entry_count);
    if (a->layout == KILN_LAYOUT_CSR) {
        b.row_starts = copy_of_indexes(job, a->row_starts, a->row_count + 1);
        b.columns = copy_of_indexes(job, a->columns, a->entry_count);
    } else {
        b.pitch = b.column_count;
    }
    cl_mem fault = job_fault_word(job);
    kiln_run(work.k, job_kernel(job, "convert_values"), job_range(job, b.entry_count),
             b.entry_count, b.column_count, a->pitch, values_if(a->type == wider, a),
             values_if(a->type != wider, a), values_if(type == wider, &b),
             values_if(type != wider, &b), buffer_or_null(b.row_starts), b.row_count, fault);
    cl_uint row;
    if (job_read_fault(job, fault, &row))
        job_fail(job, CL_INVALID_VALUE, "row %u has a value beyond the range of float", row);
    return job_end(job, b);
}

/* The product of the identity and a matrix has its repeats added up. */
static kiln_matrix_info without_repeats(struct matrix_work work, const kiln_matrix_info *a)
{
    struct matrix_job *job = job_begin(work, a->type);
    if (!job)
        return (kiln_matrix_info){0};
    size_t n = a->row_count;
    cl_mem sequence = job_sequence(job, n + 1), ones = job_scratch(job, a->type, n);
    if (a->type == KILN_DOUBLE)
        kiln_fill(work.k, ones, 0, &(double){1}, n * sizeof(double), KILN_ASYNC());
    else
        kiln_fill(work.k, ones, 0, &(float){1}, n * sizeof(float), KILN_ASYNC());
    kiln_matrix_info identity = {a->type, KILN_LAYOUT_CSR, n, n, n, 0, ones, sequence, sequence};
    return job_end(job, arrays_product(work, &identity, a));
}

/* Repeats are added up in the wider of the two types. */
static kiln_matrix_info as_dense(struct matrix_work work, const kiln_matrix_info *a, kiln_type type)
{
    kiln_matrix_info b = {type,
                          KILN_LAYOUT_DENSE,
                          a->row_count,
                          a->column_count,
                          .entry_count = a->row_count * a->column_count,
                          .pitch = a->column_count};
    struct matrix_job *job = job_begin(work, type);
    if (!job)
        return b;
    b.values = job_result(job, type, b.entry_count);
    kiln_fill(work.k, b.values, 0, &(cl_uchar){0}, b.entry_count * kiln_type_size(type),
              KILN_ASYNC());
    kiln_matrix_info wide =
        with_type(temporary(work), a, a->type == KILN_DOUBLE ? KILN_DOUBLE : type);
    kiln_matrix_info sums = without_repeats(temporary(work), &wide);
    arrays_release(work.k, &wide);
    kiln_matrix_info typed = with_type(temporary(work), &sums, type);
    arrays_release(work.k, &sums);
    kiln_run(work.k, job_kernel(job, "scatter_entries"), job_range(job, typed.entry_count),
             typed.entry_count, typed.row_starts, b.row_count, typed.columns, typed.values, b.pitch,
             b.values);
    arrays_release(work.k, &typed);
    return job_end(job, b);
}

static void compress_pieces(struct matrix_job *job, const kiln_matrix_info *a, cl_mem places,
                            const kiln_matrix_info *b)
{
    size_t per_row = howmany(a->column_count, PIECE_LENGTH), count = per_row * a->row_count;
    kiln_run(job->k, job_kernel(job, "compress_pieces"), job_range(job, count), count, PIECE_LENGTH,
             per_row, a->column_count, a->values, a->pitch, places, buffer_or_null(b->row_starts),
             buffer_or_null(b->columns), buffer_or_null(b->values));
}

static kiln_matrix_info as_csr(struct matrix_work work, const kiln_matrix_info *a)
{
    kiln_matrix_info b = {a->type, KILN_LAYOUT_CSR, a->row_count, .column_count = a->column_count};
    struct matrix_job *job = job_begin(work, a->type);
    if (!job)
        return b;
    cl_mem places =
        job_scratch(job, KILN_UINT, howmany(a->column_count, PIECE_LENGTH) * a->row_count);
    cl_ulong total = 0;
    compress_pieces(job, a, places, &b);
    kiln_reduce(work.k, places, &total, KILN_REDUCE_OPTIONS(.map = "x"));
    if (total > job_most_entries(job))
        job_fail(job, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 "the matrix has more than the %zu entries that CSR can have on %s",
                 job_most_entries(job), job->device->name);
    job_add_up_lengths(job, places);
    b.entry_count = (size_t)total;
    b.row_starts = job_result(job, KILN_UINT, b.row_count + 1);
    b.columns = job_result(job, KILN_UINT, b.entry_count);
    b.values = job_result(job, b.type, b.entry_count);
    job_clear(job, b.row_starts, 0, 1);
    compress_pieces(job, a, places, &b);
    return job_end(job, b);
}

kiln_matrix_info arrays_convert(struct matrix_work work, const kiln_matrix_info *a, kiln_type type,
                                kiln_matrix_layout layout)
{
    if (layout == a->layout)
        return with_type(work, a, type);
    if (layout == KILN_LAYOUT_DENSE)
        return as_dense(work, a, type);
    if (type == a->type)
        return as_csr(work, a);
    kiln_matrix_info typed = with_type(temporary(work), a, type), b = as_csr(work, &typed);
    arrays_release(work.k, &typed);
    return b;
}
