/* Text that is safe to show. */
#include "base/printable.h"

#include <stdlib.h>

/* Takes one character of UTF-8. Any other byte stands for itself, as it does in Latin-1. */
static size_t decode(struct bytes text, unsigned *code_point)
{
    static const unsigned smallest[] = {[2] = 0x80, [3] = 0x800, [4] = 0x10000};
    const unsigned char *bytes = (const unsigned char *)text.data;
    size_t size = bytes[0] >= 0xf0 ? 4 : bytes[0] >= 0xe0 ? 3 : 2;
    *code_point = bytes[0];
    if (bytes[0] < 0xc2 || bytes[0] > 0xf4 || size > text.size)
        return 1;
    unsigned value = bytes[0] & (0x7fU >> size);
    for (size_t i = 1; i < size; i++) {
        if ((bytes[i] & 0xc0) != 0x80)
            return 1;
        value = value << 6 | (bytes[i] & 0x3fU);
    }
    if (value < smallest[size])
        return 1;
    *code_point = value;
    return size;
}

/* Control characters, and also Unicode's line separators and its marks that reorder a line. */
static bool is_control(unsigned code_point)
{
    return code_point < 0x20 || (code_point >= 0x7f && code_point <= 0x9f) ||
           (code_point >= 0x2028 && code_point <= 0x202e) ||
           (code_point >= 0x2066 && code_point <= 0x2069);
}

size_t printable_control_size(struct bytes text, unsigned *code_point)
{
    size_t size = decode(text, code_point);
    return is_control(*code_point) ? size : 0;
}

static void add(struct buffer *buffer, struct bytes text, bool keeps_lines)
{
    while (text.size) {
        unsigned code;
        size_t size = decode(text, &code);
        if (!is_control(code) || (keeps_lines && (code == '\n' || code == '\t')))
            buffer_append(buffer, text.data, size);
        else if (code == '\n' || code == '\t')
            buffer_add_text(buffer, code == '\n' ? "\\n" : "\\t");
        else if (!keeps_lines || !bytes_start_with(text, "\r\n"))
            buffer_format(buffer, size == 1 ? "\\x%02x" : "\\u%04x", code);
        text = bytes_after(text, size);
    }
}

void printable_add(struct buffer *buffer, struct bytes text)
{
    add(buffer, text, false);
}

void printable_add_lines(struct buffer *buffer, struct bytes text)
{
    add(buffer, text, true);
}

/* The compiler has checked the whole format, and so any of its first lines. */
#pragma GCC diagnostic ignored "-Wformat-nonliteral"

/* To learn which text each line of the format gives, the format is applied up to the end of its
 * first line, then of its second, and so on. */
void printable_vformat(struct buffer *buffer, const char *format, va_list values)
{
    size_t done = 0;
    for (struct bytes rest = bytes_of(format), line; bytes_split(&rest, '\n', &line);) {
        char *start = bytes_copy(bytes_between(format, line.data + line.size));
        struct buffer text = {.failed = !start};
        va_list copy;
        va_copy(copy, values);
        if (start)
            buffer_vformat(&text, start, copy);
        va_end(copy);
        buffer->failed |= text.failed;
        if (text.size > done)
            add(buffer, bytes_after(buffer_bytes(&text), done),
                bytes_are(line, "%s") || bytes_are(line, "%.*s"));
        buffer_append(buffer, "\n", line.data[line.size] == '\n');
        done = text.size + 1;
        buffer_free(&text);
        free(start);
    }
}

void printable_format(struct buffer *buffer, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    printable_vformat(buffer, format, values);
    va_end(values);
}
