/* Adding the code of launches to an entry.
 *
 * Some drivers compile a kernel when it is first launched in a new way, even for a program that was
 * loaded from a binary, and write that code to their own cache. It is copied from there into the
 * entry, so that the next process has it too. Nothing here calls OpenCL. */
#ifndef COMPILE_FINISH_GROWTH_H
#define COMPILE_FINISH_GROWTH_H

#include "cache/format/record.h"
#include "cache/store/store.h"
#include "driver/driver.h"

/* What is known of one entry's code. It starts as all zeros, which is nothing. */
struct growth {
    const struct launch_code *code;
    struct buffer folder; /* where the driver keeps it */
    size_t count;         /* the pieces that need no adding */
};

/* Finds a binary's folder by this process's variables. Returns false if it has none. */
bool growth_locate(struct growth *growth, struct bytes binary);

/* Whether there may be something to add. This reads no entry, so it is quick. */
bool growth_is_possible(const struct growth *growth);

/* Adds what the driver's folder has and the entry lacks. Returns whether there was any. */
bool growth_add(struct growth *growth, const struct store *store, const struct digest *key,
                enum compression compression);

void growth_free(struct growth *growth);

#endif
