/* Making a program from the cache's entries. */
#include "compile/hit.h"

#include "cache/format/fields.h"
#include "cache/format/record.h"
#include "cache/store/space.h"
#include "compile/finish/handoff.h"
#include "compile/native/compiler.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

struct found {
    struct buffer file;
    struct entry entry;
    struct buffer binary; /* what the driver is given */
};

struct attempt {
    const struct plan *plan;
    const struct store *store;
    enum hit_access access;
    struct built *built;
    struct found *found; /* one for each target */
    size_t count;
    const struct buffer *files; /* may be NULL */
};

static void drop(const struct attempt *attempt, size_t place, const char *fault)
{
    buffer_truncate(&attempt->built->reason, 0);
    buffer_format(&attempt->built->reason, "the entry is %s", fault);
    if (attempt->access == HIT_MAINTAIN)
        space_remove(attempt->store, AREA_ENTRIES, &attempt->plan->items[place].key);
}

/* A broken binary can crash its driver, and no checksum sees one that was exported broken. */
static bool awaits_proof(const struct attempt *attempt, size_t place)
{
    return backend_driver(attempt->plan->backend)->needs_proof &&
           !(attempt->found[place].entry.flags & ENTRY_PROVEN);
}

static int read_file(const struct attempt *attempt, const struct digest *key, struct buffer *file)
{
    for (size_t i = 0; attempt->files && i < attempt->count; i++) {
        if (attempt->files[i].size && digest_equal(&attempt->plan->items[i].key, key)) {
            buffer_add(file, buffer_bytes(&attempt->files[i]));
            return file->failed ? ENOMEM : 0;
        }
    }
    return store_read(attempt->store, AREA_ENTRIES, key, file);
}

static bool read_entry(const struct attempt *attempt, size_t place)
{
    struct found *found = &attempt->found[place];
    const struct digest *key = &attempt->plan->items[place].key;
    int failure = read_file(attempt, key, &found->file);
    if (failure && !store_fault(failure)) {
        if (failure != ENOENT && !attempt->built->reason.size)
            buffer_format(&attempt->built->reason, "cannot read the entry: %s", strerror(failure));
        return false;
    }
    const char *fault = failure ? store_fault(failure)
                                : entry_decode(buffer_bytes(&found->file), key, &found->entry);
    if (fault)
        drop(attempt, place, fault);
    return !fault && !awaits_proof(attempt, place);
}

enum form {
    FORM_BINARY,
    FORM_MACHINE_CODE
};

static cl_int load(const struct attempt *attempt, enum form form)
{
    bool machine_code = form == FORM_MACHINE_CODE;
    struct bytes binaries[MOST_TARGETS];
    for (size_t i = 0; i < attempt->count; i++) {
        struct found *found = &attempt->found[i];
        buffer_truncate(&found->binary, 0);
        if (!record_expand(&found->binary,
                           machine_code ? found->entry.machine_code : found->entry.binary))
            return found->binary.failed ? CL_OUT_OF_HOST_MEMORY : CL_INVALID_BINARY;
        binaries[i] = buffer_bytes(&found->binary);
    }
    struct error ignored = {0};
    attempt->built->program =
        compiler_load(attempt->plan->backend, attempt->plan->request, binaries, &ignored);
    attempt->built->is_machine_code = machine_code && attempt->built->program;
    cl_int status = ignored.code;
    error_clear(&ignored);
    return status;
}

static void forget_machine_code(const struct attempt *attempt)
{
    log_info(&attempt->plan->backend->settings->log, "%.*s: the driver refused the cached cubin",
             BYTES_FORMAT(attempt->plan->request->name));
    for (size_t i = 0; i < attempt->count && attempt->access == HIT_MAINTAIN; i++) {
        struct entry entry = attempt->found[i].entry;
        entry.machine_code = bytes_of("");
        struct buffer file = {0};
        struct error ignored = {0};
        if (entry_encode(&entry, &file))
            space_put(attempt->store, AREA_ENTRIES, &attempt->plan->items[i].key,
                      buffer_bytes(&file), &ignored);
        error_clear(&ignored);
        buffer_free(&file);
    }
}

static bool load_best_form(const struct attempt *attempt)
{
    bool machine_code = attempt->plan->backend->settings->machine_code;
    for (size_t i = 0; i < attempt->count; i++)
        machine_code &= attempt->found[i].entry.machine_code.size > 0;
    cl_int first = load(attempt, machine_code ? FORM_MACHINE_CODE : FORM_BINARY);
    cl_int last = first && machine_code ? load(attempt, FORM_BINARY) : first;
    if (first && !last && !compiler_ran_short(first))
        forget_machine_code(attempt);
    if (!last || compiler_ran_short(last))
        return !last;
    for (size_t i = 0; i < attempt->count; i++)
        drop(attempt, i, "refused by the driver");
    return false;
}

static void maintain(const struct attempt *attempt, size_t place)
{
    const struct found *found = &attempt->found[place];
    const struct digest *key = &attempt->plan->items[place].key;
    struct handoff **handoffs = &attempt->built->handoffs;
    struct buffer why = {0};
    store_touch(attempt->store, AREA_ENTRIES, key);
    store_touch(attempt->store, AREA_HISTORY, key);
    if (plan_wanted_flags(attempt->plan) & ~found->entry.flags) {
        if (!handoff_has_failed(attempt->store, key, &why))
            handoff_leave(handoffs, attempt->plan, attempt->store, &found->entry);
    } else {
        handoff_offer(handoffs, attempt->plan, attempt->store, key);
        /* Under another spelling, the finisher's build would not find what launches add. */
        struct digest spelling = request_spelling(attempt->plan->request);
        if (bytes_equal(found->entry.spelling, digest_bytes(&spelling)))
            handoff_watch(handoffs, attempt->plan, key, buffer_bytes(&found->binary));
    }
    buffer_free(&why);
}

static void replay(const struct attempt *attempt)
{
    struct built *built = attempt->built;
    built->outcome = KILN_HIT;
    built->matches_plan = true;
    built->compile_seconds = (double)attempt->found[0].entry.compile_microseconds * 1e-6;
    buffer_truncate(&built->reason, 0);
    buffer_add(&built->signatures, attempt->found[0].entry.signatures);
    for (size_t i = 0; i < attempt->count; i++) {
        fields_add(&built->logs, (uint32_t)i, attempt->found[i].entry.log);
        if (built->keeps_binary_frames)
            fields_add(&built->binary_frames, (uint32_t)i, attempt->found[i].entry.binary);
        else if (!request_is_executable(attempt->plan->request))
            request_add_input(&built->binaries,
                              &attempt->plan->backend->targets[i]->identity_digest,
                              buffer_bytes(&attempt->found[i].binary));
        if (attempt->access == HIT_MAINTAIN && !attempt->plan->items[i].repeats)
            maintain(attempt, i);
    }
}

bool hit_try(const struct plan *plan, const struct store *store, enum hit_access access,
             struct built *built)
{
    return hit_try_with(plan, store, access, NULL, built);
}

bool hit_try_with(const struct plan *plan, const struct store *store, enum hit_access access,
                  const struct buffer *files, struct built *built)
{
    size_t count = plan->backend->target_count;
    struct attempt attempt = {plan,  store, access, built, calloc(count, sizeof *attempt.found),
                              count, files};
    if (!attempt.found)
        return false;
    bool good = true;
    for (size_t i = 0; i < count && good; i++)
        good = read_entry(&attempt, i);
    good = good && load_best_form(&attempt);
    if (good)
        replay(&attempt);
    for (size_t i = 0; i < count; i++) {
        buffer_free(&attempt.found[i].file);
        buffer_free(&attempt.found[i].binary);
    }
    free(attempt.found);
    return good;
}
