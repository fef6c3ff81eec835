/* What every Kiln header needs: OpenCL, the version and the `kiln` type. */
#ifndef KILN_BASE_H
#define KILN_BASE_H

#ifndef CL_TARGET_OPENCL_VERSION
#define CL_TARGET_OPENCL_VERSION 300
#endif
#include <CL/cl.h>

#include <kiln/literal.h>

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

#define KILN_VERSION "0.2.0"

#ifdef __cplusplus
#define KILN_API extern "C" __attribute__((visibility("default")))
#else
#define KILN_API extern __attribute__((visibility("default")))
#endif

/* A context, its queues, and everything created through them.
 *
 * These rules hold for every function whose first parameter is a kiln:
 *
 * Threads.   One thread uses a kiln at a time. Give each other thread a kiln_sibling().
 * Ownership. The kiln owns each handle that it returns, until kiln_release() or kiln_close().
 *            Handles made elsewhere are accepted and only borrowed. Strings and structs are read
 *            during the call and not kept, unless the declaration says so.
 * Failure.   Operations return an OpenCL error code and creators return NULL. The first failure
 *            sticks, and later calls do nothing until it is cleared (kiln/error.h), except those
 *            that never fail or say otherwise. A NULL kiln counts as a failed one. Beside the
 *            failures that a declaration names, any call may refuse a NULL or a value that makes
 *            no sense, pass on the driver's failure, or give CL_OUT_OF_HOST_MEMORY.
 *
 * A function with no kiln says for itself how it may be used. The inline ones only make values.
 *
 * A struct that begins with `struct_size` can grow, and zero is the default of each of its fields.
 * The KILN_...OPTIONS macros fill the size in. A size of zero stands for the fields of the first
 * release. An impossible size, and a field that is set but is newer than the library, are
 * CL_INVALID_VALUE. */
typedef struct kiln kiln;

/* The version of the library that is running, such as "0.2.0". Thread-safe. */
KILN_API const char *kiln_version(void);

#endif
