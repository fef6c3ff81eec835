/* The solver's vectors on the device, which share one buffer. */
#include "algo/solve/vectors.h"

#include "algo/matrix/storage.h"

static cl_int check_room(const kiln_solver *solver, unsigned count, struct error *error)
{
    double bytes = (double)solver_offset(solver, count);
    return storage_check_fits(solver->matrix, bytes, bytes + storage_bytes(&solver->matrix->info),
                              error);
}

bool vectors_fit(const kiln_solver *solver, unsigned count)
{
    struct error error = {0};
    bool fits = !check_room(solver, count, &error);
    error_clear(&error);
    return fits;
}

void vectors_reserve(kiln_solver *solver, unsigned count, struct error *error)
{
    kiln *k = solver->k;
    if (count <= solver->vector_count || check_room(solver, count, error))
        return;
    cl_mem larger = kiln_zeros(k, solver->type, solver->stride * count);
    if (solver->vectors)
        kiln_copy(k, larger, 0, solver->vectors, 0, solver_offset(solver, solver->vector_count),
                  KILN_ASYNC());
    if (kiln_status(k)) {
        kiln_release(k, larger);
        return;
    }
    kiln_object_drop(k, solver, solver->vectors);
    solver->vectors = kiln_object_keep(k, solver, larger);
    solver->vector_count = count;
}

void vectors_clear(const kiln_solver *solver, unsigned first, unsigned count)
{
    const cl_uint4 zeros = {{0}};
    kiln_fill_typed(solver->k, solver->vectors, solver_offset(solver, first), KILN_UNTYPED, &zeros,
                    sizeof zeros, solver_offset(solver, count), KILN_ASYNC());
}
