/* Checking arguments against a signature, and setting them. */
#ifndef RUNTIME_KERNEL_ARGUMENT_H
#define RUNTIME_KERNEL_ARGUMENT_H

#include "runtime/kernel/kernel.h"

/* The operation name in the error messages of every kind of launch. */
#define LAUNCH_OPERATION "kiln_run"

/* Whether the kernel has declared that it does not write through a parameter. A signature does not
 * keep an image's access, so an image counts as written. */
static inline bool parameter_only_reads(const kiln_parameter *parameter)
{
    return parameter->is_const || parameter->kind == KILN_PARAMETER_CONSTANT;
}

/* Checks and sets all arguments for a launch on `queue`, which is on `device`. */
cl_int argument_set_all(kiln *k, cl_command_queue queue, const kiln_device_info *device,
                        const struct kernel_facts *kernel, const kiln_argument *arguments,
                        size_t count);

#endif
