/* A build's dealings with the team's store. With none set, each of these does nothing. None can
 * fail a build. */
#ifndef COMPILE_SHARING_H
#define COMPILE_SHARING_H

#include "compile/hit.h"

/* After a local miss, in the key's turn. Fills `built` and returns true if the team has the
 * entries, or makes them within the wait that is set. Otherwise the caller compiles, perhaps under
 * a lease. */
bool sharing_fetch(const struct plan *plan, const struct store *store, enum hit_access access,
                   struct built *built);

enum sharing_offer {
    OFFER_UNLESS_DELIVERED, /* the entry was a hit */
    OFFER_WHEN_FINISHED     /* it has a recipe */
};

/* Has the uploader take an entry to the team. Returns whether that is now owed. */
bool sharing_offer(const struct settings *settings, const struct store *store,
                   const struct digest *key, enum sharing_offer offer);

/* Waits until one finished entry is delivered, or all for NULL, or the store has failed; the log is
 * told of that. `log` may be NULL. */
void sharing_await(const struct settings *settings, const struct store *store,
                   const struct digest *key, const struct log *log);

#endif
