/* Noticing that a path led somewhere else for a while, because a link, a folder or a file on its
 * way was swapped and then swapped back. Comparing the files before and after cannot see that. */
#ifndef CACHE_SCAN_PATH_WATCH_H
#define CACHE_SCAN_PATH_WATCH_H

#include "base/buffer.h"
#include "os/descriptor.h"

struct path_watch {
    /* The folders' times at the start. No two states of the paths have the same stamps. */
    struct buffer stamps;

    /* The rest is path_watch.c's own. */
    int events;
    struct descriptor_mark mark;
    struct path_watch_item *table;
    bool failed;
};

/* Each of `paths` is followed by a NUL, and need not exist. */
void path_watch_start(struct path_watch *watch, struct bytes paths);

/* Ends the watch, and returns whether every path is certain to have led to one place all along. */
bool path_watch_end(struct path_watch *watch);

#endif
