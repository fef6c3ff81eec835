/* An application's call to build, compile or link, which the driver gets word for word, but for
 * the mark in its options (compile/driver_cache.h). */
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

    /* What came of it. */
    bool is_made;
    cl_int status;
    bool owes_callback;
    cl_program callback_program;
    struct build_call *prev, *next; /* while it awaits the driver's callback */
    uintptr_t ticket;
};

/* Hands the call over as it is, callback included. */
void call_forward(struct build_call *call);

/* Makes the call and waits for its end, but keeps the callback for call_finish(). */
void call_make(struct build_call *call);

/* For build_run(), which makes the call if it has no entry. */
struct given_handles call_as_given(struct build_call *call);

/* In place of call_make(), after a hit. */
void call_skip(struct build_call *call);

/* Gives the application the callback that it is owed. No lock may be held. */
cl_int call_finish(const struct build_call *call);

enum call_scope {
    CALL_ALL_DEVICES,
    CALL_SOME_DEVICES,
    CALL_IRREGULAR /* the arguments are wrong, or name devices that are not in the list */
};

/* `devices` holds the cl_device_id values of the program or context. */
enum call_scope call_scope(const struct build_call *call, const device_ids *devices);

#endif
