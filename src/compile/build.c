/* The order of a cached build: look, take a turn, look again, compile, store. */
#include "compile/build.h"

#include "base/clock.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/record.h"
#include "cache/store/counters.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"
#include "compile/finish/handoff.h"
#include "compile/finish/history.h"
#include "compile/hit.h"
#include "compile/native/answer.h"
#include "compile/native/guarded.h"
#include "compile/native/parameter_types.h"
#include "compile/native/signature.h"
#include "compile/native/spirv.h"
#include "compile/sharing.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

struct job {
    const struct plan *plan;
    const struct settings *settings;
    const struct given_handles *given;
    struct built *built;
    struct error *error;
    struct store store;
    bool may_write;
    const char *mismatch; /* why the keys may not describe what was compiled, or NULL */
};

static struct bytes objects_of(const struct job *job)
{
    return job->given && job->given->objects.size ? job->given->objects : bytes_of("");
}

/* At the build and not at the launch, since exporting a binary would end the process too. */
static cl_int check_kernel_names(const struct job *job)
{
    const struct target *target = job->plan->backend->targets[0];
    size_t limit = target->driver->longest_kernel_name;
    char version[16];
    snprintf(version, sizeof version, "%.*s",
             BYTES_FORMAT(fields_find(buffer_bytes(&target->identity), MANIFEST_DRIVER)));
    if (!limit || strtol(version, NULL, 10) >= target->driver->limits_kernel_names_before)
        return CL_SUCCESS;
    struct bytes rest = buffer_bytes(&job->built->signatures);
    for (struct bytes kernel; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel);) {
        const char *name = signature_text(kernel, CL_KERNEL_FUNCTION_NAME);
        if (strlen(name) > limit)
            return error_set(job->error, CL_INVALID_KERNEL_NAME,
                             "%.*s: the name of the kernel %.40s... is %zu bytes long, but this "
                             "driver takes at most %zu",
                             BYTES_FORMAT(job->plan->request->name), name, strlen(name), limit);
    }
    return CL_SUCCESS;
}

static bool open_store(struct job *job)
{
    struct error error = {0};
    store_close(&job->store);
    if (!store_open(&job->store, job->settings, job->may_write ? STORE_CREATE : STORE_AS_FOUND,
                    &error))
        return true;
    log_warning(&job->settings->log, "builds are not %s: %s",
                job->settings->readonly_dirs[0] ? "stored" : "cached", error_text(&error));
    buffer_truncate(&job->built->reason, 0);
    buffer_add_text(&job->built->reason, error_text(&error));
    error_clear(&error);
    return false;
}

static cl_int compile_and_describe(struct job *job)
{
    const struct backend *backend = job->plan->backend;
    const struct request *request = job->plan->request;
    struct built *built = job->built;
    double start = clock_now();
    job->mismatch =
        guarded_compile(job->plan, job->given, &built->program, &built->logs, job->error);
    if (job->error->code)
        return job->error->code;
    bool described = true;
    if (request_is_executable(request))
        described = !signature_of_program(backend->cl, built->program, &built->signatures);
    if (request->is_il) {
        fields_add_number(&built->signatures, SIGNATURE_ANY_SIGN, true);
        spirv_add_names(request->source, &built->signatures);
    }
    answer_record_all(backend, request, built->program, &built->signatures);
    if (!given_is_foreign(job->given) && check_kernel_names(job))
        return job->error->code;
    if (!given_is_foreign(job->given) &&
        !parameter_types_find(job->plan, objects_of(job), &built->signatures) && !job->mismatch)
        job->mismatch = GUARDED_HEADER_CHANGED;
    built->compile_seconds = clock_now() - start;
    if (!described || built->logs.failed || built->signatures.failed)
        job->mismatch = "its kernels cannot be described";
    built->matches_plan = !job->mismatch;
    return CL_SUCCESS;
}

/* The folder is opened again afterwards. A compile is long, and meanwhile the folder may be
 * deleted, or another thread may close every descriptor. */
static cl_int compile(struct job *job)
{
    bool was_open = job->store.folder >= 0;
    store_close(&job->store);
    cl_int status = compile_and_describe(job);
    if (was_open)
        open_store(job);
    return status;
}

static void store_at_once(const struct job *job, size_t place, struct entry entry,
                          struct error *error)
{
    const struct backend *backend = job->plan->backend;
    struct buffer binary = {0}, frame = {0}, file = {0};
    if (!compiler_export(backend, job->built->program, backend->targets[place]->device, &binary,
                         error)) {
        bool compressed = record_compress(&frame, buffer_bytes(&binary), COMPRESS_QUICKLY);
        entry.binary = buffer_bytes(&frame);
        if (compressed && entry_encode(&entry, &file))
            space_put(&job->store, AREA_ENTRIES, &job->plan->items[place].key, buffer_bytes(&file),
                      error);
        else
            error_set(error, KILN_CACHE_ERROR, "its binary of %zu bytes is too large", binary.size);
    }
    buffer_free(&binary);
    buffer_free(&frame);
    buffer_free(&file);
}

static void store_one(const struct job *job, size_t place)
{
    const struct plan_item *item = &job->plan->items[place];
    struct built *built = job->built;
    struct entry draft = {
        .manifest = buffer_bytes(&item->manifest),
        .name = job->plan->request->name,
        .log = fields_find(buffer_bytes(&built->logs), (uint32_t)place),
        .signatures = buffer_bytes(&built->signatures),
        .compile_microseconds = (uint64_t)(built->compile_seconds * 1e6),
        .created = (uint64_t)clock_calendar(),
    };
    if (job->settings->cache == KILN_CACHE_REFRESH)
        for (enum store_area area = 0; area < AREA_TEMPORARY; area++)
            space_remove(&job->store, area, &item->key);

    struct error error = {0};
    struct buffer why = {0};
    if (handoff_has_failed(&job->store, &item->key, &why))
        error_set(&error, KILN_CACHE_ERROR, "%s; KILN_CACHE=refresh tries again", why.data);
    else if (!backend_driver(job->plan->backend)->exports_late ||
             !request_is_executable(job->plan->request))
        store_at_once(job, place, draft, &error);
    if (error.code)
        log_warning(&job->settings->log, "a build is not cached: %s", error_text(&error));
    else
        handoff_leave(&built->handoffs, job->plan, &job->store, &draft);
    error_clear(&error);
    buffer_free(&why);
}

static void store_all(struct job *job)
{
    if (job->mismatch) {
        buffer_format(&job->built->reason, "; not stored: %s", job->mismatch);
        return;
    }
    if (job->store.folder < 0)
        return;
    for (size_t i = 0; i < job->plan->backend->target_count; i++)
        if (!job->plan->items[i].repeats)
            store_one(job, i);
}

static bool look_in_readonly_folders(const struct job *job)
{
    bool found = false;
    struct bytes rest = bytes_of(job->settings->readonly_dirs);
    for (struct bytes folder; !found && bytes_split(&rest, ':', &folder);) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", BYTES_FORMAT(folder));
        struct store store;
        struct error error = {0};
        if (store_open_other(&store, path, job->settings, &error))
            log_warning(&job->settings->log, "a read-only folder is not used: %s",
                        error_text(&error));
        found = hit_try(job->plan, &store, HIT_READ_ONLY, job->built);
        store_close(&store);
        error_clear(&error);
    }
    return found;
}

static enum hit_access access_of(const struct job *job)
{
    return job->may_write ? HIT_MAINTAIN : HIT_READ_ONLY;
}

static bool look(const struct job *job)
{
    return job->settings->cache != KILN_CACHE_REFRESH &&
           hit_try(job->plan, &job->store, access_of(job), job->built);
}

/* PoCL compiles a kernel at its first launch, in every process that gets there before one has
 * finished. So those who come just after a compile let its process launch first. */
static void await_first_launches(const struct job *job)
{
    const double head_start = 1;
    const struct digest *key = &job->plan->items[0].key;
    for (double start = clock_now();
         job->may_write && clock_now() - start < job->settings->lock_wait &&
         clock_now() - start < head_start && lock_is_held(&job->store, LOCK_HOLD, key) &&
         store_age(&job->store, AREA_RECIPES, key) < head_start;)
        clock_pause(start);
}

static void miss(struct job *job, struct lock *turn)
{
    struct built *built = job->built;
    bool is_pending = store_age(&job->store, AREA_RECIPES, &job->plan->items[0].key) >= 0;
    /* Someone has compiled this already, so the driver's own cache has it: no need to queue. */
    if (is_pending) {
        lock_release(turn);
        await_first_launches(job);
    }
    built->outcome = KILN_MISS;
    if (job->settings->cache == KILN_CACHE_REFRESH)
        buffer_add_text(&built->reason, "the cache is set to refresh");
    else if (!built->reason.size)
        buffer_add_text(&built->reason,
                        is_pending ? "its entry is not finished yet" : HISTORY_NO_ENTRY);
    if (compile(job) == CL_SUCCESS && job->may_write)
        store_all(job);
}

static void compile_in_turn(struct job *job)
{
    struct lock turn = {.file = -1};
    if (job->may_write)
        lock_take(&turn, &job->store, LOCK_COMPILE, &job->plan->items[0].key,
                  job->settings->lock_wait);
    if (!(job->may_write && look(job)) &&
        !sharing_fetch(job->plan, &job->store, access_of(job), job->built))
        miss(job, &turn);
    lock_release(&turn);
}

static void bypass(struct job *job, const char *reason)
{
    if (reason) {
        buffer_truncate(&job->built->reason, 0);
        buffer_add_text(&job->built->reason, reason);
    }
    job->built->outcome = KILN_BYPASS;
    compile(job);
}

static const char *reason_to_bypass(const struct job *job)
{
    if (job->settings->cache == KILN_CACHE_OFF)
        return "the cache is off";
    return job->plan->driver_bypass_reason.size ? job->plan->driver_bypass_reason.data
                                                : plan_bypass_reason(job->plan);
}

void build_trace(const struct settings *settings, struct trace_span span)
{
    if (!settings->trace[0])
        return;
    struct buffer events = {0};
    span.category = "build";
    span.track = trace_thread_track(&events);
    trace_add_span(&events, &span);
    trace_append_or_warn(settings->trace, &events, &settings->log);
}

double build_seconds_saved(const struct built *built, double spent)
{
    return built->outcome == KILN_HIT && built->compile_seconds > spent
               ? built->compile_seconds - spent
               : 0;
}

static void account(const struct job *job, double start)
{
    static const struct {
        const char *word;
        enum counter counter;
    } outcomes[] = {[KILN_MISS] = {"miss", COUNTER_MISSES},
                    [KILN_HIT] = {"hit", COUNTER_HITS},
                    [KILN_BYPASS] = {"bypass", COUNTER_BYPASSED}};
    const struct built *built = job->built;
    double seconds = clock_now() - start;
    build_trace(job->settings,
                (struct trace_span){
                    .name = job->plan->request->name,
                    .start = start,
                    .seconds = seconds,
                    .outcome = job->error->code ? "failed" : outcomes[built->outcome].word,
                    .reason = built->outcome == KILN_HIT ? NULL : buffer_text(&built->reason)});
    if (job->may_write && job->store.folder >= 0) {
        struct counters amounts = {0};
        amounts.values[outcomes[built->outcome].counter] = 1;
        amounts.values[COUNTER_MICROSECONDS_SAVED] =
            (uint64_t)(build_seconds_saved(built, seconds) * 1e6);
        amounts.values[COUNTER_REMOTE_HITS] = built->is_remote;
        counters_add(&job->store, &amounts);
    }
    if (job->settings->log.level < KILN_LOG_INFO)
        return;
    const char *form = built->is_machine_code ? "loaded machine code" : "loaded the binary";
    log_info(&job->settings->log, "%s: %.*s: %s%s (%.1f ms, key %.12s)",
             outcomes[built->outcome].word, BYTES_FORMAT(job->plan->request->name),
             built->outcome == KILN_HIT ? form : buffer_text(&built->reason),
             built->is_remote ? " from the team's remote store" : "", seconds * 1e3,
             digest_name(&job->plan->items[0].key).text);
}

static void note_origin(const struct job *job)
{
    if (job->plan->request->step == STEP_LINK)
        buffer_add(&job->built->origin, objects_of(job));
    else if (!job->plan->request->is_il)
        parameter_types_write_origin(job->plan, &job->built->origin);
}

cl_int build_run(const struct plan *plan, const struct given_handles *given, struct built *built,
                 struct error *error)
{
    double start = clock_now();
    const struct settings *settings = plan->backend->settings;
    struct job job = {
        plan, settings, given, built, error, {.folder = -1}, settings_allow_writing(settings),
        NULL};
    const char *obstacle = reason_to_bypass(&job);
    bool is_open = settings->cache != KILN_CACHE_OFF && open_store(&job);
    bool is_hit = !obstacle && settings->cache != KILN_CACHE_REFRESH &&
                  (look(&job) || look_in_readonly_folders(&job));
    if (!is_hit && !obstacle && !is_open)
        is_hit = sharing_fetch(plan, &job.store, HIT_READ_ONLY, built);
    if (!is_hit && (obstacle || !is_open))
        bypass(&job, obstacle);
    else if (!is_hit)
        compile_in_turn(&job);

    if (built->outcome != KILN_HIT && !error->code && job.may_write && job.store.folder >= 0)
        history_record(plan, &job.store, built);
    if (!request_is_executable(plan->request) && !given_is_foreign(given))
        note_origin(&job);
    account(&job, start);
    store_close(&job.store);
    return error->code;
}

void build_free(const cl_icd_dispatch *cl, struct built *built)
{
    handoff_settle(&built->handoffs, HANDOFF_AS_SET, NULL);
    if (built->program)
        cl->clReleaseProgram(built->program);
    buffer_free(&built->reason);
    buffer_free(&built->logs);
    buffer_free(&built->binaries);
    buffer_free(&built->origin);
    buffer_free(&built->binary_frames);
    buffer_free(&built->signatures);
    *built = (struct built){0};
}
