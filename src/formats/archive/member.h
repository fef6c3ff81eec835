/* A file in an archive, and the readers of each kind of archive. */
#ifndef FORMATS_ARCHIVE_MEMBER_H
#define FORMATS_ARCHIVE_MEMBER_H

#include "base/array.h"
#include "base/buffer.h"
#include "formats/error.h"

#include <stdint.h>

enum archive_storage {
    ARCHIVE_PLAIN,
    ARCHIVE_DEFLATED,
    ARCHIVE_UNREADABLE /* a link, or encrypted, or compressed in another way */
};

struct archive_member {
    char *name; /* with its folders */
    enum archive_storage storage;
    struct bytes stored;
    uint64_t size; /* once unpacked */
    bool has_checksum;
    uint32_t checksum; /* CRC-32 */
};

typedef ARRAY(struct archive_member) archive_members;

/* Takes over the member's name, which is NULL if there was no memory for it. */
static inline bool archive_add(archive_members *members, struct archive_member member,
                               struct format_error *error)
{
    if (member.name && ARRAY_PUSH(members, member))
        return true;
    free(member.name);
    return FORMAT_FAIL(error, "there is no memory for the archive's list of files");
}

bool tar_is_start(struct bytes start);
bool tar_list(struct bytes file, archive_members *members, struct format_error *error);

bool zip_is_start(struct bytes start);
bool zip_list(struct bytes file, archive_members *members, struct format_error *error);

#endif
