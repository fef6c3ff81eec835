/* The driver's own compiler and loader, with no cache involved. */
#ifndef COMPILE_NATIVE_COMPILER_H
#define COMPILE_NATIVE_COMPILER_H

#include "compile/native/call.h"

/* Carries out a request, and appends each target's log to `logs` as a field whose tag is the
 * target's index. `*program` is the caller's to release, and may be set on failure too. */
cl_int compiler_run(const struct backend *backend, const struct request *request,
                    const struct given_handles *given, cl_program *program, struct buffer *logs,
                    struct error *error);

/* Makes what the request would give from one binary for each target. NULL if the driver refuses. */
cl_program compiler_load(const struct backend *backend, const struct request *request,
                         const struct bytes *binaries, struct error *error);

/* Whether a driver's code means a temporary lack of resources, and says nothing about the program.
 */
static inline bool compiler_ran_short(cl_int code)
{
    return code == CL_OUT_OF_HOST_MEMORY || code == CL_OUT_OF_RESOURCES ||
           code == CL_MEM_OBJECT_ALLOCATION_FAILURE;
}

/* Writes into an empty buffer, for one device, the binary of a program that was built on `backend`.
 * An empty one is a failure. */
cl_int compiler_export(const struct backend *backend, cl_program program, cl_device_id device,
                       struct buffer *binary, struct error *error);

#endif
