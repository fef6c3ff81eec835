/* A build task takes one build from the caller's options to a live program: prepare it, run it, and
 * free it. It needs no kiln, so it can run in the background. */
#ifndef RUNTIME_PROGRAM_BUILD_TASK_H
#define RUNTIME_PROGRAM_BUILD_TASK_H

#include "runtime/program/backend.h"
#include "runtime/program/program.h"
#include "runtime/program/source.h"

/* Starts as all zeros. Once prepared it borrows only from the environment, and must not move. */
struct build_task {
    struct context *context;
    const struct target *targets[MOST_TARGETS];
    struct backend backend;
    struct source source;
    struct given_handles given;
    bool is_private;
    double start;
};

/* Sets the backend alone, from the options' devices. */
cl_int build_task_set_backend(struct build_task *task, struct build_environment environment,
                              const kiln_program_options *options, struct error *error);

/* Sets the backend and the source, from options of any release. */
cl_int build_task_prepare(struct build_task *task, struct build_environment environment,
                          const kiln_program_options *options, enum request_step step,
                          struct error *error);

/* Does nothing if `error` is set already. Any thread may call it. */
struct program_result build_task_run(struct build_task *task, struct error *error);

void build_task_free(struct build_task *task);

/* Prepares, runs and frees a task. */
struct program_result program_build(struct build_environment environment,
                                    const kiln_program_options *options, struct error *error);

#endif
