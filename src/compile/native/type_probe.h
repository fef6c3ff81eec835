/* Asking the compiler what a program's type names stand for. A probe is the program's source with
 * one more kernel for each question. */
#ifndef COMPILE_NATIVE_TYPE_PROBE_H
#define COMPILE_NATIVE_TYPE_PROBE_H

#include "compile/key/plan.h"

#include <kiln/type.h>

struct type_question {
    const char *parameter_type; /* as the driver gives it, such as "real*" */
    struct bytes name;          /* such as "real" */
    bool wants_size;

    kiln_type type; /* KILN_UNTYPED if it is no scalar or vector */
    size_t size;    /* zero if it is not known */
};

struct type_probe {
    const struct plan *plan; /* of a build, or of an object's compile */
    /* For an object: the link that it is part of, without that object among the inputs. */
    const struct request *link;
    bool has_seen_a_change; /* of a header or the compiler, so its answers must not be stored */
};

/* Fills in the answers, or leaves them as they are if the probe does not build. */
void type_probe_ask(struct type_probe *probe, struct type_question *questions, size_t count);

/* A program with no code for the kernels of the probe's own source, to be released; or NULL. */
cl_program type_probe_without_kernels(struct type_probe *probe);

#endif
