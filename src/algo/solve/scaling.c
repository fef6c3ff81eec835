/* Scaling a system, so that neither the convergence test nor the iterations depend on units.
 *
 * The plain residual |b - Ax| / |b| sees only the rows with the largest numbers. The scaled one is
 * |W(b - Ax)| / |Wb|, where the weight of row i is 1 over its size, (|A||x| + |b|)[i]. A new unit
 * for an unknown leaves every size as it is, and a new unit for a row cancels against its weight.
 *
 * A solution may also fade to nothing, as heat does far from its source, and nobody wants all the
 * digits there. So a size has a floor, which comes from the largest coupling: the sum of a row's
 * terms off the diagonal. A penalty on the diagonal therefore does not raise it. Couplings of
 * different rows can only be compared in some unit, so three are tried and the lowest floor counts:
 * rows as they are, divided by their diagonal entries, and divided by the roots of those. These
 * undo a scaling of the columns, of the rows, and of both alike.
 *
 * The matrix is never changed, so it stays symmetric, and a caller's buffer is only read. Any
 * method can have its x measured by scaling_weigh(), and can use the weights in its dot products.
 */
#include "algo/solve/scaling.h"

#include "algo/solve/method.h"

#include <float.h>
#include <math.h>
#include <sys/param.h>

/* The floor over the largest coupling. With this much, the rows of a typical well scaled system
 * all get the same weight, and its two residuals are equal. */
#define FLOOR_OVER_COUPLING 4

/* Sources this far below the floor are usual, as near a boundary, and leave it where it is. */
#define SHALLOW_DEPTH 1024

/* Two depths have a gap between them if one is this many times the other. */
#define DEPTH_GAP 128

/* The unknown of a row that is no deeper than this counts as large. */
#define LARGE_DEPTH 32

/* The furthest that a source lowers the floor. In f32 this is what CG's sums have room for. */
#define MOST_DEPTH_F32 1e21
#define MOST_DEPTH_F64 1e60

static const struct triple no_floors;

/* Whether the matrix shows such different units that weights are needed from the start. */
static bool is_uneven(const kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    int span = method_find(solver->solution.method)->unweighted_span;
    return findings->most_exponent - findings->least_exponent > span ||
           (!solver_is_symmetric(solver) && findings->dominance > ldexp(1, span));
}

static int exponent_limit(const kiln_solver *solver)
{
    return solver_is_double(solver) ? DBL_MAX_EXP : FLT_MAX_EXP;
}

static double power_of_two(const kiln_solver *solver, int exponent)
{
    int widest = exponent_limit(solver) - 3;
    return ldexp(1, MAX(-widest, MIN(exponent, widest)));
}

struct pair_total scaling_step(const struct solve_state *state, enum solver_step step, double scale)
{
    kiln_solver *solver = state->solver;
    struct progress progress = {.scale = cell_of(solver, scale),
                                .inverse_scale = cell_of(solver, 1 / scale),
                                .norm_scale = cell_of(solver, state->norm_scale)};
    kiln_write(solver->k, solver->control, (void *)&progress, sizeof progress);
    launch_update(solver, step, UNWEIGHTED);
    return launch_total(solver, solver->vector_partition.groups);
}

/* With weights, the only sum that can leave the type's range is CG's of r * r / diagonal. It falls
 * a long way before the small rows begin to converge, so this factor for b makes it start high. */
static double high_scale(kiln_solver *solver)
{
    int energy = (int)launch_scaling(solver, PASS_ENERGY, no_floors).first - ENERGY_BIAS;
    return power_of_two(solver, (exponent_limit(solver) / 2 - energy) / 2);
}

/* Without weights the methods add up r * r too. With b near the diagonal's fourth root, the two
 * sums lie equally far from the ends of the type's range. */
void scaling_start(struct solve_state *state, double largest_in_b)
{
    kiln_solver *solver = state->solver;
    int diagonal = (solver->findings.least_exponent + solver->findings.most_exponent) / 2;
    state->scale = power_of_two(solver, diagonal / 4 - ilogb(largest_in_b));
    state->norm_scale = 1;
    state->is_scaled_high = solver->is_weighted = is_uneven(solver);
    if (state->is_scaled_high) {
        state->scale = high_scale(solver);
        state->norm_scale = power_of_two(solver, -ilogb(largest_in_b) - ilogb(state->scale));
    }
    state->plain.b_norm = sqrt(scaling_step(state, STEP_SCALE, state->scale).first);
}

bool scaling_avoid_underflow(struct solve_state *state)
{
    kiln_solver *solver = state->solver;
    if (state->is_scaled_high || state->scaled.depth < ldexp(1, exponent_limit(solver) / 4))
        return false;
    int exponent = ilogb(state->scale) + ilogb(high_scale(solver));
    double factor = power_of_two(solver, exponent) / state->scale;
    state->scale *= factor;
    state->norm_scale /= factor;
    state->is_scaled_high = true;
    scaling_step(state, STEP_SCALE, factor);
    return true;
}

static struct residual_norm measure_of(const kiln_solver *solver, struct triple squares)
{
    double b_norm = sqrt(squares.second);
    return (struct residual_norm){.residual = sqrt(squares.first) / b_norm,
                                  .b_norm = b_norm,
                                  .floor = solver_epsilon(solver) * sqrt(squares.third) / b_norm};
}

static struct triple times(struct triple floors, double factor)
{
    return (struct triple){floors.first * factor, floors.second * factor, floors.third * factor};
}

static double limit_depth(const kiln_solver *solver, double depth)
{
    return fmin(depth, solver_is_double(solver) ? MOST_DEPTH_F64 : MOST_DEPTH_F32);
}

/* A source is a row that b drives, and its depth is its floor over its size. The sources of a b
 * that fades, such as a bell curve, have every depth from the top down. Those beyond a gap belong
 * to a small problem of its own, and then this returns the greatest depth; otherwise 1. */
static double depth_of_separate_sources(kiln_solver *solver, struct triple floors, double deepest)
{
    double reached = 1;
    while (deepest > SHALLOW_DEPTH && deepest > reached * DEPTH_GAP) {
        double limit = reached * DEPTH_GAP;
        double next = limit * launch_scaling(solver, PASS_SOURCES, times(floors, 1 / limit)).second;
        if (next < 2 * reached)
            return deepest;
        reached = next;
    }
    return 1;
}

/* Large unknowns can also drive a small problem, through tiny entries, as a main species drives a
 * trace one. Its first rows then lie beyond a gap from the large ones, where a solution that fades
 * has none. This returns their greatest depth, or 1. No method needs Q between its runs. */
static double depth_of_driven_rows(kiln_solver *solver, struct triple floors, double deepest_row)
{
    const double beyond_gap = LARGE_DEPTH * DEPTH_GAP;
    if (!(deepest_row > beyond_gap))
        return 1;
    launch_scaling(solver, PASS_LARGE, times(floors, 1.0 / LARGE_DEPTH));
    launch_multiply(solver, MODE_SIZES, VECTOR_Q, UNWEIGHTED);
    double depth = launch_scaling(solver, PASS_DRIVEN, floors).first;
    launch_multiply(solver, MODE_SIZES, VECTOR_X, UNWEIGHTED);
    return depth > beyond_gap ? limit_depth(solver, depth) : 1;
}

/* One scaling escapes all three units: a row made small while its own unknown's column is made
 * large. It shows in three ways, and the floor sinks to match any. Entries of other rows in that
 * column dwarf their diagonal, or the row is a source that lies far below all others, or far larger
 * unknowns drive it. */
struct residual_norm scaling_weigh(kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    launch_multiply(solver, MODE_SIZES, VECTOR_X, UNWEIGHTED);
    struct triple floors =
        times(launch_scaling(solver, PASS_COUPLING, no_floors), FLOOR_OVER_COUPLING);
    struct triple depths = launch_scaling(solver, PASS_SOURCES, floors);
    double imbalance =
        fmax(solver_is_symmetric(solver) ? 1 : findings->dominance,
             depth_of_separate_sources(solver, floors, limit_depth(solver, depths.first)));
    imbalance = fmax(imbalance, depth_of_driven_rows(solver, floors, depths.third));
    struct residual_norm measure =
        measure_of(solver, launch_scaling(solver, PASS_WEIGH, times(floors, 1 / imbalance)));
    measure.depth = imbalance;
    return measure;
}

struct residual_norm scaling_estimate(kiln_solver *solver)
{
    launch_scaling(solver, PASS_ESTIMATE, no_floors);
    launch_multiply(solver, MODE_SIZES, VECTOR_P, UNWEIGHTED);
    struct triple floors =
        times(launch_scaling(solver, PASS_ESTIMATED_COUPLING, no_floors), FLOOR_OVER_COUPLING);
    return measure_of(solver, launch_scaling(solver, PASS_WEIGH, floors));
}

struct residual_norm scaling_measure(kiln_solver *solver)
{
    return measure_of(solver, launch_scaling(solver, PASS_NORMS, no_floors));
}
