/* The include scan's walk over the disk.
 *
 * Drivers differ in where they look for a header and in what order, so every place is recorded:
 * beside the including file, in the working folder, and in each -I folder. The driver's system
 * folders come after all of those. */
#include "cache/scan/walk.h"

#include "base/file.h"
#include "base/table.h"
#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"

#include <endian.h>
#include <stdlib.h>
#include <sys/stat.h>

/* Something that the walk has seen. The key's first letter is its kind: 'f' a file, 'd' a folder,
 * 'v' a file as reached through one folder, 'i' an include, 's' an include in the system folders.
 */
struct walk_node {
    UT_hash_handle hh;
    struct buffer text; /* of a file */
    struct digest digest;
    uint16_t number; /* of a file or a folder, little-endian */

    /* Of an include. */
    const struct walk_node *first_file; /* NULL if no place has one */
    struct file_identity first_folder;
    bool is_beside; /* the includer's folder has such a file */
    bool is_listed; /* an -I folder has one */
    bool has_several_files, is_ambiguous;
    char key[];
};

/* The value of an INCLUDE_PLACE field where there is a file. */
struct found_file {
    struct digest digest;
    uint16_t file;   /* tells one file under two names from two copies, as #pragma once does */
    uint16_t folder; /* identifies its folder, whose includes are recorded only once */
};

void walk_bypass(struct walk *walk, const char *format, ...)
{
    if (!scan_is_sure(walk->scan))
        return;
    va_list values;
    va_start(values, format);
    buffer_vformat(&walk->scan->bypass_reason, format, values);
    va_end(values);
}

/* Finds or adds the node for `kind`, `identity` and `more`. Returns NULL if memory ran out. */
static struct walk_node *find_or_add(struct walk *walk, char kind, struct file_identity identity,
                                     struct bytes more, bool *is_new)
{
    size_t size = 1 + sizeof identity + more.size;
    struct walk_node *node = calloc(1, sizeof *node + size), *known = NULL;
    if (node) {
        node->key[0] = kind;
        memcpy(node->key + 1, &identity, sizeof identity);
        memcpy(node->key + 1 + sizeof identity, more.data, more.size);
        HASH_FIND(hh, walk->nodes, node->key, size, known);
        if (!known)
            HASH_ADD_KEYPTR(hh, walk->nodes, node->key, size, node);
    }
    *is_new = node && TABLE_ADDED(node);
    if (*is_new)
        return node;
    free(node);
    walk->scan->includes.failed |= !known;
    return known;
}

static struct file_identity identity_of(const struct stat *status)
{
    return (struct file_identity){status->st_dev, status->st_ino};
}

static const struct walk_node *read_file(struct walk *walk, const char *path,
                                         const struct stat *status)
{
    bool is_new;
    struct walk_node *file = find_or_add(walk, 'f', identity_of(status), bytes_of(""), &is_new);
    if (!is_new)
        return file;
    buffer_append(&walk->scan->files, path, strlen(path) + 1);
    errno = file_read_regular(AT_FDCWD, path, SCAN_MOST_BYTES - walk->byte_count, &file->text);
    if (errno == EFBIG)
        walk_bypass(walk, "the headers take more than %zu MiB", SCAN_MOST_BYTES >> 20);
    else if (errno)
        walk_bypass(walk, "cannot read %s: %s", path, strerror(errno));
    else
        walk->byte_count += file->text.size;
    if (++walk->file_count > SCAN_MOST_FILES)
        walk_bypass(walk, "there are more than %d headers", SCAN_MOST_FILES);
    file->digest = digest_of(buffer_bytes(&file->text));
    file->number = htole16((uint16_t)walk->file_count);
    buffer_append(&walk->scan->stamps, &status->st_ino, sizeof status->st_ino);
    buffer_append(&walk->scan->stamps, &status->st_ctim, sizeof status->st_ctim);
    return file;
}

/* Consecutive headers are often in one folder, so the last answer is kept. */
static struct file_identity folder_of(struct walk *walk, const char *path)
{
    struct bytes folder = file_folder_of(bytes_of(path));
    if (!bytes_equal(folder, buffer_bytes(&walk->last_folder))) {
        struct stat status = {0};
        buffer_truncate(&walk->last_folder, 0);
        buffer_add(&walk->last_folder, folder);
        if (stat(buffer_text(&walk->last_folder), &status))
            walk_bypass(walk, "cannot examine the folder of %s", path);
        walk->last_identity = identity_of(&status);
    }
    return walk->last_identity;
}

static uint16_t number_folder(struct walk *walk, struct file_identity identity)
{
    bool is_new;
    struct walk_node *folder = find_or_add(walk, 'd', identity, bytes_of(""), &is_new);
    if (is_new)
        folder->number = htole16((uint16_t)++walk->folder_count);
    if (walk->folder_count > SCAN_MOST_FILES)
        walk_bypass(walk, "the headers are in more than %d folders", SCAN_MOST_FILES);
    return folder ? folder->number : 0;
}

/* A file that links make appear in two folders has two sets of neighbours, so it is read twice. */
static void queue_file(struct walk *walk, const char *path, const struct stat *status,
                       struct walk_text file)
{
    bool is_new;
    find_or_add(walk, 'v', identity_of(status),
                (struct bytes){(const char *)&file.folder, sizeof file.folder}, &is_new);
    if (!is_new)
        return;
    walk->queued_bytes += file.text.size + strlen(path);
    if (walk->queued_bytes > SCAN_MOST_BYTES)
        walk_bypass(walk, "the headers take more than %zu MiB", SCAN_MOST_BYTES >> 20);
    if (file.depth > SCAN_DEEPEST)
        walk_bypass(walk, "includes are nested more than %d deep", SCAN_DEEPEST);
    file.path = strdup(path);
    if (!file.path || !ARRAY_PUSH(&walk->texts, file)) {
        free(file.path);
        walk->scan->includes.failed = true;
    }
}

/* Valid until the next call. */
static const char *join(struct walk *walk, struct bytes folder, struct bytes name)
{
    buffer_truncate(&walk->path, 0);
    buffer_add(&walk->path, folder);
    buffer_append(&walk->path, "/", folder.size > 0);
    buffer_add(&walk->path, name);
    walk->scan->includes.failed |= walk->path.failed;
    return buffer_text(&walk->path);
}

/* Records what is at `folder`/`name`, and returns that if it is a file. */
static const struct walk_node *look_in(struct walk *walk, struct bytes folder, struct bytes name,
                                       size_t depth)
{
    if (++walk->path_count > SCAN_MOST_PATHS)
        walk_bypass(walk, "there are more than %d places to look for headers", SCAN_MOST_PATHS);
    if (!scan_is_sure(walk->scan))
        return NULL;
    const char *path = join(walk, folder, name);
    buffer_append(&walk->scan->tried_paths, path, strlen(path) + 1);

    struct stat status;
    const struct walk_node *file = NULL;
    struct found_file found = {0};
    if (stat(path, &status)) {
        if (errno != ENOENT && errno != ENOTDIR)
            walk_bypass(walk, "cannot examine %s: %s", path, strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        if ((file = read_file(walk, path, &status))) {
            struct file_identity beside = folder_of(walk, path);
            found = (struct found_file){file->digest, file->number, number_folder(walk, beside)};
            queue_file(walk, path, &status,
                       (struct walk_text){
                           .text = buffer_bytes(&file->text), .folder = beside, .depth = depth});
        }
    } else if (!S_ISDIR(status.st_mode)) {
        walk_bypass(walk, "%s is not a regular file", path);
    }
    fields_add(&walk->scan->includes, INCLUDE_PLACE,
               (struct bytes){(const char *)&found, file ? sizeof found : 0});
    return file;
}

/* Bypasses the cache if the name exists where the driver writes the source. That folder moves with
 * the driver's cache, so its contents cannot go into a key. */
static void rule_out_source_folder(struct walk *walk, struct bytes name)
{
    const char *path = join(walk, walk->input->source_folder, name);
    struct stat status;
    if (walk->input->source_folder.size && !stat(path, &status) && !S_ISDIR(status.st_mode))
        walk_bypass(walk, "the driver may find %s, beside its own copy of the source", path);
}

/* Adds a place's file, if it has one, to what is known of an include. Returns whether it has. One
 * file that links put in two folders counts as two, since each has its own neighbours. */
static bool note_file(struct walk *walk, struct walk_node *include, const struct walk_node *file)
{
    const struct file_identity *folder = &walk->last_identity; /* as look_in() left it */
    if (file && include->first_file &&
        (file != include->first_file ||
         memcmp(folder, &include->first_folder, sizeof *folder) != 0)) {
        include->has_several_files = true;
        walk->scan->same_name_files_differ |=
            !digest_equal(&file->digest, &include->first_file->digest);
    } else if (file) {
        include->first_file = file;
        include->first_folder = *folder;
    }
    return file != NULL;
}

static void look_in_users_folders(struct walk *walk, const struct walk_text *includer,
                                  struct bytes name, struct walk_node *include)
{
    size_t depth = includer->depth + 1;
    if (walk->ambiguous_option.size)
        walk_bypass(walk, "drivers differ on the option %s", buffer_text(&walk->ambiguous_option));
    size_t begun = fields_begin(&walk->scan->includes, MANIFEST_INCLUDE);
    fields_add(&walk->scan->includes, INCLUDE_NAME, name);
    note_file(walk, include, look_in(walk, bytes_of(""), name, depth));
    if (!bytes_start_with(name, "/")) {
        if (includer->path)
            include->is_beside =
                note_file(walk, include,
                          look_in(walk, file_folder_of(bytes_of(includer->path)), name, depth));
        else
            rule_out_source_folder(walk, name);
        struct bytes rest = buffer_bytes(&walk->folders);
        for (struct bytes folder; bytes_split(&rest, '\0', &folder);)
            include->is_listed |= note_file(walk, include, look_in(walk, folder, name, depth));
    }
    fields_end(&walk->scan->includes, begun);
}

/* The system folders go into the key only if one has the name, which is rare. */
static bool look_in_system_folders(struct walk *walk, struct bytes name, size_t depth)
{
    bool is_new;
    struct walk_node *include = find_or_add(walk, 's', (struct file_identity){0}, name, &is_new);
    if (!is_new || bytes_start_with(name, "/"))
        return include && include->first_file;
    size_t start = walk->scan->includes.size;
    size_t begun = fields_begin(&walk->scan->includes, MANIFEST_INCLUDE);
    fields_add(&walk->scan->includes, INCLUDE_NAME, name);
    struct bytes rest = walk->input->system_folders;
    for (struct bytes folder; bytes_split(&rest, '\0', &folder);) {
        const struct walk_node *file = look_in(walk, folder, name, depth);
        include->first_file = include->first_file ? include->first_file : file;
    }
    fields_end(&walk->scan->includes, begun);
    if (!include->first_file)
        buffer_truncate(&walk->scan->includes, start);
    return include->first_file != NULL;
}

bool walk_follow(struct walk *walk, const struct walk_text *includer, struct bytes name,
                 enum scan_form form)
{
    bool is_new;
    struct walk_node *include = find_or_add(walk, 'i', includer->folder, name, &is_new);
    if (is_new)
        look_in_users_folders(walk, includer, name, include);
    if (!include)
        return false;
    bool is_found_first = include->is_beside && form == SCAN_QUOTED;
    if (include->has_several_files && !is_found_first && !include->is_ambiguous) {
        include->is_ambiguous = true;
        buffer_add(&walk->scan->ambiguous_names, name);
        buffer_append(&walk->scan->ambiguous_names, "", 1);
    }
    bool exists = include->first_file != NULL;
    bool is_surely_listed = include->is_listed && !walk->has_doubtful_folders;
    if (walk->input->system_folders.size &&
        (walk->has_include_next || !(is_found_first || is_surely_listed)))
        exists |= look_in_system_folders(walk, name, includer->depth + 1);
    return exists;
}

void walk_stamp_working_folder(struct walk *walk, struct bytes name)
{
    struct stat status;
    const char *path = join(walk, bytes_of(""), name);
    buffer_append(&walk->scan->tried_paths, path, strlen(path) + 1);
    buffer_add_text(&walk->scan->stamps, stat(path, &status) ? "-" : "+");
}

void walk_free(struct walk *walk)
{
    for (size_t i = 0; i < walk->texts.count; i++)
        free(walk->texts.items[i].path);
    struct walk_node *node = walk->nodes;
    HASH_CLEAR(hh, walk->nodes);
    for (struct walk_node *next; node; node = next) {
        next = node->hh.next;
        buffer_free(&node->text);
        free(node);
    }
    ARRAY_FREE(&walk->texts);
    buffer_free(&walk->folders);
    buffer_free(&walk->path);
    buffer_free(&walk->last_folder);
    buffer_free(&walk->ambiguous_option);
}
