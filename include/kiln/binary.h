/* Saving built programs, and loading binaries.
 *
 * What Kiln saves has a checksum, each device's identity and the kernels' signatures. A damaged or
 * foreign one is refused, with CL_INVALID_BINARY, before the driver sees it. A driver's raw binary
 * loads too, but nothing can check that: some drivers crash on a damaged one. */
#ifndef KILN_BINARY_H
#define KILN_BINARY_H

#include <kiln/base.h>

/* Saves any built program, object or library, for all the devices that it was built for; one that
 * is not built is CL_INVALID_PROGRAM_EXECUTABLE. An existing file is replaced whole or not at all,
 * and keeps its owner and mode. A read-only one, like any failure to write, is KILN_FILE_ERROR. On
 * PoCL this compiles every kernel. */
KILN_API cl_int kiln_program_save(kiln *k, cl_program program, const char *path);

/* The same bytes in memory, which the kiln owns. It fails for a program as above. */
KILN_API const void *kiln_program_export(kiln *k, cl_program program, size_t *size);

/* Creates and builds, from one binary, for each of the kiln's devices. `options` may be NULL. An
 * object or a library is left unbuilt, for kiln_link(). */
KILN_API cl_program kiln_program_binary(kiln *k, const void *data, size_t size,
                                        const char *options);

typedef struct kiln_binary {
    cl_device_id device; /* NULL for the active queue's */
    const void *data;    /* in memory, */
    size_t size;
    const char *path; /* or else in a file of up to 1 GiB */
} kiln_binary;

typedef struct kiln_binary_options {
    size_t struct_size;
    const kiln_binary *binaries; /* one for each device */
    size_t count;
    cl_int *statuses;    /* if set, receives CL_SUCCESS or the fault of each, also on failure */
    const char *options; /* for the build; a saved program's own if NULL */
    bool create_only;    /* leave the build to kiln_program_build() */
} kiln_binary_options;

#define KILN_BINARY_OPTIONS(...) KILN_SIZED_(kiln_binary_options, __VA_ARGS__)

/* The general form. An unreadable file is KILN_FILE_ERROR, a device from elsewhere is
 * CL_INVALID_DEVICE, and no binary, or more than the context has devices, is CL_INVALID_VALUE. */
KILN_API cl_program kiln_program_binaries(kiln *k, const kiln_binary_options *options);

/* Builds a program that was only created, here or with raw calls, with no cache. A failure's
 * message has each device's log. One that requests share is CL_INVALID_OPERATION. */
KILN_API cl_int kiln_program_build(kiln *k, cl_program program, const char *options);

#endif
