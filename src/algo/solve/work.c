/* What the ways to solve a system are likely to cost. The constants were fitted to `bench/run
 * solve`, on PoCL and on an H200. */
#include "algo/solve/work.h"

#include "algo/matrix/storage.h"
#include "algo/solve/method.h"

#include <math.h>

static const struct nominal_machine {
    double launch_seconds; /* of a product, and the kernels around it */
    double bytes_per_second;

    /* A solve with multigrid takes so many seconds for any matrix, and moves as many bytes as so
     * many iterations of CG with the diagonal. */
    double multigrid_seconds, multigrid_iterations;
} cpu = {3e-5, 2e10, 0.02, 200}, gpu = {2e-5, 2.5e12, 0.017, 130};

#define MULTIGRID_ITERATION 4 /* beside one with the diagonal */
#define MULTIGRID_MEMORY 4    /* at its peak, beside the matrix and two vectors */

/* Multigrid suits a matrix whose rows add up to nearly zero; see `slack` in control.h. */
#define MOST_SLACK 0.1

/* Rows of very different sizes mean materials that jump, which slow the diagonal down. */
#define UNEVEN_EXPONENTS 5

static const struct nominal_machine *machine_of(const kiln_solver *solver)
{
    return solver->tuning.for_gpu ? &gpu : &cpu;
}

static double memory_seconds(const kiln_solver *solver, const struct solver_method *method)
{
    double bytes = method->products * storage_bytes(&solver->matrix->info) +
                   (double)method->vector_passes * (double)solver_bytes(solver, solver->n);
    return bytes / machine_of(solver)->bytes_per_second;
}

double work_of_iteration(const kiln_solver *solver, kiln_method method,
                         kiln_preconditioner preconditioner)
{
    const struct solver_method *row = method_find(method);
    double seconds =
        row->products * machine_of(solver)->launch_seconds + memory_seconds(solver, row);
    return seconds * (preconditioner == KILN_PRECONDITIONER_AMG ? MULTIGRID_ITERATION : 1);
}

static double mean_slack(const kiln_solver *solver)
{
    return solver->findings.slack / (double)solver->n;
}

static bool suits_multigrid(const kiln_solver *solver)
{
    const struct findings *findings = &solver->findings;
    const kiln_matrix_info *info = &solver->matrix->info;
    double peak =
        MULTIGRID_MEMORY * (storage_bytes(info) + (double)solver_bytes(solver, 2 * solver->n));
    return info->layout == KILN_LAYOUT_CSR && findings->zero_diagonal_row == NO_ROW &&
           !(findings->has_positive && findings->has_negative) &&
           mean_slack(solver) <= MOST_SLACK &&
           peak <= (double)kiln_device_describe(solver->k)->global_memory / 2;
}

double work_of_multigrid(const kiln_solver *solver, kiln_method method)
{
    if (!suits_multigrid(solver))
        return INFINITY;
    const struct nominal_machine *machine = machine_of(solver);
    double seconds = machine->multigrid_seconds +
                     machine->multigrid_iterations * memory_seconds(solver, &cg_method);
    return seconds / work_of_iteration(solver, method, KILN_PRECONDITIONER_DIAGONAL);
}

/* On a mesh the iterations go with the cells across it. If only the boundary's rows have slack,
 * that number is about one over its mean, and it is seldom above the square root of n. Where all
 * rows have slack, the least bounds the condition number. */
double work_with_diagonal(const kiln_solver *solver, double tolerance)
{
    const struct findings *findings = &solver->findings;
    double cells = fmin(1 / mean_slack(solver), sqrt((double)solver->n));
    if (findings->most_exponent - findings->least_exponent > UNEVEN_EXPONENTS)
        cells *= 2;
    double for_eight_digits = fmin(2.5 * cells, 13 / sqrt(fmax(1 - findings->dominance, 0)));
    return for_eight_digits * log(tolerance) / log(1e-8);
}
