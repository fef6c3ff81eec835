/* The cache for code that is handed only a cl_context, such as a library.
 *
 * Kiln keeps the built programs and registered sources of the contexts used here after the call,
 * for the next one. That keeps those contexts alive, so call kiln_shared_purge() before the last
 * clReleaseContext. Everything here is thread-safe, and failures go to kiln_error(NULL). */
#ifndef KILN_SHARED_H
#define KILN_SHARED_H

#include <kiln/base.h>

/* Replaces clCreateProgramWithSource plus clBuildProgram, for all the context's devices. The caller
 * owns one reference, for clReleaseProgram, to a program that equal requests share. Returns NULL on
 * failure, with the build log in the message. `options` and `status` may be NULL. After a hit the
 * program is made from a binary, so CL_PROGRAM_SOURCE, its log and CL_KERNEL_ATTRIBUTES may be
 * empty. */
KILN_API cl_program kiln_build(cl_context context, const char *source, const char *options,
                               cl_int *status);

/* A kiln on the context's shared cache, which outlives it. It adopts `queue`, or makes its own if
 * that is NULL; `context` may be NULL if there is a queue. It fails like kiln_open(). Close it with
 * kiln_close(). */
KILN_API kiln *kiln_open_shared(cl_context context, cl_command_queue queue);

/* Lets go of one context, or of all for NULL. Open kilns and programs in use are not disturbed. */
KILN_API void kiln_shared_purge(cl_context context);

/* How many contexts are kept; the least recently used goes first. Zero restores the default, 8. */
KILN_API void kiln_shared_limit(size_t contexts);

#endif
