/* Writes a timeline's events in Chrome's trace-event JSON. */
#include "trace/trace.h"

#include "base/ascii.h"
#include "os/process.h"

#include <jansson.h>
#include <string.h>
#include <unistd.h>

/* The size of the UTF-8 character that `text` starts with, or zero if it is not valid. */
static size_t character_size(struct bytes text)
{
    for (size_t size = 1; size <= 4 && size <= text.size; size++) {
        json_t *character = json_stringn(text.data, size);
        bool is_valid = character != NULL;
        json_decref(character);
        if (is_valid)
            return size;
    }
    return 0;
}

/* JSON must be UTF-8, so other bytes become the replacement character. */
static json_t *string_of(struct bytes text)
{
    json_t *string = json_stringn(text.size ? text.data : "", text.size);
    if (string)
        return string;
    struct buffer repaired = {0};
    while (text.size) {
        size_t size = character_size(text);
        buffer_add(&repaired, size ? (struct bytes){text.data, size} : bytes_of("\xef\xbf\xbd"));
        text = bytes_after(text, size ? size : 1);
    }
    string = json_stringn(buffer_text(&repaired), repaired.size);
    buffer_free(&repaired);
    return string;
}

static int collect(const char *data, size_t size, void *events)
{
    buffer_append(events, data, size);
    return 0;
}

static void add_event(struct buffer *events, json_t *event)
{
    buffer_add_text(events, ",\n");
    /* jansson corrects a locale's decimal comma, but not a decimal mark of several bytes, such as
     * Pashto's. */
    locale_t before = uselocale(ascii_locale());
    if (!event ||
        json_dump_callback(event, collect, events, JSON_COMPACT | JSON_REAL_PRECISION(15)))
        events->failed = true;
    uselocale(before);
    json_decref(event);
}

void trace_add_span(struct buffer *events, const struct trace_span *span)
{
    json_t *details = json_object();
    if (span->bytes)
        json_object_set_new(details, "bytes", json_integer((json_int_t)span->bytes));
    if (span->outcome)
        json_object_set_new(details, "outcome", string_of(bytes_of(span->outcome)));
    if (span->reason && *span->reason)
        json_object_set_new(details, "reason", string_of(bytes_of(span->reason)));
    add_event(events,
              json_pack("{ss ss so si sI sf sf so}", "ph", "X", "cat", span->category, "name",
                        string_of(span->name), "pid", getpid(), "tid", (json_int_t)span->track,
                        "ts", span->start * 1e6, "dur", span->seconds * 1e6, "args", details));
}

static void add_name(struct buffer *events, const char *kind, uint32_t track, const char *name)
{
    add_event(events,
              json_pack("{ss ss si sI s{so}}", "ph", "M", "name", kind, "pid", getpid(), "tid",
                        (json_int_t)track, "args", "name", string_of(bytes_of(name))));
}

void trace_name_track(struct buffer *events, uint32_t track, const char *name)
{
    add_name(events, "process_name", track, os_program_name());
    add_name(events, "thread_name", track, name);
}

uint32_t trace_thread_track(struct buffer *events)
{
    uint32_t track = os_thread_id();
    trace_name_track(events, track, "host");
    return track;
}
