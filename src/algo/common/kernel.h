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

#endif
