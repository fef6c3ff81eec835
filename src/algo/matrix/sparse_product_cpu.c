/* The product of two sparse matrices on a CPU. */
#include "algo/common/groups.h"
#include "algo/common/kernel.h"
#include "algo/matrix/sparse_product.h"

#include <sys/param.h>

extern const char matrix_sparse_product_progress_text[], matrix_sparse_product_text[],
    matrix_sparse_product_cpu_text[];

/* Workers take rows in runs, enough of them to even out their loads. */
#define RUNS_PER_WORKER 64
#define LONGEST_RUN 2048

/* Arrays with an element for each column of B may together take this much, or else so many bytes
 * for each entry of A and B. */
#define LEAST_WORKER_BYTES ((size_t)128 << 20)
#define WORKER_BYTES_PER_ENTRY 16

struct workers {
    size_t count;
    cl_mem marks, sums;
};

/* How many, up to `wanted`, can each have so many bytes. At least one. */
static size_t count_workers(const struct sparse_product *product, size_t wanted, size_t bytes)
{
    size_t entries = product->a.entry_count + product->b.entry_count;
    size_t room = MAX(WORKER_BYTES_PER_ENTRY * entries, LEAST_WORKER_BYTES);
    return MAX(MIN(wanted, MIN(room, product->job->device->max_allocation) / bytes), 1);
}

static void launch(struct sparse_product *product, const struct workers *workers, const char *name)
{
    struct matrix_job *job = product->job;
    struct embedded_program program = {"<kiln>/sparse_product_cpu.cl",
                                       (const char *const[]){matrix_sparse_product_progress_text,
                                                             matrix_sparse_product_text,
                                                             matrix_sparse_product_cpu_text, NULL},
                                       .options = "", .types = {{"REAL", job->type}}};
    size_t rows = product->a.row_count;
    size_t run = MIN(howmany(rows, workers->count * RUNS_PER_WORKER), LONGEST_RUN);
    kiln_argument arguments[] = {[PRODUCT_ARGUMENTS] = KILN_ARGUMENT(rows),
                                 KILN_ARGUMENT(run),
                                 KILN_ARGUMENT(workers->marks),
                                 KILN_ARGUMENT(workers->sums)};
    sparse_product_launch(product, embedded_kernel(job->k, job, program, name),
                          range_of_groups(workers->count, 1), arguments, COUNT_OF(arguments));
}

static bool counts_too_many(struct sparse_product *product, const struct workers *workers,
                            const char *name)
{
    job_clear(product->job, product->progress, 0, PRODUCT_COUNTERS);
    launch(product, workers, name);
    sparse_product_read_counters(product);
    return product->counters[IS_TOO_LARGE];
}

/* Counting up to the limit takes seconds, so the usual cause is looked for first: a long row of B
 * that many rows of A take. Its length may be due to repeats, which the product IB does not have.
 */
static bool is_surely_too_large(const struct sparse_product *product, const struct workers *workers)
{
    struct matrix_job *job = product->job;
    const kiln_matrix_info *b = &product->b;
    struct sparse_product trial = *product;
    if (product->a.row_count <= job_most_entries(job) / b->column_count ||
        !counts_too_many(&trial, workers, "count_longest"))
        return false;

    cl_mem index = job_sequence(job, b->row_count + 1);
    trial.a = (kiln_matrix_info){.row_count = b->row_count, .row_starts = index, .columns = index};
    trial.c.row_starts = job_scratch(job, KILN_UINT, b->row_count + 1);
    if (counts_too_many(&trial, workers, "count_rows"))
        return false;
    job_add_up_lengths(job, trial.c.row_starts);
    trial.a = product->a;
    trial.b.row_starts = trial.c.row_starts;
    return counts_too_many(&trial, workers, "count_longest");
}

void sparse_product_on_cpu(struct sparse_product *product)
{
    struct matrix_job *job = product->job;
    size_t columns = product->b.column_count;
    size_t count = count_workers(product, MIN(job->device->compute_units, product->a.row_count),
                                 columns * (sizeof(cl_uint) + kiln_type_size(job->type)));
    struct workers workers = {count, job_scratch(job, KILN_UINT, count * columns),
                              job_scratch(job, job->type, count * columns)};
    product->counters[IS_TOO_LARGE] =
        is_surely_too_large(product, &workers) || counts_too_many(product, &workers, "count_rows");
    if (!sparse_product_allocate(product))
        return;
    sparse_product_restart_rows(product);
    launch(product, &workers, "fill_rows");
}
