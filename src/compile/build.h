/* Building a program through the cache. The library and the layer both use this, so it works on
 * OpenCL's own handles. Thread-safe. */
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

/* Releases the handoffs and the program. */
void build_free(const cl_icd_dispatch *cl, struct built *built);

/* The compile time that a hit saved, given that it took `spent` seconds. Zero for other builds. */
double build_seconds_saved(const struct built *built, double spent);

/* Puts a build on the calling thread's track, if there is a trace. */
void build_trace(const struct settings *settings, struct trace_span span);

#endif
