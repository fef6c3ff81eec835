/* The loop that drives any iterative method. A solve consists of runs. In a run the device iterates
 * and tests for convergence by itself until it sets a status, and the host only keeps its queue
 * full. After each run the host recomputes the true residual, and ends the solve or starts another
 * run from there. Nothing that it decides depends on time.
 *
 * Runs test the plain residual, which is cheaper, until that is seen to miss some rows. From then
 * on they test the scaled one (see scaling.c), with the weights that the run before left. */
#include "algo/solve/iterate.h"

#include "algo/solve/automatic.h"
#include "algo/solve/host_residual.h"
#include "algo/solve/preconditioner.h"
#include "algo/solve/scaling.h"
#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

/* Batches grow until they take this long, which keeps a callback and a cancellation prompt. */
#define BATCH_SECONDS 0.03
#define FIRST_BATCH 8

#define FIRST_PATIENCE 100
#define MOST_POOR_RUNS 3
#define LEAST_CYCLE_GAIN 1.0001

/* How far above the floor a residual that has stalled is still put down to rounding. */
#define NEAR_FLOOR 100

/* A residual may rise this far and still come back, as it does for a triangular matrix. */
#define MOST_GROWTH 1e12

/* How closely the device's estimate must match the true residual for a method to resume. */
#define MOST_DRIFT 1e-3

/* What one run hands on to the next. */
struct restart_state {
    double start;       /* the residual of the guess */
    double target;      /* for the device's estimate of the residual, which may be too low */
    unsigned patience;  /* as in struct progress */
    unsigned poor_runs; /* runs in a row that gained too little */
    bool resumes;       /* the next run keeps the search direction, which a restart would lose */
    cell rho;           /* for resuming, as the last run left it */
    double estimate;    /* the device's last estimate of the residual */
};

/* The residual that the runs test. */
static const struct residual_norm *tested_norm(const struct solve_state *state)
{
    return state->solver->is_weighted ? &state->scaled : &state->plain;
}

static void recompute_residual(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    struct residual_norm *plain = &state->plain;
    launch_multiply(solver, MODE_RESIDUAL, 0, UNWEIGHTED);
    struct pair_total total = launch_total(solver, product_groups(solver->matrix));
    state->solution->residual = plain->residual = sqrt(total.first) / plain->b_norm;
    plain->floor = solver_epsilon(solver) * sqrt(total.second_sum) / plain->b_norm;
}

/* A residual that is added up in the solver's own type has errors of about its floor, which
 * count as independent of it. An iteration can even settle on an x for which it rounds to zero. */
static bool may_be_rounded_down(const struct solve_state *state, const struct residual_norm *norm)
{
    return solver_residual_type(state->solver) == state->solver->type &&
           hypot(norm->residual, norm->floor) > state->options.tolerance;
}

/* Finds the scaled residual. If only rounding may have put the two within the tolerance, it takes
 * both from the host instead, and returns true. */
static bool reweigh(struct solve_state *state)
{
    state->scaled = scaling_weigh(state->solver);
    state->solution->scaled_residual = state->scaled.residual;
    if (!solve_has_converged(state) ||
        !(may_be_rounded_down(state, &state->plain) || may_be_rounded_down(state, &state->scaled)))
        return false;
    state->solution->residual = state->plain.residual = host_residual(state->solver);
    state->solution->scaled_residual = state->scaled.residual =
        scaling_measure(state->solver).residual;
    return true;
}

void iterate_assess(struct solve_state *state)
{
    recompute_residual(state);
    reweigh(state);
}

/* The automatic choice sees each iteration here, so what it decides does not depend on batches. */
static void report(struct solve_state *state, double residual)
{
    const kiln_solve_options *options = &state->options;
    if (options->progress && !state->is_cancelled)
        state->is_cancelled = !options->progress(state->reported, residual, options->user_data);
    state->is_overtaken =
        !state->is_cancelled && automatic_overtakes(state, state->reported, residual);
    state->reported++;
}

/* The device's state at the start of a run. The target is no further below the present residual
 * than the type's precision can follow. */
static struct progress first_progress(const struct solve_state *state,
                                      const struct restart_state *restart)
{
    const kiln_solver *solver = state->solver;
    const kiln_solution *solution = state->solution;
    const struct solver_method *method = method_find(solution->method);
    size_t limit = state->options.max_iterations;
    if (method->longest_run)
        limit = MIN(limit, solution->iterations + method->longest_run);
    double reach =
        solver->stops_on_change ? 0 : tested_norm(state)->residual * solver_epsilon(solver);
    return (struct progress){.iteration = (unsigned)solution->iterations,
                             .first = (unsigned)solution->iterations,
                             .limit = (unsigned)limit,
                             .best_iteration = (unsigned)solution->iterations,
                             .patience = method->is_stationary ? restart->patience : 0,
                             .by_change = solver->stops_on_change,
                             .target = cell_of(solver, fmax(restart->target, reach)),
                             .ceiling = cell_of(solver, fmax(restart->start, 1) * MOST_GROWTH),
                             .best = cell_of(solver, INFINITY),
                             .b_norm = cell_of(solver, tested_norm(state)->b_norm),
                             .norm_scale = cell_of(solver, state->norm_scale),
                             .rho = restart->rho,
                             .damping = cell_of(solver, solver->damping > 0 ? solver->damping : 1),
                             .perturbation = cell_of(solver, state->perturbs_shadow)};
}

/* Launches past the end of a run do nothing, but are not free: so the batch ends where the run is
 * likely to, going by the rate at which it fell from `before` in `count` iterations. */
static double likely_remainder(const kiln_solver *solver, const struct progress *now, double before,
                               unsigned count)
{
    double best = cell_value(solver, now->best);
    double remainder = log(cell_value(solver, now->target) / best) / log(best / before) * count;
    double margin = solver->preconditioner->longest_batch ? 0 : 2;
    return remainder > 0 ? fmax(remainder + margin, 1) : HISTORY_LENGTH;
}

static enum run_status run(struct solve_state *state, struct restart_state *restart)
{
    kiln_solver *solver = state->solver;
    const struct solver_method *method = method_find(state->solution->method);
    struct progress now = first_progress(state, restart);
    struct control control = {.progress = {now, now}};
    kiln_write(solver->k, solver->control, (void *)&control, sizeof control.progress);
    unsigned most = solver->preconditioner->longest_batch;
    most = most ? MIN(most, HISTORY_LENGTH) : HISTORY_LENGTH;
    /* A costly preconditioner's restart is mostly there to gain the last digit. */
    bool is_nearly_done = most < HISTORY_LENGTH && now.first > 0 && !method->longest_run;
    unsigned queued = 0, longest_batch = MIN(FIRST_BATCH, most);
    unsigned batch = is_nearly_done ? 1 : longest_batch;
    while (now.status == STATUS_RUNNING && !state->is_cancelled && !state->is_overtaken) {
        double start = clock_now(), before = cell_value(solver, now.best);
        batch = MIN(batch, now.limit - now.first + method->test_lag - queued);
        for (unsigned i = 0; i < batch; i++)
            method->queue_iteration(solver, restart->resumes + queued++);
        if (kiln_read(solver->k, solver->control, (void *)&control, sizeof control))
            break;
        now = control.progress[method->test_lag ? queued % 2 : 0];
        while (state->reported <= now.iteration && !state->is_overtaken)
            report(state, cell_value(solver, control.history[state->reported % HISTORY_LENGTH]));
        if (clock_now() - start < BATCH_SECONDS)
            longest_batch = MIN(longest_batch * 2, most);
        batch = (unsigned)fmin(longest_batch, likely_remainder(solver, &now, before, batch));
    }
    state->solution->iterations = now.iteration;
    restart->rho = now.rho;
    restart->estimate = cell_value(solver, control.history[now.iteration % HISTORY_LENGTH]);
    if (method->finish_run)
        method->finish_run(state, &now);
    return (enum run_status)now.status;
}

/* This and the after_ functions return whether the solve goes on. Their `gain` is the factor by
 * which the run divided the residual. */
static bool end_with(const struct solve_state *state, kiln_solve_outcome outcome)
{
    state->solution->outcome = outcome;
    return false;
}

static bool is_near_floor(const struct solve_state *state)
{
    const struct residual_norm *measure = tested_norm(state);
    return measure->residual <=
           NEAR_FLOOR * measure->floor * (1 + fmin(state->solver->findings.dominance, 100));
}

/* A singular matrix lets x grow until rounding swamps the residual. No tolerance helps there. */
static bool end_at_floor(const struct solve_state *state, const struct restart_state *restart)
{
    bool has_lost_ground = tested_norm(state)->residual > fmax(restart->start, 1);
    return end_with(state, has_lost_ground ? KILN_SOLVE_DIVERGED : KILN_SOLVE_OUT_OF_REACH);
}

static bool after_breakdown(struct solve_state *state, const struct restart_state *restart,
                            double gain)
{
    const struct solver_method *method = method_find(state->solution->method);
    if (is_near_floor(state) && gain < 2)
        return end_at_floor(state, restart);
    return (method->recover && method->recover(state, gain)) || automatic_recover(state) ||
           end_with(state, KILN_SOLVE_BREAKDOWN);
}

/* How low the tested residual has to get for both residuals to be within the tolerance. */
static double needed_residual(const struct solve_state *state)
{
    double residual = tested_norm(state)->residual;
    return state->options.tolerance * fmin(residual / state->plain.residual, 1);
}

/* The device reached its target, but the true residual is still too high: lowers the target. */
static bool after_target(struct solve_state *state, struct restart_state *restart, double gain)
{
    kiln_solver *solver = state->solver;
    double residual = state->plain.residual;
    solver->is_weighted |= residual <= state->options.tolerance;
    restart->poor_runs = gain < 2 ? restart->poor_runs + 1 : 0;
    restart->target = needed_residual(state) / (2 << restart->poor_runs);
    if (!solver->is_weighted)
        restart->target = fmax(restart->target, residual / 100);
    return restart->poor_runs < MOST_POOR_RUNS || end_at_floor(state, restart);
}

/* The method had to restart. After a cycle that gained nothing, the next would be the same. */
static bool after_cycle(struct solve_state *state, struct restart_state *restart, double gain)
{
    restart->poor_runs = gain < LEAST_CYCLE_GAIN ? restart->poor_runs + 1 : 0;
    if (restart->poor_runs < MOST_POOR_RUNS)
        return true;
    return is_near_floor(state) ? end_at_floor(state, restart)
                                : end_with(state, KILN_SOLVE_BREAKDOWN);
}

/* Weights from an early x can be far too large for rows that it had not reached. Growth that new
 * weights explain away is no divergence. */
static bool has_diverged(const struct solve_state *state, const struct restart_state *restart,
                         enum run_status status)
{
    double residual = tested_norm(state)->residual;
    if (status != STATUS_DIVERGED || !isfinite(residual))
        return !isfinite(residual);
    return !state->solver->is_weighted || residual > fmax(restart->start, 1) * sqrt(MOST_GROWTH);
}

static bool after_run(struct solve_state *state, struct restart_state *restart,
                      enum run_status status, double gain)
{
    if (has_diverged(state, restart, status))
        return end_with(state, KILN_SOLVE_DIVERGED);
    if (state->solver->stops_on_change && status == STATUS_REACHED)
        return end_with(state, KILN_SOLVE_SETTLED);
    if (!state->solver->stops_on_change && solve_has_converged(state))
        return end_with(state, KILN_SOLVE_CONVERGED);
    if (state->is_cancelled)
        return end_with(state, KILN_SOLVE_CANCELLED);
    if (state->solution->iterations >= state->options.max_iterations)
        return end_with(state, KILN_SOLVE_ITERATION_LIMIT);
    if (status == STATUS_BROKE_DOWN)
        return after_breakdown(state, restart, gain);
    if (status == STATUS_LIMIT)
        return after_cycle(state, restart, gain);
    if (status == STATUS_STALLED) {
        restart->patience = (unsigned)fmin(restart->patience * 4.0, INT32_MAX);
        return !is_near_floor(state) || end_at_floor(state, restart);
    }
    return status == STATUS_DIVERGED || after_target(state, restart, gain);
}

/* Makes one run, and returns whether the solve goes on. */
static bool advance(struct solve_state *state, struct restart_state *restart)
{
    kiln_solver *solver = state->solver;
    const struct solver_method *method = method_find(state->solution->method);
    if (solver->is_weighted && method->may_underflow && scaling_avoid_underflow(state)) {
        iterate_assess(state);
        restart->resumes = false;
    }
    double before = tested_norm(state)->residual;
    enum run_status status = run(state, restart);
    if (state->is_overtaken) {
        state->solution->iterations = state->reported - 1;
        return false;
    }
    recompute_residual(state);
    double after = solver->is_weighted ? scaling_measure(solver).residual : state->plain.residual;
    if (reweigh(state))
        after = tested_norm(state)->residual;
    restart->resumes = method->can_resume && status == STATUS_REACHED &&
                       fabs(restart->estimate - after) < MOST_DRIFT * after;
    if (kiln_status(solver->k))
        return false;
    /* A solve that stops on the change in x ends one iteration after the last that was tested. */
    if (state->reported == state->solution->iterations)
        report(state, after);
    return !state->is_overtaken && after_run(state, restart, status, before / after);
}

void iterate(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    double tolerance = state->options.tolerance;
    recompute_residual(state);
    bool looks_done = state->plain.residual <= tolerance;
    if (looks_done)
        reweigh(state);
    else if (solver->is_weighted)
        state->scaled = scaling_estimate(solver);
    solver->is_weighted |= looks_done;
    if (kiln_status(solver->k))
        return;
    struct restart_state restart = {.start = tested_norm(state)->residual,
                                    .target = automatic_aim(state) *
                                              (solver->stops_on_change ? state->scale : 1),
                                    .patience = FIRST_PATIENCE};
    if (!isfinite(restart.start)) {
        state->solution->outcome = KILN_SOLVE_NOT_FINITE;
        return;
    }
    if (state->reported == 0)
        report(state, restart.start);
    bool goes_on = solver->stops_on_change || !solve_has_converged(state) ||
                   end_with(state, KILN_SOLVE_CONVERGED);
    while (goes_on)
        goes_on = advance(state, &restart);
}
