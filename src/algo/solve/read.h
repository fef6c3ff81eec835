/* Copies of the device's memory on the host. */
#ifndef ALGO_SOLVE_READ_H
#define ALGO_SOLVE_READ_H

#include "algo/solve/solver.h"

/* Both return memory for free(), or NULL on failure. Without a buffer the result is NULL too. */
void *read_device_bytes(kiln *k, cl_mem buffer, size_t offset, size_t size);
void *read_solver_vector(const kiln_solver *solver, enum vector vector);

#endif
