/* Exports the cache to a bundle file, and imports one. */
#include "base/output.h"
#include "cache/format/bundle.h"
#include "cache/format/entry.h"
#include "cache/format/record.h"
#include "cache/format/tuning.h"
#include "cache/store/space.h"
#include "compile/finish/pending.h"
#include "runtime/folder/folder.h"

#include <errno.h>
#include <inttypes.h>
#include <sys/param.h>

#define PIECE_SIZE ((size_t)1 << 20)

static void gather_tunings(const struct store *store, struct buffer *bundle)
{
    store_items list = {0};
    struct buffer file = {0};
    store_list(store, AREA_TUNINGS, &list);
    for (size_t i = 0; i < list.count; i++) {
        const struct digest *key = &list.items[i].key;
        buffer_truncate(&file, 0);
        if (!store_read(store, AREA_TUNINGS, key, &file) &&
            !tuning_decode(buffer_bytes(&file), key, &(struct tuning_record){0}))
            bundle_add_tuning(bundle, buffer_bytes(&file));
    }
    bundle->failed |= list.failed || file.failed;
    ARRAY_FREE(&list);
    buffer_free(&file);
}

/* Oldest first, so that an import keeps the order of use. */
static void gather(struct folder *folder, struct buffer *bundle, kiln_cache_tally *tally)
{
    store_items list = {0};
    struct buffer file = {0};
    store_list(&folder->store, AREA_ENTRIES, &list);
    store_sort_oldest_first(&list);
    bundle_begin(bundle);
    gather_tunings(&folder->store, bundle);
    for (size_t i = 0; i < list.count && !folder->error.code; i++) {
        const struct digest *key = &list.items[i].key;
        struct entry entry;
        buffer_truncate(&file, 0);
        int failure = store_read(&folder->store, AREA_ENTRIES, key, &file);
        if (failure && failure != ENOENT && !store_fault(failure))
            error_set(&folder->error, KILN_CACHE_ERROR, "cannot read %s/%s: %s", folder->store.path,
                      store_path(AREA_ENTRIES, key).text, strerror(failure));
        if (failure || entry_decode(buffer_bytes(&file), key, &entry)) {
            tally->skipped++;
            continue;
        }
        bundle_add(bundle, buffer_bytes(&file));
        tally->entries++;
        if (bundle->size + DIGEST_SIZE > BUNDLE_SIZE_LIMIT)
            error_set(&folder->error, KILN_CACHE_ERROR,
                      "the entries pass a bundle's limit of 8 GiB");
    }
    if (!record_seal(bundle) || list.failed || file.failed)
        error_out_of_memory(&folder->error);
    tally->bytes = bundle->size;
    ARRAY_FREE(&list);
    buffer_free(&file);
}

cl_int kiln_cache_export(const kiln_options *options, const char *path, kiln_cache_tally *tally)
{
    if (!path)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "the path is NULL");
    struct folder folder;
    struct buffer bundle = {0};
    kiln_cache_tally own = {0};
    if (!folder_open(&folder, options, FOLDER_READ) && store_holds(&folder.store, path))
        error_set(&folder.error, KILN_FILE_ERROR, "writing %s would overwrite a file of the cache",
                  path);
    if (!folder.error.code) {
        struct error pending = {0};
        if (pending_finish_all(&folder.settings, &folder.store, &pending))
            log_warning(&folder.settings.log, "the bundle may lack entries: %s",
                        error_text(&pending));
        error_clear(&pending);
        gather(&folder, &bundle, &own);
    }
    int failure = folder.error.code ? 0 : output_save(path, buffer_bytes(&bundle));
    if (failure)
        error_set(&folder.error, KILN_FILE_ERROR, "cannot write %s: %s", path, strerror(failure));
    folder_give_tally(tally, own);
    buffer_free(&bundle);
    return folder_close(&folder, __func__);
}

static cl_int refuse_as_too_large(struct folder *folder, const char *path, uint64_t size)
{
    if (size > BUNDLE_SIZE_LIMIT)
        return error_set(&folder->error, KILN_FILE_ERROR,
                         "cannot read %s: it passes a bundle's limit of 8 GiB", path);
    return error_set(&folder->error, KILN_CACHE_ERROR,
                     "the bundle %s needs at least %" PRIu64
                     " bytes, but KILN_CACHE_SIZE allows %" PRIu64,
                     path, size, folder->store.limit);
}

/* Checks each piece as it arrives. A pipe has no size to check beforehand. */
static cl_int read_checking(struct folder *folder, const char *path, FILE *stream,
                            struct buffer *file, struct bytes *entries)
{
    struct stat status = {0};
    fstat(fileno(stream), &status);
    size_t checked = 0;
    const char *fault = NULL;
    while (!fault && !feof(stream)) {
        char *destination = buffer_extend(file, PIECE_SIZE);
        if (!destination)
            return error_set(&folder->error, CL_OUT_OF_HOST_MEMORY,
                             "there is no memory for the bundle %s", path);
        buffer_truncate(file, file->size - PIECE_SIZE + fread(destination, 1, PIECE_SIZE, stream));
        if (ferror(stream) && errno != EINTR)
            return error_set(&folder->error, KILN_FILE_ERROR, "cannot read %s: %s", path,
                             strerror(errno));
        if (ferror(stream)) {
            clearerr(stream);
            continue;
        }
        uint64_t size = MAX((uint64_t)status.st_size, file->size);
        fault = feof(stream) ? bundle_check_rest(buffer_bytes(file), checked, entries)
                             : bundle_check_start(buffer_bytes(file), &checked);
        if (size > BUNDLE_SIZE_LIMIT || (!fault && size > folder->store.limit))
            return refuse_as_too_large(folder, path, size);
    }
    return fault ? error_set(&folder->error, KILN_CACHE_ERROR, "%s is no sound bundle: it is %s",
                             path, fault)
                 : CL_SUCCESS;
}

static cl_int read_bundle(struct folder *folder, const char *path, struct buffer *file,
                          struct bytes *entries)
{
    FILE *stream = fopen(path, "rbe");
    if (!stream)
        return error_set(&folder->error, KILN_FILE_ERROR, "cannot read %s: %s", path,
                         strerror(errno));
    read_checking(folder, path, stream, file, entries);
    fclose(stream);
    if (folder->error.code)
        return folder->error.code;
    uint64_t needed = SPACE_OF_EMPTY_FOLDER;
    for (struct bytes rest = *entries, one; bundle_next(&rest, &one);)
        needed += space_for(one.size);
    for (struct bytes rest = *entries, one; bundle_next_tuning(&rest, &one);)
        needed += space_for(one.size);
    if (needed > folder->store.limit)
        return error_set(&folder->error, KILN_CACHE_ERROR,
                         "the bundle %s needs %" PRIu64
                         " bytes, but KILN_CACHE_SIZE allows %" PRIu64,
                         path, needed, folder->store.limit);
    return CL_SUCCESS;
}

static void add_entry(struct folder *folder, struct bytes file, kiln_cache_tally *tally)
{
    struct entry offered, present;
    struct buffer present_file = {0};
    if (entry_decode(file, NULL, &offered))
        return;
    struct digest key = digest_of(offered.manifest);
    if (!store_read(&folder->store, AREA_ENTRIES, &key, &present_file) &&
        !entry_decode(buffer_bytes(&present_file), &key, &present) &&
        !(offered.flags & ~present.flags) &&
        present.binary.size + present.machine_code.size >=
            offered.binary.size + offered.machine_code.size) {
        store_touch(&folder->store, AREA_ENTRIES, &key);
        tally->skipped++;
    } else if (!space_put(&folder->store, AREA_ENTRIES, &key, file, &folder->error)) {
        tally->entries++;
        tally->bytes += file.size;
    }
    buffer_free(&present_file);
}

/* A tuning result that this cache has already is kept. */
static void add_tuning(struct folder *folder, struct bytes file)
{
    struct tuning_record offered;
    if (!tuning_decode(file, NULL, &offered) &&
        store_age(&folder->store, AREA_TUNINGS, &offered.key) < 0)
        space_put(&folder->store, AREA_TUNINGS, &offered.key, file, &folder->error);
}

cl_int kiln_cache_import(const kiln_options *options, const char *path, kiln_cache_tally *tally)
{
    if (!path)
        return state_fail(NULL, __func__, CL_INVALID_VALUE, "the path is NULL");
    struct folder folder;
    struct buffer file = {0};
    struct bytes entries = {0}, one;
    kiln_cache_tally own = {0};
    if (!folder_open(&folder, options, FOLDER_CHANGE) &&
        !read_bundle(&folder, path, &file, &entries) && folder.store.folder < 0)
        store_open(&folder.store, &folder.settings, STORE_CREATE, &folder.error);
    for (struct bytes rest = entries; !folder.error.code && bundle_next_tuning(&rest, &one);)
        add_tuning(&folder, one);
    while (!folder.error.code && bundle_next(&entries, &one))
        add_entry(&folder, one, &own);
    folder_give_tally(tally, own);
    buffer_free(&file);
    return folder_close(&folder, __func__);
}
