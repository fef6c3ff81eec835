/* The state that all kilns on one cl_context share, and the process-wide registry of contexts. */
#ifndef RUNTIME_CONTEXT_H
#define RUNTIME_CONTEXT_H

#include "compile/key/target.h"
#include "driver/query.h"
#include "runtime/program/key_table.h"
#include "runtime/program/live.h"

#include <kiln/device.h>

struct context {
    /* These never change. The handle is retained, so its address cannot be reused meanwhile. */
    cl_context handle;
    const kiln_device_info *const *devices;
    struct target *targets; /* by device index; a sub-device has the index of its root device */

    /* Each of these has its own lock. */
    struct live_cache programs;
    struct key_table keys;

    pthread_mutex_t mutex; /* guards the next three */
    struct registered_source *sources;
    struct memory *memories;     /* memory/memory.h */
    struct mapped_range *mapped; /* memory/mapped.h */

    /* Guarded by the registry's lock. */
    struct context *prev, *next;
    size_t users;
    bool is_kept; /* stays alive with no users, for kiln_build() and kiln_open_shared() */
};

/* Finds or makes the state for a handle, and counts one more user until context_leave(). Returns
 * NULL on failure. `listed` is NULL, or the devices that the context was made from, which is needed
 * because PoCL's contexts do not list their sub-devices. */
struct context *context_use(cl_context handle, const device_ids *listed, struct error *error);
void context_leave(struct context *context);

void context_keep(struct context *context);

/* Stops keeping one context, or all for NULL. */
void context_purge(cl_context handle);
void context_set_keep_limit(size_t limit);

enum registration {
    REGISTER_NEW, /* fails if the name stands for another text */
    REGISTER_REPLACEMENT
};
cl_int context_register(struct context *context, const char *name, const char *source,
                        enum registration registration, struct error *error);

/* Appends the registered text. Returns false if there is none. */
bool context_copy_source(struct context *context, const char *name, struct buffer *source);

#endif
