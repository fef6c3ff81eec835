/* kiln_solve(): checking and loading the caller's vectors, solving, and handing back x. */
#include "algo/common/arguments.h"
#include "algo/solve/automatic.h"
#include "algo/solve/create.h"
#include "algo/solve/iterate.h"
#include "algo/solve/outcome.h"
#include "algo/solve/preconditioner.h"
#include "algo/solve/scaling.h"
#include "algo/solve/vectors.h"
#include "base/sized.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define DEFAULT_ITERATIONS 10000

struct vector_source {
    const char *name;
    const void *host;
    cl_mem buffer;
    bool is_needed;
};

static void check_vector(const kiln_solver *solver, struct vector_source source,
                         struct error *error)
{
    if (source.host && source.buffer)
        error_set(error, CL_INVALID_VALUE, "%s is given both in host memory and as a buffer",
                  source.name);
    else if (source.buffer)
        algo_check_buffer(solver->k, source.name, source.buffer, solver->type, solver->n, error);
    else if (source.is_needed && !source.host)
        error_set(error, CL_INVALID_VALUE, "%s is missing", source.name);
    else
        algo_check_host(solver->k, source.name, source.host, error);
}

static cl_int read_options(struct solve_state *state, const kiln_solve_options *given,
                           struct error *error)
{
    const kiln_solver *solver = state->solver;
    kiln_solve_options *own = &state->options;
    sized_read(own, sizeof *own, given, SIZE_THROUGH(kiln_solve_options, user_data), error);
    algo_take_input("b", own->b_array, solver->type, &own->b, error);
    algo_take_output("x", own->x_array, solver->type, &own->x, error);
    algo_take_input("guess", own->guess_array, solver->type, &own->guess, error);
    if (own->count && own->count != solver->n)
        error_set(error, CL_INVALID_VALUE,
                  "the vectors have %zu elements, but the matrix has %zu rows", own->count,
                  solver->n);
    check_vector(
        solver,
        (struct vector_source){"b", own->b, own->b_buffer, .is_needed = !solver->is_augmented},
        error);
    check_vector(solver, (struct vector_source){"x", own->x, own->x_buffer, .is_needed = true},
                 error);
    check_vector(
        solver,
        (struct vector_source){"the guess", own->guess, own->guess_buffer, .is_needed = false},
        error);
    if (!(own->tolerance >= 0) || isinf(own->tolerance))
        error_set(error, CL_INVALID_VALUE, "the tolerance is %g, but must be a positive number",
                  own->tolerance);
    if (own->tolerance == 0)
        own->tolerance = solver_is_double(solver) ? 1e-8 : 1e-5;
    own->max_iterations =
        own->max_iterations ? MIN(own->max_iterations, INT32_MAX) : DEFAULT_ITERATIONS;
    return algo_check_queue(solver->k, solver->device, error);
}

static void load_vector(const kiln_solver *solver, enum vector vector, const void *host,
                        cl_mem buffer)
{
    size_t offset = solver_offset(solver, vector), size = solver_bytes(solver, solver->n);
    if (host)
        kiln_write_at(solver->k, solver->vectors, offset, host, size, NULL);
    else if (buffer)
        kiln_copy(solver->k, solver->vectors, offset, buffer, 0, size, KILN_ASYNC());
    else
        vectors_clear(solver, vector, 1);
}

static void load_last_column(const kiln_solver *solver)
{
    size_t element = solver_bytes(solver, 1);
    kiln_rectangle_copy(
        solver->k, solver->vectors, solver->matrix->info.values,
        KILN_RECTANGLE(.extent = {element, solver->n, 1},
                       .to = {.origin = {0, VECTOR_B * solver->stride}, .row_pitch = element},
                       .from = {.origin = {solver->n * element},
                                .row_pitch = solver->matrix->info.pitch * element}),
        KILN_ASYNC());
}

static size_t find_not_finite(const kiln_solver *solver, enum vector vector)
{
    size_t size = solver_bytes(solver, solver->n), row = 0;
    void *copy = malloc(MAX(size, 1));
    bool is_read = copy && !kiln_read_at(solver->k, solver->vectors, solver_offset(solver, vector),
                                         copy, size, NULL);
    while (is_read && row < solver->n && isfinite(solver_element(solver, copy, row)))
        row++;
    free(copy);
    return is_read && row < solver->n ? row : SIZE_MAX;
}

static void stop_at(struct solve_state *state, kiln_solve_outcome outcome, size_t row,
                    const char *not_finite)
{
    state->solution->outcome = outcome;
    state->solution->row = row;
    state->not_finite = not_finite;
}

/* Undoes the scaling of x, and returns whether the type can hold the result. If elements underflow,
 * the residual is recomputed from what is left. */
static bool unscale(struct solve_state *state)
{
    struct pair_total total = scaling_step(state, STEP_UNSCALE, 1 / state->scale);
    if (isnan(total.first))
        return false;
    if (total.second_largest == 0)
        return true;
    scaling_step(state, STEP_UNSCALE, state->scale);
    iterate_assess(state);
    scaling_step(state, STEP_UNSCALE, 1 / state->scale);
    return state->solution->outcome != KILN_SOLVE_CONVERGED || solve_has_converged(state);
}

static void solve_scaled(struct solve_state *state, double largest_in_b)
{
    scaling_start(state, largest_in_b);
    iterate(state);
    if (state->solution->outcome < KILN_SOLVE_DIVERGED && !unscale(state))
        stop_at(state, KILN_SOLVE_NOT_FINITE, SIZE_MAX, "the solution");
}

static void solve_loaded(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    struct pair_total total = scaling_step(state, STEP_MEASURE, 1);
    if (isnan(total.first)) {
        size_t row = find_not_finite(solver, VECTOR_B);
        stop_at(state, KILN_SOLVE_NOT_FINITE,
                row != SIZE_MAX ? row : find_not_finite(solver, VECTOR_X),
                row != SIZE_MAX ? "the right-hand side" : "the guess");
    } else if (total.second_largest == 0) {
        vectors_clear(solver, VECTOR_X, 1);
        state->solution->outcome = KILN_SOLVE_ZERO_RIGHT_HAND_SIDE;
        state->solution->residual = state->solution->scaled_residual = 0;
    } else {
        solve_scaled(state, total.second_largest);
    }
}

static void solve(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    const kiln_solve_options *options = &state->options;
    const struct findings *findings = &solver->findings;
    struct method_choice choice = automatic_first_choice(solver);
    *state->solution = (kiln_solution){.method = choice.method,
                                       .preconditioner = choice.preconditioner,
                                       .method_reason = choice.reason,
                                       .row = SIZE_MAX};
    if (findings->not_finite_row != NO_ROW) {
        stop_at(state, KILN_SOLVE_NOT_FINITE, findings->not_finite_row, "the matrix");
    } else if (findings->zero_diagonal_row != NO_ROW &&
               preconditioner_find(choice.preconditioner)->needs_diagonal) {
        stop_at(state, KILN_SOLVE_ZERO_DIAGONAL, findings->zero_diagonal_row, NULL);
    } else {
        method_use(solver, choice);
        if (kiln_status(solver->k))
            return;
        /* An overflow leaves NaN in the padding, which must be zero. */
        if (solver->may_hold_nan)
            vectors_clear(solver, VECTOR_R, solver->vector_count - VECTOR_R);
        if (options->b || options->b_buffer)
            load_vector(solver, VECTOR_B, options->b, options->b_buffer);
        else
            load_last_column(solver);
        load_vector(solver, VECTOR_X, options->guess, options->guess_buffer);
        solve_loaded(state);
        solver->may_hold_nan =
            state->solution->outcome != KILN_SOLVE_CONVERGED || kiln_status(solver->k);
    }
}

static void store_x(const kiln_solver *solver, const kiln_solve_options *options)
{
    size_t offset = solver_offset(solver, VECTOR_X), size = solver_bytes(solver, solver->n);
    if (options->x)
        kiln_read_at(solver->k, solver->vectors, offset, options->x, size, NULL);
    else
        kiln_copy(solver->k, options->x_buffer, 0, solver->vectors, offset, size, NULL);
}

const kiln_solution *kiln_solve(kiln *k, kiln_solver *solver, const kiln_solve_options *options)
{
    if (!report_status(k) && !kiln_object_is(k, solver, &solver_kind))
        kiln_fail(k, __func__, CL_INVALID_VALUE, "the solver is none of this kiln's");
    if (kiln_status(k))
        return NULL;
    struct error error = {0};
    kiln_solution *solution = &solver->solution;
    struct solve_state state = {.solver = solver, .solution = solution};
    if (!read_options(&state, options, &error))
        solver_follow_matrix(solver, &error);
    if (report_error(k, __func__, &error))
        return NULL;

    solve(&state);
    if (solution->outcome < KILN_SOLVE_DIVERGED)
        store_x(solver, &state.options);
    else
        solution->residual = solution->scaled_residual = NAN;
    solution->converged = solve_has_converged(&state);
    outcome_describe(&state);
    return kiln_status(k) ? NULL : solution;
}
