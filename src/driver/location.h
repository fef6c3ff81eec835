/* Where a process's driver lies, so that another process can load the same one. A program's loader
 * may find a driver that the system's does not: a conda environment's, a wheel's, or one on the
 * program's RPATH. */
#ifndef DRIVER_LOCATION_H
#define DRIVER_LOCATION_H

#include "base/buffer.h"

/* In these functions, `paths` is a list from libraries_locate_cached(). */

/* Appends the ID, in decimal and followed by a NUL, of each other user who owns one of the files or
 * a folder or link on the way to it. Root is left out. */
void location_list_owners(struct bytes paths, struct buffer *owners);

enum location_result {
    LOCATION_LOADED,
    LOCATION_UNUSABLE, /* none was recorded, or it does not load; the loader searches as usual */
    LOCATION_REFUSED   /* a path leads through a file of a user who is not among `owners` */
};

/* Loads the driver, and makes it the only one that this process's loader will find. Call it before
 * any OpenCL function. If a recorded driver is not loaded, it appends the cause to `reason`. */
enum location_result location_load(struct bytes paths, struct bytes owners, struct buffer *reason);

#endif
