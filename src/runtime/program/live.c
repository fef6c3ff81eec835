/* The in-memory cache of a context's built programs. */
#include "runtime/program/live.h"

#include "compile/native/loader.h"

#include <stdlib.h>

#define DEFAULT_LIMIT 64

static void destroy_all(struct live_program *list)
{
    struct live_program *program, *next;
    LL_FOREACH_SAFE (list, program, next) {
        build_free(&loader_dispatch, &program->built);
        ARRAY_FREE(&program->targets);
        ARRAY_FREE(&program->keys);
        free(program);
    }
}

/* The functions down to the next comment need the lock. */

static void stop_sharing(struct live_cache *cache, struct live_program *program)
{
    if (program->is_shared && cache->by_key)
        HASH_DELETE(hh, cache->by_key, program);
    program->is_shared = false;
}

static void forget(struct live_cache *cache, struct live_program *program,
                   struct live_program **unwanted)
{
    stop_sharing(cache, program);
    if (program->by_handle.tbl && cache->by_handle)
        HASH_DELETE(by_handle, cache->by_handle, program);
    LL_PREPEND(*unwanted, program);
}

static void remove_from_idle(struct live_cache *cache, struct live_program *program)
{
    DL_DELETE(cache->idle, program);
    cache->idle_count--;
}

static void evict(struct live_cache *cache, struct live_program **unwanted)
{
    while (cache->idle && cache->idle_count > cache->limit) {
        struct live_program *oldest = cache->idle;
        remove_from_idle(cache, oldest);
        forget(cache, oldest, unwanted);
    }
}

static struct live_program *use(struct live_cache *cache, struct live_program *program)
{
    if (program && program->users++ == 0)
        remove_from_idle(cache, program);
    return program;
}

static struct handoff *take_handoffs(struct live_program *program)
{
    struct handoff *handoffs = program->built.handoffs;
    program->built.handoffs = NULL;
    return handoffs;
}

/* If another thread is building the same program, waits for its result. */
static struct live_program *find_built(struct live_cache *cache, const struct digest *key)
{
    for (;;) {
        struct live_program *program;
        HASH_FIND(hh, cache->by_key, key, sizeof *key, program);
        if (!program || !program->is_building)
            return use(cache, program);
        pthread_cond_wait(&cache->build_ended, &cache->mutex);
    }
}

/* The rest take the lock themselves. */

void live_cache_init(struct live_cache *cache)
{
    *cache = (struct live_cache){.limit = DEFAULT_LIMIT};
    pthread_mutex_init(&cache->mutex, NULL);
    pthread_cond_init(&cache->build_ended, NULL);
}

void live_cache_set_limit(struct live_cache *cache, size_t limit)
{
    struct live_program *unwanted = NULL;
    pthread_mutex_lock(&cache->mutex);
    cache->limit = limit;
    evict(cache, &unwanted);
    pthread_mutex_unlock(&cache->mutex);
    destroy_all(unwanted);
}

void live_cache_free(struct live_cache *cache)
{
    live_cache_set_limit(cache, 0);
    pthread_mutex_destroy(&cache->mutex);
    pthread_cond_destroy(&cache->build_ended);
}

/* The key of a live program. It includes the device handles, since identical devices have equal
 * entry keys. It includes the cache settings too, so that a kiln that must fill a cache folder does
 * not get a program that was built without storing it there. */
static bool key_of(const struct plan *plan, struct digest *key)
{
    const struct settings *settings = plan->backend->settings;
    struct buffer all = {0};
    buffer_format(&all, "%d %s", (int)settings->cache, settings->cache_dir);
    for (size_t i = 0; i < plan->backend->target_count; i++) {
        buffer_add(&all, digest_bytes(&plan->items[i].key));
        buffer_append(&all, &plan->backend->targets[i]->device, sizeof(cl_device_id));
    }
    *key = digest_of(buffer_bytes(&all));
    bool made = !all.failed;
    buffer_free(&all);
    return made;
}

static void build(struct live_cache *cache, const struct live_request *request,
                  struct live_answer *answer, struct error *error)
{
    struct live_program *program = answer->program, *unwanted = NULL;
    build_run(request->plan, request->given, &program->built, error);
    const struct backend *backend = request->plan->backend;
    for (size_t i = 0; i < backend->target_count; i++) {
        ARRAY_PUSH(&program->targets, backend->targets[i]);
        ARRAY_PUSH(&program->keys, request->plan->items[i].key);
    }

    pthread_mutex_lock(&cache->mutex);
    program->is_building = false;
    if (!program->built.matches_plan)
        stop_sharing(cache, program);
    if (!error->code) {
        HASH_ADD(by_handle, cache->by_handle, built.program, sizeof(cl_program), program);
    } else {
        forget(cache, program, &unwanted);
        answer->program = NULL;
        answer->failed_logs = program->built.logs;
        program->built.logs = (struct buffer){0};
    }
    pthread_cond_broadcast(&cache->build_ended);
    pthread_mutex_unlock(&cache->mutex);
    destroy_all(unwanted);
}

struct live_answer live_get(struct live_cache *cache, const struct live_request *request,
                            struct error *error)
{
    struct digest key = {0};
    bool shares = !request->is_private && !plan_bypass_reason(request->plan) &&
                  !request->plan->driver_bypass_reason.size && key_of(request->plan, &key);

    pthread_mutex_lock(&cache->mutex);
    struct live_program *program = shares ? find_built(cache, &key) : NULL;
    bool was_live = program != NULL;
    if (!was_live && (program = calloc(1, sizeof *program))) {
        *program = (struct live_program){.key = key, .users = 1, .is_building = true};
        if (shares)
            HASH_ADD(hh, cache->by_key, key, sizeof key, program);
        program->is_shared = TABLE_ADDED(program);
    }
    pthread_mutex_unlock(&cache->mutex);

    struct live_answer answer = {.program = program, .was_live = was_live};
    if (!program)
        error_out_of_memory(error);
    else if (!was_live)
        build(cache, request, &answer, error);
    return answer;
}

struct live_program *live_find(struct live_cache *cache, cl_program handle)
{
    struct live_program *program;
    pthread_mutex_lock(&cache->mutex);
    HASH_FIND(by_handle, cache->by_handle, &handle, sizeof handle, program);
    use(cache, program);
    pthread_mutex_unlock(&cache->mutex);
    return program;
}

struct live_program *live_adopt(struct live_cache *cache, struct built *built)
{
    struct live_program *program = calloc(1, sizeof *program);
    if (!program) {
        build_free(&loader_dispatch, built);
        return NULL;
    }
    *program = (struct live_program){.built = *built, .users = 1};
    pthread_mutex_lock(&cache->mutex);
    HASH_ADD(by_handle, cache->by_handle, built.program, sizeof(cl_program), program);
    pthread_mutex_unlock(&cache->mutex);
    return program;
}

static void leave(struct live_cache *cache, struct live_program *program,
                  enum live_leave_reason reason, const struct log *log)
{
    struct live_program *unwanted = NULL;
    struct handoff *handoffs = NULL;
    pthread_mutex_lock(&cache->mutex);
    if (--program->users == 0) {
        if (reason == LIVE_DONE)
            handoffs = take_handoffs(program);
        if (program->is_shared) {
            DL_APPEND(cache->idle, program);
            cache->idle_count++;
            evict(cache, &unwanted);
        } else {
            forget(cache, program, &unwanted);
        }
    }
    pthread_mutex_unlock(&cache->mutex);
    handoff_release(&handoffs, HANDOFF_AS_SET, log);
    destroy_all(unwanted);
}

void live_leave(struct live_cache *cache, struct live_program *program,
                enum live_leave_reason reason)
{
    leave(cache, program, reason, NULL);
}

void live_let_go(struct live_cache *cache, struct live_program *program, const struct log *log)
{
    leave(cache, program, LIVE_DONE, log);
}

void live_finish(struct live_cache *cache, struct live_program *program,
                 const struct settings *settings)
{
    pthread_mutex_lock(&cache->mutex);
    struct handoff *handoffs = take_handoffs(program);
    pthread_mutex_unlock(&cache->mutex);
    if (!handoffs)
        handoff_await_keys(settings, program->keys.items, program->keys.count, HANDOFF_NOW);
    handoff_release(&handoffs, HANDOFF_NOW, &settings->log);
}
