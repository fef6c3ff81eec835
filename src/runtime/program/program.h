/* The programs that a kiln owns. */
#ifndef RUNTIME_PROGRAM_PROGRAM_H
#define RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/context.h"
#include "runtime/owned.h"

struct program_result {
    struct live_program *live; /* with one more user counted; NULL on failure */
    bool was_live;
    double seconds;
    struct buffer log;            /* the build log, rewritten for the user */
    struct buffer included_files; /* each followed by a NUL */
    bool may_include_others;
};

/* For a result that does not go to program_own(). It leaves the live program alone. */
void program_result_free(struct program_result *result);

/* Wraps a program that no other request can share, and takes over `built`. If it was made without
 * the cache, `origin` is the reason that kiln_program_describe() gives; otherwise it is NULL. */
struct program_result program_adopt(struct context *context, struct built *built,
                                    const char *origin, struct error *error);

/* Ends an operation: makes the kiln the owner of the result, or reports the error. */
cl_program program_own(kiln *k, const char *operation, struct program_result result,
                       struct error *error);

/* Reads the kernels of a program that the kiln owned before it was built. */
void program_learn_kernels(kiln *k, cl_program handle);

#endif
