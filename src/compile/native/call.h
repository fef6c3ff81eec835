/* The OpenCL calls that make a program for one step of a request. */
#ifndef COMPILE_NATIVE_CALL_H
#define COMPILE_NATIVE_CALL_H

#include "compile/key/request.h"
#include "compile/key/target.h"

/* Handles that the caller has already, to be used in place of ones made from the request. */
struct given_handles {
    cl_program program;
    const cl_program *inputs; /* of a link */
    size_t input_count;
    struct bytes objects;       /* what those were compiled from (parameter_types.h) */
    bool has_empty_options;     /* the driver gets "", whatever the request has */
    const char *marked_options; /* if set, the driver gets these in any case (driver_cache.h) */

    /* An application's own call, to be made in place of Kiln's. It sets a program to release.
     * `options` replace its own, unless they are NULL. */
    cl_int (*call)(void *data, const struct backend *backend, const char *options,
                   cl_program *program);
    void *call_data;
};

/* Whether the build is an application's, to which Kiln may add nothing. Takes NULL. */
static inline bool given_is_foreign(const struct given_handles *given)
{
    return given && (given->program || given->call);
}

/* Builds, compiles or links with exactly `options`, and returns the driver's code for that. Only a
 * failure on the way there sets the error. `*program` may be set on failure too. */
cl_int call_step(const struct backend *backend, const struct request *request,
                 struct given_handles given, const char *options, cl_program *program,
                 struct error *error);

/* Takes one binary for each target. */
cl_program call_create_from_binaries(const struct backend *backend, const struct bytes *binaries,
                                     struct error *error);

/* Appends to each target's log. `program` may be NULL. */
void call_read_logs(const struct backend *backend, cl_program program,
                    struct buffer logs[MOST_TARGETS]);

#endif
