/* What the primitives keep for a kiln from one call to the next. */
#ifndef ALGO_PRIMITIVES_STATE_H
#define ALGO_PRIMITIVES_STATE_H

#include "algo/primitives/call.h"

/* The memory through which the work-groups of one launch pass values on (kernels/tagged.cl). Each
 * word has the number of the launch that wrote it, so none needs clearing before the next. */
struct tagged_memory {
    cl_command_queue queue; /* retained; launches on another could run at the same time */
    cl_mem buffer;
    size_t words;
    uint32_t launches;
};

#define MOST_TAGGED_QUEUES 16

struct primitives_state {
    kiln_kernel_family family;
    struct tagged_memory tagged[MOST_TAGGED_QUEUES]; /* the latest first */
};

/* NULL if the kiln has failed. */
struct primitives_state *primitives_state_of(kiln *k);

/* Adds the variables `tagged` and `launch`, with room for `count` values of at most `size` bytes,
 * and the kernels' functions for them. */
void primitives_add_tagged(struct call *call, size_t count, size_t size);

#endif
