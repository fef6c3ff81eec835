/* Sums up the entries that could not be finished. */
#include "cli/cache/failures.h"

#include "cli/memory.h"

#include <stdlib.h>

struct summary {
    failure_filter *filter;
    const void *data;
    size_t count;
    char *latest;
};

static void add_failure(const kiln_cache_entry *entry, void *data)
{
    struct summary *summary = data;
    if (*entry->failure && summary->filter(entry, summary->data) && summary->count++ == 0)
        summary->latest =
            format_text("%s%s%s", entry->label, *entry->label ? ": " : "", entry->failure);
}

cl_int failures_summarize(const struct command_line *line, failure_filter *filter, const void *data,
                          char **message)
{
    kiln_options options = library_options(line);
    struct summary summary = {filter, data, 0, NULL};
    cl_int code = kiln_cache_select(&options, NULL, KILN_ENTRY_PENDING | KILN_ENTRY_FAILED,
                                    add_failure, &summary);
    *message =
        summary.count
            ? format_text("%zu cache %s could not be finished (see 'kiln cache list'): %s",
                          summary.count, summary.count == 1 ? "entry" : "entries", summary.latest)
            : NULL;
    free(summary.latest);
    return code;
}
