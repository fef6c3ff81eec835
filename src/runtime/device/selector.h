/* Choosing among devices. kiln/device.h has the rules. */
#ifndef RUNTIME_DEVICE_SELECTOR_H
#define RUNTIME_DEVICE_SELECTOR_H

#include "base/error.h"

#include <kiln/device.h>

/* The devices that `options` ask for, best first and followed by NULL, in an array for free().
 * `devices` are the adopted context's, if there is one. Returns NULL if there is no match. */
const kiln_device_info **selector_choose(const kiln_device_info *const *devices,
                                         const kiln_options *options, struct error *error);

#endif
