/* The programs that a kiln's primitives have built, by the description of their call. A repeated
 * call finds its kernels here, and writes no source. */
#ifndef ALGO_PRIMITIVES_PROGRAMS_H
#define ALGO_PRIMITIVES_PROGRAMS_H

#include "algo/primitives/call.h"

/* Returns NULL after failing the call. `name` is kept, not copied. */
cl_kernel programs_find_kernel(struct call *call, const char *name);

#endif
