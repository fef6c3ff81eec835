/* Loads the driver that another process had. */
#include "driver/location.h"

#include "driver/variables.h"
#include "os/library.h"

#include <dlfcn.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* The kernel follows no more in one path. */
#define MOST_LINKS 40

static bool lists(struct bytes list, struct bytes wanted)
{
    for (struct bytes item; bytes_split(&list, '\0', &item);)
        if (bytes_equal(item, wanted))
            return true;
    return false;
}

static void add_owner(uid_t user, struct buffer *owners)
{
    char owner[24];
    snprintf(owner, sizeof owner, "%lu", (unsigned long)user);
    if (user != 0 && user != geteuid() && !lists(buffer_bytes(owners), bytes_of(owner)))
        buffer_append(owners, owner, strlen(owner) + 1);
}

/* Adds the owners of an absolute path, of its parents, and of all that the links among them lead
 * through. It cuts the path short in doing so. Returns whether they all exist. */
/* NOLINTNEXTLINE(misc-no-recursion): `links_left` bounds it */
static bool add_owners_along(char *path, int *links_left, struct buffer *owners)
{
    bool exists = true;
    for (char *slash; (slash = strrchr(path, '/')); *slash = '\0') {
        struct stat status;
        if (lstat(path, &status)) {
            exists = false;
            continue;
        }
        add_owner(status.st_uid, owners);
        if (!S_ISLNK(status.st_mode))
            continue;
        char target[PATH_MAX] = "";
        struct buffer next = {0};
        bool is_read = readlink(path, target, sizeof target - 1) > 0;
        buffer_format(&next, "%.*s%s", target[0] == '/' ? 0 : (int)(slash + 1 - path), path,
                      target);
        exists &= is_read && !next.failed && --*links_left >= 0 &&
                  add_owners_along(next.data, links_left, owners);
        buffer_free(&next);
    }
    return exists;
}

static bool add_owners(struct bytes path, struct buffer *owners)
{
    int links_left = MOST_LINKS;
    char *copy = bytes_copy(path);
    bool exists = copy && copy[0] == '/' && add_owners_along(copy, &links_left, owners);
    free(copy);
    return exists && !owners->failed;
}

void location_list_owners(struct bytes paths, struct buffer *owners)
{
    for (struct bytes path; bytes_split(&paths, '\0', &path);)
        add_owners(path, owners);
}

/* Appends the paths that still exist to `usable`. A record can outlive its driver: once an
 * environment in /tmp is deleted, anyone can put a library at the same path. So this returns false
 * if there is a new owner, and a path that is missing now must not be tried later. */
static bool check_paths(struct bytes paths, struct bytes recorded_owners, struct buffer *usable,
                        struct buffer *reason)
{
    bool is_trusted = true;
    for (struct bytes path; is_trusted && bytes_split(&paths, '\0', &path);) {
        struct buffer owners = {0};
        bool exists = add_owners(path, &owners);
        for (struct bytes rest = buffer_bytes(&owners), owner; bytes_split(&rest, '\0', &owner);)
            is_trusted &= lists(recorded_owners, owner);
        buffer_free(&owners);
        if (!is_trusted) {
            buffer_format(reason, "another user has taken over the path %.*s", BYTES_FORMAT(path));
        } else if (exists) {
            buffer_add(usable, path);
            buffer_append(usable, "", 1);
        } else if (!paths.size) {
            buffer_format(reason, "the program's driver, %.*s, has gone", BYTES_FORMAT(path));
            buffer_truncate(usable, 0);
        }
    }
    return is_trusted;
}

/* A library that this process has under the same name stays in use, as the C library must. One that
 * fails to load is left for the driver's own search, since an upgrade may have replaced it. */
static void load_dependency(const char *path)
{
    if (!os_library_named(strrchr(path, '/') + 1).path)
        dlopen(path, RTLD_LAZY);
}

static enum location_result load_driver(const char *path, struct buffer *reason)
{
    void *library = dlopen(path, RTLD_LAZY);
    if (!library || !dlsym(library, "clGetExtensionFunctionAddress")) {
        buffer_format(reason, "the program's driver does not load: %s", dlerror());
        return LOCATION_UNUSABLE;
    }
    /* ocl-icd takes a library in place of a folder. Khronos's loader finds no folder there, and
     * reads the second variable. No other driver may load: two versions of PoCL share the names of
     * their libraries. */
    setenv("OCL_ICD_VENDORS", path, 1);
    setenv("OCL_ICD_FILENAMES", path, 1);
    return LOCATION_LOADED;
}

enum location_result location_load(struct bytes paths, struct bytes owners, struct buffer *reason)
{
    struct buffer usable = {0};
    enum location_result result =
        check_paths(paths, owners, &usable, reason) ? LOCATION_UNUSABLE : LOCATION_REFUSED;
    variables_note_start();
    struct bytes rest = buffer_bytes(&usable), path;
    while (result == LOCATION_UNUSABLE && !usable.failed && bytes_split(&rest, '\0', &path)) {
        if (rest.size)
            load_dependency(path.data);
        else
            result = load_driver(path.data, reason);
    }
    buffer_free(&usable);
    return result;
}
