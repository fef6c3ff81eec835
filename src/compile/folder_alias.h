/* Getting any -I folder through an option string.
 *
 * Drivers split options at spaces and disagree about quotes. A folder whose path is not one plain
 * word is therefore opened, and named to the driver as /proc/self/fd/N. */
#ifndef COMPILE_FOLDER_ALIAS_H
#define COMPILE_FOLDER_ALIAS_H

#include "base/error.h"

/* Starts as all zeros. */
struct folder_aliases {
    struct buffer list;
};

/* Appends an -I option, and a space, for each of `folders` (each followed by a NUL). They must
 * outlive the aliases. */
cl_int folder_aliases_open(struct folder_aliases *aliases, struct bytes folders,
                           struct buffer *options, struct error *error);

/* Appends a build log with the folders' real paths in it. */
void folder_aliases_restore(const struct folder_aliases *aliases, struct bytes log,
                            struct buffer *restored);

void folder_aliases_close(struct folder_aliases *aliases);

#endif
