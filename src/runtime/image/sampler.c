/* Samplers. */
#include "base/sized.h"
#include "runtime/image/format.h"
#include "runtime/owned.h"

#include <stdlib.h>

#define OPERATION "kiln_sampler_create"

static void destroy_sampler(kiln *k, struct owned *owned)
{
    (void)k;
    clReleaseSampler((cl_sampler)owned->handle);
    free(owned);
}

static const struct owned_kind sampler_kind = {.destroy = destroy_sampler};

static cl_int read_options(kiln *k, kiln_sampler_options *own, const kiln_sampler_options *given)
{
    struct error error = {0};
    if (sized_read(own, sizeof *own, given, SIZE_THROUGH(kiln_sampler_options, filter), &error))
        return state_report(k, OPERATION, &error);
    own->addressing = own->addressing ? own->addressing : CL_ADDRESS_CLAMP_TO_EDGE;
    own->filter = own->filter ? own->filter : CL_FILTER_NEAREST;
    if (own->addressing < CL_ADDRESS_NONE || own->addressing > CL_ADDRESS_MIRRORED_REPEAT)
        return state_fail(k, OPERATION, CL_INVALID_VALUE,
                          "the addressing 0x%x is none of the CL_ADDRESS_ modes", own->addressing);
    if (own->filter != CL_FILTER_NEAREST && own->filter != CL_FILTER_LINEAR)
        return state_fail(k, OPERATION, CL_INVALID_VALUE,
                          "the filter 0x%x is neither CL_FILTER_NEAREST nor CL_FILTER_LINEAR",
                          own->filter);
    if (own->addressing >= CL_ADDRESS_REPEAT && !own->normalized)
        return state_fail(k, OPERATION, CL_INVALID_VALUE,
                          "CL_ADDRESS_%sREPEAT needs coordinates from 0 to 1: set .normalized",
                          own->addressing == CL_ADDRESS_REPEAT ? "" : "MIRRORED_");
    return CL_SUCCESS;
}

cl_sampler kiln_sampler_create(kiln *k, const kiln_sampler_options *options)
{
    kiln_sampler_options own;
    if (state_check(k) || format_require_images(k, OPERATION, k->device) ||
        read_options(k, &own, options))
        return NULL;
    cl_int status = CL_SUCCESS;
    cl_sampler sampler =
        clCreateSampler(kiln_context(k), own.normalized, own.addressing, own.filter, &status);
    if (state_check_call(k, OPERATION, status, "clCreateSampler"))
        return NULL;
    struct owned *owned = malloc(sizeof *owned);
    if (!owned) {
        clReleaseSampler(sampler);
        state_out_of_memory(k, OPERATION);
        return NULL;
    }
    *owned = (struct owned){.handle = sampler, .kind = &sampler_kind};
    return owned_add(k, OPERATION, owned) ? NULL : sampler;
}
