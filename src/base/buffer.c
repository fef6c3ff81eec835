/* Byte ranges and growing buffers. */
#include "base/buffer.h"

#include "base/ascii.h"

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct bytes bytes_of(const char *text)
{
    return text ? (struct bytes){text, strlen(text)} : (struct bytes){"", 0};
}

struct bytes bytes_between(const char *start, const char *end)
{
    return (struct bytes){start, (size_t)(end - start)};
}

struct bytes bytes_after(struct bytes bytes, size_t count)
{
    return (struct bytes){bytes.data + count, bytes.size - count};
}

bool bytes_equal(struct bytes a, struct bytes b)
{
    return a.size == b.size && (a.size == 0 || memcmp(a.data, b.data, a.size) == 0);
}

bool bytes_are(struct bytes bytes, const char *text)
{
    return bytes_equal(bytes, bytes_of(text));
}

bool bytes_start_with(struct bytes bytes, const char *prefix)
{
    size_t length = strlen(prefix);
    return length <= bytes.size && bytes_are((struct bytes){bytes.data, length}, prefix);
}

bool bytes_contain(struct bytes bytes, const char *part)
{
    return bytes.size && memmem(bytes.data, bytes.size, part, strlen(part));
}

struct bytes bytes_skip_byte_order_mark(struct bytes text)
{
    return bytes_start_with(text, "\xef\xbb\xbf") ? bytes_after(text, 3) : text;
}

bool bytes_start_with_any(struct bytes bytes, const char *const *prefixes)
{
    for (; prefixes && *prefixes; prefixes++)
        if ((!**prefixes || (bytes.size && bytes.data[0] == **prefixes)) &&
            bytes_start_with(bytes, *prefixes))
            return true;
    return false;
}

bool bytes_split(struct bytes *rest, char separator, struct bytes *piece)
{
    if (rest->size == 0)
        return false;
    const char *found = memchr(rest->data, separator, rest->size);
    *piece = found ? bytes_between(rest->data, found) : *rest;
    *rest = bytes_after(*rest, piece->size + (found != NULL));
    return true;
}

char *bytes_copy(struct bytes bytes)
{
    return strndup(bytes.size ? bytes.data : "", bytes.size);
}

void *buffer_extend(struct buffer *buffer, size_t count)
{
    if (buffer->failed || count > SIZE_MAX / 4 - buffer->size) {
        buffer->failed = true;
        return NULL;
    }
    size_t needed = buffer->size + count + 1;
    if (needed > buffer->capacity || !buffer->data) {
        size_t doubled = buffer->capacity * 2 + 64;
        size_t capacity = needed > doubled ? needed : doubled;
        char *data = realloc(buffer->data, capacity);
        if (!data) {
            buffer->failed = true;
            return NULL;
        }
        buffer->data = data;
        buffer->capacity = capacity;
    }
    buffer->size += count;
    buffer->data[buffer->size] = '\0';
    return buffer->data + buffer->size - count;
}

void buffer_append(struct buffer *buffer, const void *data, size_t size)
{
    void *space = buffer_extend(buffer, size);
    if (space && size)
        memcpy(space, data, size);
}

void buffer_add(struct buffer *buffer, struct bytes bytes)
{
    buffer_append(buffer, bytes.data, bytes.size);
}

void buffer_add_text(struct buffer *buffer, const char *text)
{
    buffer_add(buffer, bytes_of(text));
}

void buffer_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    buffer_vformat(buffer, format, values);
    va_end(values);
}

void buffer_vformat(struct buffer *buffer, const char *format, va_list values)
{
    char *text = NULL;
    locale_t before = uselocale(ascii_locale());
    int length = vasprintf(&text, format, values);
    uselocale(before);
    if (length < 0) {
        buffer->failed = true;
        return;
    }
    buffer_append(buffer, text, (size_t)length);
    free(text);
}

void buffer_truncate(struct buffer *buffer, size_t size)
{
    if (size < buffer->size) {
        buffer->size = size;
        buffer->data[size] = '\0';
    }
}

void buffer_free(struct buffer *buffer)
{
    free(buffer->data);
    *buffer = (struct buffer){0};
}

struct bytes buffer_bytes(const struct buffer *buffer)
{
    return (struct bytes){buffer_text(buffer), buffer->size};
}

const char *buffer_text(const struct buffer *buffer)
{
    return buffer->data ? buffer->data : "";
}
