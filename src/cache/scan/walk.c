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

/* What the walk has met: a file, a folder, a file as seen from a folder, or an include. */
struct memo {
    UT_hash_handle hh;
    struct buffer text; /* of a file */
    struct digest digest;
    uint16_t number; /* of a file or a folder, little-endian */

    /* Of an include. */
    const struct memo *first_file; /* NULL if no place has one */
    struct file_identity first_folder;
    bool is_beside, is_listed; /* its includer's folder has one; an -I folder does */
    bool has_several_files, is_ambiguous;
    char key[];
};

/* What a key holds of a place that has a file. */
struct place {
    struct digest digest;
    uint16_t file;   /* tells one file under two names from two copies, as #pragma once does */
    uint16_t folder; /* tells whose neighbours it shares, since those are recorded only once */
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

/* Finds or adds the memo for `kind`, `identity` and `more`. Returns NULL if memory ran out. */
static struct memo *remember(struct walk *walk, char kind, struct file_identity identity,
                             struct bytes more, bool *is_new)
{
    size_t size = 1 + sizeof identity + more.size;
    struct memo *memo = calloc(1, sizeof *memo + size), *known = NULL;
    if (memo) {
        memo->key[0] = kind;
        memcpy(memo->key + 1, &identity, sizeof identity);
        memcpy(memo->key + 1 + sizeof identity, more.data, more.size);
        HASH_FIND(hh, walk->memos, memo->key, size, known);
        if (!known)
            HASH_ADD_KEYPTR(hh, walk->memos, memo->key, size, memo);
    }
    *is_new = memo && TABLE_ADDED(memo);
    if (*is_new)
        return memo;
    free(memo);
    walk->scan->includes.failed |= !known;
    return known;
}

static struct file_identity identity_of(const struct stat *status)
{
    return (struct file_identity){status->st_dev, status->st_ino};
}

static const struct memo *read_file(struct walk *walk, const char *path, const struct stat *status)
{
    bool is_new;
    struct memo *file = remember(walk, 'f', identity_of(status), bytes_of(""), &is_new);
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

/* Headers come in runs from one folder, so the last answer is kept. */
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
    struct memo *folder = remember(walk, 'd', identity, bytes_of(""), &is_new);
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
    remember(walk, 'v', identity_of(status),
             (struct bytes){(const char *)&file.folder, sizeof file.folder}, &is_new);
    if (!is_new)
        return;
    walk->queued_bytes += file.text.size + strlen(path);
    if (walk->queued_bytes > SCAN_MOST_BYTES)
        walk_bypass(walk, "the headers take more than %zu MiB", SCAN_MOST_BYTES >> 20);
    if (file.depth > SCAN_DEEPEST)
        walk_bypass(walk, "includes are nested more than %d deep", SCAN_DEEPEST);
    struct walk_text *room = buffer_extend(&walk->texts, sizeof file);
    if (room) {
        file.path = strdup(path);
        *room = file;
    }
    walk->scan->includes.failed |= !room || !file.path;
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
static const struct memo *look_in(struct walk *walk, struct bytes folder, struct bytes name,
                                  size_t depth)
{
    if (++walk->place_count > SCAN_MOST_PATHS)
        walk_bypass(walk, "there are more than %d places to look for headers", SCAN_MOST_PATHS);
    if (!scan_is_sure(walk->scan))
        return NULL;
    const char *path = join(walk, folder, name);
    buffer_append(&walk->scan->tried_paths, path, strlen(path) + 1);

    struct stat status;
    const struct memo *file = NULL;
    struct place place = {0};
    if (stat(path, &status)) {
        if (errno != ENOENT && errno != ENOTDIR)
            walk_bypass(walk, "cannot examine %s: %s", path, strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        if ((file = read_file(walk, path, &status))) {
            struct file_identity beside = folder_of(walk, path);
            place = (struct place){file->digest, file->number, number_folder(walk, beside)};
            queue_file(walk, path, &status,
                       (struct walk_text){
                           .text = buffer_bytes(&file->text), .folder = beside, .depth = depth});
        }
    } else if (!S_ISDIR(status.st_mode)) {
        walk_bypass(walk, "%s is not a regular file", path);
    }
    fields_add(&walk->scan->includes, INCLUDE_PLACE,
               (struct bytes){(const char *)&place, file ? sizeof place : 0});
    return file;
}

/* That folder is the driver's and moves with its cache, so it has no place in a key. */
static void rule_out_source_folder(struct walk *walk, struct bytes name)
{
    const char *path = join(walk, walk->input->source_folder, name);
    struct stat status;
    if (walk->input->source_folder.size && !stat(path, &status) && !S_ISDIR(status.st_mode))
        walk_bypass(walk, "the driver may find %s, beside its own copy of the source", path);
}

/* Adds a place's file, if it has one, to what is known of an include. Returns whether it has. One
 * file that links put in two folders counts as two, since each has its own neighbours. */
static bool note_file(struct walk *walk, struct memo *include, const struct memo *file)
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
                                  struct bytes name, struct memo *include)
{
    size_t depth = includer->depth + 1;
    if (walk->odd_folder.size)
        walk_bypass(walk, "drivers differ on the option %s", buffer_text(&walk->odd_folder));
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

/* These are recorded only if they have the name, since they seldom do. */
static bool look_in_system_folders(struct walk *walk, struct bytes name, size_t depth)
{
    bool is_new;
    struct memo *include = remember(walk, 's', (struct file_identity){0}, name, &is_new);
    if (!is_new || bytes_start_with(name, "/"))
        return include && include->first_file;
    size_t start = walk->scan->includes.size;
    size_t begun = fields_begin(&walk->scan->includes, MANIFEST_INCLUDE);
    fields_add(&walk->scan->includes, INCLUDE_NAME, name);
    struct bytes rest = walk->input->system_folders;
    for (struct bytes folder; bytes_split(&rest, '\0', &folder);) {
        const struct memo *file = look_in(walk, folder, name, depth);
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
    struct memo *include = remember(walk, 'i', includer->folder, name, &is_new);
    if (is_new)
        look_in_users_folders(walk, includer, name, include);
    if (!include)
        return false;
    bool is_settled = include->is_beside && form == SCAN_QUOTED;
    if (include->has_several_files && !is_settled && !include->is_ambiguous) {
        include->is_ambiguous = true;
        buffer_add(&walk->scan->ambiguous_names, name);
        buffer_append(&walk->scan->ambiguous_names, "", 1);
    }
    bool exists = include->first_file != NULL;
    if (walk->input->system_folders.size &&
        (walk->searches_on || !(is_settled || include->is_listed)))
        exists |= look_in_system_folders(walk, name, includer->depth + 1);
    return exists;
}

void walk_stamp_namesake(struct walk *walk, struct bytes name)
{
    struct stat status;
    const char *path = join(walk, bytes_of(""), name);
    buffer_append(&walk->scan->tried_paths, path, strlen(path) + 1);
    buffer_add_text(&walk->scan->stamps, stat(path, &status) ? "-" : "+");
}

void walk_free(struct walk *walk)
{
    for (size_t i = 0; i < BUFFER_COUNT(&walk->texts, struct walk_text); i++)
        free(BUFFER_ITEMS(&walk->texts, struct walk_text)[i].path);
    struct memo *memo = walk->memos;
    HASH_CLEAR(hh, walk->memos);
    for (struct memo *next; memo; memo = next) {
        next = memo->hh.next;
        buffer_free(&memo->text);
        free(memo);
    }
    buffer_free(&walk->texts);
    buffer_free(&walk->folders);
    buffer_free(&walk->path);
    buffer_free(&walk->last_folder);
    buffer_free(&walk->odd_folder);
}
