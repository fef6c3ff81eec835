/* Measuring and quoting the difference between two sources. */
#include "runtime/folder/source_change.h"

/* A quotation has at most this many bytes before the first difference, and as many from it on. */
#define CONTEXT 48

static size_t common_start(struct bytes a, struct bytes b)
{
    size_t size = 0;
    while (size < a.size && size < b.size && a.data[size] == b.data[size])
        size++;
    return size;
}

/* The size of what lies between the common start and the common end. */
static size_t differing_span(struct bytes a, struct bytes b)
{
    size_t start = common_start(a, b);
    while (a.size > start && b.size > start && a.data[a.size - 1] == b.data[b.size - 1]) {
        a.size--;
        b.size--;
    }
    return (a.size > b.size ? a.size : b.size) - start;
}

/* One span suits lines that were added or removed. A span for each line suits a name that changed
 * in several places. */
size_t source_change_size(struct bytes before, struct bytes now)
{
    size_t whole = differing_span(before, now), by_lines = 0;
    while (before.size || now.size) {
        struct bytes old_line = {0}, new_line = {0};
        bytes_split(&before, '\n', &old_line);
        bytes_split(&now, '\n', &new_line);
        by_lines += differing_span(old_line, new_line);
    }
    return by_lines < whole ? by_lines : whole;
}

static bool is_inside_character(struct bytes text, size_t at)
{
    return at < text.size && ((unsigned char)text.data[at] & 0xc0) == 0x80;
}

/* Quotes the part of a line that lies around `at`, in whole UTF-8 characters. */
static void quote(struct bytes source, size_t at, struct buffer *text)
{
    size_t start = at, end = at;
    while (start > 0 && source.data[start - 1] != '\n' && at - start < CONTEXT)
        start--;
    while (end < source.size && source.data[end] != '\n' && end - at < CONTEXT)
        end++;
    while (start < end && is_inside_character(source, start))
        start++;
    while (end > start && is_inside_character(source, end))
        end--;
    buffer_format(text, "\"%s%.*s%s\"", start > 0 && source.data[start - 1] != '\n' ? "..." : "",
                  (int)(end - start), source.size ? source.data + start : "",
                  end < source.size && source.data[end] != '\n' ? "..." : "");
}

void source_change_describe(struct bytes before, struct bytes now, struct buffer *text)
{
    if (bytes_equal(before, now))
        return;
    size_t at = common_start(before, now), line = 1;
    for (size_t i = 0; i < at; i++)
        line += now.data[i] == '\n';
    buffer_format(text, "line %zu: ", line);
    quote(before, at, text);
    buffer_add_text(text, " → ");
    quote(now, at, text);
}
