/* The state that belongs to a cl_context, and the process-wide registry that finds it. */
#include "runtime/context.h"

#include "compile/native/loader.h"
#include "runtime/device/device.h"
#include "runtime/device/partition.h"
#include "runtime/fork.h"

#include <stdlib.h>

#define DEFAULT_KEEP_LIMIT 8

struct registered_source {
    UT_hash_handle hh;
    const char *source; /* follows the name */
    char name[];
};

static pthread_mutex_t registry_mutex = PTHREAD_MUTEX_INITIALIZER;
static struct context *contexts; /* least recently kept first */
static size_t keep_limit = DEFAULT_KEEP_LIMIT;

static void destroy(struct context *context)
{
    live_cache_free(&context->programs);
    key_table_free(&context->keys);
    struct registered_source *source = context->sources;
    HASH_CLEAR(hh, context->sources);
    for (struct registered_source *next; source; source = next) {
        next = source->hh.next;
        free(source);
    }
    for (size_t i = 0; context->targets && context->devices[i]; i++)
        target_free(&context->targets[i]);
    free(context->targets);
    kiln_devices_free(context->devices);
    pthread_mutex_destroy(&context->mutex);
    clReleaseContext(context->handle);
    free(context);
}

/* Gives each sub-device the index of its root device. They share one target, since a program built
 * for a device runs on all its sub-devices. */
static void refer_parts_to_wholes(const kiln_device_info *const *devices)
{
    for (size_t i = 0; devices[i]; i++) {
        const kiln_device_info *whole = device_find(devices, partition_root(devices[i]->id));
        if (whole)
            ((kiln_device_info *)devices[i])->index = whole->index;
    }
}

static void describe_devices(struct context *context, const device_ids *listed, struct error *error)
{
    context->devices =
        listed ? device_describe_all(listed, error) : device_list(context->handle, error);
    if (!context->devices)
        return;
    refer_parts_to_wholes(context->devices);
    size_t count = device_count(context->devices);
    if (count == 0 || count > MOST_TARGETS)
        error_set(error, CL_INVALID_CONTEXT, "the context has %zu usable devices, not 1 to %d",
                  count, MOST_TARGETS);
    else if (!(context->targets = calloc(count, sizeof *context->targets)))
        error_out_of_memory(error);
    for (size_t i = 0; context->targets && i < count && !error->code; i++)
        target_describe(&context->targets[i], &loader_dispatch, context->devices[i]->id, error);
}

static struct context *create(cl_context handle, const device_ids *listed, struct error *error)
{
    struct context *context = calloc(1, sizeof *context);
    if (!context || error_check(error, clRetainContext(handle), "clRetainContext")) {
        error_out_of_memory(error);
        free(context);
        return NULL;
    }
    context->handle = handle;
    pthread_mutex_init(&context->mutex, NULL);
    live_cache_init(&context->programs);
    key_table_init(&context->keys);
    describe_devices(context, listed, error);
    if (!error->code)
        return context;
    destroy(context);
    return NULL;
}

struct context *context_use(cl_context handle, const device_ids *listed, struct error *error)
{
    struct context *context;
    if (fork_check(error))
        return NULL;
    pthread_mutex_lock(&registry_mutex);
    DL_SEARCH_SCALAR(contexts, context, handle, handle);
    if (!context && (context = create(handle, listed, error)))
        DL_APPEND(contexts, context);
    if (context)
        context->users++;
    pthread_mutex_unlock(&registry_mutex);
    return context;
}

/* Applies the limit on kept contexts and unlocks the registry. Unused contexts are destroyed
 * outside the lock, because that may wait for the driver or the finisher. */
static void evict_and_unlock(void)
{
    struct context *context, *next, *unwanted = NULL;
    size_t kept = 0;
    DL_FOREACH (contexts, context)
        kept += context->is_kept;
    DL_FOREACH_SAFE (contexts, context, next) {
        if (context->is_kept && kept > keep_limit) {
            context->is_kept = false;
            kept--;
        }
        if (!context->is_kept && context->users == 0) {
            /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the list. */
            DL_DELETE(contexts, context);
            LL_PREPEND(unwanted, context);
        }
    }
    pthread_mutex_unlock(&registry_mutex);
    LL_FOREACH_SAFE (unwanted, context, next)
        destroy(context);
}

void context_leave(struct context *context)
{
    pthread_mutex_lock(&registry_mutex);
    context->users--;
    evict_and_unlock();
}

void context_keep(struct context *context)
{
    pthread_mutex_lock(&registry_mutex);
    context->is_kept = true;
    DL_DELETE(contexts, context);
    DL_APPEND(contexts, context);
    evict_and_unlock();
}

void context_purge(cl_context handle)
{
    struct context *context;
    if (fork_has_lost_drivers)
        return;
    pthread_mutex_lock(&registry_mutex);
    DL_FOREACH (contexts, context)
        if (!handle || context->handle == handle)
            context->is_kept = false;
    evict_and_unlock();
}

void context_set_keep_limit(size_t limit)
{
    if (fork_has_lost_drivers)
        return;
    pthread_mutex_lock(&registry_mutex);
    keep_limit = limit ? limit : DEFAULT_KEEP_LIMIT;
    evict_and_unlock();
}

static void add_source(struct context *context, const char *name, const char *text,
                       struct error *error)
{
    size_t name_size = strlen(name) + 1, text_size = strlen(text) + 1;
    struct registered_source *source = calloc(1, sizeof *source + name_size + text_size);
    if (source) {
        memcpy(source->name, name, name_size);
        source->source = memcpy(source->name + name_size, text, text_size);
        HASH_ADD_KEYPTR(hh, context->sources, source->name, name_size - 1, source);
    }
    if (!source || !TABLE_ADDED(source)) {
        free(source);
        error_out_of_memory(error);
    }
}

cl_int context_register(struct context *context, const char *name, const char *source,
                        enum registration registration, struct error *error)
{
    struct registered_source *known;
    pthread_mutex_lock(&context->mutex);
    HASH_FIND(hh, context->sources, name, strlen(name), known);
    if (!known || registration == REGISTER_REPLACEMENT)
        add_source(context, name, source, error);
    else if (strcmp(known->source, source) != 0)
        error_set(error, CL_INVALID_VALUE,
                  "another source is registered as '%s' on this context; kiln_reload replaces it",
                  name);
    if (known && registration == REGISTER_REPLACEMENT && !error->code) {
        HASH_DELETE(hh, context->sources, known);
        free(known);
    }
    pthread_mutex_unlock(&context->mutex);
    return error->code;
}

bool context_copy_source(struct context *context, const char *name, struct buffer *source)
{
    const struct registered_source *known;
    pthread_mutex_lock(&context->mutex);
    HASH_FIND(hh, context->sources, name, strlen(name), known);
    if (known)
        buffer_add_text(source, known->source);
    pthread_mutex_unlock(&context->mutex);
    return known != NULL;
}
