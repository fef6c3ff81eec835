/* Lists devices and reads their properties into kiln_device_info. Lists end with NULL. */
#ifndef RUNTIME_DEVICE_DEVICE_H
#define RUNTIME_DEVICE_DEVICE_H

#include "base/error.h"
#include "driver/query.h"

#include <kiln/device.h>

/* As kiln_devices_find(). */
const kiln_device_info *const *device_list(cl_context context, struct error *error);

/* The same for the given devices. Those that are unavailable are left out. */
const kiln_device_info *const *device_describe_all(const device_ids *ids, struct error *error);

size_t device_count(const kiln_device_info *const *devices);

/* NULL if it is not in the list. */
const kiln_device_info *device_find(const kiln_device_info *const *devices, cl_device_id id);

#endif
