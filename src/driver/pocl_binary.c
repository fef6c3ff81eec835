/* PoCL's binaries, as PoCL 3.1 to 7.1 write them. Versions differ in a kernel's description, which
 * is not read here.
 *
 * A binary is an archive of one folder of PoCL's cache. Its numbers are little-endian.
 *
 *   header    "poclbin\0", the device (8 bytes), the version (4), the number of kernels (4), flags
 *             (8), the number of roots (4), the folder's name (41), and 8 more if a flag says so
 *   a root    its size (8), and files. The first root is the bitcode
 *   a kernel  its whole size (8), the size of its files (8), its description, and files
 *   a file    the size of its path (4), the path, the size of its contents (4), the contents
 *
 * A load writes each file to its path, whichever kernel it is listed under. So code is added to the
 * last kernel, and nothing else moves. */
#include "driver/pocl_binary.h"

#include "base/array.h"
#include "base/file.h"
#include "cache/format/record.h"
#include "os/library.h"

#include <dirent.h>
#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define OLDEST_VERSION 9
#define HAS_VARIABLES_SIZE 2 /* the flag */
#define NAME_LENGTH 40

/* Code is at /KERNEL/SHAPE/KERNEL.so. Files that are still being written have other endings. */
#define CODE_DEPTH 3
#define CODE_ENDING ".so"

typedef ARRAY(struct bytes) path_list;

struct pocl_archive {
    struct bytes device, flags, name, bitcode;
    size_t last_kernel; /* where it starts */
    path_list code;     /* the paths of its code files */
};

/* Takes things off the front of a binary. After the first that is not there, all are empty. */
struct binary_reader {
    struct bytes rest;
    bool failed;
};

static struct bytes take(struct binary_reader *reader, uint64_t size)
{
    reader->failed |= size > reader->rest.size;
    struct bytes taken = {reader->rest.data, reader->failed ? 0 : (size_t)size};
    reader->rest = bytes_after(reader->rest, reader->failed ? reader->rest.size : taken.size);
    return taken;
}

static uint64_t number_in(struct bytes digits)
{
    uint64_t number = 0;
    memcpy(&number, digits.data, digits.size);
    return le64toh(number);
}

static uint64_t take_number(struct binary_reader *reader, size_t size)
{
    return number_in(take(reader, size));
}

static bool is_code(struct bytes path)
{
    size_t ending = strlen(CODE_ENDING);
    return path.size > ending && bytes_are(bytes_after(path, path.size - ending), CODE_ENDING);
}

static bool read_files(struct bytes files, path_list *code)
{
    struct binary_reader reader = {.rest = files};
    while (reader.rest.size) {
        struct bytes path = take(&reader, take_number(&reader, 4));
        take(&reader, take_number(&reader, 4));
        if (is_code(path))
            ARRAY_PUSH(code, path);
    }
    return !reader.failed;
}

static bool read_kernel(struct binary_reader *reader, path_list *code)
{
    uint64_t size = take_number(reader, 8), files_size = take_number(reader, 8);
    struct bytes rest = take(reader, size - 16);
    return !reader->failed && files_size <= rest.size &&
           read_files(bytes_after(rest, rest.size - (size_t)files_size), code);
}

/* The name becomes part of a path. It is two capital letters, a slash, and more of them. */
static bool is_folder_name(struct bytes name)
{
    bool is_right = name.size == NAME_LENGTH;
    for (size_t i = 0; i < name.size; i++)
        is_right &= i == 2 ? name.data[i] == '/' : name.data[i] >= 'A' && name.data[i] <= 'P';
    return is_right;
}

/* Returns false for anything but a whole binary with kernels. Free `code` whatever the result. */
static bool read_archive(struct bytes binary, struct pocl_archive *archive)
{
    *archive = (struct pocl_archive){0};
    if (!bytes_start_with(binary, "poclbin"))
        return false;
    struct binary_reader reader = {.rest = binary};
    take(&reader, 8);
    archive->device = take(&reader, 8);
    uint64_t version = take_number(&reader, 4), kernels = take_number(&reader, 4);
    archive->flags = take(&reader, 8);
    uint64_t roots = take_number(&reader, 4);
    archive->name = take(&reader, NAME_LENGTH);
    take(&reader, number_in(archive->flags) & HAS_VARIABLES_SIZE ? 9 : 1);
    bool is_sound = version >= OLDEST_VERSION && kernels && roots && is_folder_name(archive->name);
    for (uint64_t i = 0; i < roots && is_sound; i++) {
        struct bytes files = take(&reader, take_number(&reader, 8));
        is_sound = !reader.failed && read_files(files, &archive->code);
        if (i == 0)
            archive->bitcode = files;
    }
    for (uint64_t i = 0; i < kernels && is_sound; i++) {
        archive->last_kernel = binary.size - reader.rest.size;
        is_sound = read_kernel(&reader, &archive->code);
    }
    return is_sound && !reader.rest.size && !archive->code.failed;
}

void pocl_binary_cache_folder(struct buffer *folder)
{
    const char *own = getenv("POCL_CACHE_DIR"), *caches = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (own)
        buffer_add_text(folder, own);
    else if (caches && *caches)
        buffer_format(folder, "%s/pocl/kcache", caches);
    else if (home)
        buffer_format(folder, "%s/.cache/pocl/kcache", home);
    else
        buffer_add_text(folder, "/tmp/pocl/kcache");
}

static bool locate(struct bytes binary, struct buffer *folder, size_t *count)
{
    struct pocl_archive archive;
    bool is_sound = read_archive(binary, &archive);
    if (is_sound) {
        pocl_binary_cache_folder(folder);
        buffer_format(folder, "/%.*s", BYTES_FORMAT(archive.name));
    }
    *count = archive.code.count;
    ARRAY_FREE(&archive.code);
    return is_sound && !folder->failed;
}

static bool identify(struct bytes binary, struct buffer *identity)
{
    struct pocl_archive archive;
    bool is_sound = read_archive(binary, &archive);
    if (is_sound) {
        buffer_add(identity, archive.device);
        buffer_add(identity, archive.flags);
        buffer_add(identity, archive.name);
        buffer_add(identity, archive.bitcode);
    }
    ARRAY_FREE(&archive.code);
    return is_sound;
}

/* Appends the path of each code file `depth` levels below `path`, followed by a NUL. */
/* NOLINTNEXTLINE(misc-no-recursion): CODE_DEPTH levels at most. */
static void list_code(struct buffer *path, int depth, struct buffer *paths)
{
    DIR *folder = path->failed ? NULL : opendir(buffer_text(path));
    if (!folder)
        return;
    size_t size = path->size;
    for (const struct dirent *item; (item = readdir(folder)); buffer_truncate(path, size)) {
        if (item->d_name[0] == '.' || (depth > 1 && item->d_type == DT_REG))
            continue;
        buffer_format(path, "/%s", item->d_name);
        if (depth > 1)
            list_code(path, depth - 1, paths);
        else if (is_code(buffer_bytes(path)))
            buffer_append(paths, path->data, path->size + 1);
    }
    closedir(folder);
}

static void list_folder(const char *folder, struct buffer *paths)
{
    struct buffer path = {0};
    buffer_add_text(&path, folder);
    list_code(&path, CODE_DEPTH, paths);
    buffer_free(&path);
}

static size_t count(const char *folder)
{
    struct buffer paths = {0};
    list_folder(folder, &paths);
    size_t found = 0;
    for (struct bytes rest = buffer_bytes(&paths), path; bytes_split(&rest, '\0', &path);)
        found++;
    buffer_free(&paths);
    return found;
}

static void add_sized(struct buffer *files, struct bytes bytes)
{
    uint32_t size = htole32((uint32_t)bytes.size);
    buffer_append(files, &size, sizeof size);
    buffer_add(files, bytes);
}

static void increase(char *digits, uint64_t amount)
{
    uint64_t number = htole64(number_in((struct bytes){digits, 8}) + amount);
    memcpy(digits, &number, sizeof number);
}

static int compare_paths(const void *first, const void *second)
{
    const struct bytes *a = first, *b = second;
    return a->size == b->size ? memcmp(a->data, b->data, a->size) : a->size < b->size ? -1 : 1;
}

/* Appends the folder's code files that are not among `known`, which is sorted. PoCL ends the
 * process over a library that it cannot load, and a full disk can leave a short one. */
static void pack_new_code(const char *folder, const path_list *known, struct buffer *files)
{
    struct buffer paths = {0}, file = {0};
    list_folder(folder, &paths);
    for (struct bytes rest = buffer_bytes(&paths), path; bytes_split(&rest, '\0', &path);) {
        struct bytes inner = bytes_after(path, strlen(folder));
        if (known->count &&
            bsearch(&inner, known->items, known->count, sizeof inner, compare_paths))
            continue;
        buffer_truncate(&file, 0);
        if (!file_read_regular(AT_FDCWD, path.data, RECORD_SIZE_LIMIT, &file) &&
            os_library_is_whole(file.data, file.size)) {
            add_sized(files, inner);
            add_sized(files, buffer_bytes(&file));
        }
    }
    buffer_free(&paths);
    buffer_free(&file);
}

static bool add(struct buffer *binary, const char *folder)
{
    struct pocl_archive archive;
    struct buffer files = {0};
    size_t length = strlen(folder);
    if (read_archive(buffer_bytes(binary), &archive) && length >= NAME_LENGTH &&
        bytes_are(archive.name, folder + length - NAME_LENGTH)) {
        if (archive.code.count)
            qsort(archive.code.items, archive.code.count, sizeof(struct bytes), compare_paths);
        pack_new_code(folder, &archive.code, &files);
    }
    bool grows = files.size && !files.failed;
    if (grows)
        buffer_add(binary, buffer_bytes(&files));
    grows &= !binary->failed;
    if (grows) {
        increase(binary->data + archive.last_kernel, files.size);
        increase(binary->data + archive.last_kernel + 8, files.size);
    }
    ARRAY_FREE(&archive.code);
    buffer_free(&files);
    return grows;
}

const struct launch_code pocl_launch_code = {locate, count, add, identify};
