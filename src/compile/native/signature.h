/* What a driver says about a program's kernels, as fields (cache/format/fields.h). Entries store
 * it, because the specification does not promise the same answers for a program made from a binary.
 *
 * An answer that the driver refused has no field. Each text includes its NUL. */
#ifndef COMPILE_NATIVE_SIGNATURE_H
#define COMPILE_NATIVE_SIGNATURE_H

#include "compile/key/plan.h"

/* These numbers are stored. The other tags are OpenCL's own names for the queries:
 * CL_KERNEL_FUNCTION_NAME and CL_KERNEL_ATTRIBUTES in a kernel, CL_KERNEL_ARG_... in a
 * parameter. */
enum signature_tag {
    SIGNATURE_KERNEL = 1,
    SIGNATURE_PARAMETER = 2, /* in a kernel, in order */
    /* Beside the kernels: CL_KERNEL_ARG_TYPE_NAME, SIGNATURE_SIZE and SIGNATURE_BASE_TYPE. */
    SIGNATURE_TYPE = 3,
    SIGNATURE_SIZE = 4,     /* of a value; zero if it was not measured */
    SIGNATURE_ANY_SIGN = 5, /* beside the kernels: a number, set if integer types have no sign */
    /* Beside the kernels: a function's name, and CL_KERNEL_ARG_NAME for each parameter. */
    SIGNATURE_NAMES = 6,
    SIGNATURE_ANSWER = 7,    /* beside the kernels: answer.h */
    SIGNATURE_BASE_TYPE = 8, /* the kiln_type that a value has, or that a pointer points to */
    /* Beside a linked program's kernels: the CL_KERNEL_FUNCTION_NAME of each that came from one
     * object, and SIGNATURE_TYPE fields that hold for those alone. */
    SIGNATURE_OBJECT = 9
};

/* Appends one SIGNATURE_KERNEL field. */
cl_int signature_of_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, struct buffer *signatures);

/* Appends one for each kernel of a built program. */
cl_int signature_of_program(const cl_icd_dispatch *cl, cl_program program,
                            struct buffer *signatures);

/* The value of a kernel's field; empty if there is no such kernel. */
struct bytes signature_find_kernel(struct bytes signatures, const char *name);

/* The same, for SIGNATURE_NAMES. */
struct bytes signature_find_names(struct bytes signatures, const char *name);

/* "" if the field is missing or malformed. */
const char *signature_text(struct bytes fields, uint32_t tag);

/* The same, for the SIGNATURE_TYPE of one of a kernel's parameters. */
struct bytes signature_find_type(struct bytes signatures, const char *kernel, const char *type);

#endif
