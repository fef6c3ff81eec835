/* Byte ranges and growing buffers. */
#ifndef BASE_BUFFER_H
#define BASE_BUFFER_H

#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>

#define COUNT_OF(array) (sizeof(array) / sizeof *(array))
#define PRINTF_LIKE(text, first) __attribute__((format(printf, text, first)))

/* Borrowed, and not necessarily followed by a NUL. */
struct bytes {
    const char *data;
    size_t size;
};

/* For printf's "%.*s". */
#define BYTES_FORMAT(bytes) (int)(bytes).size, (bytes).size ? (bytes).data : ""

/* NULL counts as "". */
struct bytes bytes_of(const char *text);
struct bytes bytes_between(const char *start, const char *end);
struct bytes bytes_after(struct bytes bytes, size_t count);
bool bytes_equal(struct bytes a, struct bytes b);
bool bytes_are(struct bytes bytes, const char *text);
bool bytes_start_with(struct bytes bytes, const char *prefix);
bool bytes_contain(struct bytes bytes, const char *part);

/* Skips the UTF-8 byte order mark that some editors put at the start of a text file. */
struct bytes bytes_skip_byte_order_mark(struct bytes text);

/* Whether `bytes` start with one of a list that ends with NULL. A NULL list is empty. */
bool bytes_start_with_any(struct bytes bytes, const char *const *prefixes);

/* Takes what comes before the next `separator` off `rest`. Returns false once `rest` is empty. */
bool bytes_split(struct bytes *rest, char separator, struct bytes *piece);

/* A string for free(), or NULL if memory ran out. */
char *bytes_copy(struct bytes bytes);

/* Starts as all zeros, and keeps a NUL after its contents. Running out of memory sets `failed`
 * and drops further writes, so a caller checks once, at the end. */
struct buffer {
    char *data;
    size_t size;
    size_t capacity;
    bool failed;
};

/* Adds `count` undefined bytes and returns their address, or NULL. */
void *buffer_extend(struct buffer *buffer, size_t count);
void buffer_append(struct buffer *buffer, const void *data, size_t size);
void buffer_add(struct buffer *buffer, struct bytes bytes);
void buffer_add_text(struct buffer *buffer, const char *text);
PRINTF_LIKE(2, 3) void buffer_format(struct buffer *buffer, const char *format, ...);
PRINTF_LIKE(2, 0) void buffer_vformat(struct buffer *buffer, const char *format, va_list values);
void buffer_truncate(struct buffer *buffer, size_t size);
void buffer_free(struct buffer *buffer);

struct bytes buffer_bytes(const struct buffer *buffer);
const char *buffer_text(const struct buffer *buffer); /* never NULL */

#endif
