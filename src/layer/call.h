/* An application's call to build, compile or link. The driver gets it unchanged, except for a mark
 * in its options that keeps the driver's own cache from giving stale code. */
#ifndef LAYER_CALL_H
#define LAYER_CALL_H

#include "compile/native/compiler.h"
#include "driver/query.h"

typedef void CL_CALLBACK call_notify(cl_program program, void *user_data);

struct build_call {
    enum request_step step;
    cl_program program; /* for a link, its result */
    cl_context context; /* of a link */
    cl_uint device_count;
    const cl_device_id *devices;
    const char *options;
    cl_uint input_count; /* headers, or what is linked */
    const cl_program *inputs;
    const char **header_names;
    call_notify *notify;
    void *user_data;

    /* The outcome. */
    bool is_made;
    cl_int status;
    bool owes_callback;
    cl_program callback_program;
    struct build_call *prev, *next; /* while it awaits the driver's callback */
    uintptr_t ticket;
};

/* Passes the call to the driver as it is, callback included. */
void call_forward(struct build_call *call);

/* Makes the call and waits for its end, but keeps the callback for call_finish(). */
void call_make(struct build_call *call);

/* Wraps the call for build_run(), which makes it on a miss. */
struct given_handles call_as_given(struct build_call *call);

/* Records success without calling the driver. It replaces call_make() after a hit. */
void call_skip(struct build_call *call);

/* Calls the application's callback if one is due, and returns the status. No lock may be held. */
cl_int call_finish(const struct build_call *call);

enum call_scope {
    CALL_ALL_DEVICES,
    CALL_SOME_DEVICES,
    CALL_IRREGULAR /* the arguments are wrong, or name devices that are not in the list */
};

/* Which of `devices`, those of the program or context, the call is for. */
enum call_scope call_scope(const struct build_call *call, const device_ids *devices);

#endif
