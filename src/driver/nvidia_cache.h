/* Reading the machine code that NVIDIA's driver keeps in its own cache. */
#ifndef DRIVER_NVIDIA_CACHE_H
#define DRIVER_NVIDIA_CACHE_H

#include "driver/driver.h"

extern const struct code_cache nvidia_code_cache;

/* The driver's `find_machine_code`. */
bool nvidia_cache_find_only_cubin(struct bytes ptx, struct buffer *code);

#endif
