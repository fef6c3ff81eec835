/* Steering a solve. The device iterates and judges by itself, in a run that goes on until it sets a
 * status. The host only keeps its queue full. After each run it recomputes the residual, and ends
 * the solve or starts another run from there. Nothing that it decides depends on time.
 *
 * A run steers by the plain residual, which is cheaper, until that is seen to miss some rows. From
 * then on it steers by the scaled one, with the weights that the run before left. */
#include "algo/solve/solver.h"

#include "base/clock.h"

#include <math.h>
#include <sys/param.h>

/* Batches grow until they take this long, which keeps a callback and a cancellation prompt. */
#define BATCH_SECONDS 0.03
#define FIRST_BATCH 8

#define FIRST_PATIENCE 100
#define MOST_STRIKES 3

/* How far above the floor a residual that has stalled is still put down to rounding. */
#define NEAR_FLOOR 100

/* A residual may rise this far and still come back, as it does for a triangular matrix. */
#define MOST_GROWTH 1e12

/* How closely CG's own residual must match the true one for CG to keep its direction. */
#define MOST_DRIFT 1e-3

struct course {
    double start;  /* the residual of the guess */
    double target; /* for the device's own measure, which may flatter */
    unsigned patience;
    unsigned strikes; /* runs in a row that claimed the target and gained little */
    bool stirs;
    bool resumes;   /* CG goes on in its direction, where a restart would lose what it has learnt */
    cell rho;       /* for that, as the last run left it */
    double claimed; /* the last run's last residual, by the device's own measure */
};

/* The measure that the runs steer by. */
static const struct measure *steering(const struct attempt *attempt)
{
    return attempt->solver->is_weighted ? &attempt->scaled : &attempt->plain;
}

static void recompute_residual(struct attempt *attempt)
{
    kiln_solver *solver = attempt->solver;
    struct measure *plain = &attempt->plain;
    launch_multiply(solver, MODE_RESIDUAL, 0);
    struct total total = launch_total(solver, &solver->matrix.share);
    attempt->solution->residual = plain->residual = sqrt(total.first) / plain->b_norm;
    plain->floor = solver_epsilon(solver) * sqrt(total.second_sum) / plain->b_norm;
}

static void reweigh(struct attempt *attempt)
{
    attempt->scaled = scaling_weigh(attempt->solver);
    attempt->solution->scaled_residual = attempt->scaled.residual;
}

void iterate_assess(struct attempt *attempt)
{
    recompute_residual(attempt);
    reweigh(attempt);
}

static void report(struct attempt *attempt, double residual)
{
    const kiln_solve_options *options = &attempt->options;
    if (options->progress && !attempt->is_cancelled)
        attempt->is_cancelled = !options->progress(attempt->reported, residual, options->user_data);
    attempt->reported++;
}

static void queue_vector_step(kiln_solver *solver, enum step step)
{
    launch_update(solver, step);
    launch_judge(solver, step, &solver->vector_share);
}

static void queue_product(kiln_solver *solver, enum step step)
{
    launch_multiply(solver, MODE_PRODUCT, step);
    launch_judge(solver, step, &solver->matrix.share);
}

/* `turn` counts from the start of the run, and from 1 if the run resumes the last one. */
static void queue_iteration(kiln_solver *solver, kiln_method method, unsigned turn)
{
    if (method == KILN_METHOD_JACOBI) {
        launch_multiply(solver, MODE_JACOBI, turn);
    } else if (method == KILN_METHOD_CG) {
        if (turn == 0)
            queue_vector_step(solver, STEP_CG_START);
        queue_product(solver, STEP_CG_PRODUCT);
        queue_vector_step(solver, STEP_CG_RESIDUAL);
        launch_update(solver, STEP_CG_DIRECTION);
    } else {
        if (turn == 0)
            queue_vector_step(solver, STEP_BICGSTAB_START);
        launch_update(solver, STEP_BICGSTAB_DIRECTION);
        queue_product(solver, STEP_BICGSTAB_FIRST_PRODUCT);
        launch_update(solver, STEP_BICGSTAB_HALF);
        queue_product(solver, STEP_BICGSTAB_SECOND_PRODUCT);
        queue_vector_step(solver, STEP_BICGSTAB_RESIDUAL);
    }
}

/* A run aims no further below its start than the type can follow. */
static struct progress first_progress(const struct attempt *attempt, const struct course *course)
{
    const kiln_solver *solver = attempt->solver;
    const kiln_solution *solution = attempt->solution;
    bool is_jacobi = solution->method == KILN_METHOD_JACOBI;
    double reach =
        solver->stops_on_change ? 0 : steering(attempt)->residual * solver_epsilon(solver);
    return (struct progress){.iteration = (unsigned)solution->iterations,
                             .first = (unsigned)solution->iterations,
                             .limit = (unsigned)attempt->options.max_iterations,
                             .best_iteration = (unsigned)solution->iterations,
                             .patience = is_jacobi ? course->patience : 0,
                             .by_change = solver->stops_on_change,
                             .target = cell_of(solver, fmax(course->target, reach)),
                             .ceiling = cell_of(solver, fmax(course->start, 1) * MOST_GROWTH),
                             .best = cell_of(solver, INFINITY),
                             .b_norm = cell_of(solver, steering(attempt)->b_norm),
                             .norm_scale = cell_of(solver, attempt->norm_scale),
                             .rho = course->rho,
                             .damping = cell_of(solver, solver->damping),
                             .stir = cell_of(solver, course->stirs)};
}

/* Launches past the end of a run do nothing, but are not free: so the batch ends where the run is
 * likely to, going by the rate at which it fell from `before` in `count` iterations. */
static double likely_remainder(const kiln_solver *solver, const struct progress *now, double before,
                               unsigned count)
{
    double best = cell_value(solver, now->best);
    double remainder = log(cell_value(solver, now->target) / best) / log(best / before) * count;
    return remainder > 0 ? remainder + 2 : HISTORY_LENGTH;
}

/* Jacobi's last iterate may lie in any of its three places. */
static void bring_x_home(struct attempt *attempt, const struct progress *now)
{
    kiln_solver *solver = attempt->solver;
    attempt->solution->iterations += now->by_change && now->status == STATUS_REACHED;
    unsigned place = (unsigned)(attempt->solution->iterations - now->first) % 3;
    if (place)
        kiln_copy(solver->k, solver->vectors, solver_offset(solver, VECTOR_X), solver->vectors,
                  solver_offset(solver, VECTOR_X + place), solver_bytes(solver, solver->n),
                  KILN_ASYNC());
}

static enum status run(struct attempt *attempt, struct course *course)
{
    kiln_solver *solver = attempt->solver;
    kiln_method method = attempt->solution->method;
    unsigned lag = method == KILN_METHOD_JACOBI ? 2 : 0; /* launches ahead of the verdict */
    struct progress now = first_progress(attempt, course);
    struct control control = {.progress = {now, now}};
    kiln_write(solver->k, solver->control, (void *)&control, sizeof control.progress);
    unsigned turn = 0, room = FIRST_BATCH, batch = room;
    while (now.status == STATUS_RUNNING && !attempt->is_cancelled) {
        double start = clock_now(), before = cell_value(solver, now.best);
        batch = MIN(batch, now.limit - now.first + lag - turn);
        for (unsigned i = 0; i < batch; i++)
            queue_iteration(solver, method, course->resumes + turn++);
        if (kiln_read(solver->k, solver->control, (void *)&control, sizeof control))
            break;
        now = control.progress[lag ? turn % 2 : 0];
        while (attempt->reported <= now.iteration)
            report(attempt,
                   cell_value(solver, control.history[attempt->reported % HISTORY_LENGTH]));
        if (clock_now() - start < BATCH_SECONDS)
            room = MIN(room * 2, HISTORY_LENGTH);
        batch = (unsigned)fmin(room, likely_remainder(solver, &now, before, batch));
    }
    attempt->solution->iterations = now.iteration;
    course->rho = now.rho;
    course->claimed = cell_value(solver, control.history[now.iteration % HISTORY_LENGTH]);
    if (lag)
        bring_x_home(attempt, &now);
    return (enum status)now.status;
}

/* These return whether the solve goes on. The run cut the residual by the factor `gain`. */
static bool end_with(const struct attempt *attempt, kiln_solve_outcome outcome)
{
    attempt->solution->outcome = outcome;
    return false;
}

static bool is_near_floor(const struct attempt *attempt)
{
    const struct measure *measure = steering(attempt);
    return measure->residual <=
           NEAR_FLOOR * measure->floor * (1 + fmin(attempt->solver->findings.dominance, 100));
}

/* A singular matrix lets x grow until rounding swamps the residual. No tolerance helps there. */
static bool end_at_floor(const struct attempt *attempt, const struct course *course)
{
    bool has_lost_ground = steering(attempt)->residual > fmax(course->start, 1);
    return end_with(attempt, has_lost_ground ? KILN_SOLVE_DIVERGED : KILN_SOLVE_OUT_OF_REACH);
}

static bool after_breakdown(struct attempt *attempt, struct course *course, double gain)
{
    kiln_solution *solution = attempt->solution;
    if (is_near_floor(attempt) && gain < 2)
        return end_at_floor(attempt, course);
    if (solution->method == KILN_METHOD_CG && attempt->solver->may_change_method) {
        solution->method = KILN_METHOD_BICGSTAB;
        solution->method_reason = "the matrix is symmetric, but CG found that it is not definite";
        return true;
    }
    /* A restart gives BiCGSTAB a new shadow residual if it has moved; if not, stirring does. */
    if (solution->method != KILN_METHOD_BICGSTAB || (gain == 1 && course->stirs))
        return end_with(attempt, KILN_SOLVE_BREAKDOWN);
    course->stirs |= gain == 1;
    return true;
}

/* Where the steering measure has to get for both residuals to be within the tolerance. */
static double needed(const struct attempt *attempt)
{
    double residual = steering(attempt)->residual;
    return attempt->options.tolerance * fmin(residual / attempt->plain.residual, 1);
}

/* The device reached its target, and yet x is not good enough. */
static bool after_claim(struct attempt *attempt, struct course *course, double gain)
{
    kiln_solver *solver = attempt->solver;
    double residual = attempt->plain.residual;
    solver->is_weighted |= residual <= attempt->options.tolerance;
    course->strikes = gain < 2 ? course->strikes + 1 : 0;
    course->target = needed(attempt) / (2 << course->strikes);
    if (!solver->is_weighted)
        course->target = fmax(course->target, residual / 100);
    return course->strikes < MOST_STRIKES || end_at_floor(attempt, course);
}

/* Weights from an early x can be far too large for rows that it had not reached. Growth that new
 * weights explain away is no divergence. */
static bool has_diverged(const struct attempt *attempt, const struct course *course,
                         enum status status)
{
    double residual = steering(attempt)->residual;
    if (status != STATUS_DIVERGED || !isfinite(residual))
        return !isfinite(residual);
    return !attempt->solver->is_weighted || residual > fmax(course->start, 1) * sqrt(MOST_GROWTH);
}

static bool after_run(struct attempt *attempt, struct course *course, enum status status,
                      double gain)
{
    if (has_diverged(attempt, course, status))
        return end_with(attempt, KILN_SOLVE_DIVERGED);
    if (attempt->solver->stops_on_change && status == STATUS_REACHED)
        return end_with(attempt, KILN_SOLVE_SETTLED);
    if (!attempt->solver->stops_on_change && attempt_has_converged(attempt))
        return end_with(attempt, KILN_SOLVE_CONVERGED);
    if (attempt->is_cancelled)
        return end_with(attempt, KILN_SOLVE_CANCELLED);
    if (attempt->solution->iterations >= attempt->options.max_iterations)
        return end_with(attempt, KILN_SOLVE_ITERATION_LIMIT);
    if (status == STATUS_BROKE_DOWN)
        return after_breakdown(attempt, course, gain);
    if (status == STATUS_STALLED) {
        course->patience = (unsigned)fmin(course->patience * 4.0, INT32_MAX);
        return !is_near_floor(attempt) || end_at_floor(attempt, course);
    }
    return status == STATUS_DIVERGED || after_claim(attempt, course, gain);
}

/* Makes one run, and returns whether the solve goes on. */
static bool advance(struct attempt *attempt, struct course *course)
{
    kiln_solver *solver = attempt->solver;
    if (solver->is_weighted && attempt->solution->method == KILN_METHOD_CG &&
        scaling_make_room(attempt)) {
        iterate_assess(attempt);
        course->resumes = false;
    }
    double before = steering(attempt)->residual;
    enum status status = run(attempt, course);
    recompute_residual(attempt);
    double after = solver->is_weighted ? scaling_measure(solver).residual : attempt->plain.residual;
    course->resumes = attempt->solution->method == KILN_METHOD_CG && status == STATUS_REACHED &&
                      fabs(course->claimed - after) < MOST_DRIFT * after;
    reweigh(attempt);
    if (kiln_status(solver->k))
        return false;
    /* Settling takes one step more than the device has judged. */
    if (attempt->reported == attempt->solution->iterations)
        report(attempt, after);
    return after_run(attempt, course, status, before / after);
}

void iterate(struct attempt *attempt)
{
    kiln_solver *solver = attempt->solver;
    double tolerance = attempt->options.tolerance;
    recompute_residual(attempt);
    bool looks_done = attempt->plain.residual <= tolerance;
    if (looks_done)
        reweigh(attempt);
    else if (solver->is_weighted)
        attempt->scaled = scaling_estimate(solver);
    solver->is_weighted |= looks_done;
    if (kiln_status(solver->k))
        return;
    struct course course = {.start = steering(attempt)->residual,
                            .target = tolerance * (solver->stops_on_change ? attempt->scale : 1),
                            .patience = FIRST_PATIENCE};
    if (!isfinite(course.start)) {
        attempt->solution->outcome = KILN_SOLVE_NOT_FINITE;
        return;
    }
    report(attempt, course.start);
    bool goes_on = solver->stops_on_change || !attempt_has_converged(attempt) ||
                   end_with(attempt, KILN_SOLVE_CONVERGED);
    while (goes_on)
        goes_on = advance(attempt, &course);
}
