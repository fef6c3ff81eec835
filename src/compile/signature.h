/* What a driver says about a program's kernels, as fields (cache/fields.h). Entries store it,
 * because the specification does not promise the same answers for a program made from a binary.
 *
 * An answer that the driver refused has no field. Each text includes its NUL. */
#ifndef COMPILE_SIGNATURE_H
#define COMPILE_SIGNATURE_H

#include "compile/plan.h"

/* These numbers are stored. The other tags are OpenCL's own names for the queries:
 * CL_KERNEL_FUNCTION_NAME and CL_KERNEL_ATTRIBUTES in a kernel, CL_KERNEL_ARG_... in a
 * parameter. */
enum signature_tag {
    SIGNATURE_KERNEL = 1,
    SIGNATURE_PARAMETER = 2, /* in a kernel, in order */
    SIGNATURE_TYPE = 3,      /* beside the kernels: CL_KERNEL_ARG_TYPE_NAME and SIGNATURE_SIZE */
    SIGNATURE_SIZE = 4,
    SIGNATURE_ANY_SIGN = 5, /* beside the kernels: a number, set if integer types have no sign */
    /* Beside the kernels: a function's name, and CL_KERNEL_ARG_NAME for each parameter. */
    SIGNATURE_NAMES = 6,
    SIGNATURE_ANSWER = 7 /* beside the kernels: answer.h */
};

/* Appends one SIGNATURE_KERNEL field. */
cl_int signature_of_kernel(const cl_icd_dispatch *cl, cl_kernel kernel, struct buffer *signatures);

/* Appends one for each kernel of a built program. */
cl_int signature_of_program(const cl_icd_dispatch *cl, cl_program program,
                            struct buffer *signatures);

/* Where the driver would not check the size of a typedef or a struct passed by value, asks the
 * compiler for it and appends SIGNATURE_TYPE fields. That costs a second, smaller compile. Returns
 * false if a header changed during that. */
bool signature_measure_types(const struct plan *plan, struct buffer *signatures);

/* The value of a kernel's field; empty if there is no such kernel. */
struct bytes signature_find_kernel(struct bytes signatures, const char *name);

/* The same, for SIGNATURE_NAMES. */
struct bytes signature_find_names(struct bytes signatures, const char *name);

/* "" if the field is missing or malformed. */
const char *signature_text(struct bytes fields, uint32_t tag);

/* Zero if it was not measured. */
size_t signature_type_size(struct bytes signatures, const char *type);

#endif
