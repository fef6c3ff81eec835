/* Opening and closing a kiln, and the raw handles inside it. */
#ifndef KILN_OPEN_H
#define KILN_OPEN_H

#include <kiln/device.h>

/* Opens the best device with the default cache, or what `options` ask for. Thread-safe. No device
 * that matches is CL_DEVICE_NOT_FOUND, and a wrong option or variable CL_INVALID_VALUE. Returns
 * NULL on failure; kiln_status(NULL) and kiln_error(NULL) then say why, and every other call does
 * nothing, so the check can wait until the end. */
KILN_API kiln *kiln_open(const kiln_options *options);

/* A kiln for another thread; call this on the thread of `k`. It shares the context, the built
 * programs, the registered sources and the settings, and has its own queue, kernels, error and
 * profile. Buffers, programs and events of either may be used in the other while their owner keeps
 * them. The two can be closed in any order. On failure it returns NULL, and the reason is both on
 * `k` and in kiln_error(NULL). */
KILN_API kiln *kiln_sibling(kiln *k);

/* Fails the kiln's user events that are still open, waits for the work on all its queues, then
 * releases everything that it owns. It works after a failure, and on NULL. */
KILN_API void kiln_close(kiln *k);

/* Gives back, before the kiln closes, a handle that it returned. A handle that was returned
 * several times stays valid until it is released as often. It works after a failure, and NULL is
 * ignored. A handle that this kiln does not own is CL_INVALID_VALUE, and is left alone. */
KILN_API cl_int kiln_release(kiln *k, const void *handle);

/* Waits until the work on all the kiln's queues is done. It fails if a command did that had to
 * wait for an event, unless an error handler (kiln/event.h) took that failure. It waits after a
 * failure too, so the host memory of asynchronous commands is free when it returns. */
KILN_API cl_int kiln_wait(kiln *k);

/* Sends the work on all the kiln's queues to the devices, and does not wait. It is needed only
 * before the host turns to other work: waiting for a command does it too. */
KILN_API cl_int kiln_flush(kiln *k);

/* Borrowed handles, valid until the kiln closes. They answer after a failure too, and give NULL
 * for a NULL kiln. */
KILN_API cl_context kiln_context(const kiln *k);
KILN_API cl_command_queue kiln_queue(const kiln *k); /* the active one, valid until released */
KILN_API cl_device_id kiln_device(const kiln *k);    /* the queue's */

/* What is known of kiln_device(); valid until the kiln closes, and NULL only for a NULL kiln. */
KILN_API const kiln_device_info *kiln_device_describe(const kiln *k);

/* The kiln's devices, best first, followed by NULL; valid until it closes. A NULL kiln has none.
 * These never fail. */
KILN_API const kiln_device_info *const *kiln_device_list(const kiln *k);
KILN_API size_t kiln_device_count(const kiln *k);

#endif
