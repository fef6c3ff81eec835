/* Callbacks that run exactly once, and never after their kiln has closed. */
#ifndef RUNTIME_QUEUE_CALLBACK_H
#define RUNTIME_QUEUE_CALLBACK_H

#include "runtime/queue/watch.h"

/* Runs the callback unless the driver has, and frees it. Returns false, and does neither, if a
 * glance finds it running. */
bool callback_end(struct callback *callback, enum watch_patience patience);

#endif
