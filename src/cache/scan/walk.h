/* The include scan's walk over the disk: it records what is in each place where an include could
 * be found, and queues the files that it finds. */
#ifndef CACHE_SCAN_WALK_H
#define CACHE_SCAN_WALK_H

#include "cache/scan/scan.h"

#include <stdint.h>

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

/* A text that may have includes. */
struct walk_text {
    struct bytes text;
    char *path; /* NULL if it is not on the disk */
    struct file_identity folder;
    size_t depth;
    struct bytes header; /* its name, if it is a header in memory */
};

/* Starts as all zeros but for the first two. */
struct walk {
    struct scan *scan;
    const struct scan_input *input;
    bool searches_on;         /* a text has #include_next or the like, which passes a header by */
    struct buffer folders;    /* of -I, each followed by a NUL */
    struct buffer odd_folder; /* an -I option that drivers read differently */
    struct buffer texts;      /* of struct walk_text; it grows while it is worked through */

    /* The rest is walk.c's own. */
    struct buffer path, last_folder;
    struct file_identity last_identity;
    struct memo *memos;
    size_t file_count, folder_count, place_count, byte_count, queued_bytes;
};

/* Gives the reason why the scan cannot be trusted, unless it has one. */
PRINTF_LIKE(2, 3) void walk_bypass(struct walk *walk, const char *format, ...);

/* Returns whether the name exists in any place. */
bool walk_follow(struct walk *walk, const struct walk_text *includer, struct bytes name,
                 enum scan_form form);

/* Notes, in the stamps alone, whether the working folder has this name. */
void walk_stamp_namesake(struct walk *walk, struct bytes name);

void walk_free(struct walk *walk);

#endif
