/* Aliases for -I folders whose paths cannot be written in an option string.
 *
 * Drivers split options at spaces and disagree about quotes. A folder whose path is not one plain
 * word is therefore opened, and named to the driver by its descriptor. */
#ifndef COMPILE_NATIVE_FOLDER_ALIAS_H
#define COMPILE_NATIVE_FOLDER_ALIAS_H

#include "base/array.h"
#include "base/error.h"

/* Starts as all zeros. */
struct folder_aliases {
    ARRAY(struct folder_alias) list;
};

struct alias_name {
    char text[32]; /* with a closing slash */
};

/* Opens a folder and returns its alias. `shown` replaces the alias in logs, and is empty or ends
 * with a slash. The name is empty on failure, and for a missing folder, which is no error, as it is
 * none for compilers. */
struct alias_name folder_aliases_open(struct folder_aliases *aliases, const char *path,
                                      const char *shown, struct error *error);

/* Appends an -I option and a space, with an alias if the path needs one. */
void folder_aliases_add_option(struct folder_aliases *aliases, const char *path, const char *shown,
                               struct buffer *options, struct error *error);

/* The same for each of `folders` (each followed by a NUL), which are shown as they are. */
void folder_aliases_add_options(struct folder_aliases *aliases, struct bytes folders,
                                struct buffer *options, struct error *error);

/* Appends a build log with each alias replaced by its `shown` name. */
void folder_aliases_restore(const struct folder_aliases *aliases, struct bytes log,
                            struct buffer *restored);

void folder_aliases_close(struct folder_aliases *aliases);

#endif
