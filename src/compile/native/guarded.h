/* A compile that is safe to cache. It checks afterwards that no header and no compiler file changed
 * while it ran, so that the result is the code that the plan's keys describe. */
#ifndef COMPILE_NATIVE_GUARDED_H
#define COMPILE_NATIVE_GUARDED_H

#include "compile/key/plan.h"
#include "compile/native/compiler.h"

#define GUARDED_HEADER_CHANGED "a header changed during the build"

/* As compiler_run() for the plan's request, but the driver's own cache cannot make it stale.
 * Returns NULL if the keys describe the result, and otherwise why they may not. */
const char *guarded_compile(const struct plan *plan, const struct given_handles *given,
                            cl_program *program, struct buffer *logs, struct error *error);

#endif
