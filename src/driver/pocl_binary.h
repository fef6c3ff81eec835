/* PoCL's binaries, and the folders of its cache that they are unpacked into. */
#ifndef DRIVER_POCL_BINARY_H
#define DRIVER_POCL_BINARY_H

#include "driver/driver.h"

extern const struct launch_code pocl_launch_code;

/* Appends the folder of PoCL's own cache. */
void pocl_binary_cache_folder(struct buffer *folder);

#endif
