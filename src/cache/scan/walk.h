/* The include scan's walk over the disk: it records what is in each place where an include could
 * be found, and queues the files that it finds. */
#ifndef CACHE_SCAN_WALK_H
#define CACHE_SCAN_WALK_H

#include "base/array.h"
#include "cache/scan/types.h"

#include <stdint.h>

struct file_identity {
    uint64_t device;
    uint64_t inode;
};

/* A text that may have includes. */
struct walk_text {
    struct bytes text;
    char *path;                  /* NULL if it is not on the disk */
    struct file_identity folder; /* that it is in */
    size_t depth;
    struct bytes header; /* its name, if it is a header in memory */
};

typedef ARRAY(struct walk_text) walk_text_list;

/* Set `scan` and `input`, and start the rest as zeros. */
struct walk {
    struct scan *scan;
    const struct scan_input *input;
    bool has_include_next;          /* a text has #include_next or the like, which skips a match */
    struct buffer folders;          /* of -I, each followed by a NUL */
    bool has_doubtful_folders;      /* the driver may search only some of them */
    struct buffer ambiguous_option; /* one that may lead a driver to a folder that is not listed */
    walk_text_list texts;           /* the queue of texts to read; reading one may add more */

    /* The rest is walk.c's own. */
    struct buffer path, last_folder;
    struct file_identity last_identity;
    struct walk_node *nodes;
    size_t file_count, folder_count, path_count, byte_count, queued_bytes;
};

/* Gives the reason why the scan cannot be trusted, unless it has one. */
PRINTF_LIKE(2, 3) void walk_bypass(struct walk *walk, const char *format, ...);

/* Returns whether the name exists in any place. */
bool walk_follow(struct walk *walk, const struct walk_text *includer, struct bytes name,
                 enum scan_form form);

/* Records whether the working folder has this name, in the stamps but not in the key. */
void walk_stamp_working_folder(struct walk *walk, struct bytes name);

void walk_free(struct walk *walk);

#endif
