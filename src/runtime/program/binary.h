/* Programs from binaries. */
#ifndef RUNTIME_PROGRAM_BINARY_H
#define RUNTIME_PROGRAM_BINARY_H

#include "runtime/program/program.h"

/* For a request whose file turned out to be a saved program. */
struct program_result binary_load_request(struct context *context, const struct backend *backend,
                                          const struct request *request, struct error *error);

/* clBuildProgram for all the program's devices, with their logs in the message if it fails. */
cl_int binary_build(const struct context *context, cl_program program, const char *options,
                    struct error *error);

#endif
