/* The product of two sparse matrices: the steps that CPUs and GPUs share. */
#include "algo/matrix/sparse_product.h"

#include <sys/param.h>

/* With more columns than this and than entries, B's columns are numbered anew. */
#define MOST_UNUSED_COLUMNS ((size_t)1 << 22)

static size_t most_entries(const struct matrix_job *job)
{
    size_t wanted = job->work.wanted_entries;
    return wanted ? MIN(wanted, job_most_entries(job)) : job_most_entries(job);
}

void sparse_product_launch(struct sparse_product *product, cl_kernel kernel, kiln_range range,
                           kiln_argument *arguments, size_t count)
{
    const kiln_matrix_info *matrices[] = {&product->a, &product->b, &product->c};
    kiln_argument *next = arguments;
    for (size_t i = 0; i < COUNT_OF(matrices); i++) {
        *next++ = buffer_or_null(matrices[i]->row_starts);
        *next++ = buffer_or_null(matrices[i]->columns);
        *next++ = buffer_or_null(matrices[i]->values);
    }
    *next++ = KILN_ARGUMENT(product->progress);
    *next++ = KILN_ARGUMENT(most_entries(product->job));
    *next = KILN_ARGUMENT(product->b.column_count);
    kiln_launch(product->job->k, kernel, &range, arguments, count);
}

void sparse_product_restart_rows(struct sparse_product *product)
{
    job_clear(product->job, product->progress, ROWS_TAKEN, PRODUCT_COUNTERS - ROWS_TAKEN);
}

void sparse_product_read_counters(struct sparse_product *product)
{
    kiln_read(product->job->k, product->progress, product->counters, sizeof product->counters);
}

bool sparse_product_allocate(struct sparse_product *product)
{
    struct matrix_job *job = product->job;
    kiln_matrix_info *c = &product->c;
    if (product->counters[IS_TOO_LARGE] && job->work.wanted_entries) {
        arrays_release(job->k, c);
        return false;
    }
    if (product->counters[IS_TOO_LARGE])
        job_fail(job, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 "the product has more than the %zu entries that a matrix can have on %s",
                 job_most_entries(job), job->device->name);
    job_add_up_lengths(job, c->row_starts);
    c->entry_count = product->counters[COUNTED_ENTRIES];
    c->columns = job_result(job, KILN_UINT, c->entry_count);
    c->values = job_result(job, c->type, c->entry_count);
    return !kiln_status(job->k);
}

/* Gives each of B's columns its place among the sorted ones as a number, and returns those. */
static cl_mem renumber_columns(struct matrix_job *job, kiln_matrix_info *b)
{
    cl_mem sorted = job_copy_indexes(job, b->columns, b->entry_count);
    b->columns = job_copy_indexes(job, b->columns, b->entry_count);
    b->column_count = MAX(b->entry_count, 1);
    kiln_sort(job->k, sorted, KILN_SORT_OPTIONS(.when = KILN_ASYNC()));
    kiln_search(job->k, sorted, b->columns, b->columns, KILN_SEARCH_OPTIONS(.when = KILN_ASYNC()));
    return sorted;
}

kiln_matrix_info arrays_product(struct matrix_work work, const kiln_matrix_info *a,
                                const kiln_matrix_info *b)
{
    struct sparse_product product = {job_begin(work, a->type), *a, *b,
                                     .c = {.type = a->type,
                                           .layout = KILN_LAYOUT_CSR,
                                           .row_count = a->row_count,
                                           .column_count = b->column_count}};
    struct matrix_job *job = product.job;
    kiln_matrix_info *c = &product.c;
    if (!job)
        return *c;
    bool is_wide = b->column_count > MAX(b->entry_count, MOST_UNUSED_COLUMNS);
    cl_mem old_columns = is_wide ? renumber_columns(job, &product.b) : NULL;
    c->row_starts = job_result(job, KILN_UINT, c->row_count + 1);
    product.progress = job_scratch(job, KILN_UINT, PRODUCT_COUNTERS);
    job_clear(job, product.progress, 0, PRODUCT_COUNTERS);
    if (job->work.for_gpu)
        sparse_product_on_gpu(&product);
    else
        sparse_product_on_cpu(&product);
    if (is_wide && c->columns)
        kiln_run(work.k, job_kernel(job, "look_up_indexes"), job_range(job, c->entry_count),
                 c->entry_count, old_columns, c->columns);
    return job_end(job, *c);
}
