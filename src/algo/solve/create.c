/* Making a solver: its options, the constants of its kernels, and its working memory. */
#include "algo/solve/create.h"

#include "algo/common/arguments.h"
#include "algo/solve/inspect.h"
#include "algo/solve/matrix.h"
#include "algo/solve/method.h"
#include "algo/solve/tuned.h"
#include "base/sized.h"

#include <sys/param.h>

#define MOST_ROWS ((size_t)INT32_MAX)

static void destroy(void *object)
{
    kiln_solver *solver = object;
    for (size_t i = 0; i < COUNT_OF(solver->matrix.retained); i++)
        if (solver->matrix.retained[i])
            clReleaseMemObject(solver->matrix.retained[i]);
    buffer_free(&solver->message);
}

const kiln_object_kind solver_kind = {sizeof solver_kind, sizeof(kiln_solver), destroy};

static cl_int check_options(const kiln *k, const kiln_solver_options *options, struct error *error)
{
    const kiln_device_info *device = kiln_device_describe(k);
    if (options->type != KILN_FLOAT && options->type != KILN_DOUBLE)
        error_set(error, CL_INVALID_VALUE, "the type must be KILN_FLOAT or KILN_DOUBLE");
    if (options->type == KILN_DOUBLE && !device->has_double)
        error_set(error, CL_INVALID_OPERATION, "%s has no double precision; use f32", device->name);
    if (options->n == 0 || options->n > MOST_ROWS)
        error_set(error, CL_INVALID_VALUE, "the matrix has %zu rows, not 1 to %zu", options->n,
                  MOST_ROWS);
    const struct solver_method *method = method_find(options->method);
    if (!method && options->method != KILN_METHOD_AUTO)
        error_set(error, CL_INVALID_VALUE, "%u is no method", (unsigned)options->method);
    if (!(options->damping >= 0 && options->damping < 2))
        error_set(error, CL_INVALID_VALUE, "the damping is %g, but must lie between 0 and 2",
                  options->damping);
    if ((options->damping > 0 || options->stop_on_change) && method && !method->is_stationary)
        error_set(error, CL_INVALID_VALUE,
                  "damping and stopping on the change in x are for Jacobi only");
    return algo_check_queue(k, device->id, error);
}

/* A GPU's dense row gets more lanes as it gets longer, until each has a few loads to make. Dense
 * groups are many, so that the last ones end together; a CSR group needs a run of blocks to
 * overlap. */
static struct solver_tuning tuning_for_gpu(const kiln_solver *solver,
                                           const kiln_solver_options *options)
{
    bool is_csr = options->row_starts || options->row_starts_buffer;
    struct solver_tuning tuning = {.for_gpu = true,
                                   .group = group_size_up_to(solver->k, 256),
                                   .width = 16 / kiln_type_size(solver->type),
                                   .lanes = 8,
                                   .rows = 1,
                                   .unroll = 4,
                                   .items = 8,
                                   .groups_per_compute_unit = is_csr ? 32 : 256};
    while (tuning.lanes < tuning.group && tuning.lanes * tuning.width * tuning.unroll < solver->n)
        tuning.lanes *= 2;
    if (tuning.lanes * tuning.width * tuning.unroll * 2 <= solver->n)
        tuning.unroll *= 2;
    while (tuning.items > 2 && (tuning.items + 1) * tuning.group * sizeof(double) >
                                   kiln_device_describe(solver->k)->local_memory)
        tuning.items /= 2;
    return tuning;
}

static struct solver_tuning tuning_for_cpu(const kiln_solver *solver)
{
    return (struct solver_tuning){.group = 1,
                                  .width = 64 / kiln_type_size(solver->type),
                                  .lanes = 1,
                                  .rows = 4,
                                  .unroll = 1,
                                  .items = 16384,
                                  .groups_per_compute_unit = 16};
}

static void choose_tuning(kiln_solver *solver, const kiln_solver_options *options,
                          struct error *error)
{
    bool for_gpu = uses_gpu_kernels(solver->k, options->tuned_for, error) &&
                   group_size_up_to(solver->k, LEAST_GPU_GROUP) == LEAST_GPU_GROUP;
    solver->tuning = for_gpu ? tuning_for_gpu(solver, options) : tuning_for_cpu(solver);
}

static void allocate(kiln_solver *solver)
{
    kiln *k = solver->k;
    const struct solver_tuning *tuning = &solver->tuning;
    size_t per_unit = tuning->group * tuning->width;
    solver->vector_partition =
        partition_units(k, howmany(solver->stride, per_unit), tuning->groups_per_compute_unit);
    size_t pairs = 2 * MAX(solver->matrix.partition.groups, solver->vector_partition.groups);
    solver->vectors = kiln_object_keep(
        k, solver, kiln_zeros(k, solver->type, solver->stride * solver->vector_count));
    solver->control = kiln_object_keep(
        k, solver,
        kiln_zeros(k, KILN_UNTYPED, sizeof(struct control) + solver_bytes(solver, 2 * pairs)));
}

kiln_solver *solver_create(kiln *k, const kiln_solver_options *options,
                           const struct solver_tuning *trial)
{
    struct error error = {0};
    kiln_solver_options own;
    kiln_solver *solver = kiln_object_create(k, &solver_kind);
    if (!solver)
        return NULL;
    if (!sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_solver_options, tuned_for),
                    &error) &&
        !check_options(k, &own, &error) &&
        !algo_take_input("values", own.values_array, own.type, &own.values, &error)) {
        *solver = (kiln_solver){.k = k,
                                .device = kiln_device(k),
                                .type = own.type,
                                .n = own.n,
                                .stride = kiln_round_up(own.n, VECTOR_PADDING),
                                .method = own.method,
                                .method_reason = "",
                                .damping = own.damping > 0 ? own.damping : 1,
                                .stops_on_change = own.stop_on_change};
        if (own.method == KILN_METHOD_AUTO && (own.damping > 0 || own.stop_on_change)) {
            solver->method = KILN_METHOD_JACOBI;
            solver->method_reason = "an option that only it has was given";
        }
        const struct solver_method *method = method_find(solver->method);
        solver->vector_count = method ? method->vector_count : VECTOR_COUNT;
        choose_tuning(solver, &own, &error);
        tuning_adjust(solver, &own, trial);
    }
    if (!error.code && !matrix_prepare(solver, &own, &error)) {
        allocate(solver);
        if (!inspect_matrix(solver, &error) && solver->method == KILN_METHOD_AUTO)
            method_choose(solver);
    }
    if (!report_error(k, "kiln_solver_create", &error))
        return solver;
    kiln_release(k, solver);
    return NULL;
}

kiln_solver *kiln_solver_create(kiln *k, const kiln_solver_options *options)
{
    return solver_create(k, options, NULL);
}
