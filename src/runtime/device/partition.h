/* Splitting a device into sub-devices. */
#ifndef RUNTIME_DEVICE_PARTITION_H
#define RUNTIME_DEVICE_PARTITION_H

#include "base/error.h"
#include "driver/query.h"

#include <kiln/options.h>

bool partition_is_asked(const kiln_options *options);

/* Replaces the one cl_device_id in `ids` by the parts that the options ask for. They stay valid
 * as long as the process runs. Thread-safe. */
cl_int partition_split(const kiln_options *options, device_ids *ids, struct error *error);

/* The whole device that `device` is a part of, or `device` itself. */
cl_device_id partition_root(cl_device_id device);

#endif
