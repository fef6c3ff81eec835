/* Looking kernels up, and their signatures.
 *
 * A lookup that has been made before returns the same cl_kernel, and allocates nothing. Each kiln
 * has its own kernels: never use one in another thread. A kernel stays valid until the kiln closes
 * or the kernel is released as often as it was returned. Released kernels stay cached, up to
 * kiln_options.kernel_limit, so release those whose options keep changing. */
#ifndef KILN_KERNEL_H
#define KILN_KERNEL_H

#include <kiln/type.h>

/* The kernel `name` of any built program, which it keeps alive. An unknown name is
 * CL_INVALID_KERNEL_NAME, with the program's kernels in the message. A kernel that declares more
 * local memory than the active device has is CL_OUT_OF_RESOURCES. */
KILN_API cl_kernel kiln_kernel(kiln *k, cl_program program, const char *name);

/* Stores up to `capacity` of a program's kernels, as kiln_kernel() returns them. Returns how many
 * the program has, or zero on failure. */
KILN_API size_t kiln_kernels(kiln *k, cl_program program, cl_kernel *kernels, size_t capacity);

/* The program of any kernel. The kiln owns it, so it stays valid after the kernel has gone. */
KILN_API cl_program kiln_kernel_program(kiln *k, cl_kernel kernel);

/* Registers OpenCL C text under a name, for every kiln on this context. The text is copied and
 * not yet compiled. Registering the same text again does nothing; other text under a name that is
 * taken is CL_INVALID_VALUE. */
KILN_API cl_int kiln_register(kiln *k, const char *program_name, const char *source);

/* A kernel of a registered source, built with `options` (or NULL) when first needed. The kiln keeps
 * that kernel for its whole life, or until kiln_reload(): a repeated lookup reads no file, and so
 * does not notice an edited header. An unregistered name is CL_INVALID_PROGRAM; otherwise it fails
 * like kiln_program() and kiln_kernel(). */
KILN_API cl_kernel kiln_lookup(kiln *k, const char *program_name, const char *kernel_name,
                               const char *options);

/* Makes this kiln's next lookups of a registered source read its headers again, and compile if
 * anything has changed. `source` replaces the registered text, unless it is NULL; other kilns keep
 * the kernels that they have until they reload too. Kernels that were returned before stay valid,
 * with their old code, until they are released. An unregistered name is CL_INVALID_PROGRAM. */
KILN_API cl_int kiln_reload(kiln *k, const char *program_name, const char *source);

typedef enum kiln_parameter_kind {
    KILN_PARAMETER_UNKNOWN, /* the driver does not tell; such a parameter is not checked */
    KILN_PARAMETER_VALUE,
    KILN_PARAMETER_GLOBAL,
    KILN_PARAMETER_CONSTANT,
    KILN_PARAMETER_LOCAL,
    KILN_PARAMETER_IMAGE,
    KILN_PARAMETER_SAMPLER
} kiln_parameter_kind;

/* These two are made by Kiln only; later releases add fields at the end. */
typedef struct kiln_parameter {
    kiln_parameter_kind kind;
    kiln_type type;        /* of the value or the elements; KILN_UNTYPED for structs and enums */
    const char *name;      /* "" if unknown */
    const char *type_name; /* as declared, such as "float*" or "real"; "" if unknown */
    size_t size;           /* of a value in bytes; 0 if only the driver knows it */
    bool is_const;
    bool any_sign; /* int and uint are one type here, as in SPIR-V */
} kiln_parameter;

typedef struct kiln_signature {
    const char *name;
    const char *attributes;
    const kiln_parameter *const *parameters;
    size_t parameter_count;
} kiln_signature;

/* The signature of a kernel that this kiln returned, valid as long as that is. Any other kernel is
 * CL_INVALID_KERNEL. */
KILN_API const kiln_signature *kiln_kernel_signature(kiln *k, cl_kernel kernel);

#endif
