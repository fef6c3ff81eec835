/* Running the kernels of kernels/varied/ and reporting everything that they show of themselves.
 * kernels/varied/prelude.h has the conventions that those kernels follow. */
#ifndef BENCH_FINGERPRINT_H
#define BENCH_FINGERPRINT_H

#include "plain.h"

/* Launches each kernel of `program` on inputs drawn from `seed`, and reports KERNEL.output (a
 * digest), KERNEL.group_limit, KERNEL.local_memory and KERNEL.private_memory. A kernel that cannot
 * be queued or writes nothing gets KERNEL.error in place of its digest. */
void fingerprint_program(const plain *opencl, cl_program program, long seed);

#endif
