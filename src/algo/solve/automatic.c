/* Choosing what the caller left to Kiln.
 *
 * An iteration is far quicker than a factorisation for most large matrices. But it may not
 * converge, and on a badly conditioned matrix its small residual can hide a large error. So a
 * system is solved directly if that is cheap. Otherwise the iteration starts, and gives way once it
 * has cost as much as the factors would, or when it fails. The diagonal gives way to multigrid in
 * the same manner, unless it is clear from the start that it would. */
#include "algo/solve/automatic.h"

#include "algo/solve/methods/direct.h"
#include "algo/solve/preconditioner.h"
#include "algo/solve/vectors.h"
#include "algo/solve/work.h"

#include <math.h>

/* A row's dominance is the sum of its other entries' magnitudes, over its diagonal one's. With
 * strong dominance Jacobi gains a digit every two of its cheap iterations, or more. Up to safe
 * dominance, the error is at most a hundred times the residual over the diagonal. Diffusion and
 * upwind convection have weak dominance, and iterations suit them well. */
#define STRONG_DOMINANCE 0.3f
#define SAFE_DOMINANCE 0.99f
#define WEAK_DOMINANCE 1.001f

/* A weakly dominant matrix can still hide an error, if its diagonal spans more powers of two than
 * this, or if no row has this margin of dominance. Within a few roundings of no margin it is
 * probably singular by design. */
#define PLAIN_SPAN 14
#define PLAIN_MARGIN 1e-4
#define ROUNDINGS 32

/* So can a part that hangs on the rest by a weak link: moving all of it hardly changes the
 * residual. A link is weak if that could hide a small error, and very weak if a large one, unless
 * it is as strong as those of a fine stencil. Multigrid moves such a part as a whole, which the
 * diagonal does not. With a very weak link it too must go beyond the tolerance. */
#define SMALL_ERROR 1e-3
#define LARGE_ERROR 0.1
#define STRONG_LINK (1.0 / 32)
#define DEEP_AIM 1e4 /* roundings */

/* The host of the nominal machine in work.c. */
#define HOST_OPERATIONS_PER_SECOND 2e9
#define SPARSE_PLAN_SECONDS 5e-7 /* for each entry */
#define DENSE_PLAN_SECONDS 5e-8

/* The direct method is cheap if neither its plan nor its factors take longer than this. */
#define CHEAP_SECONDS 1.0
#define CHEAP_SECONDS_IF_PLAIN 0.0125

/* A plan may show that factors are too costly, so it waits until it is a small part of the work. */
#define PLAN_SHARE 0.25

/* The work of an iteration that has stalled counts this many times. */
#define STALLED_WEIGHT 8

/* No iteration is given up this early. A caller who allows no more wants to see iterates. */
#define FEW_ITERATIONS 100

/* An x that misses the tolerance and has a larger error bound may be bettered by an iteration. */
#define USELESS_ERROR 0.1

/* The diagonal may be quick after all from a guess, or on a graph that is no mesh, whose rows reach
 * far. There it may spend this share of multigrid's work first. */
#define MESH_REACH 0.05
#define TRIAL_SHARE 0.25
#define NEARLY_DONE 100 /* times the tolerance; from there on the diagonal is left to finish */
#define LATE_SHARE 1.5  /* where the diagonal is expected to be quicker */

/* Multigrid has failed if it takes this long to halve the residual. */
#define MULTIGRID_PATIENCE 40
#define MULTIGRID_PATIENCE_IN_CG 400

static bool link_may_hide(const kiln_solver *solver, double error)
{
    double hidden = solver_default_tolerance(solver) * sqrt((double)solver->n) / error;
    return solver->findings.dominance > SAFE_DOMINANCE &&
           solver->findings.weakest < fmin(hidden, STRONG_LINK);
}

/* The iteration at which multigrid takes over from the diagonal; infinite for never. */
static double multigrid_start(const struct solve_state *state, kiln_method method)
{
    const kiln_solver *solver = state->solver;
    const kiln_solve_options *options = &state->options;
    if (solver->wanted_preconditioner || method == KILN_METHOD_JACOBI || state->rejects_multigrid)
        return INFINITY;
    if (solver->preconditioner == &amg_preconditioner)
        return 0;
    double cost = work_of_multigrid(solver, method);
    if (options->max_iterations <= FEW_ITERATIONS)
        return INFINITY;
    if (link_may_hide(solver, SMALL_ERROR) && isfinite(cost))
        return 0;
    if (work_with_diagonal(solver, options->tolerance) <= cost)
        return cost * LATE_SHARE;
    bool is_unclear = options->guess || options->guess_buffer ||
                      solver->findings.reach > MESH_REACH * (double)solver->n;
    return is_unclear ? cost * TRIAL_SHARE : 0;
}

static kiln_preconditioner choose_preconditioner(const struct solve_state *state,
                                                 kiln_method method)
{
    const kiln_solver *solver = state->solver;
    if (method == KILN_METHOD_DIRECT)
        return KILN_PRECONDITIONER_NONE;
    if (solver->wanted_preconditioner != KILN_PRECONDITIONER_AUTO)
        return solver->wanted_preconditioner;
    bool takes_any_matrix = method == KILN_METHOD_BICGSTAB || method == KILN_METHOD_GMRES;
    if (takes_any_matrix && solver->findings.zero_diagonal_row != NO_ROW)
        return KILN_PRECONDITIONER_NONE;
    return multigrid_start(state, method) > 0 ? KILN_PRECONDITIONER_DIAGONAL
                                              : KILN_PRECONDITIONER_AMG;
}

static struct method_choice choice_of(const struct solve_state *state, kiln_method method,
                                      const char *reason)
{
    return (struct method_choice){method, choose_preconditioner(state, method), reason};
}

struct method_choice automatic_first_choice(const struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    const struct findings *findings = &solver->findings;
    if (solver->wanted_method != KILN_METHOD_AUTO)
        return choice_of(state, solver->wanted_method, "");
    if (solver->damping > 0 || solver->stops_on_change)
        return choice_of(state, KILN_METHOD_JACOBI, "an option that only it has was given");
    if (findings->zero_diagonal_row != NO_ROW)
        return choice_of(state, KILN_METHOD_GMRES, "the diagonal has a zero");
    if (findings->dominance <= STRONG_DOMINANCE && !solver->wanted_preconditioner)
        return choice_of(state, KILN_METHOD_JACOBI, "the diagonal dominates every row strongly");
    if (!solver_is_symmetric(solver))
        return choice_of(state, KILN_METHOD_BICGSTAB, "the matrix is not symmetric");
    if (findings->has_positive && findings->has_negative)
        return choice_of(state, KILN_METHOD_BICGSTAB,
                         "the matrix is symmetric, but its diagonal has both signs");
    return choice_of(state, KILN_METHOD_CG,
                     "the matrix is symmetric, and its diagonal has one sign");
}

bool automatic_recover(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    if (solver->wanted_method != KILN_METHOD_AUTO || state->solution->method != KILN_METHOD_CG)
        return false;
    state->rejects_multigrid = true;
    method_use(solver, choice_of(state, KILN_METHOD_BICGSTAB,
                                 "the matrix is symmetric, but CG found that it is not definite"));
    return !kiln_status(solver->k);
}

/* Any option that is for an iteration asks for one. */
static bool may_go_direct(const kiln_solver *solver)
{
    return solver->wanted_method == KILN_METHOD_AUTO && !solver->wanted_preconditioner &&
           !(solver->damping > 0) && !solver->stops_on_change && !kiln_status(solver->k);
}

/* Plans the direct method if that takes no more than `for_plan`, and tries it if its factors take
 * no more than `for_factors`. Factors that have proved singular are left for when all else has
 * failed. Returns whether it has been tried. */
static bool try_within(struct solve_state *state, double for_plan, double for_factors)
{
    kiln_solver *solver = state->solver;
    const kiln_matrix_info *info = &solver->matrix->info;
    if (solver->is_singular && solver->direct.is_factorised && !solver->recovers_x)
        return false;
    double for_entry = info->layout == KILN_LAYOUT_CSR ? SPARSE_PLAN_SECONDS : DENSE_PLAN_SECONDS;
    if (for_entry * (double)info->entry_count <= for_plan)
        direct_method_plan(solver);
    if (solver->is_planned &&
        (solver->direct.status != DIRECT_READY ||
         solver->direct.cost.operations <= for_factors * HOST_OPERATIONS_PER_SECOND))
        direct_method_try(state);
    return state->direct.is_tried;
}

/* Whether no iteration could do better. Of a singular system's solutions, an iteration finds one
 * near the guess, and factors find an arbitrary one or none. */
static bool is_final(const struct solve_state *state)
{
    const struct direct_answer *answer = &state->direct;
    if (state->solver->is_singular && answer->outcome != KILN_SOLVE_NOT_FINITE)
        return state->solver->direct.spare_row != SIZE_MAX ||
               (state->solver->recovers_x && answer->outcome == KILN_SOLVE_CONVERGED);
    if (answer->outcome == KILN_SOLVE_OUT_OF_REACH)
        return answer->error_bound < USELESS_ERROR;
    return answer->outcome != KILN_SOLVE_BREAKDOWN;
}

static const char *take_direct(struct solve_state *state, const char *reason)
{
    if (state->solver->direct.is_factorised && is_final(state))
        state->solver->direct_reason = reason;
    return reason;
}

static bool is_plain_diffusion(const struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    bool has_multigrid = state->solution->preconditioner == KILN_PRECONDITIONER_AMG;
    if (link_may_hide(solver, has_multigrid ? LARGE_ERROR : SMALL_ERROR))
        return false;
    const struct findings *findings = &solver->findings;
    return findings->dominance <= WEAK_DOMINANCE &&
           findings->most_exponent - findings->least_exponent <= PLAIN_SPAN &&
           (findings->margin >= PLAIN_MARGIN ||
            findings->margin <= ROUNDINGS * solver_epsilon(solver));
}

const char *automatic_direct_before(struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    const struct findings *findings = &solver->findings;
    if (!may_go_direct(solver))
        return NULL;
    const char *reason = solver->direct_reason;
    double seconds = INFINITY;
    if (!reason && findings->zero_diagonal_row != NO_ROW) {
        reason = "the diagonal has a zero";
    } else if (!reason) {
        if (findings->dominance <= SAFE_DOMINANCE ||
            state->options.max_iterations <= FEW_ITERATIONS)
            return NULL;
        reason = "the matrix is cheap to factorise";
        seconds = is_plain_diffusion(state) ? CHEAP_SECONDS_IF_PLAIN : CHEAP_SECONDS;
    }
    return try_within(state, seconds, seconds) && is_final(state) ? take_direct(state, reason)
                                                                  : NULL;
}

/* CG's residual, and any method's on a diffusion problem, can stay level while x improves. */
static bool is_stalled(const struct solve_state *state, size_t iteration)
{
    return state->solution->method != KILN_METHOD_CG &&
           state->solver->findings.dominance > WEAK_DOMINANCE &&
           iteration - state->halved_iteration > FEW_ITERATIONS;
}

static bool has_chosen_multigrid(const struct solve_state *state)
{
    return state->solution->preconditioner == KILN_PRECONDITIONER_AMG &&
           !state->solver->wanted_preconditioner;
}

double automatic_aim(const struct solve_state *state)
{
    const kiln_solver *solver = state->solver;
    double tolerance = state->options.tolerance;
    bool goes_deep = has_chosen_multigrid(state) && link_may_hide(solver, LARGE_ERROR) &&
                     tolerance <= solver_default_tolerance(solver);
    return goes_deep ? fmin(tolerance, DEEP_AIM * solver_epsilon(solver)) : tolerance;
}

static bool changes_preconditioner(const struct solve_state *state, size_t iteration,
                                   double residual)
{
    kiln_method method = state->solution->method;
    if (has_chosen_multigrid(state))
        return iteration - state->halved_iteration >
               (method == KILN_METHOD_CG ? MULTIGRID_PATIENCE_IN_CG : MULTIGRID_PATIENCE);
    return iteration < state->options.max_iterations / 2 &&
           residual > NEARLY_DONE * state->options.tolerance &&
           (double)iteration >= multigrid_start(state, method);
}

bool automatic_overtakes(struct solve_state *state, size_t iteration, double residual)
{
    if (iteration == 0 || residual < state->halved_residual / 2) {
        state->halved_residual = residual;
        state->halved_iteration = iteration;
    }
    state->changes_preconditioner = changes_preconditioner(state, iteration, residual);
    if (state->changes_preconditioner)
        return true;
    if (iteration <= FEW_ITERATIONS || state->direct.is_tried || !may_go_direct(state->solver))
        return false;
    double spent =
        (double)iteration *
        work_of_iteration(state->solver, state->solution->method, state->solution->preconditioner) *
        (is_stalled(state, iteration) ? STALLED_WEIGHT : 1);
    return try_within(state, spent * PLAN_SHARE, spent) && is_final(state);
}

/* The last x of a solve that fell short may still be of use. */
static bool has_failed(const struct solve_state *state)
{
    const kiln_solution *solution = state->solution;
    if (solution->outcome == KILN_SOLVE_ITERATION_LIMIT)
        return state->options.max_iterations >= DEFAULT_ITERATIONS;
    if (solution->outcome == KILN_SOLVE_OUT_OF_REACH)
        return solution->scaled_residual > USELESS_RESIDUAL;
    return solution->outcome == KILN_SOLVE_BREAKDOWN || solution->outcome == KILN_SOLVE_DIVERGED;
}

const char *automatic_direct_after(struct solve_state *state)
{
    const kiln_solution *solution = state->solution;
    if (state->changes_preconditioner)
        return NULL;
    if (state->is_overtaken)
        return take_direct(state, "the iteration was converging too slowly");
    if (!may_go_direct(state->solver) || !has_failed(state))
        return NULL;
    direct_method_try(state);
    bool has_useful_x =
        solution->outcome != KILN_SOLVE_DIVERGED && solution->residual <= USELESS_RESIDUAL;
    if (state->direct.outcome == KILN_SOLVE_BREAKDOWN ||
        (state->direct.outcome == KILN_SOLVE_SINGULAR && has_useful_x))
        return NULL;
    return take_direct(state, "the iteration did not converge");
}

bool automatic_next_choice(struct solve_state *state, struct method_choice *choice)
{
    kiln_solver *solver = state->solver;
    const kiln_solution *solution = state->solution;
    bool has_multigrid = has_chosen_multigrid(state);
    if (state->changes_preconditioner ||
        (has_multigrid && has_failed(state) && !solver->is_singular &&
         solution->iterations < state->options.max_iterations)) {
        state->rejects_multigrid = has_multigrid;
        state->changes_preconditioner = state->is_overtaken = false;
        state->halved_residual = INFINITY;
        *choice = (struct method_choice){solution->method,
                                         has_multigrid ? KILN_PRECONDITIONER_DIAGONAL
                                                       : KILN_PRECONDITIONER_AMG,
                                         solution->method_reason};
        return !kiln_status(solver->k);
    }
    if (solver->wanted_method != KILN_METHOD_AUTO || solution->method != KILN_METHOD_BICGSTAB ||
        !has_failed(state) || solution->iterations >= state->options.max_iterations ||
        solver->is_singular || kiln_status(solver->k) ||
        !vectors_fit(solver, gmres_method.vector_count))
        return false;
    *choice = choice_of(state, KILN_METHOD_GMRES, "BiCGSTAB did not converge");
    return true;
}
