/* The cache folder: where its files are, whether it can be trusted, and plain access to them.
 * Files are added and removed through space.h, which keeps the size limit.
 *
 *   entries/KEY.entry      compiled programs (entry.h)
 *   recipes/KEY.recipe     builds that wait for the finisher (recipe.h)
 *   failures/KEY.failure   one line on why the finisher gave up, or put it off
 *   history/KEY.history    the recipe of each build that was no hit, kept to explain and repeat it
 *   tunings/KEY.tuning     the tuner's winners (tuning.h)
 *   outbox/NAME.parcel     an entry that waits to be uploaded (remote/outbox.h)
 *   receipts/NAME.receipt  an entry that the remote store has, or why that store is paused
 *   tmp/KEY.RANDOM         files being written
 *   tmp/finisher-RANDOM/   a finisher's work (work_folder.h)
 *   locks, counters        lock.h, counters.h
 *   CACHEDIR.TAG           tells backup tools to skip the folder
 *
 * Each subfolder is an "area". entry_state.h tells what a key's files mean together. */
#ifndef CACHE_STORE_STORE_H
#define CACHE_STORE_STORE_H

#include "base/array.h"
#include "base/error.h"
#include "base/settings.h"
#include "cache/format/digest.h"

#include <sys/stat.h>

enum store_area {
    AREA_ENTRIES,
    AREA_RECIPES,
    AREA_FAILURES,
    AREA_HISTORY,
    AREA_TUNINGS,
    AREA_OUTBOX,
    AREA_RECEIPTS,
    AREA_TEMPORARY,
    AREA_COUNT
};

/* Disk space is counted in blocks of this many bytes. */
#define STORE_BLOCK UINT64_C(4096)

struct store {
    int folder; /* negative if it does not exist */
    const char *path;
    uint64_t limit; /* of the folder's size, in bytes */
    bool group;     /* the folder is shared with the user's group */
};

enum store_opening {
    STORE_AS_FOUND, /* a missing folder counts as empty */
    STORE_CREATE
};

/* Opens the folder that `settings` name, which must outlive the store. A folder that others could
 * write code into is refused. Close the store whatever the result. */
cl_int store_open(struct store *store, const struct settings *settings, enum store_opening opening,
                  struct error *error);

/* The same for another folder, as it is found. `path` must outlive the store. */
cl_int store_open_other(struct store *store, const char *path, const struct settings *settings,
                        struct error *error);
void store_close(struct store *store);

/* Fails if permissions hide an area, which a listing would take for an empty one. */
cl_int store_check_readable(const struct store *store, struct error *error);

struct store_path {
    char text[128]; /* relative to the folder */
};
struct store_path store_path(enum store_area area, const struct digest *key);

/* These return 0 or an errno value. Reading appends. */
int store_read(const struct store *store, enum store_area area, const struct digest *key,
               struct buffer *contents);
int store_replace(const struct store *store, enum store_area area, const struct digest *key,
                  struct bytes contents);

/* Makes every area's folder. Returns an errno value only if `needed`, or the area for temporary
 * files, could not be made. */
int store_make_areas(const struct store *store, enum store_area needed);

/* Removes a file, or an empty folder that has taken its name. Returns 0 or an errno value. */
int store_remove(const struct store *store, const struct store_path *path);

/* Whether `path` leads to one of the cache's own files. */
bool store_holds(const struct store *store, const char *path);

/* If store_read() failed because something else has the file's name, such as a folder, describes
 * that in the way that record_open() describes a damaged file. Otherwise returns NULL. */
const char *store_fault(int failure);

bool store_has(const struct store *store, enum store_area area, const struct digest *key);

/* Seconds since the file was written or touched; negative if there is none. */
double store_age(const struct store *store, enum store_area area, const struct digest *key);
void store_touch(const struct store *store, enum store_area area, const struct digest *key);

/* Opens one of the files at the top for reading and writing, and creates it if need be. */
int store_open_file(const struct store *store, const char *name);

/* One file of a listing. */
struct store_item {
    struct store_path path;
    struct digest key;
    enum store_area area;
    uint64_t size;
    double used; /* clock_calendar() */
    uid_t owner;
};

typedef ARRAY(struct store_item) store_items;

/* Appends an item for each of Kiln's own files in an area. A folder, and anything with
 * another kind of name, is the user's, and is never listed, counted or removed. */
void store_list(const struct store *store, enum store_area area, store_items *items);

/* The same, for the files of the user who asks, oldest first. */
void store_list_own(const struct store *store, enum store_area area, store_items *items);

void store_sort_oldest_first(store_items *items);

#endif
