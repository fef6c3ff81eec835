/* Turning Kiln's sticky errors and unexpected outcomes into a failed benchmark. */
#ifndef BENCH_CHECKED_H
#define BENCH_CHECKED_H

#include "support.h"

#include <kiln/kiln.h>

static inline void check_kiln(const kiln *k)
{
    if (kiln_status(k) != CL_SUCCESS)
        fail("%s", kiln_error(k));
}

static inline void expect_outcome(kiln *k, cl_program program, kiln_outcome expected)
{
    static const char *const names[] = {[KILN_MISS] = "miss",
                                        [KILN_HIT] = "hit",
                                        [KILN_BYPASS] = "bypass",
                                        [KILN_LIVE_HIT] = "live hit"};
    const kiln_program_info *info = kiln_program_describe(k, program);
    check_kiln(k);
    if (info->outcome != expected)
        fail("expected a %s, but got a %s: %s", names[expected], names[info->outcome],
             info->reason);
}

#endif
