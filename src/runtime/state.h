/* The definition of a kiln, and the functions that record a failure on it. The first failure
 * sticks: later operations do nothing until it is cleared. */
#ifndef RUNTIME_STATE_H
#define RUNTIME_STATE_H

#include "base/settings.h"
#include "base/sized.h"
#include "runtime/fork.h"
#include "runtime/queue/first_launch.h"
#include "runtime/queue/monitor_state.h"

#include <kiln/kiln.h>

struct kiln {
    struct error error;
    struct context *context;
    cl_command_queue queue;           /* the active one */
    const kiln_device_info *device;   /* the queue's */
    const kiln_device_info **devices; /* followed by NULL; the context owns them */
    size_t device_count;
    bool monitors_all; /* every command needs an event */
    struct launch_history launches;

    struct owned *owned; /* by handle, oldest first */
    struct recent_handle {
        const void *handle;
        struct owned *owned;
    } recent[64]; /* a direct-mapped cache of that table */

    struct kernel *kernels;            /* by what they were looked up with */
    struct kernel *recent_kernels[32]; /* a cache of that table, by the names' addresses */
    struct kernel *idle_kernels;       /* least recently used first */
    size_t idle_kernel_count;
    size_t kernel_limit;
    struct buffer lookup_key; /* reused, so that a lookup allocates nothing */

    cl_command_queue first_queue; /* on devices[0] */
    struct queue *queues;         /* the others */
    ARRAY(cl_event) wait_list;    /* reused, so that a command allocates nothing */
    struct event_monitor monitor;
    struct {
        struct profile_entry *entries;
        ARRAY(const kiln_profile_row *) rows; /* what kiln_profile() last returned */
        struct buffer text;                   /* and kiln_profile_text() */
    } profile;
    struct {
        struct queue_track *tracks;
        struct buffer events; /* not yet written */
    } timeline;

    struct {
        struct pool_block *blocks;
        bool has_limit;
        uint64_t limit;
    } pool;

    struct attachment *attachments;
    struct settings settings;
};

/* The code for work that is skipped because `k` has failed or is unusable. */
cl_int state_skipped(const kiln *k);

/* Operations that also work on a failed kiln, such as releasing, begin with this. */
static inline bool state_is_unusable(const kiln *k)
{
    return !k || fork_has_lost_drivers;
}

/* Every operation begins with this, and does nothing unless it gives CL_SUCCESS. */
static inline cl_int state_check(const kiln *k)
{
    return !state_is_unusable(k) && !k->error.code ? CL_SUCCESS : state_skipped(k);
}

/* These record a failure of `operation` on the kiln, or on the thread if `k` is NULL, and return
 * its code. The last two do nothing if there is no failure. state_report() clears `cause`. */
PRINTF_LIKE(4, 5)
cl_int state_fail(kiln *k, const char *operation, cl_int code, const char *format, ...);
cl_int state_out_of_memory(kiln *k, const char *operation);
cl_int state_report(kiln *k, const char *operation, struct error *cause);
cl_int state_check_call(kiln *k, const char *operation, cl_int code, const char *function);

/* As sized_read(), and reports a failure as one of `operation`. */
cl_int state_read_sized(kiln *k, const char *operation, void *own, size_t own_size,
                        const void *given, size_t first_size);

#endif
