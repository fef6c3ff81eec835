/* Sticky errors: write straight-line code and check once.
 *
 * Calls that have no kiln to fail on (kiln_open, kiln_build, kiln_devices_find, kiln_cache_...)
 * record their failure for the calling thread instead. Pass NULL below to read it. It stays until
 * that thread's next such failure, and blocks nothing. */
#ifndef KILN_ERROR_H
#define KILN_ERROR_H

#include <kiln/base.h>

/* Failures that OpenCL has no code for. */
#define KILN_FILE_ERROR (-30001)   /* a file could not be read or written */
#define KILN_CACHE_ERROR (-30002)  /* a kiln_cache_... call failed; builds never give this */
#define KILN_CALLER_ERROR (-30003) /* for kiln_fail(); Kiln itself never gives this */

/* The code of the first failure, or CL_SUCCESS. */
KILN_API cl_int kiln_status(const kiln *k);

/* The first failure in words: the operation, the cause, the code's name and any build log. It is ""
 * when nothing failed. The text is valid until the error is cleared or replaced, or the kiln is
 * closed. */
KILN_API const char *kiln_error(const kiln *k);

/* Forgets the failure, so that work goes on. Returns its code. */
KILN_API cl_int kiln_error_clear(kiln *k);

/* Makes the result of a raw OpenCL call stick like one of Kiln's own, under the name `operation`.
 * Returns kiln_status(). */
KILN_API cl_int kiln_check(kiln *k, const char *operation, cl_int code);

/* Makes a raw call that returns a code behave like one of Kiln's: after a failure it is not made,
 * and its own sticks, under the call's text. `k` is evaluated more than once. */
#define KILN_TRY(k, call)                                                                          \
    kiln_check((k), #call, kiln_status(k) || !(k) ? CL_SUCCESS : (cl_int)(call))

/* Fails the kiln with `code`, in the name of `operation`, unless it has failed already or `code` is
 * CL_SUCCESS. A NULL kiln stands for the thread, whose last failure is replaced. Both texts are
 * copied. Returns kiln_status(). */
KILN_API cl_int kiln_fail(kiln *k, const char *operation, cl_int code, const char *cause);

/* A code's name as a static string: "CL_INVALID_VALUE", say, or "an unknown code". Thread-safe. */
KILN_API const char *kiln_code_name(cl_int code);

#endif
