/* Which of a context's devices a program is for, and its binary for each. */
#ifndef RUNTIME_PROGRAM_BACKEND_H
#define RUNTIME_PROGRAM_BACKEND_H

#include "runtime/context.h"
#include "runtime/state.h"

/* Where to build. */
struct build_environment {
    struct context *context;
    const struct settings *settings;
    const kiln_device_info *const *devices; /* unless the options name others */
};

struct build_environment program_environment(const kiln *k);

/* The backend for the options' devices. Here and below, `targets` is room for the backend's. */
struct backend program_choose_backend(struct build_environment environment,
                                      const kiln_program_options *options,
                                      const struct target *targets[MOST_TARGETS],
                                      struct error *error);

/* Where any program of the context was built. */
struct backend program_backend(struct context *context, cl_program program,
                               const struct target *targets[MOST_TARGETS]);

/* Appends any program's binary for one of the context's targets. */
cl_int program_export(struct context *context, cl_program program, const struct target *target,
                      struct buffer *binary, struct error *error);

#endif
