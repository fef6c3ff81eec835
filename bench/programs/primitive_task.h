/* The work that time-primitives gives to every contender, and what it needs of one. */
#ifndef BENCH_PRIMITIVE_TASK_H
#define BENCH_PRIMITIVE_TASK_H

#include "support.h"

#ifdef __cplusplus
extern "C" {
#endif

typedef enum primitive_work {
    WORK_SUM,
    WORK_SCAN,   /* inclusive sums */
    WORK_SELECT, /* those above `middle` */
    WORK_SORT,
    WORK_PAIRS,     /* a sort whose values are the keys' indexes, as uint */
    WORK_HISTOGRAM, /* HISTOGRAM_BINS even bins from 0 to twice `middle`, as uint */
    WORK_MAP        /* 3 x + 1 */
} primitive_work;

typedef enum primitive_element {
    ELEMENT_UINT,
    ELEMENT_FLOAT,
    ELEMENT_ULONG
} primitive_element;

#define HISTOGRAM_BINS 256

typedef struct primitive_task {
    primitive_work work;
    primitive_element element;
    size_t count, size; /* the second is of all elements, in bytes */
    const void *input;
    const cl_uint *indexes; /* 0, 1, 2, ... */
    double middle;
} primitive_task;

/* Each has room for `count` elements. A sum or a histogram is at the start of `out`, and the number
 * of selected elements at the start of `numbers`. */
typedef struct primitive_result {
    void *out;
    cl_uint *numbers; /* or the values of a sort */
} primitive_result;

typedef struct primitive_contender {
    const char *name;
    void *state;
    void (*reset)(void *state); /* gives a sort its input again, and waits */
    void (*run)(void *state);   /* does the work once and waits, but reads nothing back */
    void (*read)(void *state, primitive_result result);
    void (*close)(void *state);
} primitive_contender;

/* A module's entry. Returns false if the peer lacks the work. */
typedef bool primitive_peer_open_function(const primitive_task *task, primitive_contender *added);
__attribute__((visibility("default"))) primitive_peer_open_function primitive_peer_open;

#ifdef __cplusplus
}
#endif

#endif
