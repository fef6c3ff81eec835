/* The ways in which a driver might split a string of build options into words.
 *
 * OpenCL says only that a folder may be in double quotes, and each driver has rules of its own for
 * quotes and backslashes. The scan does not guess which rules apply. It reads doubtful options in
 * every dialect, and follows all that any of them names. */
#ifndef CACHE_SCAN_OPTION_DIALECTS_H
#define CACHE_SCAN_OPTION_DIALECTS_H

#include "base/buffer.h"

extern const size_t option_dialect_count;

/* Appends the words of `options` in dialect number `index`, each followed by a NUL. Returns
 * false, and appends nothing, if the options give that dialect no way to differ from an earlier. */
bool option_dialect_split(size_t index, struct bytes options, struct buffer *words);

#endif
