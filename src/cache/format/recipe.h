/* A recipe: all that the finisher needs to make a build again. It is a record (record.h) with the
 * magic "KILNRCPE" and the fields listed in recipe.c. It holds source text and paths, so it never
 * leaves the machine. */
#ifndef CACHE_FORMAT_RECIPE_H
#define CACHE_FORMAT_RECIPE_H

#include "base/buffer.h"

#include <stdint.h>

/* Borrows all its bytes. */
struct recipe {
    struct bytes draft;   /* an encoded entry, complete but for its binary */
    struct bytes request; /* compile/key/request.h */
    struct bytes working_folder;
    struct bytes environment;   /* the drivers' variables, each NAME=VALUE followed by a NUL */
    struct bytes driver_paths;  /* the driver's libraries (driver/location.h); may be empty */
    struct bytes driver_owners; /* the other users who owned those paths */
    uint64_t mount_namespace;   /* the program's, in which the paths hold; may be 0 */
    uint64_t cache_size;
    uint64_t wanted; /* the flags that the finished entry must have */

    /* Set only in the copies that are kept as the history of builds. */
    struct bytes reason; /* why the build was not a hit */
    uint64_t outcome;    /* a kiln_outcome */
    uint64_t time;       /* microseconds since 1970 */
};

/* Writes into an empty buffer. Returns false if memory ran out. */
bool recipe_encode(const struct recipe *recipe, struct buffer *file);

/* Returns NULL, or what is wrong with the file (record.h). */
const char *recipe_decode(struct bytes file, struct recipe *recipe);

#endif
