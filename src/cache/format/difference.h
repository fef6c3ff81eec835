/* Describing how two manifests differ, to explain to the user why a build missed the cache. */
#ifndef CACHE_FORMAT_DIFFERENCE_H
#define CACHE_FORMAT_DIFFERENCE_H

#include "base/buffer.h"

/* Writes into an empty buffer how `now` differs from `before`, with "; " between the differences,
 * and returns their count. */
size_t difference_describe(struct bytes before, struct bytes now, struct buffer *text);

#endif
