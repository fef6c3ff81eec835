/* What the solver and the filter both need on top of the public API. */
#ifndef ALGO_COMMON_SUPPORT_H
#define ALGO_COMMON_SUPPORT_H

#include "base/report.h"
#include "base/sized.h"

#include <kiln/kiln.h>

/* Whether to use the kernels for GPUs. `tuned_for` is the caller's option. */
bool support_is_for_gpu(const kiln *k, cl_device_type tuned_for, struct error *error);

/* The active queue must be in order, and on `device`. */
cl_int support_check_queue(const kiln *k, cl_device_id device, struct error *error);

/* That a caller's buffer is one, of this context, with at least `count` elements of `type`. Whole
 * numbers may have either sign. */
cl_int support_check_buffer(const kiln *k, const char *name, cl_mem buffer, kiln_type type,
                            size_t count, struct error *error);

/* That a host pointer is none of Kiln's typed buffers, which C converts without a word. */
cl_int support_check_host(const kiln *k, const char *name, const void *host, struct error *error);

/* Moves a caller's typed array, if there is one, to `*host`, the bare pointer of the same name.
 * Its elements must fit `type` by kiln_read()'s rule, and only one of the two may be set. */
cl_int support_take_input(const char *name, kiln_input array, kiln_type type, const void **host,
                          struct error *error);
cl_int support_take_output(const char *name, kiln_output array, kiln_type type, void **host,
                           struct error *error);

/* Whether a buffer starts at a multiple of `bytes`, up to 128. One that is backed by the caller's
 * memory may not. */
bool support_is_aligned(cl_mem buffer, size_t bytes);

/* The greatest power of two that is neither above `wanted` nor the device's limit on a group. */
size_t support_group_size(const kiln *k, size_t wanted);

/* A kernel, for kiln_release(), from embedded texts joined in order; the list ends with NULL. */
struct kernel_recipe {
    const char *program_name;
    const char *const *texts;
    const char *options;
};
cl_kernel support_kernel(kiln *k, struct kernel_recipe recipe, const char *name);

#endif
