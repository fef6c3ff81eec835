/* Listing and selecting devices. Everything here is thread-safe.
 *
 * A selector is a list of terms with commas between them. A device must match every term. Letter
 * case does not matter.
 *
 *   gpu, cpu, accelerator, any        the type; also type=gpu
 *   1                                 the index in kiln_devices_find(); also index=1
 *   name=h100, vendor=intel, platform=portable     part of that text
 *   uuid=5f3a...                      the UUID or its start; a whole UUID needs no uuid=
 *   ext=cl_khr_fp64                   has this extension
 *   nvidia                            any other word: part of the name, vendor or platform
 *
 * Among the matches a GPU beats an accelerator, which beats a CPU. Then a device with memory of
 * its own wins, then the one with more compute units times clock, then the lower index. */
#ifndef KILN_DEVICE_H
#define KILN_DEVICE_H

#include <kiln/options.h>

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_device_info {
    cl_device_id id;
    cl_platform_id platform;
    size_t index; /* in the list of all devices, or of its context; a part has its whole's */
    cl_device_type type;
    const char *type_name; /* "gpu", "cpu", "accelerator" or "custom" */
    const char *name;
    const char *vendor;
    const char *platform_name;
    const char *version; /* of OpenCL, as the device words it */
    const char *driver;  /* the driver's version */
    const char *extensions;
    const char *uuid; /* "" where the driver has none */
    cl_uint compute_units;
    cl_uint clock_mhz;
    cl_ulong global_memory; /* these three in bytes */
    cl_ulong local_memory;
    cl_ulong max_allocation;
    size_t max_work_group_size;
    bool shares_host_memory;
    bool has_double;
    cl_uint opencl_version; /* such as 120 or 300 */
    cl_bitfield svm;        /* CL_DEVICE_SVM_CAPABILITIES; zero if it has none */

    /* What Kiln knows of the driver, beyond what OpenCL promises. */
    bool takes_ptx;              /* as inline assembly, for warps of 32 work-items */
    bool starts_groups_in_order; /* so a work-group may wait for one with a lower index */
    bool limits_loops;        /* a work-item that loops 65,535 times in all gives wrong results */
    bool miscompiles_padding; /* a copy of a struct that has padding may be wrong */
} kiln_device_info;

/* The available devices of all platforms, or of `context` if it is not NULL, followed by NULL.
 * A platform that is empty or does not answer is skipped, so the list may be empty. Free it with
 * kiln_devices_free(). Returns NULL on failure: see kiln_error(NULL). */
KILN_API const kiln_device_info *const *kiln_devices_find(cl_context context);

/* Takes NULL. The devices themselves stay valid. */
KILN_API void kiln_devices_free(const kiln_device_info *const *devices);

/* Whether a device matches a selector. A malformed selector matches nothing. */
KILN_API bool kiln_device_matches(const kiln_device_info *device, const char *selector);

/* The device that kiln_open(options) would put its queue on. `options` may be NULL. Returns NULL
 * if nothing matches; kiln_error(NULL) then lists the devices that there are. */
KILN_API cl_device_id kiln_device_select(const kiln_options *options);

#endif
