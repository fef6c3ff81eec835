/* Reading a user's OpenCL C for how it uses its variables.
 *
 * This goes by tokens, and knows no macro or function. A write that it cannot see is refused by the
 * compiler, since whatever is not seen to be written is declared const. */
#ifndef ALGO_PRIMITIVES_EXPRESSION_H
#define ALGO_PRIMITIVES_EXPRESSION_H

#include "base/buffer.h"

/* How a buffer is used, as a set of bits. Taking an address counts as writing. */
enum buffer_access {
    READS_ELEMENT = 1, /* x: Kiln's kernel loads and stores the element at the index */
    WRITES_ELEMENT = 2,
    READS_OWN = 4, /* x[i] */
    WRITES_OWN = 8,
    READS_ANY = 16, /* x[anything else] */
    WRITES_ANY = 32,

    ACCESS_ELEMENT = READS_ELEMENT | WRITES_ELEMENT,
    ACCESS_SUBSCRIPT = READS_OWN | WRITES_OWN | READS_ANY | WRITES_ANY,
    ACCESS_WRITES = WRITES_ELEMENT | WRITES_OWN | WRITES_ANY
};

/* Zero if the text does not have the name, other than as a member's or a function's. */
unsigned expression_access(const char *text, struct bytes name);

/* Appends the text, with `ending` after each name that has a subscript and that `is_buffer`. */
void expression_rename(const char *text, const char *ending,
                       bool (*is_buffer)(struct bytes name, const void *data), const void *data,
                       struct buffer *renamed);

/* Whether the text is one identifier. */
bool expression_is_name(struct bytes text);

/* Takes the next token off `rest`, after any space and comments. It is empty at the end. */
struct bytes expression_next_token(const char **rest);

#endif
