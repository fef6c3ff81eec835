/* The history: a recipe for each build that was no hit, from which it can be explained and
 * repeated. Like any recipe it is private, and stays on the machine. */
#ifndef COMPILE_FINISH_HISTORY_H
#define COMPILE_FINISH_HISTORY_H

#include "cache/format/entry.h"
#include "cache/format/recipe.h"
#include "cache/store/store.h"
#include "compile/key/plan.h"

#include <kiln/program.h>

/* The reason of a miss that only a comparison with earlier builds can explain. */
#define HISTORY_NO_ENTRY "no entry"

/* Records a miss or a bypass, and the reason for it. The signatures name its kernels. Fails
 * silently. */
void history_record(const struct plan *plan, const struct store *store, kiln_outcome outcome,
                    struct bytes reason, struct bytes signatures);

/* One record, decoded. The other fields point into `file`. */
struct history_item {
    struct buffer file;
    struct recipe recipe;
    struct entry draft;
    struct request request;
};

/* Returns false if there is no sound record. Free the file whatever the result. */
bool history_read(const struct store *store, const struct digest *key, struct history_item *item);

#endif
