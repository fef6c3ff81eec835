/* Checking arguments against a signature, and setting them. */
#ifndef RUNTIME_KERNEL_ARGUMENT_H
#define RUNTIME_KERNEL_ARGUMENT_H

#include "runtime/kernel/kernel.h"

cl_int argument_set_all(kiln *k, const char *operation, cl_command_queue queue,
                        const struct kernel_facts *kernel, const kiln_argument *arguments,
                        size_t count);

#endif
