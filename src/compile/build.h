/* The cached build on raw handles, which the library and the layer share. Thread-safe. */
#ifndef COMPILE_BUILD_H
#define COMPILE_BUILD_H

#include "compile/built.h"
#include "compile/key/plan.h"
#include "compile/native/compiler.h"
#include "trace/trace.h"

/* Loads the plan's entries, or compiles and stores them. Only the driver can make this fail, never
 * the cache. `given` may be NULL. Free `built` whatever the result. */
cl_int build_run(const struct plan *plan, const struct given_handles *given, struct built *built,
                 struct error *error);

/* Settles the handoffs and releases the program. */
void build_free(const cl_icd_dispatch *cl, struct built *built);

/* For a build that took `spent` seconds. */
double build_seconds_saved(const struct built *built, double spent);

/* Puts a build on the calling thread's track, if there is a trace. */
void build_trace(const struct settings *settings, struct trace_span span);

#endif
