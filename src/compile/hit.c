/* Making a program from the cache's entries. */
#include "compile/hit.h"

#include "cache/format/fields.h"
#include "cache/format/record.h"
#include "cache/store/space.h"
#include "compile/native/compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct lookup {
    const struct plan *plan;
    const struct store *store;
    enum hit_access access;
    struct built *built;
    struct hit_item *items; /* one for each target */
    size_t count;
    const struct buffer *files; /* may be NULL */
};

static void drop(const struct lookup *lookup, size_t index, const char *fault)
{
    buffer_truncate(&lookup->built->reason, 0);
    buffer_format(&lookup->built->reason, "the entry is %s", fault);
    if (lookup->access == HIT_MAINTAIN)
        space_remove(lookup->store, AREA_ENTRIES, &lookup->plan->items[index].key);
}

/* A binary that was exported broken has a good checksum, and can crash some drivers. On those, an
 * entry is used only after the finisher has loaded it in another process. */
static bool awaits_proof(const struct lookup *lookup, size_t index)
{
    return backend_driver(lookup->plan->backend)->needs_trial_load &&
           !(lookup->items[index].entry.flags & ENTRY_PROVEN);
}

static int read_file(const struct lookup *lookup, const struct digest *key, struct buffer *file)
{
    for (size_t i = 0; lookup->files && i < lookup->count; i++) {
        if (lookup->files[i].size && digest_equal(&lookup->plan->items[i].key, key)) {
            buffer_add(file, buffer_bytes(&lookup->files[i]));
            return file->failed ? ENOMEM : 0;
        }
    }
    return store_read(lookup->store, AREA_ENTRIES, key, file);
}

static bool read_entry(const struct lookup *lookup, size_t index)
{
    struct hit_item *item = &lookup->items[index];
    const struct digest *key = &lookup->plan->items[index].key;
    int failure = read_file(lookup, key, &item->file);
    if (failure && !store_fault(failure)) {
        if (failure != ENOENT && !lookup->built->reason.size)
            buffer_format(&lookup->built->reason, "cannot read the entry: %s", strerror(failure));
        return false;
    }
    const char *fault =
        failure ? store_fault(failure) : entry_decode(buffer_bytes(&item->file), key, &item->entry);
    if (fault)
        drop(lookup, index, fault);
    return !fault && !awaits_proof(lookup, index);
}

enum hit_form {
    FORM_BINARY,
    FORM_MACHINE_CODE
};

static cl_int load(const struct lookup *lookup, enum hit_form form)
{
    bool machine_code = form == FORM_MACHINE_CODE;
    struct bytes binaries[MOST_TARGETS];
    for (size_t i = 0; i < lookup->count; i++) {
        struct hit_item *item = &lookup->items[i];
        buffer_truncate(&item->binary, 0);
        if (!record_expand(&item->binary,
                           machine_code ? item->entry.machine_code : item->entry.binary))
            return item->binary.failed ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
        binaries[i] = buffer_bytes(&item->binary);
    }
    struct error ignored = {0};
    lookup->built->program =
        compiler_load(lookup->plan->backend, lookup->plan->request, binaries, &ignored);
    lookup->built->is_machine_code = machine_code && lookup->built->program;
    cl_int status = ignored.code;
    error_clear(&ignored);
    return status;
}

static void forget_machine_code(const struct lookup *lookup)
{
    log_info(&lookup->plan->backend->settings->log, "%.*s: the driver refused the cached cubin",
             BYTES_FORMAT(lookup->plan->request->name));
    for (size_t i = 0; i < lookup->count && lookup->access == HIT_MAINTAIN; i++) {
        struct entry entry = lookup->items[i].entry;
        entry.machine_code = bytes_of("");
        struct buffer file = {0};
        struct error ignored = {0};
        if (entry_encode(&entry, &file))
            space_put(lookup->store, AREA_ENTRIES, &lookup->plan->items[i].key, buffer_bytes(&file),
                      &ignored);
        error_clear(&ignored);
        buffer_free(&file);
    }
}

/* Tries the machine code and then the binary. Entries that the driver refuses are removed, unless
 * it was only short of memory. */
static bool load_best_form(const struct lookup *lookup)
{
    bool machine_code = lookup->plan->backend->settings->machine_code;
    for (size_t i = 0; i < lookup->count; i++)
        machine_code &= lookup->items[i].entry.machine_code.size > 0;
    cl_int first = load(lookup, machine_code ? FORM_MACHINE_CODE : FORM_BINARY);
    cl_int last = first && machine_code ? load(lookup, FORM_BINARY) : first;
    if (first && !last && !compiler_ran_short(first))
        forget_machine_code(lookup);
    if (!last || compiler_ran_short(last))
        return !last;
    for (size_t i = 0; i < lookup->count; i++)
        drop(lookup, i, "refused by the driver");
    return false;
}

/* Gives `built` what the compile that made the entries gave. */
static void fill_result(const struct lookup *lookup)
{
    struct built *built = lookup->built;
    built->outcome = KILN_HIT;
    built->matches_plan = true;
    built->compile_seconds = (double)lookup->items[0].entry.compile_microseconds * 1e-6;
    buffer_truncate(&built->reason, 0);
    buffer_add(&built->signatures, lookup->items[0].entry.signatures);
    for (size_t i = 0; i < lookup->count; i++) {
        fields_add(&built->logs, (uint32_t)i, lookup->items[i].entry.log);
        if (built->keeps_binary_frames)
            fields_add(&built->binary_frames, (uint32_t)i, lookup->items[i].entry.binary);
        else if (!request_is_executable(lookup->plan->request))
            request_add_input(&built->binaries, &lookup->plan->backend->targets[i]->identity_digest,
                              buffer_bytes(&lookup->items[i].binary));
        if (lookup->access == HIT_MAINTAIN && !lookup->plan->items[i].repeats) {
            store_touch(lookup->store, AREA_ENTRIES, &lookup->plan->items[i].key);
            store_touch(lookup->store, AREA_HISTORY, &lookup->plan->items[i].key);
        }
    }
}

bool hit_load(struct hit *hit, const struct plan *plan, const struct store *store,
              enum hit_access access, const struct buffer *files, struct built *built)
{
    size_t count = plan->backend->target_count;
    struct hit_item *items = calloc(count, sizeof *items);
    if (!items)
        return false;
    *hit = (struct hit){items, count, access};
    struct lookup lookup = {plan, store, access, built, items, count, files};
    bool good = true;
    for (size_t i = 0; i < count && good; i++)
        good = read_entry(&lookup, i);
    good = good && load_best_form(&lookup);
    if (good)
        fill_result(&lookup);
    else
        hit_free(hit);
    return good;
}

void hit_free(struct hit *hit)
{
    for (size_t i = 0; i < hit->count; i++) {
        buffer_free(&hit->items[i].file);
        buffer_free(&hit->items[i].binary);
    }
    free(hit->items);
    *hit = (struct hit){0};
}
