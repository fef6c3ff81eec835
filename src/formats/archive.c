/* Chooses the reader of an archive, and unpacks its members. */
#include "formats/archive.h"

#include <inttypes.h>
#include <limits.h>
#include <string.h>
#include <sys/param.h>
#include <zlib.h>

bool archive_is_start(struct bytes start)
{
    return zip_is_start(start) || tar_is_start(start);
}

bool archive_list(struct bytes file, uint64_t limit, archive_members *members,
                  struct format_error *error)
{
    *members = (archive_members){0};
    if (!(zip_is_start(file) ? zip_list : tar_list)(file, members, error))
        return false;
    uint64_t left = MIN(limit, PTRDIFF_MAX);
    for (size_t i = 0; i < members->count; i++) {
        if (members->items[i].size > left)
            return FORMAT_FAIL(error,
                               "it unpacks to over %" PRIu64 " MiB, which is the limit for its "
                               "size; if you trust it, save it without compression",
                               limit >> 20);
        left -= members->items[i].size;
    }
    return true;
}

void archive_free(archive_members *members)
{
    for (size_t i = 0; i < members->count; i++)
        free(members->items[i].name);
    ARRAY_FREE(members);
}

const struct archive_member *archive_find(const archive_members *members, const char *name)
{
    for (size_t i = members->count; i-- > 0;)
        if (strcmp(members->items[i].name, name) == 0)
            return &members->items[i];
    return NULL;
}

/* Whether the data unpacks to exactly `size` bytes. zlib takes 32 bits' worth at a time. */
static bool inflate_all(struct bytes from, void *to, size_t size)
{
    z_stream zlib = {.next_in = (unsigned char *)from.data, .next_out = to};
    int status = inflateInit2(&zlib, -MAX_WBITS);
    while (status == Z_OK) {
        zlib.avail_in = (uInt)MIN(from.size - zlib.total_in, UINT_MAX);
        zlib.avail_out = (uInt)MIN(size - zlib.total_out, UINT_MAX);
        status = inflate(&zlib, Z_NO_FLUSH);
    }
    inflateEnd(&zlib);
    return status == Z_STREAM_END && zlib.total_out == size;
}

bool archive_extract(const struct archive_member *member, struct archive_contents *contents,
                     struct format_error *error)
{
    *contents = (struct archive_contents){.bytes = member->stored};
    if (member->storage == ARCHIVE_UNREADABLE)
        return FORMAT_FAIL(error, "it is a link, or encrypted, or compressed by another method "
                                  "than deflate; unpack the archive first");
    if (member->storage == ARCHIVE_DEFLATED) {
        size_t size = (size_t)member->size;
        contents->memory = malloc(size + 1);
        if (!contents->memory)
            return FORMAT_FAIL(error, "there is no memory for %zu bytes", size);
        contents->bytes = (struct bytes){contents->memory, size};
        if (!inflate_all(member->stored, contents->memory, size))
            return FORMAT_FAIL(error, "its compressed data is damaged");
    }
    return !member->has_checksum ||
           member->checksum ==
               crc32_z(0, (const unsigned char *)contents->bytes.data, contents->bytes.size) ||
           FORMAT_FAIL(error, "it is damaged: its checksum is wrong");
}

bool archive_blame(const struct archive_member *member, struct format_error *error)
{
    struct format_error cause = *error;
    return FORMAT_FAIL(error, "%.60s: %s", member->name, cause.text);
}
