/* The solver's vectors on the device, which share one buffer. */
#ifndef ALGO_SOLVE_VECTORS_H
#define ALGO_SOLVE_VECTORS_H

#include "algo/solve/solver.h"

/* Makes room for the first `count` of enum vector. Those that were there keep their contents. */
void vectors_reserve(kiln_solver *solver, unsigned count, struct error *error);

bool vectors_fit(const kiln_solver *solver, unsigned count);

void vectors_clear(const kiln_solver *solver, unsigned first, unsigned count);

#endif
