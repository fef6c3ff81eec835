/* A plan is a request together with its cache keys, one for each device. A key is the digest of a
 * manifest, which lists all that can change the code (cache/format/manifest.h). */
#ifndef COMPILE_KEY_PLAN_H
#define COMPILE_KEY_PLAN_H

#include "cache/scan/scan.h"
#include "compile/key/request.h"
#include "compile/key/target.h"

struct plan_item {
    struct buffer manifest;
    size_t fingerprint_size; /* the manifest's length without the compiler and the chip */
    struct digest key;
    bool repeats; /* an earlier device has the same key */
};

/* Borrows the backend and the request. */
struct plan {
    const struct backend *backend;
    const struct request *request;
    struct scan scan;
    struct buffer variables;            /* manifest fields for the driver's environment variables */
    struct buffer driver_bypass_reason; /* set if the driver's settings rule out the cache */
    struct plan_item *items;            /* one for each target */
};

/* Whether a program that is made from this binary gains from an entry, because the driver still has
 * to compile it. Only such a binary may be a request's. */
bool plan_takes_binary(const struct driver *driver, const struct settings *settings,
                       struct bytes binary);

/* Reads the included files, and nothing in the cache. Free the plan whatever the result. */
cl_int plan_make(struct plan *plan, const struct backend *backend, const struct request *request,
                 struct error *error);
void plan_free(struct plan *plan);

/* Why the keys may not cover everything, or NULL if they do. */
const char *plan_bypass_reason(const struct plan *plan);

/* Scans again, and tells whether every file is as it was. */
bool plan_still_holds(const struct plan *plan);

/* The entry_flag values that a finished entry of this plan has. */
uint64_t plan_wanted_flags(const struct plan *plan);

#endif
