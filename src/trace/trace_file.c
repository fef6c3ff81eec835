/* Adds events to a trace file, and recovers one that was cut short. */
#include "trace/trace.h"

#include "base/file.h"
#include "base/output.h"
#include "os/descriptor.h"
#include "os/file_lock.h"

#include <jansson.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

/* A trace file is HEAD, then one event on each line, then TAIL. */
#define HEAD "{\"traceEvents\":["
#define TAIL "\n]}\n"
#define LENGTH_OF(text) ((off_t)sizeof(text) - 1)
#define NOT_A_TRACE (-1)

static bool has_at(int file, off_t offset, const char *text)
{
    char found[sizeof HEAD] = "";
    return pread(file, found, strlen(text), offset) >= 0 && strcmp(found, text) == 0;
}

static bool is_start_of(struct bytes part, const char *text)
{
    return part.size <= strlen(text) && memcmp(part.data, text, part.size) == 0;
}

/* Whether the text starts as trace.c's events do, for as long as it lasts. */
static bool starts_as_event(struct bytes text)
{
    static const char *const starts[] = {"\n{\"ph\":\"X\",\"cat\":", "\n{\"ph\":\"M\",\"name\":"};
    for (size_t i = 0; i < COUNT_OF(starts); i++)
        if (is_start_of(text, starts[i]) || bytes_start_with(text, starts[i]))
            return true;
    return false;
}

/* Whether an interrupted write could have left this after the last whole event: part of the tail,
 * part of one event, or the tail partly overwritten. Anything else is another program's trace. */
static bool is_partial_write(struct bytes piece)
{
    if (is_start_of(piece, TAIL) || bytes_are(piece, ",]}\n") || bytes_are(piece, ",\n}\n") ||
        bytes_are(piece, ",\n{\n"))
        return true;
    piece = bytes_after(piece, piece.data[0] == ',');
    return starts_as_event(piece) && (!piece.size || !memchr(piece.data + 1, '\n', piece.size - 1));
}

/* The size of the event that follows the line break at the start of `text`, or zero. */
static size_t whole_event_size(struct bytes text)
{
    json_error_t error;
    json_t *event = json_loadb(text.data, text.size, JSON_DISABLE_EOF_CHECK, &error);
    size_t size = event ? (size_t)error.position : 0;
    json_decref(event);
    return size;
}

/* Where the last whole event ends, or NOT_A_TRACE. */
static off_t find_last_event(struct bytes text)
{
    /* A power cut may leave zeros in place of the last blocks. */
    while (text.size && !text.data[text.size - 1])
        text.size--;
    if (text.size && is_start_of(text, HEAD))
        return LENGTH_OF(HEAD);
    if (!bytes_start_with(text, HEAD "\n"))
        return NOT_A_TRACE;
    size_t end = LENGTH_OF(HEAD), offset = text.size;
    /* A partial write has at most two line breaks, so the event is on one of the last three lines.
     */
    for (int lines = 0; lines < 3 && offset > LENGTH_OF(HEAD); lines++) {
        offset = (size_t)((const char *)memrchr(text.data, '\n', offset) - text.data);
        struct bytes line = bytes_after(text, offset);
        size_t size = starts_as_event(line) ? whole_event_size(line) : 0;
        if (size) {
            end = offset + size;
            break;
        }
    }
    return is_partial_write(bytes_after(text, end)) ? (off_t)end : NOT_A_TRACE;
}

/* Ends the file with a tail at `end`. */
static int close_at(int file, off_t end)
{
    return ftruncate(file, end) ? errno : file_write_at(file, end, bytes_of(TAIL));
}

/* Turns an empty or truncated file into a valid trace, and sets `end` to the offset of its tail. */
static int recover(int file, size_t size, off_t *end)
{
    *end = LENGTH_OF(HEAD);
    if (size) {
        char *text = mmap(NULL, size, PROT_READ, MAP_PRIVATE, file, 0);
        if (text == MAP_FAILED)
            return errno;
        *end = find_last_event((struct bytes){text, size});
        munmap(text, size);
    }
    if (*end == NOT_A_TRACE)
        return NOT_A_TRACE;
    int failure = file_write_at(file, 0, bytes_of(HEAD));
    return failure ? failure : close_at(file, *end);
}

/* `events` end with a tail of their own, and go in place of the file's. */
static int append_locked(int file, struct bytes events)
{
    struct stat status;
    if (fstat(file, &status))
        return errno;
    if (!S_ISREG(status.st_mode))
        return NOT_A_TRACE;
    if (output_is_read_only(&status))
        return EACCES;
    off_t end = status.st_size - LENGTH_OF(TAIL);
    int failure = has_at(file, 0, HEAD) && has_at(file, end, TAIL)
                      ? 0
                      : recover(file, (size_t)status.st_size, &end);
    if (failure)
        return failure;
    if (end == LENGTH_OF(HEAD) && bytes_start_with(events, ","))
        events = bytes_after(events, 1);
    failure = file_write_at(file, end, events);
    /* A full disk must not spoil what is there. */
    if (failure && ftruncate(file, end + LENGTH_OF(TAIL)) == 0)
        file_write_at(file, end, bytes_of(TAIL));
    return failure;
}

static int append(const char *path, struct bytes events)
{
    int file =
        descriptor_lift(open(path, O_RDWR | O_CREAT | O_CLOEXEC | O_NONBLOCK | O_NOCTTY, 0666));
    if (file < 0)
        return errno;
    int failure = os_lock_file(file);
    if (!failure)
        failure = append_locked(file, events);
    os_unlock_file(file);
    close(file);
    return failure;
}

cl_int trace_append(const char *path, struct buffer *events, struct error *error)
{
    buffer_add_text(events, TAIL);
    int failure = events->failed ? ENOMEM : append(path, buffer_bytes(events));
    buffer_free(events);
    if (failure)
        error_set(error, KILN_FILE_ERROR, "cannot write the trace to '%s': %s", path,
                  failure == NOT_A_TRACE ? "it exists, and is no trace of Kiln's"
                                         : strerror(failure));
    return error->code;
}

void trace_append_or_warn(const char *path, struct buffer *events, const struct log *log)
{
    struct error error = {0};
    if (trace_append(path, events, &error))
        log_warning(log, "%s", error_text(&error));
    error_clear(&error);
}
