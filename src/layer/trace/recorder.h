/* The recorder keeps the application's queues, its pending commands, and the trace spans that are
 * not yet in the file.
 *
 * A command is normally recorded from the driver's callback. But some drivers call back only after
 * a wait has returned, and PoCL 3.1 never does for a failure. So the recorder also retains each
 * event, and polls it wherever the application may learn that it has ended. At exit it then only
 * has to write.
 *
 * Thread-safe. No OpenCL function is called under the recorder's lock. */
#ifndef LAYER_TRACE_RECORDER_H
#define LAYER_TRACE_RECORDER_H

#include "compile/native/track.h"

/* Longer than any list that names each known property once. */
#define QUEUE_LIST_CAPACITY 32

struct queue_facts {
    bool is_traced;
    bool hides_profiling; /* the layer turned it on, and the program did not ask for it */

    /* The property list as the program gave it, if the driver got another. */
    bool has_other_list;
    size_t list_count;
    cl_queue_properties list[QUEUE_LIST_CAPACITY];
};

/* Starts with no queues and no commands. Returns false, after a warning, if the trace cannot be
 * written. */
bool recorder_open(void);

/* Writes what is left. From then on only the calling thread writes, and it does so at once. */
void recorder_write_at_exit(void);

/* Writes what is left and gives up on pending commands. When it returns, the drivers' callbacks no
 * longer call OpenCL, so the loader may be unloaded. */
void recorder_close(void);

/* A queue is remembered until another has its address, since its events may outlive the program's
 * last reference. Returns false if memory runs out. */
bool recorder_add_queue(cl_command_queue handle, const struct queue_facts *facts);

/* All zeros for an unknown queue. */
struct queue_facts recorder_queue(cl_command_queue handle);
void recorder_stop_tracing(cl_command_queue handle);

/* Takes over one reference to the event. The span starts just before the command was enqueued. */
void recorder_add_command(cl_command_queue handle, cl_event event, const struct trace_span *span);

/* Records the event's command if it is pending and has ended. Unknown events are ignored. */
void recorder_poll_event(cl_event event);

/* Polls each queue's commands up to the first that has not ended, and writes the file. */
void recorder_flush(void);

/* CL_EVENT_REFERENCE_COUNT, without the recorder's own reference. */
cl_int recorder_count_references(cl_event event, cl_uint *count);

#endif
