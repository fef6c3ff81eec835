/* Identifies a driver's compiler by its libraries and data files. */
#include "driver/libraries.h"

#include "base/array.h"
#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "os/library.h"

#include <glob.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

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
static void add_size_and_time(const char *path, bool with_time, struct buffer *text)
{
    struct stat status = {0};
    stat(path, &status);
    buffer_format(text, "%lld bytes", (long long)status.st_size);
    if (with_time)
        buffer_format(text, " of %lld", (long long)status.st_mtime);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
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
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buffer_format(text, "\n%s ", basename(found.gl_pathv[i]));
        add_size_and_time(found.gl_pathv[i], true, text);
    }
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
        add_size_and_time(library->path, with_time, manifest);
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

/* The cached fields, with one item for each driver in the process. Items are never changed or
 * freed. */
struct known_compiler {
    struct known_compiler *next;
    const struct driver *driver;
    uintptr_t function;
    struct buffer fields;
};

static struct known_compiler *_Atomic known_compilers;

void libraries_describe_cached(const struct driver *driver, uintptr_t function,
                               struct buffer *manifest)
{
    struct known_compiler *known = atomic_load(&known_compilers);
    while (known && (known->driver != driver || known->function != function))
        known = known->next;
    if (!known && (known = calloc(1, sizeof *known))) {
        *known = (struct known_compiler){atomic_load(&known_compilers), driver, function, {0}};
        libraries_describe(driver, function, &known->fields);
        while (!atomic_compare_exchange_weak(&known_compilers, &known->next, known))
            continue;
    }
    if (known)
        buffer_add(manifest, buffer_bytes(&known->fields));
    manifest->failed |= !known || known->fields.failed;
}
