/* Building a kernel from OpenCL C that is embedded in the library, for given element types. */
#ifndef ALGO_COMMON_KERNEL_H
#define ALGO_COMMON_KERNEL_H

#include <kiln/kiln.h>

/* A macro that stands for a type: {"REAL", KILN_FLOAT} gives -DREAL=float. For uchar and ushort,
 * REAL_MAX is defined too. */
struct type_macro {
    const char *name;
    kiln_type type;
};

struct embedded_program {
    const char *name;           /* for build logs and traces */
    const char *const *texts;   /* joined in order; the list ends with NULL */
    const char *options;        /* further build options */
    struct type_macro types[2]; /* those without a name are skipped */
};

/* Builds the program through the cache. The kernel is released with `owner`, one of the kiln's
 * objects. Returns NULL on failure. */
cl_kernel embedded_kernel(kiln *k, void *owner, struct embedded_program program, const char *name);

/* An argument for a pointer to any type, which may be null. */
static inline kiln_argument buffer_or_null(cl_mem buffer)
{
    return buffer ? kiln_untyped(buffer) : kiln_null();
}

/* An argument for a float or a double, whichever `type` is. */
static inline kiln_argument real_argument(kiln_type type, double value)
{
    float narrow = (float)value;
    return type == KILN_DOUBLE ? kiln_scalar(type, &value, sizeof value)
                               : kiln_scalar(type, &narrow, sizeof narrow);
}

static inline kiln_argument count_argument(size_t count)
{
    cl_uint narrow = (cl_uint)count;
    return kiln_scalar(KILN_UINT, &narrow, sizeof narrow);
}

#endif
