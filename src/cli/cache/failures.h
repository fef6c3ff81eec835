/* Telling of entries that could not be finished, for `kiln exec` and `kiln cache wait`. */
#ifndef CLI_CACHE_FAILURES_H
#define CLI_CACHE_FAILURES_H

#include "cli/library.h"

typedef bool failure_filter(const kiln_cache_entry *entry, const void *data);

/* Makes one message about the pending and failed builds that have a failure and pass the filter. It
 * is to be freed, and is NULL if there are none. */
cl_int failures_summarize(const struct command_line *line, failure_filter *filter, const void *data,
                          char **message);

#endif
