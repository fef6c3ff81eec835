/* The steps of a cached build. Start at build_run(), near the end. */
#include "compile/build.h"

#include "base/clock.h"
#include "cache/store/counters.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "compile/fetch.h"
#include "compile/finish/handoff.h"
#include "compile/finish/history.h"
#include "compile/hit.h"
#include "compile/miss.h"
#include "compile/native/parameter_types.h"

#include <stdio.h>

/* One call of build_run(). */
struct build_state {
    const struct plan *plan;
    const struct settings *settings;
    const struct given_handles *given;
    struct built *built;
    struct error *error;
    double start;
    bool may_write; /* by the settings */
    struct store store;
    struct lock lock; /* on compiling the plan's first key */
    struct hit hit;
};

static void set_reason(const struct build_state *build, const char *reason)
{
    buffer_truncate(&build->built->reason, 0);
    buffer_add_text(&build->built->reason, reason);
}

/* A folder that cannot be used gives a warning, and becomes the build's reason. */
static bool open_store(struct build_state *build)
{
    struct error error = {0};
    if (!store_open(&build->store, build->settings,
                    build->may_write ? STORE_CREATE : STORE_AS_FOUND, &error))
        return true;
    log_warning(&build->settings->log, "builds are not %s: %s",
                build->settings->readonly_dirs[0] ? "stored" : "cached", error_text(&error));
    set_reason(build, error_text(&error));
    error_clear(&error);
    return false;
}

static bool can_write(const struct build_state *build)
{
    return build->may_write && build->store.folder >= 0;
}

static enum hit_access access_of(const struct build_state *build)
{
    return can_write(build) ? HIT_MAINTAIN : HIT_READ_ONLY;
}

static bool look_in_own_folder(struct build_state *build)
{
    return build->settings->cache != KILN_CACHE_REFRESH &&
           hit_load(&build->hit, build->plan, &build->store, access_of(build), NULL, build->built);
}

static bool look_in_readonly_folders(struct build_state *build)
{
    if (build->settings->cache == KILN_CACHE_REFRESH)
        return false;
    bool found = false;
    struct bytes rest = bytes_of(build->settings->readonly_dirs);
    for (struct bytes folder; !found && bytes_split(&rest, ':', &folder);) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%.*s", BYTES_FORMAT(folder));
        struct store store;
        struct error error = {0};
        if (store_open_other(&store, path, build->settings, &error))
            log_warning(&build->settings->log, "a read-only folder is not used: %s",
                        error_text(&error));
        found = hit_load(&build->hit, build->plan, &store, HIT_READ_ONLY, NULL, build->built);
        store_close(&store);
        error_clear(&error);
    }
    return found;
}

static bool look_in_remote_store(struct build_state *build)
{
    return fetch_and_load(&build->hit, build->plan, &build->store, access_of(build), build->built);
}

/* PoCL compiles a kernel at its first launch, in every process that gets there before one has
 * finished. So a build that comes just after another lets that one's process launch first. */
static void await_first_launches(const struct build_state *build)
{
    const double head_start = 1;
    const struct digest *key = &build->plan->items[0].key;
    for (double start = clock_now();
         build->may_write && clock_now() - start < build->settings->lock_wait &&
         clock_now() - start < head_start && lock_is_held(&build->store, LOCK_HOLD, key) &&
         entry_pending_seconds(&build->store, key) < head_start;)
        clock_pause(start);
}

static void begin_miss(struct build_state *build)
{
    const char *reason = HISTORY_NO_ENTRY;
    /* A pending entry has been compiled before, so the driver's own cache has it, and other builds
     * gain nothing by waiting for this one. */
    if (entry_state(&build->store, &build->plan->items[0].key) == ENTRY_PENDING) {
        reason = "its entry is not finished yet";
        lock_release(&build->lock);
        await_first_launches(build);
    }
    build->built->outcome = KILN_MISS;
    if (build->settings->cache == KILN_CACHE_REFRESH)
        buffer_add_text(&build->built->reason, "the cache is set to refresh");
    else if (!build->built->reason.size)
        set_reason(build, reason);
}

/* Returns what miss_compile() does. The folder is opened again afterwards: a compile is long, and
 * meanwhile the folder may be deleted, or another thread may close every descriptor. */
static const char *compile(struct build_state *build)
{
    bool was_open = build->store.folder >= 0;
    store_close(&build->store);
    const char *mismatch = miss_compile(build->plan, build->given, build->built, build->error);
    if (was_open)
        open_store(build);
    return mismatch;
}

/* Whether the folder has an entry that needs no finisher. */
static bool is_complete(const struct build_state *build, const struct digest *key)
{
    struct buffer file = {0};
    struct entry entry;
    bool has_all = !store_read(&build->store, AREA_ENTRIES, key, &file) &&
                   !entry_decode(buffer_bytes(&file), key, &entry) &&
                   !(plan_wanted_flags(build->plan) & ~entry.flags);
    buffer_free(&file);
    return has_all;
}

static void store_and_schedule(const struct build_state *build)
{
    const struct plan *plan = build->plan;
    struct handoff **handoffs = &build->built->handoffs;
    for (size_t i = 0; i < plan->backend->target_count && can_write(build); i++) {
        struct entry draft = miss_draft(plan, i, build->built);
        const struct digest *key = &plan->items[i].key;
        if (plan->items[i].repeats ||
            !miss_store(plan, i, &build->store, build->built->program, draft))
            continue;
        if (is_complete(build, key))
            handoff_add_finished(handoffs, plan, &build->store, key, bytes_of(""));
        else
            handoff_add_pending(handoffs, plan, &build->store, &draft);
    }
}

/* An entry that gave a hit may still lack its trial load or its machine code. */
static void schedule_after_hit(const struct build_state *build, size_t index)
{
    const struct plan *plan = build->plan;
    const struct hit_item *item = &build->hit.items[index];
    const struct digest *key = &plan->items[index].key;
    struct handoff **handoffs = &build->built->handoffs;
    if (!(plan_wanted_flags(plan) & ~item->entry.flags))
        handoff_add_finished(handoffs, plan, &build->store, key, buffer_bytes(&item->binary));
    else if (entry_state(&build->store, key) != ENTRY_FAILED)
        handoff_add_pending(handoffs, plan, &build->store, &item->entry);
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

/* Tells the trace, the folder's counters and the log. */
static void report(const struct build_state *build)
{
    static const struct {
        const char *word;
        enum counter counter;
    } outcomes[] = {[KILN_MISS] = {"miss", COUNTER_MISSES},
                    [KILN_HIT] = {"hit", COUNTER_HITS},
                    [KILN_BYPASS] = {"bypass", COUNTER_BYPASSED}};
    const struct built *built = build->built;
    double seconds = clock_now() - build->start;
    build_trace(build->settings,
                (struct trace_span){
                    .name = build->plan->request->name,
                    .start = build->start,
                    .seconds = seconds,
                    .outcome = build->error->code ? "failed" : outcomes[built->outcome].word,
                    .reason = built->outcome == KILN_HIT ? NULL : buffer_text(&built->reason)});
    if (can_write(build)) {
        struct counters amounts = {0};
        amounts.values[outcomes[built->outcome].counter] = 1;
        amounts.values[COUNTER_MICROSECONDS_SAVED] =
            (uint64_t)(build_seconds_saved(built, seconds) * 1e6);
        amounts.values[COUNTER_REMOTE_HITS] = built->is_remote;
        counters_add(&build->store, &amounts);
    }
    if (build->settings->log.level < KILN_LOG_INFO)
        return;
    const char *form = built->is_machine_code ? "loaded machine code" : "loaded the binary";
    log_info(&build->settings->log, "%s: %.*s: %s%s (%.1f ms, key %.12s)",
             outcomes[built->outcome].word, BYTES_FORMAT(build->plan->request->name),
             built->outcome == KILN_HIT ? form : buffer_text(&built->reason),
             built->is_remote ? " from the team's remote store" : "", seconds * 1e3,
             digest_name(&build->plan->items[0].key).text);
}

/* A link looks up the types of kernel parameters in the sources that its inputs came from. */
static void note_origin(const struct build_state *build)
{
    if (build->plan->request->step != STEP_LINK) {
        if (!build->plan->request->is_il)
            parameter_types_write_origin(build->plan, &build->built->origin);
    } else if (build->given && build->given->objects.size) {
        buffer_add(&build->built->origin, build->given->objects);
    }
}

/* Every build ends here, whatever its outcome. */
static cl_int end_build(struct build_state *build)
{
    const struct built *built = build->built;
    lock_release(&build->lock);
    if (built->outcome != KILN_HIT && !build->error->code && can_write(build))
        history_record(build->plan, &build->store, built->outcome, buffer_bytes(&built->reason),
                       buffer_bytes(&built->signatures));
    if (!request_is_executable(build->plan->request) && !given_is_foreign(build->given))
        note_origin(build);
    report(build);
    store_close(&build->store);
    return build->error->code;
}

static cl_int end_with_hit(struct build_state *build)
{
    for (size_t i = 0; i < build->hit.count && build->hit.access == HIT_MAINTAIN; i++)
        if (!build->plan->items[i].repeats)
            schedule_after_hit(build, i);
    hit_free(&build->hit);
    return end_build(build);
}

/* Compiles without the cache. A NULL `reason` keeps the one that is set. */
static cl_int end_with_bypass(struct build_state *build, const char *reason)
{
    if (reason)
        set_reason(build, reason);
    build->built->outcome = KILN_BYPASS;
    compile(build);
    return end_build(build);
}

cl_int build_run(const struct plan *plan, const struct given_handles *given, struct built *built,
                 struct error *error)
{
    const struct settings *settings = plan->backend->settings;
    struct build_state build = {plan,
                                settings,
                                given,
                                built,
                                error,
                                .start = clock_now(),
                                .may_write = settings_allow_writing(settings),
                                .store.folder = -1,
                                .lock.file = -1};
    if (settings->cache == KILN_CACHE_OFF)
        return end_with_bypass(&build, "the cache is off");
    bool has_store = open_store(&build);

    /* The key is the plan's. It is of use only if it covers all that decides the code. */
    if (plan->driver_bypass_reason.size)
        return end_with_bypass(&build, plan->driver_bypass_reason.data);
    if (plan_bypass_reason(plan))
        return end_with_bypass(&build, plan_bypass_reason(plan));

    /* Look up. Without a folder of our own, there is nothing to lock or to store in. */
    if (look_in_own_folder(&build) || look_in_readonly_folders(&build))
        return end_with_hit(&build);
    if (!has_store)
        return look_in_remote_store(&build) ? end_with_hit(&build) : end_with_bypass(&build, NULL);

    /* Lock, and look again, because the lock's last holder may have stored the entry. */
    if (build.may_write) {
        lock_take(&build.lock, &build.store, LOCK_COMPILE, &plan->items[0].key,
                  settings->lock_wait);
        if (look_in_own_folder(&build))
            return end_with_hit(&build);
    }
    if (look_in_remote_store(&build))
        return end_with_hit(&build);

    /* Compile. */
    begin_miss(&build);
    const char *mismatch = compile(&build);
    if (error->code || !build.may_write)
        return end_build(&build);

    /* Store, and schedule the rest. */
    if (mismatch)
        buffer_format(&built->reason, "; not stored: %s", mismatch);
    else
        store_and_schedule(&build);
    return end_build(&build);
}

void build_free(const cl_icd_dispatch *cl, struct built *built)
{
    handoff_release(&built->handoffs, HANDOFF_AS_SET, NULL);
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
