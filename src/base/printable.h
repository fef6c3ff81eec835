/* Text that is safe to show. A name may come from a file system, a bundle or a server, and its
 * control characters could clear a terminal or forge a line. They are written as in C: \n, \x1b. */
#ifndef BASE_PRINTABLE_H
#define BASE_PRINTABLE_H

#include "base/buffer.h"

/* Appends text that stays on one line. */
void printable_add(struct buffer *buffer, struct bytes text);

/* Appends text that keeps its line breaks and tabs, such as a compiler's log. */
void printable_add_lines(struct buffer *buffer, struct bytes text);

/* As buffer_format(), but each line of the format gives one line. The exception is a line that is
 * only "%s" or "%.*s": it passes on a finished message or a log, whose own lines are kept. */
PRINTF_LIKE(2, 3) void printable_format(struct buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void printable_vformat(struct buffer *buffer, const char *format, va_list values);

/* The size of the control character that `text` starts with, or zero if it starts with none. The
 * text must not be empty. */
size_t printable_control_size(struct bytes text, unsigned *code_point);

#endif
