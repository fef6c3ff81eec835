/* Building a program for a context, whoever is to own it. */
#ifndef RUNTIME_PROGRAM_PROGRAM_H
#define RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/context.h"
#include "runtime/owned.h"
#include "runtime/program/source.h"

/* Where to build. */
struct workshop {
    struct context *context;
    const struct settings *settings;
    const kiln_device_info *const *devices; /* unless the options name others */
};

struct workshop program_workshop(const kiln *k);

struct program_result {
    struct live_program *live; /* for one more user; NULL on failure */
    bool was_live;
    double seconds;
    struct buffer log; /* for people; the caller frees it */
};

/* One build, from the caller's options to its result. Once prepared it borrows only the workshop,
 * and must not move. Starts as all zeros. */
struct order {
    struct context *context;
    const struct target *targets[MOST_TARGETS];
    struct site site;
    struct source source;
    struct given_handles given;
    bool is_private;
    double start;
};

/* Sets the site alone, from the options' devices. */
cl_int order_place(struct order *order, struct workshop workshop,
                   const kiln_program_options *options, struct error *error);

/* Sets the site and the source, from options of any release. */
cl_int order_prepare(struct order *order, struct workshop workshop,
                     const kiln_program_options *options, enum request_step step,
                     struct error *error);

/* Does nothing if `error` is set already. Any thread may call it. */
struct program_result order_carry_out(struct order *order, struct error *error);

void order_free(struct order *order);

/* All three steps, for a build. */
struct program_result program_build(struct workshop workshop, const kiln_program_options *options,
                                    struct error *error);

/* A result for a program that the cache had no part in. It takes over `built`. */
struct program_result program_adopt(struct context *context, struct built *built,
                                    const char *origin, struct error *error);

/* Where any program of the context was built. `targets` is room for the site's. */
struct site program_site(struct context *context, cl_program program,
                         const struct target *targets[MOST_TARGETS]);

/* Appends any program's binary for one of the context's targets. */
cl_int program_export(struct context *context, cl_program program, const struct target *target,
                      struct buffer *binary, struct error *error);

/* Ends an operation: makes the kiln the owner of the result, or reports the error. */
cl_program program_own(kiln *k, const char *operation, struct program_result result,
                       struct error *error);

/* For a program of the kiln's that has only now been built: learns its kernels. */
void program_learn_kernels(kiln *k, cl_program handle);

#endif
