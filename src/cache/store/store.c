/* The cache folder's layout, trust and plain file access. */
#include "cache/store/store.h"

#include "base/clock.h"
#include "base/file.h"
#include "cache/format/record.h"
#include "os/descriptor.h"
#include "os/process.h"

#include <dirent.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static const struct {
    const char *folder;
    const char *ending;
} areas[AREA_COUNT] = {
    [AREA_ENTRIES] = {"entries", ".entry"},     [AREA_RECIPES] = {"recipes", ".recipe"},
    [AREA_FAILURES] = {"failures", ".failure"}, [AREA_HISTORY] = {"history", ".history"},
    [AREA_TUNINGS] = {"tunings", ".tuning"},    [AREA_OUTBOX] = {"outbox", ".parcel"},
    [AREA_RECEIPTS] = {"receipts", ".receipt"}, [AREA_TEMPORARY] = {"tmp", ""},
};

static mode_t folder_mode(const struct store *store)
{
    return store->group ? 02770 : 0700;
}

/* The folder's own mode guards its files. Leaving them readable lets an image or an installer
 * publish a cache by opening the folder alone. */
static mode_t shared_file_mode(const struct store *store)
{
    return store->group ? 0664 : 0644;
}

/* Recipes hold the user's source and stay private. */
static mode_t file_mode(const struct store *store, enum store_area area)
{
    return area == AREA_RECIPES || area == AREA_HISTORY ? 0600 : shared_file_mode(store);
}

static cl_int check_trust(const struct store *store, struct error *error)
{
    struct stat status;
    if (fstat(store->folder, &status))
        return error_set(error, KILN_CACHE_ERROR, "cannot examine %s: %s", store->path,
                         strerror(errno));
    if (status.st_mode & S_IWOTH)
        return error_set(error, KILN_CACHE_ERROR,
                         "anyone can write to %s, and entries are code; use a private folder",
                         store->path);
    if (store->group && (status.st_gid == getegid() || os_is_in_group(status.st_gid)))
        return CL_SUCCESS;
    if (status.st_mode & S_IWGRP)
        return error_set(error, KILN_CACHE_ERROR,
                         "its group can write to %s, and entries are code; run chmod g-w on it, or "
                         "set KILN_CACHE_GROUP=on if you are in that group and trust it",
                         store->path);
    if (status.st_uid != geteuid() && status.st_uid != 0)
        return error_set(error, KILN_CACHE_ERROR, "%s is another user's, and entries are code",
                         store->path);
    return CL_SUCCESS;
}

static int open_folder(const char *path)
{
    return descriptor_lift(open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC));
}

static cl_int open_path(struct store *store, enum store_opening opening, struct error *error)
{
    if (!store->path[0])
        return error_set(error, KILN_CACHE_ERROR,
                         "there is no cache folder: set KILN_CACHE_DIR, XDG_CACHE_HOME or HOME");
    store->folder = open_folder(store->path);
    if (store->folder < 0 && errno == ENOENT) {
        if (opening == STORE_AS_FOUND)
            return CL_SUCCESS;
        if ((errno = file_make_folders(AT_FDCWD, store->path, folder_mode(store))))
            return error_set(error, KILN_CACHE_ERROR, "cannot create %s: %s", store->path,
                             strerror(errno));
        store->folder = open_folder(store->path);
    }
    if (store->folder < 0)
        return error_set(error, KILN_CACHE_ERROR, "cannot open %s: %s", store->path,
                         strerror(errno));
    cl_int status = check_trust(store, error);
    if (status)
        store_close(store);
    return status;
}

cl_int store_open(struct store *store, const struct settings *settings, enum store_opening opening,
                  struct error *error)
{
    *store = (struct store){-1, settings->cache_dir, settings->cache_size, settings->group};
    return open_path(store, opening, error);
}

cl_int store_open_other(struct store *store, const char *path, const struct settings *settings,
                        struct error *error)
{
    *store = (struct store){-1, path, settings->cache_size, settings->group};
    return open_path(store, STORE_AS_FOUND, error);
}

cl_int store_check_readable(const struct store *store, struct error *error)
{
    for (size_t i = 0; store->folder >= 0 && i < AREA_COUNT; i++) {
        char inside[32];
        snprintf(inside, sizeof inside, "%s/.", areas[i].folder);
        if (faccessat(store->folder, inside, R_OK, AT_EACCESS) && errno == EACCES)
            return error_set(error, KILN_CACHE_ERROR, "cannot read %s/%s: %s", store->path,
                             areas[i].folder, strerror(errno));
    }
    return CL_SUCCESS;
}

void store_close(struct store *store)
{
    if (store->folder >= 0)
        close(store->folder);
    store->folder = -1;
}

struct store_path store_path(enum store_area area, const struct digest *key)
{
    struct store_path path;
    snprintf(path.text, sizeof path.text, "%s/%s%s", areas[area].folder, digest_name(key).text,
             areas[area].ending);
    return path;
}

int store_read(const struct store *store, enum store_area area, const struct digest *key,
               struct buffer *contents)
{
    if (store->folder < 0)
        return ENOENT;
    return file_read_regular(store->folder, store_path(area, key).text, RECORD_SIZE_LIMIT,
                             contents);
}

const char *store_fault(int failure)
{
    return failure == EISDIR || failure == EINVAL || failure == EFBIG ? "no file of Kiln's" : NULL;
}

/* A tag in a folder that also holds the user's own files would keep those out of backups. */
static bool holds_only_cache_files(const struct store *store)
{
    static const char *const others[] = {".", "..", "locks", "counters", "lost+found"};
    DIR *listing = opendir(store->path);
    bool known = listing != NULL;
    for (const struct dirent *item; known && (item = readdir(listing));) {
        known = false;
        for (size_t i = 0; i < COUNT_OF(others); i++)
            known |= strcmp(item->d_name, others[i]) == 0;
        for (size_t i = 0; i < AREA_COUNT; i++)
            known |= strcmp(item->d_name, areas[i].folder) == 0;
    }
    if (listing)
        closedir(listing);
    return known;
}

int store_make_areas(const struct store *store, enum store_area needed)
{
    int failure = 0;
    for (enum store_area area = 0; area < AREA_COUNT; area++) {
        int own = file_make_folders(store->folder, areas[area].folder, store->group ? 02775 : 0755);
        if (own && (area == needed || area == AREA_TEMPORARY))
            failure = own;
    }
    return failure;
}

/* Writes CACHEDIR.TAG if it is missing. This is tried at each write, because the disk may have been
 * full at the first. */
static void write_tag(const struct store *store, const char *temporary)
{
    if (faccessat(store->folder, "CACHEDIR.TAG", F_OK, AT_SYMLINK_NOFOLLOW) &&
        holds_only_cache_files(store))
        file_replace((struct replacement){store->folder, "CACHEDIR.TAG", temporary, 0644},
                     bytes_of("Signature: 8a477f597d28d172789f06886806bc55\n"
                              "# Kiln's cache of compiled OpenCL programs. It can be deleted.\n"));
}

int store_remove(const struct store *store, const struct store_path *path)
{
    if (unlinkat(store->folder, path->text, 0) == 0 ||
        (errno == EISDIR && unlinkat(store->folder, path->text, AT_REMOVEDIR) == 0))
        return 0;
    return errno;
}

int store_replace(const struct store *store, enum store_area area, const struct digest *key,
                  struct bytes contents)
{
    struct store_path path = store_path(area, key), temporary = store_path(AREA_TEMPORARY, key);
    struct replacement replacement = {store->folder, path.text, temporary.text,
                                      file_mode(store, area)};
    /* No fsync: after a power cut, the checksum turns a partly written file into a miss. */
    int failure = file_replace(replacement, contents);
    if ((failure == ENOENT && !(failure = store_make_areas(store, area))) ||
        (failure == EISDIR && !store_remove(store, &path)))
        failure = file_replace(replacement, contents);
    if (!failure)
        write_tag(store, temporary.text);
    return failure;
}

double store_age(const struct store *store, enum store_area area, const struct digest *key)
{
    struct stat status;
    if (fstatat(store->folder, store_path(area, key).text, &status, 0) || !S_ISREG(status.st_mode))
        return -1;
    /* A time in the future is as suspect as an old one, and must not stay young for ever. */
    double age = clock_calendar() - clock_seconds(status.st_mtim);
    return age < 0 ? -age : age;
}

bool store_has(const struct store *store, enum store_area area, const struct digest *key)
{
    return store_age(store, area, key) >= 0;
}

void store_touch(const struct store *store, enum store_area area, const struct digest *key)
{
    utimensat(store->folder, store_path(area, key).text, NULL, AT_SYMLINK_NOFOLLOW);
}

int store_open_file(const struct store *store, const char *name)
{
    const int flags = O_RDWR | O_CLOEXEC | O_NOFOLLOW | O_NONBLOCK;
    const mode_t mode = shared_file_mode(store);
    int file = openat(store->folder, name, flags);
    if (file < 0 && errno == ENOENT) {
        file = openat(store->folder, name, flags | O_CREAT, mode);
        if (file >= 0)
            fchmod(file, mode);
    }
    return descriptor_lift(file);
}

static bool is_own_name(enum store_area area, struct bytes name, struct digest *key)
{
    if (name.size < DIGEST_NAME_LENGTH ||
        !digest_parse((struct bytes){name.data, DIGEST_NAME_LENGTH}, key))
        return false;
    struct bytes ending = bytes_after(name, DIGEST_NAME_LENGTH);
    if (area == AREA_TEMPORARY)
        return ending.size == 17 && ending.data[0] == '.' &&
               strspn(ending.data + 1, "0123456789abcdef") == 16;
    return bytes_are(ending, areas[area].ending);
}

void store_list(const struct store *store, enum store_area area, store_items *items)
{
    int folder = openat(store->folder, areas[area].folder, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    DIR *listing = folder < 0 ? NULL : fdopendir(folder);
    if (!listing) {
        if (folder >= 0)
            close(folder);
        return;
    }
    for (const struct dirent *found; (found = readdir(listing));) {
        struct store_item item = {.area = area};
        struct stat status;
        if (!is_own_name(area, bytes_of(found->d_name), &item.key) ||
            fstatat(folder, found->d_name, &status, AT_SYMLINK_NOFOLLOW) || S_ISDIR(status.st_mode))
            continue;
        snprintf(item.path.text, sizeof item.path.text, "%s/%.100s", areas[area].folder,
                 found->d_name);
        item.size = (uint64_t)status.st_size;
        item.used = clock_seconds(status.st_mtim);
        item.owner = status.st_uid;
        ARRAY_PUSH(items, item);
    }
    closedir(listing);
}

static bool is_at(const struct store *store, const char *name, const struct stat *file)
{
    struct stat status;
    return !fstatat(store->folder, name, &status, 0) && status.st_dev == file->st_dev &&
           status.st_ino == file->st_ino;
}

bool store_holds(const struct store *store, const char *path)
{
    struct stat file;
    if (stat(path, &file) || !S_ISREG(file.st_mode))
        return false;
    bool holds = is_at(store, "counters", &file) || is_at(store, "locks", &file) ||
                 is_at(store, "CACHEDIR.TAG", &file);
    store_items items = {0};
    for (enum store_area area = 0; area < AREA_COUNT; area++)
        store_list(store, area, &items);
    for (size_t i = 0; i < items.count && !holds; i++)
        holds = is_at(store, items.items[i].path.text, &file);
    ARRAY_FREE(&items);
    return holds;
}

static int compare_use(const void *first, const void *second)
{
    const struct store_item *a = first, *b = second;
    return (a->used > b->used) - (a->used < b->used);
}

void store_sort_oldest_first(store_items *items)
{
    if (items->count)
        qsort(items->items, items->count, sizeof *items->items, compare_use);
}

void store_list_own(const struct store *store, enum store_area area, store_items *items)
{
    size_t kept = items->count;
    store_list(store, area, items);
    for (size_t i = kept; i < items->count; i++)
        if (items->items[i].owner == geteuid())
            items->items[kept++] = items->items[i];
    items->count = kept;
    store_sort_oldest_first(items);
}
