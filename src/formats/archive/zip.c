/* Lists a zip archive from the directory at its end, as PKWARE's APPNOTE.TXT describes it. Zip64,
 * for sizes past 32 bits, is included. */
#include "formats/archive/member.h"

#include <string.h>

#define DAMAGED "the zip archive's directory is damaged"

/* The signatures of the records, and the sizes of their fixed parts. */
#define LOCAL_HEADER "PK\3\4"
#define DIRECTORY_ENTRY "PK\1\2"
#define END "PK\5\6"
#define END_64 "PK\6\6"
#define END_64_LOCATOR "PK\6\7"

enum {
    LOCAL_HEADER_SIZE = 30,
    DIRECTORY_ENTRY_SIZE = 46,
    END_SIZE = 22,
    END_64_SIZE = 56,
    END_64_LOCATOR_SIZE = 20,

    METHOD_STORED = 0,
    METHOD_DEFLATED = 8,
    FLAG_ENCRYPTED = 1,
    EXTRA_ZIP64 = 1
};

bool zip_is_start(struct bytes start)
{
    return bytes_start_with(start, LOCAL_HEADER) || bytes_start_with(start, END);
}

static uint64_t little_endian(const char *bytes, size_t size)
{
    uint64_t number = 0;
    while (size-- > 0)
        number = number << 8 | (unsigned char)bytes[size];
    return number;
}

static bool holds(struct bytes file, uint64_t at, uint64_t size)
{
    return at <= file.size && size <= file.size - at;
}

/* NULL unless such a record is there. */
static const char *record_at(struct bytes file, uint64_t at, const char *signature, size_t size)
{
    return holds(file, at, size) && memcmp(file.data + at, signature, 4) == 0 ? file.data + at
                                                                              : NULL;
}

static bool find_directory(struct bytes file, uint64_t *at, uint64_t *count)
{
    for (uint64_t comment = 0; comment <= UINT16_MAX && END_SIZE + comment <= file.size;
         comment++) {
        uint64_t place = file.size - END_SIZE - comment;
        const char *end = record_at(file, place, END, END_SIZE);
        if (!end)
            continue;
        const char *locator =
            record_at(file, place - END_64_LOCATOR_SIZE, END_64_LOCATOR, END_64_LOCATOR_SIZE);
        const char *end_64 =
            locator ? record_at(file, little_endian(locator + 8, 8), END_64, END_64_SIZE) : NULL;
        *count = end_64 ? little_endian(end_64 + 32, 8) : little_endian(end + 10, 2);
        *at = end_64 ? little_endian(end_64 + 48, 8) : little_endian(end + 16, 4);
        return true;
    }
    return false;
}

/* The extra fields are each a tag, a length and that many bytes. */
static struct bytes find_extra(struct bytes fields, uint64_t tag)
{
    while (fields.size >= 4 && holds(fields, 4, little_endian(fields.data + 2, 2))) {
        struct bytes value = {fields.data + 4, (size_t)little_endian(fields.data + 2, 2)};
        if (little_endian(fields.data, 2) == tag)
            return value;
        fields = bytes_after(fields, 4 + value.size);
    }
    return (struct bytes){0};
}

/* A field of all ones stands for the next number in Zip64's extra field. */
static uint64_t widen(const char *field, struct bytes *wide)
{
    if (little_endian(field, 4) != UINT32_MAX || wide->size < 8)
        return little_endian(field, 4);
    uint64_t number = little_endian(wide->data, 8);
    *wide = bytes_after(*wide, 8);
    return number;
}

static enum archive_storage storage_of(const char *entry)
{
    uint64_t flags = little_endian(entry + 8, 2), method = little_endian(entry + 10, 2);
    if (flags & FLAG_ENCRYPTED || (method != METHOD_STORED && method != METHOD_DEFLATED))
        return ARCHIVE_UNREADABLE;
    return method == METHOD_STORED ? ARCHIVE_PLAIN : ARCHIVE_DEFLATED;
}

/* Reads the directory's entry at `*at`, and moves on to the next. */
static bool read_entry(struct bytes file, uint64_t *at, struct archive_member *member)
{
    const char *entry = record_at(file, *at, DIRECTORY_ENTRY, DIRECTORY_ENTRY_SIZE);
    if (!entry)
        return false;
    size_t name_size = (size_t)little_endian(entry + 28, 2);
    size_t extra_size = (size_t)little_endian(entry + 30, 2);
    *at += DIRECTORY_ENTRY_SIZE + name_size + extra_size + little_endian(entry + 32, 2);
    if (*at > file.size)
        return false;
    const char *name = entry + DIRECTORY_ENTRY_SIZE;
    struct bytes wide = find_extra((struct bytes){name + name_size, extra_size}, EXTRA_ZIP64);
    uint64_t size = widen(entry + 24, &wide);
    uint64_t stored_size = widen(entry + 20, &wide);
    uint64_t start = widen(entry + 42, &wide);

    /* No checksum covers the name, but the header before the contents repeats it. */
    const char *local = record_at(file, start, LOCAL_HEADER, LOCAL_HEADER_SIZE + name_size);
    if (!local || memcmp(local + LOCAL_HEADER_SIZE, name, name_size) != 0)
        return false;
    start += LOCAL_HEADER_SIZE + little_endian(local + 26, 2) + little_endian(local + 28, 2);
    if (!holds(file, start, stored_size))
        return false;
    *member = (struct archive_member){
        .name = strndup(name, name_size),
        .storage = storage_of(entry),
        .stored = {file.data + start, (size_t)stored_size},
        .size = size,
        .has_checksum = true,
        .checksum = (uint32_t)little_endian(entry + 16, 4),
    };
    return true;
}

bool zip_list(struct bytes file, archive_members *members, struct format_error *error)
{
    uint64_t at, count;
    if (!find_directory(file, &at, &count))
        return FORMAT_FAIL(error, "the zip archive is cut short: it has no directory at its end");
    for (; count > 0; count--) {
        struct archive_member member;
        if (!read_entry(file, &at, &member))
            return FORMAT_FAIL(error, DAMAGED);
        if (!archive_add(members, member, error))
            return false;
    }
    return !record_at(file, at, DIRECTORY_ENTRY, 4) || FORMAT_FAIL(error, DAMAGED);
}
