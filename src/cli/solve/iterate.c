/* Runs the solver, and in f32 checks its answer against the system as it was before rounding. */
#include "cli/display.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "cli/solve/parts.h"

#include <math.h>
#include <stdlib.h>

enum {
    MAX_TIGHTENINGS = 4
};

struct run {
    kiln *k;
    kiln_solver *solver;
    const struct solve_request *request;
    const struct system *system; /* with one right-hand side */
    struct vector_result *result;
    double *x;
    kiln_solve_options options;
};

static kiln_solver *create_solver(kiln *k, const struct solve_request *request,
                                  const struct market_matrix *matrix)
{
    float *rounded = request->type == KILN_FLOAT
                         ? round_to_f32(matrix->values, market_value_count(matrix))
                         : NULL;
    kiln_solver_options options = {
        .struct_size = sizeof options,
        .type = request->type,
        .n = matrix->rows,
        .values_array = rounded ? KILN_INPUT(rounded) : KILN_INPUT(matrix->values),
        .augmented = matrix->columns > matrix->rows,
        .row_starts = matrix->row_starts,
        .columns = matrix->column_indices,
        .method = request->method,
        .preconditioner = request->preconditioner,
        .damping = request->damping,
        .stop_on_change = request->stop_on_change,
    };
    progress_start("preparing the solver");
    kiln_solver *solver = kiln_solver_create(k, &options);
    progress_stop();
    free(rounded);
    return solver;
}

/* Returns whether x was written. */
static bool solve_once(struct run *run)
{
    kiln_solution *total = &run->result->solution;
    size_t earlier = total->iterations;
    run->options.max_iterations = run->request->max_iterations - earlier;
    const kiln_solution *solution = kiln_solve(run->k, run->solver, &run->options);
    if (!solution)
        return false;
    *total = *solution;
    total->iterations += earlier;
    return !isnan(solution->residual);
}

static void change_outcome(kiln_solution *solution, kiln_solve_outcome outcome, const char *name)
{
    solution->outcome = outcome;
    solution->outcome_name = name;
}

/* The solver's own message has the residual of the rounded system. After that come its advice,
 * which is for the outcome that it found, and its warning. */
static char *describe_checked(const kiln_solution *solution, double tolerance)
{
    static const char *const events[] = {[KILN_SOLVE_CONVERGED] = "converged",
                                         [KILN_SOLVE_SETTLED] = "x stopped changing",
                                         [KILN_SOLVE_ITERATION_LIMIT] = "reached the limit",
                                         [KILN_SOLVE_OUT_OF_REACH] = "stopped improving",
                                         [KILN_SOLVE_BREAKDOWN] = "broke down",
                                         [KILN_SOLVE_CANCELLED] = "cancelled"};
    char *text = solution->method == KILN_METHOD_DIRECT
                     ? format_text("%s with LU factors", events[solution->outcome])
                     : format_text("%s after %zu iteration%s", events[solution->outcome],
                                   solution->iterations, plural(solution->iterations));
    append_text(&text, ", at a relative residual of %.3g", solution->residual);
    if (solution->scaled_residual > fmax(tolerance, solution->residual))
        append_text(&text, " (%.3g with the rows scaled)", solution->scaled_residual);
    const char *advice = strchr(solution->message, ';');
    bool keeps_advice = advice && solution->outcome != KILN_SOLVE_CONVERGED &&
                        solution->outcome != KILN_SOLVE_OUT_OF_REACH;
    if (solution->outcome == KILN_SOLVE_OUT_OF_REACH)
        append_text(&text,
                    "; a tolerance of %g is out of f32's reach for this matrix, so raise it or use "
                    "f64",
                    tolerance);
    if (keeps_advice)
        append_text(&text, "%s", advice);
    else if (*solution->warning)
        append_text(&text, "; %s", solution->warning);
    return text;
}

static void decide_outcome(const struct solve_request *request, struct vector_result *result)
{
    kiln_solution *solution = &result->solution;
    solution->converged =
        solution->residual <= request->tolerance && solution->scaled_residual <= request->tolerance;
    bool falls_short = !solution->converged && solution->outcome == KILN_SOLVE_CONVERGED;
    if (solution->converged && !request->stop_on_change)
        change_outcome(solution, KILN_SOLVE_CONVERGED, "converged");
    else if (falls_short && solution->iterations >= request->max_iterations)
        change_outcome(solution, KILN_SOLVE_ITERATION_LIMIT, "iteration-limit");
    else if (falls_short)
        change_outcome(solution, KILN_SOLVE_OUT_OF_REACH, "out-of-reach");
    result->message = describe_checked(solution, request->tolerance);
}

/* The solver sees the system rounded to f32. If its answer misses the tolerance on the original
 * numbers, it goes on from there with a tighter one, a few times at most. */
static bool solve_in_f32(struct run *run)
{
    const struct solve_request *request = run->request;
    kiln_solution *solution = &run->result->solution;
    size_t n = run->system->matrix.rows;
    float *b = round_to_f32(run->system->b, n), *x = round_to_f32(run->system->guess, n);
    run->options.b_array = KILN_INPUT(b);
    run->options.guess_array = KILN_INPUT(x);
    run->options.x_array = KILN_OUTPUT(x);
    bool is_written = solve_once(run);
    for (int round = 0; is_written && solution->outcome != KILN_SOLVE_ZERO_RIGHT_HAND_SIDE;
         round++) {
        for (size_t i = 0; i < n; i++)
            run->x[i] = x[i];
        run->options.tolerance = solution->residual / 2;
        solution->residual = system_residual(run->system, run->x);
        solution->scaled_residual =
            fmax(solution->scaled_residual, system_underflow_error(run->system, run->x));
        if (solution->residual <= request->tolerance || solution->outcome != KILN_SOLVE_CONVERGED ||
            solution->iterations >= request->max_iterations || run->options.tolerance == 0 ||
            round == MAX_TIGHTENINGS || solution->method == KILN_METHOD_DIRECT) {
            decide_outcome(request, run->result);
            break;
        }
        is_written = solve_once(run);
    }
    free(b);
    free(x);
    return is_written;
}

static bool solve_in_f64(struct run *run)
{
    run->options.b_array = KILN_INPUT(run->system->b);
    run->options.guess_array = KILN_INPUT(run->system->guess);
    run->options.x_array = KILN_OUTPUT(run->x);
    return solve_once(run);
}

static bool is_worse(const struct vector_result *one, const struct vector_result *other)
{
    const kiln_solution *a = &one->solution, *b = &other->solution;
    if ((a->outcome > KILN_SOLVE_SETTLED) != (b->outcome > KILN_SOLVE_SETTLED))
        return a->outcome > KILN_SOLVE_SETTLED;
    if (!*one->warning != !*other->warning && a->outcome <= KILN_SOLVE_SETTLED)
        return *one->warning;
    return !(a->residual <= b->residual);
}

/* Solves for the next right-hand side, and returns whether its x was written. */
static bool solve_next(struct run run, struct monitor *monitor, struct solve_result *result)
{
    struct system one = *run.system;
    size_t start = result->count * one.matrix.rows;
    one.b += start;
    one.guess = one.guess ? one.guess + start : NULL;
    run.system = &one;
    run.x = result->x + start;
    run.result = monitor->result = &result->vectors[result->count++];
    bool is_written = run.request->type == KILN_FLOAT ? solve_in_f32(&run) : solve_in_f64(&run);
    if (kiln_status(run.k))
        return false;
    if (!run.result->message)
        run.result->message = format_text("%s", run.result->solution.message);
    run.result->warning = format_text("%s", run.result->solution.warning);
    if (!result->worst || is_worse(run.result, result->worst))
        result->worst = run.result;
    return is_written;
}

enum status system_solve(kiln *k, const struct solve_request *request, const struct system *system,
                         struct solve_result *result)
{
    struct run run = {k, create_solver(k, request, &system->matrix), request, .system = system};
    if (!run.solver)
        return library_check(k);
    result->x = allocate(system->matrix.rows * system->vector_count, sizeof *result->x);
    result->vectors = allocate(system->vector_count, sizeof *result->vectors);
    struct monitor monitor = monitor_start(request);
    run.options = *KILN_SOLVE_OPTIONS(.tolerance = request->tolerance, .progress = monitor_follow,
                                      .user_data = &monitor);
    double start = seconds_now();
    bool is_written = true;
    while (is_written && result->count < system->vector_count)
        is_written = solve_next(run, &monitor, result);
    result->seconds = seconds_now() - start;
    monitor_stop();
    if (!is_written) {
        free(result->x);
        result->x = NULL;
    }
    return library_check(k);
}
