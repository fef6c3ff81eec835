/* The solver's tuning cases, and the use of their stored winners. */
#ifndef ALGO_SOLVE_TUNED_H
#define ALGO_SOLVE_TUNED_H

#include "algo/solve/solver.h"
#include "algo/tune/cases.h"

/* Smaller dense matrices belong to no case. */
#define LEAST_DENSE_ROWS 4096
#define MOST_CHANGES 6

/* A case's `details`. Each candidate is a change to the default constants, in which a zero keeps
 * the constant as it is. The first changes nothing. */
struct solve_class {
    bool is_csr;
    struct solver_tuning for_gpu[MOST_CHANGES], for_cpu[MOST_CHANGES];
};

/* The last has no name. */
extern const struct tuning_case solve_cases[];

/* The case's candidates for this device. */
const struct solver_tuning *tuning_candidates(const kiln *k, const struct tuning_case *tuning_case);

/* Applies the change `trial` to the solver's constants. If that is NULL, applies the stored winner
 * of the case that the matrix belongs to. */
void tuning_adjust(kiln_solver *solver, const kiln_solver_options *options,
                   const struct solver_tuning *trial);

#endif
