/* The include scan. A cache key must cover a build's headers, and OpenCL cannot list them. So the
 * scan finds every file that the build could read, and every path at which a new file would change
 * what it reads. Where it cannot be sure, it gives a reason to bypass the cache. */
#ifndef CACHE_SCAN_SCAN_H
#define CACHE_SCAN_SCAN_H

#include "cache/scan/types.h"

/* Relative paths are taken from the working folder. */
void scan_run(struct scan *scan, const struct scan_input *input);
void scan_free(struct scan *scan);

/* Whether a source could make the compiler look for any file. */
bool scan_source_looks_for_files(struct bytes source);

#endif
