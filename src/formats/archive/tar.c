/* Lists a tar archive: POSIX's ustar and pax, or GNU's. Each member is a header block and then its
 * contents, padded to whole blocks. A block of zeros ends the archive. */
#include "formats/archive/member.h"

#include <stdio.h>
#include <string.h>

#define CUT_SHORT "the tar archive is cut short"

enum {
    TAR_BLOCK = 512
};

struct tar_header {
    char name[100], mode[8], owner[8], group[8], size[12], time[12], checksum[8], type;
    char link[100], magic[6], version[2], owner_name[32], group_name[32], device[16];
    char folder[155], padding[12];
};
_Static_assert(sizeof(struct tar_header) == TAR_BLOCK, "a header fills a block");

/* What does not fit in a header comes in a member of its own, just before. */
struct tar_extension {
    struct bytes name;
    uint64_t size;
};

bool tar_is_start(struct bytes start)
{
    const struct tar_header *header = (const struct tar_header *)start.data;
    return start.size >= offsetof(struct tar_header, version) &&
           memcmp(header->magic, "ustar", 5) == 0 && header->link[sizeof header->link - 1] == '\0';
}

/* Reads as many digits as there are, after any spaces. */
static uint64_t parse_digits(struct bytes text, int base)
{
    uint64_t number = 0;
    while (bytes_start_with(text, " "))
        text = bytes_after(text, 1);
    for (size_t i = 0; i < text.size && text.data[i] >= '0' && text.data[i] < '0' + base; i++)
        number = number * (uint64_t)base + (uint64_t)(text.data[i] - '0');
    return number;
}

/* GNU tar writes a size of 8 GiB or more in binary, and marks it with the top bit. */
static uint64_t parse_size(const struct tar_header *header)
{
    if (!(header->size[0] & 0x80))
        return parse_digits((struct bytes){header->size, sizeof header->size}, 8);
    uint64_t size = 0;
    for (size_t i = 1; i < sizeof header->size; i++)
        size = size << 8 | (unsigned char)header->size[i];
    return size;
}

static bool has_right_checksum(struct tar_header header)
{
    uint64_t given = parse_digits((struct bytes){header.checksum, sizeof header.checksum}, 8);
    memset(header.checksum, ' ', sizeof header.checksum);
    uint64_t sum = 0;
    for (size_t i = 0; i < TAR_BLOCK; i++)
        sum += ((const unsigned char *)&header)[i];
    return sum == given;
}

/* Each record is "LENGTH KEY=VALUE\n", where the length counts all of it. */
static bool read_pax(struct bytes records, struct tar_extension *extension)
{
    while (records.size) {
        uint64_t length = parse_digits(records, 10);
        if (length == 0 || length > records.size)
            return false;
        struct bytes record = {records.data, (size_t)length - 1}, digits;
        bytes_split(&record, ' ', &digits);
        if (bytes_start_with(record, "path="))
            extension->name = bytes_after(record, strlen("path="));
        else if (bytes_start_with(record, "size="))
            extension->size = parse_digits(bytes_after(record, strlen("size=")), 10);
        records = bytes_after(records, (size_t)length);
    }
    return true;
}

static char *name_of(const struct tar_header *header, struct bytes long_name)
{
    if (long_name.size)
        return strndup(long_name.data, long_name.size);
    /* GNU's magic ends with a space, and its headers have times in the folder's place. */
    bool has_folder = header->magic[5] == '\0' && header->folder[0];
    char name[TAR_BLOCK];
    snprintf(name, sizeof name, "%.*s%s%.*s", has_folder ? (int)sizeof header->folder : 0,
             header->folder, has_folder ? "/" : "", (int)sizeof header->name, header->name);
    return strdup(name);
}

bool tar_list(struct bytes file, archive_members *members, struct format_error *error)
{
    static const char zeros[TAR_BLOCK];
    struct tar_extension extension = {0};
    for (size_t at = 0; at + TAR_BLOCK <= file.size;) {
        const struct tar_header *header = (const struct tar_header *)(file.data + at);
        if (memcmp(header, zeros, TAR_BLOCK) == 0)
            return true;
        uint64_t size = extension.size ? extension.size : parse_size(header);
        if (!has_right_checksum(*header))
            return FORMAT_FAIL(error, "the tar archive is damaged at byte %zu", at);
        at += TAR_BLOCK;
        if (size > file.size - at)
            return FORMAT_FAIL(error, CUT_SHORT);
        struct bytes contents = {file.data + at, (size_t)size};
        if (header->type == 'L') {
            extension.name = contents;
        } else if (header->type == 'x') {
            if (!read_pax(contents, &extension))
                return FORMAT_FAIL(error, "the tar archive is damaged at byte %zu", at);
        } else {
            bool is_file = header->type == '0' || header->type == '\0';
            struct archive_member member = {name_of(header, extension.name),
                                            is_file ? ARCHIVE_PLAIN : ARCHIVE_UNREADABLE, contents,
                                            .size = size};
            if (!archive_add(members, member, error))
                return false;
            extension = (struct tar_extension){0};
        }
        at += (contents.size + TAR_BLOCK - 1) / TAR_BLOCK * TAR_BLOCK;
    }
    return FORMAT_FAIL(error, CUT_SHORT);
}
