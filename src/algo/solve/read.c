/* Copies of the device's memory on the host. */
#include "algo/solve/read.h"

#include <stdlib.h>

void *read_device_bytes(kiln *k, cl_mem buffer, size_t offset, size_t size)
{
    if (!buffer)
        return NULL;
    void *copy = malloc(size + 1);
    if (!copy)
        report_out_of_memory(k, "kiln_solve");
    else if (size == 0 || !kiln_read_at(k, buffer, offset, copy, size, NULL))
        return copy;
    free(copy);
    return NULL;
}

void *read_solver_vector(const kiln_solver *solver, enum vector vector)
{
    return read_device_bytes(solver->k, solver->vectors, solver_offset(solver, vector),
                             solver_bytes(solver, solver->n));
}
