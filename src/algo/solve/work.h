/* What the ways to solve a system are likely to cost, for automatic.c. Work is compared in seconds
 * of a nominal machine. */
#ifndef ALGO_SOLVE_WORK_H
#define ALGO_SOLVE_WORK_H

#include "algo/solve/solver.h"

double work_of_iteration(const kiln_solver *solver, kiln_method method,
                         kiln_preconditioner preconditioner);

/* The iterations with the diagonal that cost as much as a whole solve with multigrid, its set-up
 * included. That is infinite for a matrix that multigrid does not suit, or has no room for. */
double work_of_multigrid(const kiln_solver *solver, kiln_method method);

/* The iterations that such a matrix needs with the diagonal, within a factor of about two. */
double work_with_diagonal(const kiln_solver *solver, double tolerance);

#endif
