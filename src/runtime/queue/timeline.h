/* A kiln's commands on the trace: one track a queue, on the host's clock. */
#ifndef RUNTIME_QUEUE_TIMELINE_H
#define RUNTIME_QUEUE_TIMELINE_H

#include "runtime/queue/profile.h"

/* If the kiln traces, keeps Kiln's layer from tracing the same queue. A queue without profiling
 * stays with the layer, which alone can time it. */
void timeline_claim(const kiln *k, cl_command_queue queue);

void timeline_add(kiln *k, const struct monitored_event *command, struct timing timing);

/* Writes what was added. A failure is only a warning, since the commands themselves worked. */
void timeline_flush(kiln *k);

/* Drops the track of a queue whose address may be used again; or all tracks, for NULL. */
void timeline_forget(kiln *k, cl_command_queue queue);

#endif
