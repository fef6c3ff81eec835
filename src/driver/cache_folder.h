/* The folder of a driver that cannot work without writing to it. Such a driver does not report
 * that the folder is read-only or full: it offers no device, or ends the process. */
#ifndef DRIVER_CACHE_FOLDER_H
#define DRIVER_CACHE_FOLDER_H

#include "driver/driver.h"

/* Checks the folder before a compile. The failure is CL_OUT_OF_RESOURCES, and names the folder and
 * its fault. */
cl_int cache_folder_check(const struct driver *driver, struct error *error);

/* The same before a binary is loaded. One that the driver has unpacked already needs no disk space.
 */
cl_int cache_folder_check_load(const struct driver *driver, struct bytes binary,
                               struct error *error);

/* The same for every driver that the process has loaded, to explain a missing device. */
cl_int cache_folder_check_all(struct error *error);

#endif
