/* The product of two sparse matrices on a GPU.
 *
 * Rows are put into classes by their length in the result, which is known only once they are
 * counted. So each class counts the rows that the one before has passed on, and passes a row on as
 * soon as that proves too long. Afterwards each class fills the rows that it kept. What the last
 * class passes on goes to sparse_product_long.c. */
#include "algo/common/kernel.h"
#include "algo/matrix/matrix.h"
#include "algo/matrix/sparse_product_long.h"

#include <sys/param.h>

extern const char matrix_sparse_product_progress_text[], matrix_sparse_product_text[],
    matrix_sparse_product_short_text[], matrix_sparse_product_medium_text[];

/* Each has a file in kernels/. */
enum row_kind {
    ROW_SHORT,
    ROW_MEDIUM
};

struct row_class {
    enum row_kind kind;
    size_t group;
    size_t most_length, most_products;

    /* Of a hash table. Short rows need more than most_length, medium ones more than most_length +
     * group. */
    size_t slots;
};

/* The results do not depend on these. */
static const struct row_class classes[] = {
    {ROW_SHORT, 128, 16, 256, 24},          {ROW_SHORT, 64, 40, 512, 56},
    {ROW_MEDIUM, 32, 160, 1 << 14, 256},    {ROW_MEDIUM, 128, 640, 1 << 18, 1024},
    {ROW_MEDIUM, 256, 1536, 1 << 22, 2048},
};

/* For a driver that limits loops. One work-item may have to add up all of a row's products. */
#define MOST_PRODUCTS_IN_LIMITED_LOOPS 32768

/* Part of a list of rows. Without a list, all rows. */
struct rows {
    cl_mem list;
    size_t first, count;
};

struct local_memory {
    size_t words, reals;
};

static struct local_memory local_memory_of(struct row_class class, bool fills)
{
    size_t group = class.group, slots = class.slots;
    if (class.kind == ROW_SHORT)
        return (struct local_memory){group * slots + 3, fills ? group * slots : 1};
    if (!fills)
        return (struct local_memory){1 + 2 * group + slots, 1};
    return (struct local_memory){1 + 2 * group + 2 * slots + group * howmany(group, 32),
                                 2 * group + slots};
}

/* Takes half of the local memory, for the reasons of the primitives' policy_local_memory(). */
static struct row_class fit_to_device(const struct matrix_job *job, struct row_class class)
{
    size_t room = (size_t)job->device->local_memory / (job->device->takes_ptx ? 1 : 2);
    class.group = group_size_up_to(job->k, class.group);
    if (job->device->limits_loops)
        class.most_products = MIN(class.most_products, MOST_PRODUCTS_IN_LIMITED_LOOPS);
    for (; class.group > 1; class.group /= 2) {
        struct local_memory needed = local_memory_of(class, true);
        if (needed.words * sizeof(cl_uint) + needed.reals * kiln_type_size(job->type) + 256 <= room)
            break;
        if (class.kind == ROW_MEDIUM) {
            class.slots /= 2;
            class.most_length /= 2;
        }
    }
    return class;
}

/* The kernels that have been made so far: for each kind of row, one counts and one fills. */
struct row_kernels {
    cl_kernel made[2][2];
};

static cl_kernel kernel_for(struct matrix_job *job, struct row_kernels *kernels, enum row_kind kind,
                            bool fills)
{
    static const char *const names[][2] = {{"count_short", "fill_short"},
                                           {"count_medium", "fill_medium"}};
    struct embedded_program program = {
        "<kiln>/sparse_product_gpu.cl",
        (const char *const[]){matrix_sparse_product_progress_text, matrix_sparse_product_text,
                              matrix_sparse_product_short_text, matrix_sparse_product_medium_text,
                              NULL},
        .options = "", .types = {{"REAL", job->type}}};
    if (!kernels->made[kind][fills])
        kernels->made[kind][fills] = embedded_kernel(job->k, job, program, names[kind][fills]);
    return kernels->made[kind][fills];
}

/* Counts the rows and lists them in `sorted`, or without that, fills them. */
static void launch(struct sparse_product *product, struct row_kernels *kernels,
                   struct row_class class, struct rows rows, cl_mem sorted)
{
    struct matrix_job *job = product->job;
    size_t groups = class.kind == ROW_SHORT ? howmany(rows.count, class.group) : rows.count;
    struct local_memory local = local_memory_of(class, !sorted);
    kiln_argument arguments[] = {[PRODUCT_ARGUMENTS] = buffer_or_null(rows.list),
                                 KILN_ARGUMENT(rows.first),
                                 KILN_ARGUMENT(rows.count),
                                 buffer_or_null(sorted),
                                 KILN_ARGUMENT(class.most_length),
                                 KILN_ARGUMENT(class.most_products),
                                 KILN_ARGUMENT(class.slots),
                                 kiln_local(job->type, local.reals),
                                 kiln_local(KILN_UINT, local.words)};
    sparse_product_launch(product, kernel_for(job, kernels, class.kind, !sorted),
                          range_of_groups(groups, class.group), arguments, COUNT_OF(arguments));
}

void sparse_product_on_gpu(struct sparse_product *product)
{
    struct matrix_job *job = product->job;
    struct row_kernels kernels = {0};
    struct rows kept[COUNT_OF(classes)] = {0}, left = {.count = product->a.row_count};
    for (size_t i = 0; i < COUNT_OF(classes) && left.count; i++) {
        cl_mem sorted = job_scratch(job, KILN_UINT, left.count);
        sparse_product_restart_rows(product);
        launch(product, &kernels, fit_to_device(job, classes[i]), left, sorted);
        /* The host makes the likely next kernel while the device counts. */
        clFlush(kiln_queue(job->k));
        kernel_for(job, &kernels, i == 0 ? ROW_SHORT : ROW_MEDIUM, i != 1);
        sparse_product_read_counters(product);
        bool goes_on = !kiln_status(job->k) && !product->counters[IS_TOO_LARGE];
        kept[i] = (struct rows){sorted, 0, product->counters[ROWS_COUNTED]};
        size_t passed_on = goes_on ? product->counters[ROWS_PASSED_ON] : 0;
        left = (struct rows){sorted, left.count - passed_on, passed_on};
    }
    struct long_rows long_rows = {0};
    if (left.count)
        long_rows = long_rows_count(product, left.list, left.first, left.count);
    if (!sparse_product_allocate(product))
        return;
    for (size_t i = 0; i < COUNT_OF(classes); i++)
        if (kept[i].count)
            launch(product, &kernels, fit_to_device(job, classes[i]), kept[i], NULL);
    if (long_rows.count)
        long_rows_fill(product, &long_rows);
}
