/* Making a solver: its options, its matrix and its working memory. */
#include "algo/solve/create.h"

#include "algo/common/arguments.h"
#include "algo/matrix/create.h"
#include "algo/solve/automatic.h"
#include "algo/solve/inspect.h"
#include "algo/solve/methods/direct.h"
#include "algo/solve/preconditioner.h"
#include "algo/solve/solutions.h"
#include "algo/solve/vectors.h"
#include "base/sized.h"

#include <sys/param.h>

static void destroy(void *object)
{
    kiln_solver *solver = object;
    direct_method_drop(solver);
    solutions_free(&solver->kept);
}

const kiln_object_kind solver_kind = {sizeof solver_kind, sizeof(kiln_solver), destroy};

static cl_int check_options(const kiln_solver_options *options, struct error *error)
{
    const struct solver_method *method = method_find(options->method);
    kiln_preconditioner preconditioner = options->preconditioner;
    bool is_jacobi =
        options->method == KILN_METHOD_JACOBI || options->damping > 0 || options->stop_on_change;
    if (preconditioner != KILN_PRECONDITIONER_AUTO && !preconditioner_find(preconditioner))
        error_set(error, CL_INVALID_VALUE, "%u is no preconditioner", (unsigned)preconditioner);
    if (is_jacobi && preconditioner && preconditioner != KILN_PRECONDITIONER_DIAGONAL)
        error_set(error, CL_INVALID_VALUE, "Jacobi's preconditioner is always the diagonal");
    if (options->method == KILN_METHOD_DIRECT && preconditioner > KILN_PRECONDITIONER_NONE)
        error_set(error, CL_INVALID_VALUE, "the direct method has no preconditioner");
    if (!method && options->method != KILN_METHOD_AUTO)
        error_set(error, CL_INVALID_VALUE, "%u is no method", (unsigned)options->method);
    if (!(options->damping >= 0 && options->damping < 2))
        error_set(error, CL_INVALID_VALUE, "the damping is %g, but must lie between 0 and 2",
                  options->damping);
    if ((options->damping > 0 || options->stop_on_change) && method && !method->is_stationary)
        error_set(error, CL_INVALID_VALUE,
                  "damping and stopping on the change in x are for Jacobi only");
    return error->code;
}

/* The short way to give a matrix. An augmented one is made with b's column, and then narrowed. */
static kiln_matrix *make_matrix(kiln *k, kiln_solver *solver, const kiln_solver_options *options,
                                struct error *error)
{
    const void *values = options->values;
    if (options->type != KILN_FLOAT && options->type != KILN_DOUBLE)
        error_set(error, CL_INVALID_VALUE, "the type must be KILN_FLOAT or KILN_DOUBLE");
    if ((options->row_starts || options->row_starts_buffer) &&
        (options->pitch || options->augmented))
        error_set(error, CL_INVALID_VALUE, "pitch and augmented are for dense matrices only");
    if (algo_take_input("values", options->values_array, options->type, &values, error))
        return NULL;
    kiln_matrix *matrix = matrix_create(
        k, "kiln_solver_create",
        KILN_MATRIX_OPTIONS(.type = options->type, .row_count = options->n,
                            .column_count = options->n + options->augmented,
                            .values_array = kiln_input_of(options->type, values),
                            .values_buffer = options->values_buffer, .pitch = options->pitch,
                            .row_starts = options->row_starts,
                            .row_starts_buffer = options->row_starts_buffer,
                            .columns = options->columns, .columns_buffer = options->columns_buffer,
                            .tuned_for = options->tuned_for),
        NULL);
    if (matrix && options->augmented) {
        matrix->info.column_count--;
        matrix->info.entry_count -= options->n;
    }
    return kiln_object_keep(k, solver, matrix);
}

static kiln_matrix *take_matrix(kiln *k, const kiln_solver_options *options, struct error *error)
{
    if (!matrix_is_usable(k, "kiln_solver_create", options->matrix))
        return NULL;
    const kiln_matrix_info *info = &options->matrix->info;
    if (options->values || options->values_array.elements || options->values_buffer ||
        options->row_starts || options->row_starts_buffer || options->columns ||
        options->columns_buffer || options->pitch || options->augmented || options->tuned_for)
        error_set(error, CL_INVALID_VALUE, "give either matrix or the options that make one");
    if (info->row_count != info->column_count)
        error_set(error, CL_INVALID_VALUE, "the matrix is %zu by %zu, but must be square",
                  info->row_count, info->column_count);
    if ((options->type && options->type != info->type) ||
        (options->n && options->n != info->row_count))
        error_set(error, CL_INVALID_VALUE, "type and n must be the matrix's, which are %s and %zu",
                  kiln_type_name(info->type), info->row_count);
    return error->code ? NULL : options->matrix;
}

static void allocate(kiln_solver *solver, struct error *error)
{
    kiln *k = solver->k;
    vectors_reserve(solver, VECTOR_INVERSE + 1, error);
    const struct matrix_tuning *tuning = &solver->tuning;
    size_t per_unit = tuning->group * tuning->width;
    solver->vector_partition =
        partition_units(k, howmany(solver->stride, per_unit), tuning->groups_per_compute_unit);
    size_t pairs = 2 * MAX(product_groups(solver->matrix), solver->vector_partition.groups);
    solver->control = kiln_object_keep(
        k, solver,
        kiln_zeros(k, KILN_UNTYPED, sizeof(struct control) + solver_bytes(solver, 2 * pairs)));
}

static void inspect(kiln_solver *solver, struct error *error)
{
    preconditioner_drop(solver);
    direct_method_drop(solver);
    inspect_matrix(solver, error);
}

void solver_follow_matrix(kiln_solver *solver, struct error *error)
{
    if (!kiln_object_is(solver->k, solver->matrix, &matrix_kind) ||
        solver->matrix->identity != solver->matrix_identity)
        error_set(error, CL_INVALID_VALUE, "the solver's matrix has been released");
    else if (solver->matrix->version != solver->matrix_version)
        inspect(solver, error);
}

static void prepare(kiln_solver *solver, kiln_matrix *matrix, const kiln_solver_options *options,
                    struct error *error)
{
    *solver = (kiln_solver){.k = matrix->k,
                            .device = matrix->device,
                            .type = matrix->info.type,
                            .n = matrix->info.row_count,
                            .stride = kiln_round_up(matrix->info.row_count, VECTOR_PADDING),
                            .tuning = matrix->tuning,
                            .matrix = matrix,
                            .matrix_identity = matrix->identity,
                            .is_augmented = options->augmented,
                            .wanted_method = options->method,
                            .wanted_preconditioner = options->preconditioner,
                            .damping = options->damping,
                            .stops_on_change = options->stop_on_change};
    allocate(solver, error);
    if (!error->code)
        inspect(solver, error);
    /* Vectors that will certainly be needed are refused now if they do not fit. */
    if (!error->code && solver->wanted_method != KILN_METHOD_AUTO)
        vectors_reserve(solver, method_find(solver->wanted_method)->vector_count, error);
}

kiln_solver *kiln_solver_create(kiln *k, const kiln_solver_options *options)
{
    struct error error = {0};
    kiln_solver_options own;
    kiln_solver *solver = kiln_object_create(k, &solver_kind);
    if (!solver)
        return NULL;
    if (!sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_solver_options, tuned_for),
                    &error) &&
        !check_options(&own, &error)) {
        kiln_matrix *matrix =
            own.matrix ? take_matrix(k, &own, &error) : make_matrix(k, solver, &own, &error);
        if (matrix)
            prepare(solver, matrix, &own, &error);
    }
    if (!report_error(k, __func__, &error))
        return solver;
    kiln_release(k, solver);
    return NULL;
}
