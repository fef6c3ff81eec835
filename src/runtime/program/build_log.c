/* Rewrites build logs to name the user's files and lines. */
#include "runtime/program/build_log.h"

#include "base/ascii.h"
#include "base/printable.h"
#include "cache/format/fields.h"

#include <ctype.h>
#include <string.h>

static void add_location(const struct source *source, size_t line, struct buffer *text)
{
    const struct source_piece *piece = source->pieces.items;
    const struct source_piece *last = piece + source->pieces.count - 1;
    while (piece < last && piece[1].first_line <= line)
        piece++;
    printable_format(text, "%s:%zu", buffer_text(&source->piece_names) + piece->name,
                     line + 1 - piece->first_line);
}

static void add_with_user_locations(const struct driver *driver, const struct source *source,
                                    struct bytes log, struct buffer *text)
{
    const char *end = log.data + log.size, *copied = log.data, *word = log.data;
    bool is_first_colon = true;
    for (const char *at = log.data; at < end && source->pieces.count; at++) {
        if (strchr(" \t\r\n=(\"", *at)) {
            word = at + 1;
            is_first_colon = true;
        } else if (*at == ':' && is_first_colon && at + 1 < end && isdigit((unsigned char)at[1])) {
            is_first_colon = false;
            struct bytes path = bytes_between(word, at + 1);
            bool skips_definitions =
                source->request.definitions_size && bytes_are(path, NUMBERED_SOURCE_NAME ":");
            if (!skips_definitions && !driver_names_source(driver, path) &&
                !bytes_contain(path, TREE_SOURCE_NAME ":"))
                continue;
            buffer_add(text, bytes_between(copied, word));
            size_t line = 0;
            for (copied = at + 1; copied < end && isdigit((unsigned char)*copied); copied++)
                line = line * 10 + (size_t)(*copied - '0');
            if (skips_definitions)
                line += source->pieces.items[1].first_line - 1;
            add_location(source, line, text);
        }
    }
    buffer_add(text, bytes_between(copied, end));
}

static bool is_noise(const struct driver *driver, struct bytes line)
{
    for (const char *const *part = driver->log_noise; part && *part; part++)
        if (bytes_contain(line, *part))
            return true;
    return false;
}

static void add_without_noise(const struct driver *driver, struct bytes log, struct buffer *kept)
{
    struct buffer safe = {0};
    printable_add_lines(&safe, log);
    for (struct bytes rest = buffer_bytes(&safe), line; bytes_split(&rest, '\n', &line);)
        if (!is_noise(driver, line))
            buffer_format(kept, "%.*s\n", BYTES_FORMAT(line));
    buffer_free(&safe);
    while (kept->size && ascii_is_space(kept->data[kept->size - 1]))
        buffer_truncate(kept, kept->size - 1);
}

void build_log_present(const struct backend *backend, const struct source *source,
                       struct bytes logs, enum log_headings headings, struct buffer *text)
{
    for (struct field log; fields_next(&logs, &log) && log.tag < backend->target_count;) {
        struct buffer kept = {0};
        add_without_noise(backend_driver(backend), log.value, &kept);
        if (kept.size && text->size)
            buffer_add_text(text, "\n");
        if (kept.size && (headings == HEADINGS_ALWAYS || backend->target_count > 1))
            buffer_format(text, "On %s:\n", buffer_text(&backend->targets[log.tag]->name));
        add_with_user_locations(backend_driver(backend), source, buffer_bytes(&kept), text);
        buffer_free(&kept);
    }
}
