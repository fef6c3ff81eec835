/* kiln_solve(): for each right-hand side, the methods that the caller or automatic.c asks for. */
#include "algo/solve/automatic.h"
#include "algo/solve/create.h"
#include "algo/solve/given.h"
#include "algo/solve/iterate.h"
#include "algo/solve/methods/direct.h"
#include "algo/solve/preconditioner.h"
#include "algo/solve/read.h"
#include "algo/solve/scaling.h"
#include "algo/solve/solutions.h"
#include "algo/solve/vectors.h"

#include <math.h>
#include <stdlib.h>

static size_t find_not_finite(const kiln_solver *solver, enum vector vector)
{
    size_t row = 0;
    void *copy = read_solver_vector(solver, vector);
    bool is_read = copy != NULL;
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
    if (state->solution->outcome < KILN_SOLVE_DIVERGED && !state->is_overtaken && !unscale(state))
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

/* Starts from the guess, and leaves the result in VECTOR_X. */
static void solve_by_iteration(struct solve_state *state, struct method_choice choice)
{
    kiln_solver *solver = state->solver;
    size_t zero_row = solver->findings.zero_diagonal_row;
    if (zero_row != NO_ROW && preconditioner_find(choice.preconditioner)->needs_diagonal) {
        stop_at(state, KILN_SOLVE_ZERO_DIAGONAL, zero_row, NULL);
        return;
    }
    method_use(solver, choice);
    if (kiln_status(solver->k))
        return;
    /* An overflow leaves NaN in the padding, which must be zero. */
    if (solver->may_hold_nan)
        vectors_clear(solver, VECTOR_R, solver->vector_count - VECTOR_R);
    given_load(state);
    solve_loaded(state);
    solver->may_hold_nan = state->solution->outcome != KILN_SOLVE_CONVERGED ||
                           state->is_overtaken || kiln_status(solver->k);
}

static void solve_directly_as_asked(struct solve_state *state)
{
    const struct direct_solver *direct = &state->solver->direct;
    struct error error = {0};
    direct_method_try(state);
    if (direct->status == DIRECT_TOO_LARGE || direct->status == DIRECT_UNAVAILABLE)
        error_set(&error,
                  direct->status == DIRECT_TOO_LARGE ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_OPERATION,
                  "there is no direct solve, because %s", buffer_text(&direct->reason));
    report_error(state->solver->k, "kiln_solve", &error);
    direct_method_accept(state, "");
}

static void solve_finite_matrix(struct solve_state *state, struct method_choice choice)
{
    const char *reason = automatic_direct_before(state);
    for (bool goes_on = !reason; goes_on;) {
        solve_by_iteration(state, choice);
        reason = automatic_direct_after(state);
        goes_on = !reason && automatic_next_choice(state, &choice);
    }
    if (reason)
        direct_method_accept(state, reason);
    else if (state->solution->outcome < KILN_SOLVE_DIVERGED)
        given_store(state);
}

static void solve_vector(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    kiln_solution *solution = state->solution;
    struct method_choice choice = automatic_first_choice(state);
    *solution = (kiln_solution){.method = choice.method,
                                .preconditioner = choice.preconditioner,
                                .method_reason = choice.reason,
                                .row = SIZE_MAX,
                                .error_bound = NAN};
    if (solver->findings.not_finite_row != NO_ROW)
        stop_at(state, KILN_SOLVE_NOT_FINITE, solver->findings.not_finite_row, "the matrix");
    else if (choice.method == KILN_METHOD_DIRECT)
        solve_directly_as_asked(state);
    else
        solve_finite_matrix(state, choice);
    free(state->direct.x);
    if (solution->outcome >= KILN_SOLVE_DIVERGED)
        solution->residual = solution->scaled_residual = NAN;
    solution->converged = solve_has_converged(state);
    solution->is_singular = solver->is_singular;
}

const kiln_solution *kiln_solve(kiln *k, kiln_solver *solver, const kiln_solve_options *options)
{
    if (!report_status(k) && !kiln_object_is(k, solver, &solver_kind))
        kiln_fail(k, __func__, CL_INVALID_VALUE, "the solver is none of this kiln's");
    if (kiln_status(k))
        return NULL;
    struct error error = {0};
    kiln_solve_options own;
    if (!given_read_options(solver, options, &own, &error) &&
        !solutions_start(&solver->kept, own.vector_count, &error))
        solver_follow_matrix(solver, &error);
    if (report_error(k, __func__, &error))
        return NULL;

    bool is_cancelled = false;
    for (size_t vector = 0; vector < own.vector_count; vector++) {
        struct solve_state state = {.solver = solver,
                                    .options = own,
                                    .vector = vector,
                                    .is_cancelled = is_cancelled,
                                    .solution = &solver->solution};
        solve_vector(&state);
        if (kiln_status(k))
            return NULL;
        solutions_add(&solver->kept, &state);
        is_cancelled = state.is_cancelled;
    }
    return solutions_worst(&solver->kept);
}
