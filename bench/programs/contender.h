/* What the programs for matrices, the solver and the filter time. A peer is a module, so only its
 * rows need its library. */
#ifndef BENCH_CONTENDER_H
#define BENCH_CONTENDER_H

#include "image_task.h"
#include "linear_system.h"

#define MOST_VARIANTS 2

typedef struct contender {
    const char *name;
    bool only_multiplies; /* it repeats the product Ab, and solves nothing */
    /* Does `count` iterations from x = 0, or as many products or frames, and waits for them. */
    void (*run)(const struct contender *self, size_t count);
    void (*read)(const struct contender *self, void *result); /* of the last run */
    void *state;
    void (*close)(const struct contender *self); /* may be NULL */
} contender;

typedef struct peer_answer {
    double *x; /* the caller's room for it */
    uint64_t iterations;
} peer_answer;

#ifdef __cplusplus
extern "C" {
#endif

/* A module's entry: fills in up to MOST_VARIANTS contenders, which last until they are closed,
 * and returns how many. A failure ends the process with a message. */
typedef size_t peer_open_function(const linear_system *system, contender *added);
__attribute__((visibility("default"))) peer_open_function peer_open;

/* The same for peers that make Ab, that make AA and are read into a linear_system, and that solve
 * from the start and are read into a peer_answer. A module has one system open at a time. */
__attribute__((visibility("default"))) peer_open_function multiply_peer_open, square_peer_open,
    answer_peer_open;

/* The same for a peer of the filter. */
typedef size_t filter_peer_open_function(const image_task *task, contender *added);
__attribute__((visibility("default"))) filter_peer_open_function filter_peer_open;

#ifdef __cplusplus
}
#endif

#endif
