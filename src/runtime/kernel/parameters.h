/* A kernel's signature in the form that callers and launches read. */
#ifndef RUNTIME_KERNEL_PARAMETERS_H
#define RUNTIME_KERNEL_PARAMETERS_H

#include "base/buffer.h"

#include <kiln/kernel.h>

/* Starts as all zeros. */
struct parameters {
    kiln_signature signature;
    kiln_parameter *list;
    const kiln_parameter **pointers;
    struct buffer queried; /* the texts, if they came from the driver */
};

/* Reads a kernel's parameters from its program's stored signatures, which must outlive the result,
 * or from the driver if those lack the kernel `name`. Free the parameters whatever the result. */
cl_int parameters_read(struct parameters *parameters, cl_kernel kernel, const char *name,
                       struct bytes stored);
void parameters_free(struct parameters *parameters);

#endif
