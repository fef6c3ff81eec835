/* Callbacks that run exactly once, and never after their kiln has closed.
 *
 * A driver may call late or never, and cannot be told to forget a callback. So it gets a number in
 * place of a pointer, and whoever first takes that number out of the table makes the call. */
#include "runtime/queue/callback.h"

#include "base/table.h"
#include "runtime/queue/event_status.h"

#include <pthread.h>
#include <stdlib.h>

struct callback {
    UT_hash_handle hh;
    uintptr_t number;
    cl_event event;
    kiln_event_function *function;
    void *user_data;
    bool has_returned;
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static pthread_cond_t one_returned = PTHREAD_COND_INITIALIZER;
static struct callback *unclaimed;
static uintptr_t last_number;

static bool enter(struct callback *callback)
{
    pthread_mutex_lock(&mutex);
    callback->number = ++last_number;
    HASH_ADD(hh, unclaimed, number, sizeof callback->number, callback);
    bool is_added = TABLE_ADDED(callback);
    pthread_mutex_unlock(&mutex);
    return is_added;
}

static struct callback *claim(uintptr_t number)
{
    struct callback *callback;
    pthread_mutex_lock(&mutex);
    HASH_FIND(hh, unclaimed, &number, sizeof number, callback);
    if (callback)
        HASH_DELETE(hh, unclaimed, callback);
    pthread_mutex_unlock(&mutex);
    return callback;
}

static void run_unless_claimed(uintptr_t number)
{
    struct callback *callback = claim(number);
    if (!callback)
        return;
    callback->function(callback->event, event_status(callback->event), callback->user_data);
    pthread_mutex_lock(&mutex);
    callback->has_returned = true;
    pthread_cond_broadcast(&one_returned);
    pthread_mutex_unlock(&mutex);
}

/* `status` is ignored: PoCL 3.1 passes CL_COMPLETE for an event that had failed already. */
static void CL_CALLBACK on_end(cl_event event, cl_int status, void *number)
{
    (void)event;
    (void)status;
    run_unless_claimed((uintptr_t)number);
}

bool callback_end(struct callback *callback, bool waits)
{
    run_unless_claimed(callback->number);
    pthread_mutex_lock(&mutex);
    while (waits && !callback->has_returned)
        pthread_cond_wait(&one_returned, &mutex);
    bool has_returned = callback->has_returned;
    pthread_mutex_unlock(&mutex);
    if (has_returned)
        free(callback);
    return has_returned;
}

cl_int callback_register(cl_event event, kiln_event_function *function, void *user_data,
                         struct callback **registered)
{
    struct callback *callback = malloc(sizeof *callback);
    if (callback)
        *callback = (struct callback){.event = event, .function = function, .user_data = user_data};
    if (!callback || !enter(callback)) {
        free(callback);
        return CL_OUT_OF_HOST_MEMORY;
    }
    /* NOLINTNEXTLINE(performance-no-int-to-ptr): it is never used as a pointer. */
    cl_int status = clSetEventCallback(event, CL_COMPLETE, on_end, (void *)callback->number);
    if (status)
        free(claim(callback->number));
    else
        *registered = callback;
    return status;
}
