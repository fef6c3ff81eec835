/* A target is a device as the cache sees it: all about it that goes into a key. A backend is what a
 * build runs on: the OpenCL functions, a context, its targets and the settings. */
#ifndef COMPILE_KEY_TARGET_H
#define COMPILE_KEY_TARGET_H

#include "base/settings.h"
#include "cache/format/digest.h"
#include "driver/driver.h"

/* The most devices in one build. */
#define MOST_TARGETS 256

/* Never changes once made, so threads can share it. */
struct target {
    cl_device_id device;
    const struct driver *driver;
    struct buffer name;
    struct buffer identity; /* the manifest's fields for platform, device and driver */
    struct digest identity_digest;

    /* The fields for the compiler's files and the exact chip. Keys have them; saved programs and
     * tunings, which outlive a rebuilt compiler, go by the identity alone. */
    struct buffer compiler;
    uintptr_t driver_function; /* an address in the driver's library, to find that by */
};

/* Free the target whatever the result. */
cl_int target_describe(struct target *target, const cl_icd_dispatch *cl, cl_device_id device,
                       struct error *error);
void target_free(struct target *target);

/* The driver alone, which takes much less time. */
const struct driver *target_driver_of(const cl_icd_dispatch *cl, cl_device_id device);

/* Whether a manifest was made for this compiler and chip. */
bool target_has_compiler_of(const struct target *target, struct bytes manifest);

/* Looks at the compiler and the chip again, and tells whether they are as they were. */
bool target_is_current(const struct target *target, const cl_icd_dispatch *cl);

/* All borrowed. The targets are of one platform, and there is at least one. */
struct backend {
    const cl_icd_dispatch *cl;
    cl_context context;
    const struct target *const *targets;
    size_t target_count;
    const struct settings *settings;
};

const struct driver *backend_driver(const struct backend *backend);

/* Fills `devices` and returns their count. */
cl_uint backend_devices(const struct backend *backend, cl_device_id devices[MOST_TARGETS]);

/* Whether an earlier target has the same identity as the one at `index`. */
bool backend_repeats_identity(const struct backend *backend, size_t index);

#endif
