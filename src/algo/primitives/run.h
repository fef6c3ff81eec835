/* Running a call of a primitive, from its options to its last launch. */
#ifndef ALGO_PRIMITIVES_RUN_H
#define ALGO_PRIMITIVES_RUN_H

#include "algo/primitives/call.h"

/* Reads the primitive's options, which may be NULL, into `own`. `first_size` ends with their
 * `when`. Returns false if the kiln has failed, in which case the call has not begun. */
bool call_begin(struct call *call, kiln *k, const char *operation, void *own, size_t own_size,
                const void *options, size_t first_size);

/* Takes the options that all primitives have. Call it next. */
void call_take_options(struct call *call, const kiln_when *when, const char *source,
                       const kiln_variables *variables);

/* Reports any failure, gives the scratch buffers back, and returns kiln_status(). */
cl_int call_end(struct call *call);

/* Sets the shape, checks the buffers against each other, and adds the variables `n` and `span`.
 * Call it after the caller's buffers and the functions, and before any scratch buffer. */
void call_set_shape(struct call *call, struct launch_shape shape);

enum launch_place {
    LAUNCH_NOT_LAST,
    LAUNCH_LAST /* the results go to the host after it, and the caller's event is set */
};

/* Launches work-groups of the shape's size. The first launch builds the program. */
void call_launch(struct call *call, const char *kernel, size_t groups, enum launch_place place);

#endif
