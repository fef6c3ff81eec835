/* A solve's outcome in words, with advice. */
#include "algo/solve/outcome.h"

#include "algo/solve/method.h"
#include "algo/solve/preconditioner.h"

#include <math.h>

/* A residual that stops above this says more about the matrix than about the tolerance. */
#define USELESS_RESIDUAL 0.01

static void describe_bad_numbers(const struct solve_state *state, struct buffer *text)
{
    const kiln_solution *solution = state->solution;
    if (solution->outcome == KILN_SOLVE_ZERO_DIAGONAL)
        buffer_format(text,
                      "the diagonal entry of row %zu is zero, or too small to divide by; use "
                      "the direct method, or GMRES without a preconditioner",
                      solution->row + 1);
    else if (solution->row != SIZE_MAX)
        buffer_format(text, "%s has NaN or infinity in row %zu", state->not_finite,
                      solution->row + 1);
    else if (!state->not_finite)
        buffer_add_text(text,
                        "the guess is so far off that its residual overflows; start from zeros");
    else
        buffer_format(text, "%s is beyond the range of %s; scale the system", state->not_finite,
                      solver_is_double(state->solver) ? "f64" : "f32");
}

static bool is_only_rounding_in_large_rows(const struct solve_state *state)
{
    const kiln_solution *solution = state->solution;
    return solution->scaled_residual <= fmin(state->options.tolerance, solution->residual / 100);
}

static void describe_iterations(const struct solve_state *state, struct buffer *text)
{
    static const char *const events[] = {[KILN_SOLVE_CONVERGED] = "converged",
                                         [KILN_SOLVE_SETTLED] = "x stopped changing",
                                         [KILN_SOLVE_ITERATION_LIMIT] = "reached the limit",
                                         [KILN_SOLVE_OUT_OF_REACH] = "stopped improving",
                                         [KILN_SOLVE_BREAKDOWN] = "broke down",
                                         [KILN_SOLVE_CANCELLED] = "cancelled",
                                         [KILN_SOLVE_DIVERGED] = "diverged"};
    const kiln_solution *solution = state->solution;
    const struct solver_method *method = method_find(solution->method);
    bool is_double = solver_is_double(state->solver);
    double residual = state->solver->is_weighted ? solution->scaled_residual : solution->residual;
    buffer_format(text, "%s after %zu iteration%s", events[solution->outcome], solution->iterations,
                  solution->iterations == 1 ? "" : "s");
    if (solution->outcome != KILN_SOLVE_DIVERGED)
        buffer_format(text, ", at a relative residual of %.3g", solution->residual);
    bool hides_rows =
        solution->scaled_residual > fmax(state->options.tolerance, solution->residual);
    if (solution->outcome != KILN_SOLVE_DIVERGED && hides_rows)
        buffer_format(text, " (%.3g with the rows scaled)", solution->scaled_residual);
    bool is_rounding_suspect =
        !is_double && !method->is_stationary && solution->outcome != KILN_SOLVE_BREAKDOWN;
    if (solution->outcome == KILN_SOLVE_OUT_OF_REACH && residual > USELESS_RESIDUAL)
        buffer_format(text, "; the matrix is singular, or too badly conditioned for %s",
                      is_double ? "f64" : "f32: try f64");
    else if (solution->outcome == KILN_SOLVE_OUT_OF_REACH && is_only_rounding_in_large_rows(state))
        buffer_format(
            text,
            "; with the rows scaled it is only %.3g, so x is good, but some rows are so much "
            "larger than b that their rounding exceeds the tolerance: scale them down",
            solution->scaled_residual);
    else if (solution->outcome == KILN_SOLVE_OUT_OF_REACH)
        buffer_format(
            text, "; a tolerance of %g is out of %s's reach for this matrix, so raise it%s",
            state->options.tolerance, is_double ? "f64" : "f32", is_double ? "" : " or use f64");
    else if (solution->outcome == KILN_SOLVE_ITERATION_LIMIT && residual < 1)
        buffer_format(text, "; allow more iterations; if that does not help, %s",
                      method->advice(state));
    else if (solution->outcome > KILN_SOLVE_SETTLED && solution->outcome != KILN_SOLVE_CANCELLED)
        buffer_format(text, "; %s%s", method->advice(state),
                      is_rounding_suspect ? "; f64 may help" : "");
}

void outcome_describe(const struct solve_state *state)
{
    static const char *const outcomes[] = {[KILN_SOLVE_CONVERGED] = "converged",
                                           [KILN_SOLVE_ZERO_RIGHT_HAND_SIDE] =
                                               "zero-right-hand-side",
                                           [KILN_SOLVE_SETTLED] = "settled",
                                           [KILN_SOLVE_ITERATION_LIMIT] = "iteration-limit",
                                           [KILN_SOLVE_OUT_OF_REACH] = "out-of-reach",
                                           [KILN_SOLVE_BREAKDOWN] = "breakdown",
                                           [KILN_SOLVE_CANCELLED] = "cancelled",
                                           [KILN_SOLVE_DIVERGED] = "diverged",
                                           [KILN_SOLVE_ZERO_DIAGONAL] = "zero-diagonal",
                                           [KILN_SOLVE_NOT_FINITE] = "not-finite"};
    kiln_solution *solution = state->solution;
    struct buffer *text = &state->solver->message;
    buffer_free(text);
    if (solution->outcome == KILN_SOLVE_ZERO_RIGHT_HAND_SIDE)
        buffer_add_text(text, "the right-hand side is zero, so x is zero");
    else if (solution->outcome > KILN_SOLVE_DIVERGED)
        describe_bad_numbers(state, text);
    else
        describe_iterations(state, text);
    solution->outcome_name = outcomes[solution->outcome];
    solution->method_name = method_find(solution->method)->name;
    solution->preconditioner_name = preconditioner_find(solution->preconditioner)->name;
    solution->message = buffer_text(text);
}
