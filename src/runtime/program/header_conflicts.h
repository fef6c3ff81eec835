/* Makes each source file get the right header when several folders have one of the same name. */
#ifndef RUNTIME_PROGRAM_HEADER_CONFLICTS_H
#define RUNTIME_PROGRAM_HEADER_CONFLICTS_H

#include "compile/key/plan.h"
#include "runtime/program/source.h"

/* As plan_make() for the source's request, which it may change first. Fails, with both paths, if
 * the driver would still take the wrong one of two headers. */
cl_int header_conflicts_plan(struct plan *plan, const struct backend *backend,
                             struct source *source, struct error *error);

#endif
