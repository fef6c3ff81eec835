/* Getting any -I folder through an option string.
 *
 * Drivers split options at spaces and disagree about quotes. A folder whose path is not one plain
 * word is therefore opened, and named to the driver as /proc/self/fd/N. So is a request's tree,
 * which is written to a temporary folder for as long as the compiler runs. */
#ifndef COMPILE_FOLDER_ALIAS_H
#define COMPILE_FOLDER_ALIAS_H

#include "base/error.h"
#include "compile/request.h"

/* Starts as all zeros. */
struct folder_aliases {
    struct buffer list;
    struct buffer temporary; /* the folder that holds the tree */
    char tree[32];           /* the name of its top, with a closing slash */
};

/* Writes a request's tree, and appends an -I option, and a space, for each of its folders. */
cl_int folder_aliases_open_tree(struct folder_aliases *aliases, const struct request *request,
                                struct buffer *options, struct error *error);

/* Appends an -I option, and a space, for each of `folders` (each followed by a NUL). */
cl_int folder_aliases_open(struct folder_aliases *aliases, struct bytes folders,
                           struct buffer *options, struct error *error);

/* Appends a build log with the folders' real paths in it, and the tree's relative ones. */
void folder_aliases_restore(const struct folder_aliases *aliases, struct bytes log,
                            struct buffer *restored);

void folder_aliases_close(struct folder_aliases *aliases);

#endif
