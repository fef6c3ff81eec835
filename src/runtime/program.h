/* Building a program for a context, whoever is to own it. */
#ifndef RUNTIME_PROGRAM_H
#define RUNTIME_PROGRAM_H

#include "runtime/context.h"
#include "runtime/owned.h"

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
    struct buffer log; /* for people; the caller frees it */
};

struct program_result program_build(struct workshop workshop, const kiln_program_options *options,
                                    struct error *error);

#endif
