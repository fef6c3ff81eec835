/* Which of a context's devices a program is for, and its binary for each. */
#ifndef RUNTIME_PROGRAM_BACKEND_H
#define RUNTIME_PROGRAM_BACKEND_H

#include "runtime/context.h"
#include "runtime/state.h"

/* What a build needs from its caller, which may have no kiln. */
struct build_environment {
    struct context *context;
    const struct settings *settings;
    const kiln_device_info *const *devices; /* unless the options name others */
};

struct build_environment program_environment(const kiln *k);

/* The backend for the options' devices. Here and below, the result points into `targets`. */
struct backend program_choose_backend(struct build_environment environment,
                                      const kiln_program_options *options,
                                      const struct target *targets[MOST_TARGETS],
                                      struct error *error);

/* The backend for the devices that an existing program was built for. */
struct backend program_backend(struct context *context, cl_program program,
                               const struct target *targets[MOST_TARGETS]);

/* Appends any program's binary for one of the context's targets. */
cl_int program_export(struct context *context, cl_program program, const struct target *target,
                      struct buffer *binary, struct error *error);

#endif
