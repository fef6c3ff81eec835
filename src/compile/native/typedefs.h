/* Reading plain typedefs, such as "typedef float real;", from a program's text. This saves a
 * compile (type_probe.h), and answers only where the compiler could not say otherwise. */
#ifndef COMPILE_NATIVE_TYPEDEFS_H
#define COMPILE_NATIVE_TYPEDEFS_H

#include "compile/key/plan.h"

#include <kiln/type.h>

/* Starts as all zeros. */
struct typedefs {
    struct type_alias *aliases;
    bool is_unsure;   /* the text alone does not tell what its typedefs mean */
    bool has_kernels; /* the text may define a kernel */
};

/* Reads a build's source, its definitions, and every header that it could include. */
void typedefs_read(struct typedefs *typedefs, const struct plan *plan);

/* Finds what a type's name stands for: KILN_UNTYPED if that is no scalar or vector. Returns false
 * if only the compiler can tell. */
bool typedefs_resolve(const struct typedefs *typedefs, struct bytes name, kiln_type *type);

void typedefs_free(struct typedefs *typedefs);

#endif
