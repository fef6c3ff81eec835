/* A cache miss: compiling a program, and storing what can be stored at once. */
#ifndef COMPILE_MISS_H
#define COMPILE_MISS_H

#include "cache/format/entry.h"
#include "cache/store/store.h"
#include "compile/built.h"
#include "compile/key/plan.h"
#include "compile/native/compiler.h"

/* Compiles, and fills in the program, logs and signatures of `built`. Returns NULL, or why the
 * plan's keys may not describe the program, which must then not be stored. `given` may be NULL. */
const char *miss_compile(const struct plan *plan, const struct given_handles *given,
                         struct built *built, struct error *error);

/* The entry for one target, with a binary only if miss_compile() had to export that. It borrows
 * from `plan` and `built`. */
struct entry miss_draft(const struct plan *plan, size_t index, const struct built *built);

/* Writes one target's entry, unless its export is too slow for the program's own process. The entry
 * may be complete, or lack some of plan_wanted_flags(), which the finisher is then to add. Returns
 * false, and logs why, if the build is not cached. */
bool miss_store(const struct plan *plan, size_t index, const struct store *store,
                cl_program program, struct entry draft);

#endif
