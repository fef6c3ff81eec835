/* Tracing a compiler's errors back to the user's own text. */
#ifndef ALGO_PRIMITIVES_EXPLAIN_H
#define ALGO_PRIMITIVES_EXPLAIN_H

#include "algo/primitives/call.h"

/* Fails the call if the first error in `log` is in a user's part of `source` (generate.h). The log
 * calls the source `name`. */
void explain_build_failure(struct call *call, const char *source, const char *name,
                           const char *log);

#endif
