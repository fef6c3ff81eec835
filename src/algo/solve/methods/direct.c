/* The direct method: fetching the system to the host, and judging the answer there. */
#include "algo/solve/methods/direct.h"

#include "algo/direct/direct.h"
#include "algo/direct/refine.h"
#include "algo/matrix/storage.h"
#include "algo/solve/given.h"
#include "algo/solve/method.h"
#include "algo/solve/read.h"

#include <math.h>
#include <stdlib.h>

void direct_method_plan(kiln_solver *solver)
{
    const kiln_matrix_info *info = &solver->matrix->info;
    if (solver->is_planned || kiln_status(solver->k))
        return;
    if (direct_admits(&solver->direct, solver->n, info->entry_count)) {
        void *values = read_device_bytes(solver->k, info->values, 0, storage_value_bytes(info));
        uint32_t *starts =
            read_device_bytes(solver->k, info->row_starts, 0, (solver->n + 1) * sizeof *starts);
        uint32_t *columns =
            read_device_bytes(solver->k, info->columns, 0, info->entry_count * sizeof *columns);
        if (!kiln_status(solver->k))
            direct_plan(&solver->direct, &(struct matrix_arrays){solver->type, solver->n, values,
                                                                 starts, columns, info->pitch});
        free(values);
        free(starts);
        free(columns);
    }
    solver->is_planned = !kiln_status(solver->k);
}

void direct_method_drop(kiln_solver *solver)
{
    direct_free(&solver->direct);
    solver->is_planned = solver->is_singular = solver->recovers_x = false;
    solver->direct_reason = NULL;
}

/* Whether the vector could not be read, or has NaN or infinity. */
static bool refuses(struct solve_state *state, const double *vector, const char *name)
{
    for (size_t row = 0; vector && row < state->solver->n; row++)
        if (!isfinite(vector[row])) {
            state->direct.outcome = KILN_SOLVE_NOT_FINITE;
            state->solution->row = row;
            state->not_finite = name;
            return true;
        }
    return !vector;
}

/* A guess is of no use here, but a wrong one is the same mistake whichever method runs. */
static bool refuses_guess(struct solve_state *state)
{
    if (!state->options.guess && !state->options.guess_buffer)
        return false;
    double *guess = given_read_guess(state);
    bool is_refused = refuses(state, guess, "the guess");
    free(guess);
    return is_refused;
}

static bool is_zero(const double *vector, size_t n)
{
    for (size_t i = 0; i < n; i++)
        if (vector[i] != 0)
            return false;
    return true;
}

/* Returns whether any element overflows or underflows. */
static bool round_to_type(const kiln_solver *solver, double *x)
{
    bool leaves_range = false;
    for (size_t i = 0; i < solver->n; i++) {
        double rounded = solver_is_double(solver) ? x[i] : (float)x[i];
        leaves_range |= !isfinite(rounded) || (rounded != x[i] && fabs(rounded) < FLT_MIN);
        x[i] = rounded;
    }
    return leaves_range;
}

static kiln_solve_outcome solve_with_factors(struct solve_state *state, const double *b, double *x)
{
    kiln_solver *solver = state->solver;
    struct direct_answer *answer = &state->direct;
    bool leaves_range = refine_solve(&solver->direct, b, x);
    leaves_range |= round_to_type(solver, x);
    struct direct_residuals residuals = refine_residuals(&solver->direct, b, x);
    answer->residual = residuals.plain;
    answer->scaled_residual = residuals.scaled;
    double tolerance = state->options.tolerance;
    bool fits = residuals.plain <= tolerance && residuals.scaled <= tolerance;
    if (leaves_range && !fits) {
        state->not_finite = "the solution";
        return KILN_SOLVE_NOT_FINITE;
    }
    struct direct_errors errors = refine_errors(&solver->direct, b, x, solver_epsilon(solver) / 2);
    answer->error_bound = errors.bound;
    if (errors.is_singular && !solver->is_singular)
        solver->recovers_x = refine_recovers(&solver->direct);
    solver->is_singular = errors.is_singular;
    if (fits)
        return KILN_SOLVE_CONVERGED;
    return errors.is_singular ? KILN_SOLVE_SINGULAR : KILN_SOLVE_OUT_OF_REACH;
}

static kiln_solve_outcome solve_for(struct solve_state *state, const double *b)
{
    kiln_solver *solver = state->solver;
    state->direct.x = calloc(solver->n, sizeof *state->direct.x);
    if (!state->direct.x) {
        report_out_of_memory(solver->k, "kiln_solve");
        return KILN_SOLVE_BREAKDOWN;
    }
    if (is_zero(b, solver->n))
        return KILN_SOLVE_ZERO_RIGHT_HAND_SIDE;
    direct_factorise(&solver->direct);
    if (solver->direct.is_factorised)
        return solve_with_factors(state, b, state->direct.x);
    solver->is_singular = solver->direct.status == DIRECT_SINGULAR;
    return solver->is_singular ? KILN_SOLVE_SINGULAR : KILN_SOLVE_BREAKDOWN;
}

void direct_method_try(struct solve_state *state)
{
    struct direct_answer *answer = &state->direct;
    if (answer->is_tried)
        return;
    *answer = (struct direct_answer){.is_tried = true, .outcome = KILN_SOLVE_BREAKDOWN};
    direct_method_plan(state->solver);
    double *b = given_read_b(state);
    if (!refuses(state, b, "the right-hand side") && !refuses_guess(state))
        answer->outcome = solve_for(state, b);
    free(b);
}

void direct_method_accept(struct solve_state *state, const char *reason)
{
    const struct direct_answer *answer = &state->direct;
    kiln_solution *solution = state->solution;
    solution->method = KILN_METHOD_DIRECT;
    solution->preconditioner = KILN_PRECONDITIONER_NONE;
    solution->method_reason = reason;
    solution->outcome = answer->outcome;
    if (answer->outcome == KILN_SOLVE_SINGULAR)
        solution->row = state->solver->direct.spare_row;
    if (answer->outcome >= KILN_SOLVE_DIVERGED || kiln_status(state->solver->k))
        return;
    solution->residual = answer->residual;
    solution->scaled_residual = answer->scaled_residual;
    solution->error_bound = answer->error_bound;
    given_write_x(state, answer->x);
    if (state->options.progress && !state->reported && !state->is_cancelled &&
        answer->outcome != KILN_SOLVE_ZERO_RIGHT_HAND_SIDE)
        state->options.progress(0, answer->residual, state->options.user_data);
}

const struct solver_method direct_method = {.name = "direct"};
