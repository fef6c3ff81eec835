/* Recorded answers to OpenCL queries. A driver answers some queries differently for a program that
 * was loaded from a binary, so the answers are stored at the compile and replayed on a hit. Each
 * answer is a SIGNATURE_ANSWER field beside the kernels' signatures. */
#ifndef COMPILE_NATIVE_ANSWER_H
#define COMPILE_NATIVE_ANSWER_H

#include "compile/key/request.h"
#include "compile/key/target.h"

struct answer {
    cl_int status;
    struct bytes value;
};

void answer_record_all(const struct backend *backend, const struct request *request,
                       cl_program program, struct buffer *signatures);

/* `query` is OpenCL's name for it, such as CL_PROGRAM_KERNEL_NAMES. */
bool answer_find(struct bytes signatures, cl_uint query, struct answer *answer);

/* The same about a kernel, for two things that binaries lose: on PoCL 7.1 the preferred multiple
 * of a work-group's size, which is for `target`, and on Intel's CPU runtime the errors of
 * clGetKernelArgInfo, which take NULL. */
bool answer_find_for_kernel(struct bytes signatures, const char *kernel,
                            const struct target *target, cl_uint query, struct answer *answer);

/* Passed as `query`, for the error that clGetKernelArgInfo gives for a bad index, a bad query name,
 * or (their sum) both. These numbers are stored. */
enum {
    ANSWER_WRONG_INDEX = 1,
    ANSWER_WRONG_NAME = 2
};

#endif
