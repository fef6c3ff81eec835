/* Creating samplers. */
#include "runtime/image/format.h"
#include "runtime/owned.h"

#define OPERATION "kiln_sampler_create"

static void release_sampler(const void *handle)
{
    clReleaseSampler((cl_sampler)handle);
}

static const struct owned_kind sampler_kind = {.release = release_sampler};

static cl_int read_options(kiln *k, kiln_sampler_options *own, const kiln_sampler_options *given)
{
    if (state_read_sized(k, OPERATION, own, sizeof *own, given,
                         SIZE_THROUGH(kiln_sampler_options, filter)))
        return kiln_status(k);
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
    return owned_add_handle(k, OPERATION, sampler, &sampler_kind) ? NULL : sampler;
}
