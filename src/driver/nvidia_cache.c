/* NVIDIA's own cache, as driver 580 writes it. No document describes it.
 *
 *   a file    the version (4 bytes), the key's size (8), the value's size (8), the value's hash
 * (8), the key, and the value its path  the key's hash in 16 hexadecimal digits, with a slash after
 * the first and the second a key     the date and time of the driver's build, the chip, the PTX, a
 * NUL, and the options that the driver gave its assembler
 *
 * The hash is FNV-1a. The value of such a key is a cubin. Other files hold PTX for a source.
 *
 * Kiln does not guess the parts of a key around the PTX, but copies them from a probe's file. It
 * never opens the cache's index, since closing a file drops every record lock that the process, and
 * so the driver, has on it. */
#include "driver/nvidia_cache.h"

#include "base/array.h"
#include "base/clock.h"
#include "base/file.h"
#include "cache/format/record.h"

#include <dirent.h>
#include <endian.h>
#include <glob.h>
#include <inttypes.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

#define HEAD_SIZE 28
#define SUBFOLDER_COUNT 256

/* A probe's file has about 3 KiB, and the driver has changed its index at most this long after. */
#define LARGEST_PROBE_FILE (64 << 10)
#define PROBE_SECONDS 2

static uint64_t hash_of(struct bytes bytes)
{
    uint64_t hash = 0xcbf29ce484222325;
    for (size_t i = 0; i < bytes.size; i++)
        hash = (hash ^ (unsigned char)bytes.data[i]) * 0x100000001b3;
    return hash;
}

struct cubin_file {
    struct buffer contents;
    struct bytes key, cubin;
};

/* Returns false for anything but a whole file with a cubin, such as one that is being written. */
static bool read_cubin(int folder, const char *path, size_t limit, struct cubin_file *file)
{
    uint64_t numbers[3];
    buffer_truncate(&file->contents, 0);
    if (file_read_regular(folder, path, limit, &file->contents) || file->contents.size < HEAD_SIZE)
        return false;
    memcpy(numbers, file->contents.data + HEAD_SIZE - sizeof numbers, sizeof numbers);
    struct bytes rest = bytes_after(buffer_bytes(&file->contents), HEAD_SIZE);
    uint64_t key_size = le64toh(numbers[0]);
    if (key_size > rest.size || le64toh(numbers[1]) != rest.size - key_size)
        return false;
    file->key = (struct bytes){rest.data, (size_t)key_size};
    file->cubin = bytes_after(rest, (size_t)key_size);
    return bytes_start_with(file->cubin, "\177ELF") && hash_of(file->cubin) == le64toh(numbers[2]);
}

bool nvidia_cache_find_only_cubin(struct bytes ptx, struct buffer *code)
{
    glob_t paths = {0};
    struct cubin_file file = {0};
    size_t found = 0;
    glob("?/?/*", 0, NULL, &paths);
    for (size_t i = 0; i < paths.gl_pathc; i++) {
        if (read_cubin(AT_FDCWD, paths.gl_pathv[i], RECORD_SIZE_LIMIT, &file) &&
            bytes_contain(file.key, ptx.data)) {
            found++;
            buffer_add(code, file.cubin);
        }
    }
    buffer_free(&file.contents);
    globfree(&paths);
    return found == 1 && !code->failed;
}

/* The path of a file or a subfolder of the cache, until `path` is used again. */
static const char *path_of(struct buffer *path, const char *name)
{
    const char *own = getenv("CUDA_CACHE_PATH"), *home = getenv("HOME");
    buffer_truncate(path, 0);
    if (own && *own)
        buffer_format(path, "%s/%s", own, name);
    else if (home)
        buffer_format(path, "%s/.nv/ComputeCache/%s", home, name);
    return path->failed ? "" : buffer_text(path);
}

/* The probe has the PTX's own heading, which says what it is for. */
static bool write_probe(struct bytes ptx, const char *name, struct buffer *probe)
{
    const char *last_line = strstr(ptx.data, ".address_size");
    const char *end = last_line ? strchr(last_line, '\n') : NULL;
    if (!end)
        return false;
    buffer_add(probe, bytes_between(ptx.data, end));
    buffer_format(probe, "\n.entry %s()\n{\n\tret;\n}\n", name);
    return !probe->failed;
}

/* A pattern is a key without its PTX, so the PTX belongs before its first NUL. */
static bool cut_out_probe(struct bytes key, struct bytes probe, struct buffer *pattern)
{
    const char *end = memchr(key.data, '\0', key.size);
    if (!end)
        return false;
    size_t size = (size_t)(end - key.data);
    if (size < probe.size || memcmp(end - probe.size, probe.data, probe.size) != 0)
        return false;
    buffer_append(pattern, key.data, size - probe.size);
    buffer_add(pattern, bytes_after(key, size));
    return true;
}

static bool search_subfolder(const char *path, double since, struct bytes probe,
                             struct buffer *pattern)
{
    DIR *folder = opendir(path);
    if (!folder)
        return false;
    struct cubin_file file = {0};
    struct stat status;
    bool found = false;
    for (const struct dirent *item; !found && (item = readdir(folder));)
        found = !fstatat(dirfd(folder), item->d_name, &status, 0) &&
                clock_seconds(status.st_mtim) >= since &&
                read_cubin(dirfd(folder), item->d_name, LARGEST_PROBE_FILE, &file) &&
                cut_out_probe(file.key, probe, pattern);
    buffer_free(&file.contents);
    closedir(folder);
    return found;
}

struct subfolder {
    char name[8];
    double changed;
};

static int compare_newest_first(const void *first, const void *second)
{
    const struct subfolder *a = first, *b = second;
    return (a->changed < b->changed) - (a->changed > b->changed);
}

/* The probe's file is new, so it is in one of the subfolders that changed last. Times are compared
 * with the index's, because a file server has a clock of its own. */
static bool learn(struct bytes probe, struct buffer *pattern)
{
    struct buffer path = {0};
    struct subfolder recent[SUBFOLDER_COUNT];
    struct stat status;
    size_t count = 0;
    bool has_index = stat(path_of(&path, "index"), &status) == 0;
    double since = has_index ? clock_seconds(status.st_mtim) - PROBE_SECONDS : 0;
    for (unsigned i = 0; has_index && i < SUBFOLDER_COUNT; i++) {
        snprintf(recent[count].name, sizeof recent[count].name, "%x/%x", i / 16, i % 16);
        if (stat(path_of(&path, recent[count].name), &status) == 0 &&
            (recent[count].changed = clock_seconds(status.st_mtim)) >= since)
            count++;
    }
    qsort(recent, count, sizeof *recent, compare_newest_first);
    bool found = false;
    for (size_t i = 0; i < count && !found; i++)
        found = search_subfolder(path_of(&path, recent[i].name), since, probe, pattern);
    buffer_free(&path);
    return found && !pattern->failed;
}

static bool find(struct bytes pattern, struct bytes ptx, struct buffer *code)
{
    struct buffer key = {0}, path = {0};
    struct cubin_file file = {0};
    size_t before = strnlen(pattern.data, pattern.size);
    buffer_append(&key, pattern.data, before);
    buffer_add_text(&key, ptx.data);
    buffer_add(&key, bytes_after(pattern, before));

    uint64_t hash = hash_of(buffer_bytes(&key));
    char name[32];
    snprintf(name, sizeof name, "%" PRIx64 "/%" PRIx64 "/%014" PRIx64, hash >> 60, hash >> 56 & 15,
             hash << 8 >> 8);
    bool found = !key.failed &&
                 read_cubin(AT_FDCWD, path_of(&path, name), RECORD_SIZE_LIMIT, &file) &&
                 bytes_equal(file.key, buffer_bytes(&key));
    if (found)
        buffer_add(code, file.cubin);
    buffer_free(&file.contents);
    buffer_free(&path);
    buffer_free(&key);
    return found && !code->failed;
}

const struct code_cache nvidia_code_cache = {write_probe, learn, find};
