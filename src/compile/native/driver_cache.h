/* Keeping a driver's own cache from answering with stale code.
 *
 * Those caches overlook variables, rebuilt compilers, and sometimes headers. All of them go by the
 * options, though. So a compile gets one more definition, the mark, which changes whenever anything
 * does that the driver may overlook. It is in no key, and no code uses it. */
#ifndef COMPILE_NATIVE_DRIVER_CACHE_H
#define COMPILE_NATIVE_DRIVER_CACHE_H

#include "compile/key/plan.h"

#define DRIVER_CACHE_MARK "-DKILN_KEY_"

/* Appends the request's options with the mark before them, or nothing if this compile takes no
 * mark. `stamps` are those of a watch on the headers' paths. With `is_unpredictable`, or if the
 * plan cannot tell what decides the code, the mark is one that was never used before. */
void driver_cache_mark_options(const struct plan *plan, struct bytes stamps, bool is_unpredictable,
                               struct buffer *options);

/* Appends options as they were before they were marked. They need not have a mark. */
void driver_cache_unmark_options(struct bytes marked, struct buffer *options);

#endif
