/* Identifies a driver's compiler by its libraries and data files. */
#include "driver/libraries.h"

#include "base/array.h"
#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "os/library.h"

#include <fcntl.h>
#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

typedef ARRAY(struct os_library) library_list;

static void add_once(library_list *list, struct os_library library)
{
    bool is_new = library.path != NULL;
    for (size_t i = 0; is_new && i < list->count; i++)
        is_new = list->items[i].path != library.path;
    if (is_new)
        ARRAY_PUSH(list, library);
}

/* Whether a dependency goes into the cache key. Every known compiler is built on LLVM. For an
 * unknown one, all but the C and C++ runtimes count. Each needless library in the key keeps
 * machines from sharing entries. */
static bool is_part_of_compiler(const struct driver *driver, const char *name)
{
    if (!driver->is_unknown)
        return strstr(name, "LLVM") || strstr(name, "clang");
    return !bytes_start_with_any(bytes_of(name),
                                 LIST("ld-", "libc.so", "libm.so", "libdl.so", "librt.so",
                                      "libpthread.so", "libgcc_s.so", "libstdc++.so"));
}

/* Lists the compiler's libraries, with the driver's own first. */
static void list_libraries(const struct driver *driver, uintptr_t function, library_list *list)
{
    add_once(list, os_library_at(function));
    for (const char *const *name = driver->opened_libraries; list->count && name && *name; name++)
        add_once(list, os_library_named(*name));
    for (size_t i = 0; i < list->count; i++) {
        size_t cursor = 0;
        for (const char *name; (name = os_library_next_dependency(&list->items[i], &cursor));)
            if (is_part_of_compiler(driver, name))
                add_once(list, os_library_named(name));
    }
}

/* The time is in whole seconds, since archives and container images keep no more. */
static void add_size_and_time(int folder, const char *path, bool with_time, struct buffer *text)
{
    struct stat status = {0};
    fstatat(folder, path, &status, 0);
    buffer_format(text, "%lld bytes", (long long)status.st_size);
    if (with_time)
        buffer_format(text, " of %lld", (long long)status.st_mtime);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Every start does this, so a folder's path is followed once for all the files that are in it. */
static void describe_paths(char *const *paths, size_t count, struct buffer *text)
{
    for (size_t i = 0; i < count;) {
        const char *first = paths[i];
        size_t length = (size_t)(basename(first) - first);
        char *path = bytes_copy((struct bytes){first, length});
        int folder = path ? open(path, O_RDONLY | O_DIRECTORY | O_CLOEXEC) : -1;
        do {
            buffer_format(text, "\n%s ", paths[i] + length);
            add_size_and_time(folder < 0 ? AT_FDCWD : folder, paths[i] + (folder < 0 ? 0 : length),
                              true, text);
        } while (++i < count && basename(paths[i]) == paths[i] + length &&
                 !strncmp(paths[i], first, length));
        if (folder >= 0)
            close(folder);
        free(path);
    }
}

/* Appends a line for each file that matches. They are sorted here, because glob() would sort by the
 * locale. */
static void describe_matches(const char *folder, const char *pattern, struct buffer *text)
{
    struct buffer escaped = {0};
    for (const char *at = folder; *at; at++) {
        buffer_append(&escaped, "\\", strchr("*?[\\", *at) != NULL);
        buffer_append(&escaped, at, 1);
    }
    buffer_add_text(&escaped, pattern);
    glob_t found = {0};
    if (!glob(buffer_text(&escaped), GLOB_NOSORT, NULL, &found))
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
    describe_paths(found.gl_pathv, found.gl_pathc, text);
    text->failed |= escaped.failed;
    globfree(&found);
    buffer_free(&escaped);
}

static void describe_files(const struct driver *driver, const struct os_library *library,
                           struct buffer *text)
{
    char folder[PATH_MAX] = "";
    for (const struct compiler_files *files = driver->files; files && files->beside; files++) {
        if (!bytes_start_with(bytes_of(library->name), files->beside))
            continue;
        if (!folder[0] && !realpath(library->path, folder))
            return;
        strrchr(folder, '/')[1] = '\0';
        describe_matches(folder, files->pattern, text);
    }
}

static void add_library(const struct os_library *library, bool with_time, struct buffer *manifest)
{
    size_t begun = fields_begin(manifest, MANIFEST_COMPILER);
    buffer_format(manifest, "%s=", library->name);
    for (size_t i = 0; i < library->build_id_size; i++)
        buffer_format(manifest, "%02x", (unsigned char)library->build_id[i]);
    if (!library->build_id_size)
        add_size_and_time(AT_FDCWD, library->path, with_time, manifest);
    fields_end(manifest, begun);
}

void libraries_describe(const struct driver *driver, uintptr_t function, struct buffer *manifest)
{
    library_list list = {0};
    struct buffer files = {0};
    list_libraries(driver, function, &list);
    for (size_t i = 0; i < list.count; i++)
        describe_files(driver, &list.items[i], &files);
    /* A library that is patched at install has a new time on each machine. Its data files keep the
     * package's times, and stand in for it. */
    for (size_t i = 0; i < list.count; i++)
        add_library(&list.items[i], i > 0 || !driver->is_patched_at_install || !files.size,
                    manifest);
    if (files.size) {
        struct digest digest = digest_of(buffer_bytes(&files));
        size_t begun = fields_begin(manifest, MANIFEST_COMPILER);
        buffer_format(manifest, "data=%.32s", digest_name(&digest).text);
        fields_end(manifest, begun);
    }
    manifest->failed |= list.failed || files.failed;
    ARRAY_FREE(&list);
    buffer_free(&files);
}

static bool has_library_named(const library_list *list, const char *name)
{
    for (size_t i = 0; i < list->count; i++)
        if (strcmp(list->items[i].name, name) == 0)
            return true;
    return false;
}

/* Appends the paths of what a library links, and then its own. Returns whether that is known. */
/* NOLINTNEXTLINE(misc-no-recursion): it visits each loaded library at most once */
static bool add_paths(struct os_library library, library_list *seen, struct buffer *paths)
{
    if (!library.path || has_library_named(seen, library.name) || !ARRAY_PUSH(seen, library))
        return false;
    size_t cursor = 0;
    for (const char *name; (name = os_library_next_dependency(&library, &cursor));)
        if (!has_library_named(seen, name))
            add_paths(os_library_named(name), seen, paths);
    char path[PATH_MAX];
    bool is_known = os_library_absolute_path(&library, path);
    if (is_known)
        buffer_append(paths, path, strlen(path) + 1);
    return is_known;
}

static void locate(const struct driver *driver, uintptr_t function, struct buffer *paths)
{
    library_list seen = {0};
    for (const char *const *name = driver->opened_libraries; name && *name; name++)
        add_paths(os_library_named(*name), &seen, paths);
    if (!add_paths(os_library_at(function), &seen, paths))
        buffer_truncate(paths, 0);
    ARRAY_FREE(&seen);
}

typedef void answer_function(const struct driver *driver, uintptr_t function, struct buffer *text);

/* The cached answers, with one item for each question and driver in the process. Items are never
 * changed or freed. */
struct known_answer {
    struct known_answer *next;
    answer_function *answer;
    const struct driver *driver;
    uintptr_t function;
    struct buffer text;
};

static struct known_answer *_Atomic known_answers;

static void add_cached(answer_function *answer, const struct driver *driver, uintptr_t function,
                       struct buffer *text)
{
    struct known_answer *known = atomic_load(&known_answers);
    while (known &&
           (known->answer != answer || known->driver != driver || known->function != function))
        known = known->next;
    if (!known && (known = calloc(1, sizeof *known))) {
        *known = (struct known_answer){atomic_load(&known_answers), answer, driver, function, {0}};
        answer(driver, function, &known->text);
        while (!atomic_compare_exchange_weak(&known_answers, &known->next, known))
            continue;
    }
    if (known)
        buffer_add(text, buffer_bytes(&known->text));
    text->failed |= !known || known->text.failed;
}

void libraries_describe_cached(const struct driver *driver, uintptr_t function,
                               struct buffer *manifest)
{
    add_cached(libraries_describe, driver, function, manifest);
}

void libraries_locate_cached(const struct driver *driver, uintptr_t function, struct buffer *paths)
{
    add_cached(locate, driver, function, paths);
}
