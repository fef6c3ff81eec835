/* The environment variables and settings files that drivers obey. These functions use getenv() in a
 * setuid program too, because what counts is what the driver sees. */
#ifndef DRIVER_VARIABLES_H
#define DRIVER_VARIABLES_H

#include "driver/driver.h"

/* Drivers read many settings only once, so this remembers them as they are now. Call it before the
 * drivers start, or as soon after as can be. Only a process's first call counts. */
void variables_note_start(void);

/* Appends a manifest's fields for the variables that change the driver's code. */
void variables_add_fields(const struct driver *driver, struct buffer *manifest);

/* Appends the build options that its variables add. */
void variables_add_options(const struct driver *driver, struct buffer *options);

/* Appends the reason, if there is one, why builds must bypass the cache: the fields above would not
 * describe what the driver does. */
void variables_find_bypass_reason(const struct driver *driver, struct buffer *reason);

/* Whether a NAME=VALUE could decide which drivers a process gets, or how they behave. */
bool variables_concern_drivers(const char *variable);

/* Appends such variables of this process, each followed by a NUL, so that another process that is
 * given them finds the same devices. */
void variables_record(struct buffer *environment);

/* Gives every driver that this process has yet to load an empty cache, in an empty folder. */
void variables_move_caches(const char *folder);

#endif
