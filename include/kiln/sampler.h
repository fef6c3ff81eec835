/* Samplers: how a kernel reads an image. */
#ifndef KILN_SAMPLER_H
#define KILN_SAMPLER_H

#include <kiln/base.h>

typedef struct kiln_sampler_options {
    size_t struct_size;
    bool normalized;               /* coordinates go from 0 to 1, and do not count pixels */
    cl_addressing_mode addressing; /* zero: CL_ADDRESS_CLAMP_TO_EDGE */
    cl_filter_mode filter;         /* zero: CL_FILTER_NEAREST */
} kiln_sampler_options;

#define KILN_SAMPLER_OPTIONS(...) KILN_SIZED_(kiln_sampler_options, __VA_ARGS__)

/* `options` may be NULL. An unknown mode, and a repeating one without normalized coordinates, are
 * CL_INVALID_VALUE. A device without images gives CL_INVALID_OPERATION. */
KILN_API cl_sampler kiln_sampler_create(kiln *k, const kiln_sampler_options *options);

#endif
