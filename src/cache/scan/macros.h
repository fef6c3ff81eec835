/* Working out which files a computed include, such as "#include QUOTE(PATH/a.h)", could name.
 *
 * Conditions are not evaluated, so a macro may have any of the definitions seen for it anywhere,
 * or none. Every combination is expanded. */
#ifndef CACHE_SCAN_MACROS_H
#define CACHE_SCAN_MACROS_H

#include "base/buffer.h"

/* Starts as all zeros. */
struct macros {
    struct macro *table;
    size_t work; /* bytes read by all expansions so far, which is limited */
    bool failed; /* memory ran out */
};

/* `line` is what follows "#define". */
void macros_define(struct macros *macros, struct bytes line);

bool macros_have(const struct macros *macros, struct bytes name);

/* Appends to `names` each name that the rest of an #include line can expand to, each followed by a
 * NUL. Returns false if it cannot be sure of them all. */
bool macros_expand(struct macros *macros, struct bytes line, struct buffer *names);

void macros_free(struct macros *macros);

#endif
