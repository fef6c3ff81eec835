/* Noticing that a path led somewhere else for a while.
 *
 * Any such change alters the modification time of a folder on the path. But so does every other
 * file that is made there, and the working folder and /tmp are often busy. So events tell which
 * names were touched. A folder whose time changed without any event counts as changed: it may be on
 * another machine, or the system may have refused to watch it. */
#include "cache/scan/path_watch.h"

#include "base/table.h"
#include "os/folder_events.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define MOST_LINKS 40 /* as in the kernel */

/* A key in the table is a number and a text. The number is one of these, or else a folder's watch
 * number. Then the text is a watched name in that folder, or "" to record that it had an event. */
enum {
    KEY_FOLDER = -1,  /* the text is a folder's path */
    KEY_FOLLOWED = -2 /* the text is a path whose last step is watched */
};

struct path_watch_item {
    UT_hash_handle hh;
    int watch_number;   /* of a folder; negative if it has none */
    struct stat status; /* of a folder */
    bool has_new_time;
    int number;
    char text[];
};

/* Finds an item, or adds it if `is_new` is not NULL. */
static struct path_watch_item *find(struct path_watch *watch, int number, const char *text,
                                    bool *is_new)
{
    size_t size = strlen(text) + 1;
    struct path_watch_item *item = calloc(1, sizeof *item + size), *known = NULL;
    if (item) {
        item->number = number;
        memcpy(item->text, text, size);
        HASH_FIND(hh, watch->table, &item->number, sizeof number + size, known);
        if (!known && is_new)
            HASH_ADD(hh, watch->table, number, sizeof number + size, item);
    }
    bool was_added = item && TABLE_ADDED(item);
    if (is_new)
        *is_new = was_added;
    watch->failed |= !item || (is_new && !was_added && !known);
    if (!was_added)
        free(item);
    return was_added ? item : known;
}

static void watch_name(struct path_watch *watch, const char *path, const char *name)
{
    bool is_new;
    struct path_watch_item *folder = find(watch, KEY_FOLDER, path, &is_new);
    if (is_new) {
        folder->watch_number = os_folder_events_watch(watch->events, path);
        stat(path, &folder->status);
        buffer_append(&watch->stamps, &folder->status.st_mtim, sizeof folder->status.st_mtim);
    }
    if (folder && folder->watch_number >= 0)
        find(watch, folder->watch_number, name, &is_new);
}

/* Watches each step of a path, and of the links on it, up to the first that does not exist. */
static void follow(struct path_watch *watch, const char *path, int links)
{
    struct buffer folder = {0}, step = {0}, target = {0};
    buffer_add_text(&folder, path[0] == '/' ? "/" : "./");
    bool exists = true;
    for (struct bytes rest = bytes_of(path), name; exists && bytes_split(&rest, '/', &name);) {
        if (!name.size || bytes_are(name, "."))
            continue;
        buffer_truncate(&step, 0);
        buffer_format(&step, "%s%.*s", buffer_text(&folder), BYTES_FORMAT(name));
        bool is_new;
        struct path_watch_item *followed = find(watch, KEY_FOLLOWED, buffer_text(&step), &is_new);
        if (is_new && !step.failed) {
            watch_name(watch, buffer_text(&folder), step.data + folder.size);
            lstat(step.data, &followed->status);
        }
        char link[PATH_MAX];
        ssize_t size = is_new && S_ISLNK(followed->status.st_mode) && links < MOST_LINKS
                           ? readlink(step.data, link, sizeof link)
                           : 0;
        if (size > 0) {
            buffer_truncate(&target, 0);
            buffer_format(&target, "%s%.*s", link[0] == '/' ? "" : folder.data, (int)size, link);
            follow(watch, buffer_text(&target), links + 1);
        }
        exists = followed && followed->status.st_mode;
        buffer_format(&folder, "%.*s/", BYTES_FORMAT(name));
    }
    watch->failed |= folder.failed || step.failed || target.failed;
    buffer_free(&folder);
    buffer_free(&step);
    buffer_free(&target);
}

void path_watch_start(struct path_watch *watch, struct bytes paths)
{
    *watch = (struct path_watch){.events = -1};
    if (paths.size) {
        watch->events = os_folder_events_open();
        watch->mark = descriptor_mark(watch->events);
    }
    for (struct bytes path; bytes_split(&paths, '\0', &path);)
        follow(watch, path.data, 0);
}

static void compare_times(struct path_watch *watch)
{
    for (struct path_watch_item *item = watch->table; item; item = item->hh.next) {
        struct stat now = {0};
        if (item->number != KEY_FOLDER)
            continue;
        stat(item->text, &now);
        item->has_new_time = now.st_mtim.tv_sec != item->status.st_mtim.tv_sec ||
                             now.st_mtim.tv_nsec != item->status.st_mtim.tv_nsec;
    }
}

/* Notes that the folder has had an event, and returns whether that may concern a watched name. */
static bool is_relevant(void *watch, int folder, const char *name)
{
    bool is_new;
    if (!name || find(watch, folder, name, NULL))
        return true;
    find(watch, folder, "", &is_new);
    return false;
}

bool path_watch_end(struct path_watch *watch)
{
    if (watch->events >= 0 && !descriptor_is_own(watch->events, &watch->mark))
        watch->events = -1;
    compare_times(watch); /* first, so that each change that it sees has its event by then */
    bool has_changed =
        watch->events >= 0 && os_folder_events_find(watch->events, is_relevant, watch);
    for (const struct path_watch_item *item = watch->table; item; item = item->hh.next)
        has_changed |= item->has_new_time &&
                       (item->watch_number < 0 || !find(watch, item->watch_number, "", NULL));
    struct path_watch_item *item = watch->table;
    HASH_CLEAR(hh, watch->table);
    for (struct path_watch_item *next; item; item = next) {
        next = item->hh.next;
        free(item);
    }
    if (watch->events >= 0)
        close(watch->events);
    has_changed |= watch->failed || watch->stamps.failed;
    buffer_free(&watch->stamps);
    return !has_changed;
}
