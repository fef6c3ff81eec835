/* One build, from the caller's options to a live program, whoever is to own that. */
#ifndef RUNTIME_PROGRAM_ORDER_H
#define RUNTIME_PROGRAM_ORDER_H

#include "runtime/program/backend.h"
#include "runtime/program/program.h"
#include "runtime/program/source.h"

/* Starts as all zeros. Once prepared it borrows only the workshop, and must not move. */
struct order {
    struct context *context;
    const struct target *targets[MOST_TARGETS];
    struct backend backend;
    struct source source;
    struct given_handles given;
    bool is_private;
    double start;
};

/* Sets the backend alone, from the options' devices. */
cl_int order_place(struct order *order, struct workshop workshop,
                   const kiln_program_options *options, struct error *error);

/* Sets the backend and the source, from options of any release. */
cl_int order_prepare(struct order *order, struct workshop workshop,
                     const kiln_program_options *options, enum request_step step,
                     struct error *error);

/* Does nothing if `error` is set already. Any thread may call it. */
struct program_result order_carry_out(struct order *order, struct error *error);

void order_free(struct order *order);

/* All three steps, for a build. */
struct program_result program_build(struct workshop workshop, const kiln_program_options *options,
                                    struct error *error);

#endif
