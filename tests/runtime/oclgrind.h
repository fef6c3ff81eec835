/* Running Kiln's own kernels under Oclgrind, which reports races, stray accesses and split
 * barriers. */
#ifndef TESTS_RUNTIME_OCLGRIND_H
#define TESTS_RUNTIME_OCLGRIND_H

#include "runtime/group.h"

/* Uses `k` to run every kernel that is tuned for GPUs, or for CPUs. */
typedef void kernel_runner(cl_device_type tuned_for);

/* A whole main(). Its tests start the program again under Oclgrind, with the name of a job. */
int oclgrind_main(int count, char **arguments, kernel_runner *run);

#endif
