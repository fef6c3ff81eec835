/* Reporting a struct error through the public API, for algo/ and gl/, which use libkiln as any
 * program would. These are inline, so that nothing else in src/base needs libkiln. */
#ifndef BASE_REPORT_H
#define BASE_REPORT_H

#include "base/error.h"

#include <kiln/error.h>

/* Every operation begins with this, and does nothing unless it gives CL_SUCCESS. Going on with a
 * NULL kiln would overwrite the reason why it did not open. */
static inline cl_int report_status(kiln *k)
{
    return kiln_check(k, NULL, CL_SUCCESS);
}

/* Records the failure in `k`, if there is one, and clears `cause`. Returns kiln_status(). */
static inline cl_int report_error(kiln *k, const char *operation, struct error *cause)
{
    kiln_fail(k, operation, cause->code, error_text(cause));
    error_clear(cause);
    return kiln_status(k);
}

static inline void report_out_of_memory(kiln *k, const char *operation)
{
    struct error cause = {0};
    error_out_of_memory(&cause);
    report_error(k, operation, &cause);
}

#endif
