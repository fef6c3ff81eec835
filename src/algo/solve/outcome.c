/* A solve's outcome in words, with advice. */
#include "algo/solve/outcome.h"

#include "algo/solve/method.h"
#include "algo/solve/preconditioner.h"

#include <math.h>

/* An error bound above this earns a warning. */
#define NOTABLE_ERROR_F64 1e-6
#define NOTABLE_ERROR_F32 1e-3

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
                      solver_precision(state->solver));
}

static bool is_only_rounding_in_large_rows(const struct solve_state *state)
{
    const kiln_solution *solution = state->solution;
    return solution->scaled_residual <= fmin(state->options.tolerance, solution->residual / 100);
}

static void describe_event(const struct solve_state *state, struct buffer *text)
{
    static const char *const events[] = {[KILN_SOLVE_CONVERGED] = "converged",
                                         [KILN_SOLVE_SETTLED] = "x stopped changing",
                                         [KILN_SOLVE_ITERATION_LIMIT] = "reached the limit",
                                         [KILN_SOLVE_OUT_OF_REACH] = "stopped improving",
                                         [KILN_SOLVE_BREAKDOWN] = "broke down",
                                         [KILN_SOLVE_CANCELLED] = "cancelled",
                                         [KILN_SOLVE_DIVERGED] = "diverged"};
    const kiln_solution *solution = state->solution;
    if (solution->method == KILN_METHOD_DIRECT)
        buffer_format(text, "%s with LU factors", events[solution->outcome]);
    else
        buffer_format(text, "%s after %zu iteration%s", events[solution->outcome],
                      solution->iterations, solution->iterations == 1 ? "" : "s");
    if (solution->outcome == KILN_SOLVE_DIVERGED)
        return;
    buffer_format(text, ", at a relative residual of %.3g", solution->residual);
    if (solution->scaled_residual > fmax(state->options.tolerance, solution->residual))
        buffer_format(text, " (%.3g with the rows scaled)", solution->scaled_residual);
}

static void explain_rounding(const struct solve_state *state, double residual, struct buffer *text)
{
    bool is_double = solver_is_double(state->solver);
    if (residual > USELESS_RESIDUAL)
        buffer_format(text, "; the matrix is singular, or too badly conditioned for %s",
                      is_double ? "f64" : "f32: try f64");
    else if (is_only_rounding_in_large_rows(state))
        buffer_format(
            text,
            "; with the rows scaled it is only %.3g, so x is good, but some rows are so much "
            "larger than b that their rounding exceeds the tolerance: scale them down",
            state->solution->scaled_residual);
    else
        buffer_format(text,
                      "; a tolerance of %g is out of %s's reach for this matrix, so raise it%s",
                      state->options.tolerance, solver_precision(state->solver),
                      is_double ? "" : " or use f64");
}

static void advise(const struct solve_state *state, struct buffer *text)
{
    const kiln_solver *solver = state->solver;
    const kiln_solution *solution = state->solution;
    const struct solver_method *method = method_find(solution->method);
    bool is_weighted = solver->is_weighted || solution->method == KILN_METHOD_DIRECT;
    double residual = is_weighted ? solution->scaled_residual : solution->residual;
    bool is_rounding_suspect = !solver_is_double(solver) && !method->is_stationary &&
                               solution->outcome != KILN_SOLVE_BREAKDOWN;
    if (solution->outcome == KILN_SOLVE_OUT_OF_REACH)
        explain_rounding(state, residual, text);
    else if (solution->outcome == KILN_SOLVE_ITERATION_LIMIT && residual < 1)
        buffer_format(text, "; allow more iterations; if that does not help, %s",
                      method->advice(state));
    else
        buffer_format(text, "; %s%s", method->advice(state),
                      is_rounding_suspect ? "; f64 may help" : "");
    if (solver->direct.status == DIRECT_TOO_LARGE || solver->direct.status == DIRECT_UNAVAILABLE)
        buffer_format(text, "; there is no direct solve, because %s",
                      buffer_text(&solver->direct.reason));
}

static void describe_singular(const struct solve_state *state, struct buffer *text)
{
    size_t row = state->solution->row;
    buffer_add_text(text, "the matrix is singular");
    if (row != SIZE_MAX)
        buffer_format(text,
                      " whatever its values are: row %zu is empty, or one of several rows that "
                      "have entries in too few columns",
                      row + 1);
    else if (state->solver->wanted_method == KILN_METHOD_DIRECT)
        buffer_add_text(text, "; if b is in its range, an iteration may find one of the solutions");
    else
        buffer_add_text(text, ", and no x was found that fits b");
}

/* Returns where in the text the warning starts. */
static size_t warn(const struct solve_state *state, struct buffer *text)
{
    const kiln_solution *solution = state->solution;
    bool is_double = solver_is_double(state->solver);
    bool is_inexact = solution->error_bound > (is_double ? NOTABLE_ERROR_F64 : NOTABLE_ERROR_F32);
    if (solution->outcome >= KILN_SOLVE_DIVERGED || !(solution->is_singular || is_inexact))
        return buffer_bytes(text).size;
    buffer_add_text(text, "; ");
    size_t start = buffer_bytes(text).size;
    int digits = is_inexact ? (int)fmax(-log10(solution->error_bound), 0) : 0;
    if (solution->is_singular)
        buffer_format(text,
                      "the matrix is singular to %s's precision, so very different x fit as "
                      "well",
                      solver_precision(state->solver));
    else if (digits == 0)
        buffer_add_text(text,
                        "the matrix is so badly conditioned that no digit of x can be trusted");
    else
        buffer_format(
            text, "the matrix is badly conditioned, so only about %d digit%s of x can be trusted",
            digits, digits == 1 ? "" : "s");
    return start;
}

void outcome_describe(const struct solve_state *state, struct buffer *text)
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
                                           [KILN_SOLVE_NOT_FINITE] = "not-finite",
                                           [KILN_SOLVE_SINGULAR] = "singular"};
    kiln_solution *solution = state->solution;
    if (solution->outcome == KILN_SOLVE_ZERO_RIGHT_HAND_SIDE)
        buffer_add_text(text, "the right-hand side is zero, so x is zero");
    else if (solution->outcome == KILN_SOLVE_SINGULAR)
        describe_singular(state, text);
    else if (solution->outcome > KILN_SOLVE_DIVERGED)
        describe_bad_numbers(state, text);
    else
        describe_event(state, text);
    if (solution->outcome > KILN_SOLVE_SETTLED && solution->outcome <= KILN_SOLVE_DIVERGED &&
        solution->outcome != KILN_SOLVE_CANCELLED)
        advise(state, text);
    size_t warning_start = warn(state, text);
    solution->outcome_name = outcomes[solution->outcome];
    solution->method_name = method_find(solution->method)->name;
    solution->preconditioner_name = preconditioner_find(solution->preconditioner)->name;
    solution->message = buffer_text(text);
    solution->warning = solution->message + strnlen(solution->message, warning_start);
}
