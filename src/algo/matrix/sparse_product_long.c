/* The rows of a sparse product that are too long for a GPU's local memory.
 *
 * Their products are written out, sorted by row and column, and added up. Each step has a work-item
 * for each product, so even a single row keeps the whole device busy. The sort is stable, which
 * keeps the order of the sums. */
#include "algo/matrix/sparse_product_long.h"

#include <stdlib.h>

/* Rows are taken in batches of so many products, or one at a time if they have more. */
#define BATCH_PRODUCTS ((cl_ulong)1 << 22)

/* The long rows from `first` up to `end`, with their products sorted. */
struct batch {
    struct matrix_job *job; /* holds the buffers */
    size_t first, end, product_count, run_count;
    cl_ulong first_product;
    cl_mem keys, products, runs;
};

#define LONG_ROWS(rows) (rows)->list, (rows)->first_entries, (rows)->count
#define RUNS(batch, rows)                                                                          \
    (batch)->runs, (batch)->run_count, (batch)->first_product, (rows)->row_products

static void number_products(const struct sparse_product *product, struct long_rows *rows)
{
    struct matrix_job *job = product->job;
    kiln *k = job->k;
    size_t count = rows->count;
    kiln_argument a_starts = kiln_untyped(product->a.row_starts);
    rows->first_entries = job_scratch(job, KILN_UINT, count + 1);
    kiln_run(k, job_kernel(job, "count_long_entries"), job_range(job, count), count, rows->list,
             a_starts, rows->first_entries);
    job_add_up_lengths(job, rows->first_entries);
    cl_uint entries = 0;
    kiln_read_at(k, rows->first_entries, count * sizeof entries, &entries, sizeof entries, NULL);

    rows->entry_products = job_scratch(job, KILN_ULONG, (size_t)entries + 1);
    kiln_run(k, job_kernel(job, "count_long_products"), job_range(job, entries), entries,
             LONG_ROWS(rows), a_starts, kiln_untyped(product->a.columns),
             kiln_untyped(product->b.row_starts), rows->entry_products);
    job_add_up_lengths(job, rows->entry_products);
    rows->row_products = job_scratch(job, KILN_ULONG, count + 1);
    kiln_run(k, job_kernel(job, "find_first_products"), job_range(job, count + 1), count + 1,
             rows->first_entries, rows->entry_products, rows->row_products);
}

static void sort_products(const struct sparse_product *product, const struct long_rows *rows,
                          struct batch *batch, bool with_values)
{
    struct matrix_job *job = batch->job;
    const kiln_matrix_info *a = &product->a, *b = &product->b;
    size_t count = batch->product_count;
    if (count > job_most_entries(job))
        job_fail(job, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                 "a row of the product takes %zu multiplications, and the limit on %s is %zu",
                 count, job->device->name, job_most_entries(job));
    batch->keys = job_scratch(job, KILN_ULONG, count);
    batch->products = with_values ? job_scratch(job, job->type, count) : NULL;
    kiln_run(job->k, job_kernel(job, "expand_products"), job_range(job, count), count,
             batch->first_product, LONG_ROWS(rows), kiln_untyped(a->row_starts),
             kiln_untyped(a->columns), buffer_or_null(a->values), kiln_untyped(b->row_starts),
             kiln_untyped(b->columns), buffer_or_null(b->values), rows->entry_products,
             column_bits(b), batch->keys, buffer_or_null(batch->products));
    kiln_sort(job->k, batch->keys,
              KILN_SORT_OPTIONS(.values = batch->products, .when = KILN_ASYNC()));
    batch->runs = job_scratch(job, KILN_UINT, count);
    kiln_select(job->k, batch->keys, batch->runs, KILN_UNIQUE, &batch->run_count,
                KILN_SELECT_OPTIONS(.map = "i"));
}

static void count_batch(struct sparse_product *product, const struct long_rows *rows,
                        const struct batch *batch)
{
    struct matrix_job *job = batch->job;
    size_t count = batch->end - batch->first;
    kiln_run(job->k, job_kernel(job, "count_runs"), job_range(job, count), count, batch->first,
             rows->list, RUNS(batch, rows), product->c.row_starts);
    size_t total = product->counters[COUNTED_ENTRIES] + batch->run_count;
    product->counters[COUNTED_ENTRIES] = (cl_uint)total;
    product->counters[IS_TOO_LARGE] = total > job_most_entries(job);
}

static void fill_batch(const struct sparse_product *product, const struct long_rows *rows,
                       const struct batch *batch)
{
    struct matrix_job *job = batch->job;
    const kiln_matrix_info *c = &product->c;
    cl_mem fault = job_fault_word(job);
    kiln_run(job->k, job_kernel(job, "add_runs"), job_range(job, batch->run_count), rows->list,
             RUNS(batch, rows), batch->product_count, column_bits(&product->b), batch->keys,
             batch->products, c->row_starts, c->columns, c->values, job_most_terms(job), fault);
    cl_uint row;
    if (job_read_fault(job, fault, &row))
        job_fail(job, CL_INVALID_OPERATION,
                 "an entry in row %u of the product has more than the %u terms that %s can add up",
                 row, job_most_terms(job), job->device->name);
}

static void run_batches(struct sparse_product *product, const struct long_rows *rows, bool fills)
{
    kiln *k = product->job->k;
    cl_ulong *firsts = calloc(rows->count + 1, sizeof *firsts);
    if (!firsts) {
        report_out_of_memory(k, product->job->work.call);
        return;
    }
    kiln_read(k, rows->row_products, firsts, (rows->count + 1) * sizeof *firsts);
    for (size_t first = 0, end; first < rows->count && !product->counters[IS_TOO_LARGE];
         first = end) {
        end = first + 1;
        while (end < rows->count && firsts[end + 1] - firsts[first] <= BATCH_PRODUCTS)
            end++;
        struct batch batch = {job_begin(product->job->work, product->job->type), first, end,
                              firsts[end] - firsts[first], .first_product = firsts[first]};
        if (!batch.job)
            break;
        sort_products(product, rows, &batch, fills);
        if (fills)
            fill_batch(product, rows, &batch);
        else
            count_batch(product, rows, &batch);
        kiln_release(k, batch.job);
    }
    free(firsts);
}

struct long_rows long_rows_count(struct sparse_product *product, cl_mem list, size_t first,
                                 size_t count)
{
    struct long_rows rows = {job_scratch(product->job, KILN_UINT, count), .count = count};
    kiln_copy(product->job->k, rows.list, 0, list, first * sizeof(cl_uint), count * sizeof(cl_uint),
              KILN_ASYNC());
    number_products(product, &rows);
    run_batches(product, &rows, false);
    return rows;
}

void long_rows_fill(struct sparse_product *product, const struct long_rows *rows)
{
    run_batches(product, rows, true);
}
