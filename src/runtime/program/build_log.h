/* Rewrites build logs to name the user's files and lines. Drivers name the source after a temporary
 * file, and count lines through all its pieces. Correcting the log afterwards keeps file names out
 * of the source, and so out of the key. */
#ifndef RUNTIME_PROGRAM_BUILD_LOG_H
#define RUNTIME_PROGRAM_BUILD_LOG_H

#include "compile/key/target.h"
#include "runtime/program/source.h"

enum log_headings {
    HEADINGS_ALWAYS, /* each device's name comes before its log */
    HEADINGS_IF_SEVERAL
};

/* Appends `logs` (as in struct built), without a closing line end. Blank ones are left out. */
void build_log_present(const struct backend *backend, const struct source *source,
                       struct bytes logs, enum log_headings headings, struct buffer *text);

#endif
