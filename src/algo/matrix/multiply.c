/* kiln_matrix_multiply(): y = alpha A x + beta y. */
#include "algo/common/arguments.h"
#include "algo/matrix/arrays.h"
#include "algo/matrix/product.h"
#include "algo/matrix/storage.h"
#include "base/sized.h"

#include <sys/param.h>

#define MOST_VECTORS 65536

extern const char matrix_multiply_rows_text[], matrix_multiply_text[];

struct multiplication {
    kiln_matrix *a;
    double alpha, beta;
    cl_mem x, y;
    size_t vectors;
    bool is_interleaved, is_transposed;
    kiln_when when;
};

static cl_int check_vectors(const struct multiplication *call, struct error *error)
{
    kiln *k = call->a->k;
    const kiln_matrix_info *info = &call->a->info;
    if (call->vectors > MOST_VECTORS)
        return error_set(error, CL_INVALID_VALUE, "vector_count is %zu, and the limit is %d",
                         call->vectors, MOST_VECTORS);
    size_t x_count = (call->is_transposed ? info->row_count : info->column_count) * call->vectors;
    size_t y_count = (call->is_transposed ? info->column_count : info->row_count) * call->vectors;
    if (algo_check_buffer(k, "x", call->x, info->type, x_count, error) ||
        algo_check_buffer(k, "y", call->y, info->type, y_count, error))
        return error->code;
    size_t element = kiln_type_size(info->type);
    if (algo_overlap(k, call->y, y_count * element, call->x, x_count * element))
        error_set(error, CL_MEM_COPY_OVERLAP, "y overlaps x");
    if (algo_overlap(k, call->y, y_count * element, info->values, storage_value_bytes(info)))
        error_set(error, CL_MEM_COPY_OVERLAP, "y overlaps the matrix");
    return error->code;
}

/* A GPU reads the x of a dense matrix as aligned vectors. */
static bool has_plain_input(const struct multiplication *call)
{
    const kiln_matrix *a = call->a;
    if (call->is_interleaved || a->info.layout == KILN_LAYOUT_CSR || !a->tuning.for_gpu)
        return !call->is_interleaved;
    return (call->vectors == 1 || a->info.column_count % a->tuning.width == 0) &&
           algo_is_aligned(call->x, a->tuning.width * kiln_type_size(a->info.type));
}

static void run(const struct multiplication *call)
{
    kiln_matrix *a = call->a;
    bool is_plain = has_plain_input(call);
    struct product *product = &a->multiply[!is_plain];
    if (!product_is_current(product, a))
        product_build(product, a, a,
                      (struct product_program){
                          "multiply", (const char *const[]){matrix_multiply_rows_text, NULL},
                          matrix_multiply_text,
                          is_plain ? "-DHAS_PLAIN_INPUT=1" : "-DHAS_PLAIN_INPUT=0", a->info.type});
    const kiln_argument arguments[] = {kiln_untyped(call->x),
                                       kiln_untyped(call->y),
                                       real_argument(a->info.type, call->alpha),
                                       real_argument(a->info.type, call->beta),
                                       count_argument(call->vectors),
                                       count_argument(call->is_interleaved ? call->vectors : 1)};
    product_run(a, product,
                (struct product_launch){arguments, COUNT_OF(arguments), .vectors = call->vectors,
                                        .when = &call->when});
}

/* Makes the copy when it is first needed. Returns NULL on failure. */
static kiln_matrix *transpose_of(kiln_matrix *a)
{
    if (a->transposed)
        return a->transposed;
    cl_mem order;
    kiln_matrix_info arrays =
        arrays_transpose(work_on(a, "kiln_matrix_multiply"), &a->info, &order);
    a->transposed = kiln_object_keep(a->k, a, matrix_adopt(a->k, arrays, matrix_tuned_for(a)));
    if (a->transposed)
        a->transposed_order = kiln_object_keep(a->k, a, order);
    else
        kiln_release(a->k, order);
    return a->transposed;
}

cl_int kiln_matrix_multiply(kiln *k, double alpha, kiln_matrix *a, cl_mem x, double beta, cl_mem y,
                            const kiln_multiply_options *options)
{
    struct error error = {0};
    kiln_multiply_options own;
    sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_multiply_options, when), &error);
    struct multiplication call = {a,
                                  alpha,
                                  beta,
                                  x,
                                  y,
                                  .vectors = MAX(own.vector_count, 1),
                                  .is_interleaved = own.interleaved && own.vector_count > 1,
                                  .is_transposed = own.transposed};
    sized_read(&call.when, sizeof call.when, own.when, SIZE_THROUGH(kiln_when, queue), &error);
    call.when.struct_size = sizeof call.when;
    if (call.when.event && call.when.replace)
        error_set(&error, CL_INVALID_VALUE, "give either event or replace, not both");
    if (matrix_is_usable(k, __func__, a) && !check_vectors(&call, &error) &&
        !(call.when.queue && algo_check_given_queue(call.when.queue, a->device, &error))) {
        call.a = call.is_transposed ? transpose_of(a) : a;
        if (call.a)
            run(&call);
    }
    cl_int status = report_error(k, __func__, &error);
    if (status && call.when.event)
        *call.when.event = NULL;
    return status;
}
