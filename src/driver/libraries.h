/* Identifies a driver's compiler, for the cache key, by the files that it is made of. The driver's
 * version is not enough: it does not change when its package is rebuilt, or when a compiler that it
 * loads is upgraded.
 *
 * A library is known by its build ID, which is read from memory, and any other file by its size and
 * time. No path counts, so machines with the same packages agree. */
#ifndef DRIVER_LIBRARIES_H
#define DRIVER_LIBRARIES_H

#include "driver/driver.h"

/* Appends a MANIFEST_COMPILER field for each library, and one for the other files. `function` is
 * the address of any function of the driver's. */
void libraries_describe(const struct driver *driver, uintptr_t function, struct buffer *manifest);

/* Appends the same fields as they were when this process first asked, without reading any file. */
void libraries_describe_cached(const struct driver *driver, uintptr_t function,
                               struct buffer *manifest);

/* Appends the absolute paths of the driver's library and of all that it links or opens, each
 * followed by a NUL, in an order in which they can be loaded. The driver's own is the last. Appends
 * nothing if that is not known. */
void libraries_locate_cached(const struct driver *driver, uintptr_t function, struct buffer *paths);

#endif
