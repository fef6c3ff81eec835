/* Finds the files in a tar or zip archive that is in memory. Nothing is written to disk, so their
 * names are only labels. */
#ifndef FORMATS_ARCHIVE_H
#define FORMATS_ARCHIVE_H

#include "formats/archive/member.h"

#define ARCHIVE_TOO_MANY_VALUES                                                                    \
    "its %zu values are past the limit for its size; if you trust it, save it without compression"

/* Whether a file that starts with these bytes is a tar or zip archive. */
bool archive_is_start(struct bytes start);

/* Lists the files of an archive that may hold anything, and refuses it if together they unpack to
 * over `limit` bytes. They point into `file`. Free them after a failure too. */
bool archive_list(struct bytes file, uint64_t limit, archive_members *members,
                  struct format_error *error);
void archive_free(archive_members *members);

/* The last member of that name, which is the one that unpacking would leave; or NULL. */
const struct archive_member *archive_find(const archive_members *members, const char *name);

struct archive_contents {
    struct bytes bytes;
    char *memory; /* for the caller to free, after a failure too; NULL if none was needed */
};

/* Unpacks a member, and checks its checksum if it has one. */
bool archive_extract(const struct archive_member *member, struct archive_contents *contents,
                     struct format_error *error);

/* Puts the member's name before an error in its contents, and is false. */
bool archive_blame(const struct archive_member *member, struct format_error *error);

#endif
