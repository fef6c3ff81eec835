/* The programs that a kiln owns. */
#ifndef RUNTIME_PROGRAM_PROGRAM_H
#define RUNTIME_PROGRAM_PROGRAM_H

#include "runtime/context.h"
#include "runtime/owned.h"

struct program_result {
    struct live_program *live; /* for one more user; NULL on failure */
    bool was_live;
    double seconds;
    struct buffer log;            /* for people */
    struct buffer included_files; /* each followed by a NUL */
    bool may_include_others;
};

/* For a result that does not go to program_own(). It leaves the live program alone. */
void program_result_free(struct program_result *result);

/* A result for a program that the cache had no part in. It takes over `built`. */
struct program_result program_adopt(struct context *context, struct built *built,
                                    const char *origin, struct error *error);

/* Ends an operation: makes the kiln the owner of the result, or reports the error. */
cl_program program_own(kiln *k, const char *operation, struct program_result result,
                       struct error *error);

/* For a program of the kiln's that has only now been built: learns its kernels. */
void program_learn_kernels(kiln *k, cl_program handle);

#endif
