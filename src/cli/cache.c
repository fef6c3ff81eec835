/* kiln cache: looks after the cache folder. */
#include "cli/cache/commands.h"
#include "cli/cache/failures.h"
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

#include <inttypes.h>
#include <stdlib.h>

static enum status print_stats_as_json(const kiln_cache_stats *stats)
{
    json_error_t error;
    /* clang-format off */
    json_t *object = json_pack_ex(&error, 0, "{so sI sI sI so sI sI sI sI sI sI sf sI so so so}",
        "folder", text_as_json(stats->folder),
        "entries", (json_int_t)stats->entries,
        "pending", (json_int_t)stats->pending,
        "failed", (json_int_t)stats->failed,
        "failure", text_as_json(stats->failure),
        "bytes", (json_int_t)stats->bytes,
        "limit", (json_int_t)stats->limit,
        "hits", (json_int_t)stats->hits,
        "misses", (json_int_t)stats->misses,
        "remote_hits", (json_int_t)stats->remote_hits,
        "bypassed", (json_int_t)stats->bypassed,
        "seconds_saved", stats->seconds_saved,
        "tunings", (json_int_t)stats->tunings,
        "remote", text_as_json(stats->remote),
        "remote_namespace", text_as_json(stats->remote_namespace),
        "remote_fault", text_as_json(stats->remote_fault));
    /* clang-format on */
    return print_json(object, &error);
}

static enum status show_stats(const struct command_line *line)
{
    kiln_options options = library_options(line);
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    if (kiln_cache_describe(&options, &stats) != CL_SUCCESS)
        return library_fail();
    if (option_is_given(line, &json_option))
        return print_stats_as_json(&stats);

    print("Folder       %s\n", stats.folder);
    print("Entries      %" PRIu64 "\n", stats.entries);
    print("Pending      %" PRIu64 "\n", stats.pending);
    print("Failed       %" PRIu64 "\n", stats.failed);
    if (stats.failure[0])
        print("Last failure %s\n", stats.failure);
    print("Tunings      %" PRIu64 "\n", stats.tunings);
    print("Size         %s of %s\n", format_bytes(stats.bytes).text,
          format_bytes(stats.limit).text);
    print("Hits         %" PRIu64 "\n", stats.hits);
    print("Remote hits  %" PRIu64 "\n", stats.remote_hits);
    print("Misses       %" PRIu64 "\n", stats.misses);
    print("Bypassed     %" PRIu64 "\n", stats.bypassed);
    print("Time saved   %s\n", format_seconds(stats.seconds_saved).text);
    if (stats.remote[0])
        print("Team         %s, namespace %s\n", stats.remote, stats.remote_namespace);
    if (stats.remote_fault[0])
        print("Team fault   %s\n", stats.remote_fault);
    return STATUS_DONE;
}

static bool is_own_failure(const kiln_cache_entry *entry, const void *unused)
{
    (void)unused;
    return entry->is_own && entry->state == KILN_ENTRY_FAILED;
}

static enum status wait_for_entries(const struct command_line *line)
{
    kiln_options options = library_options(line);
    progress_start("finishing the cache entries");
    cl_int code = kiln_cache_wait(&options);
    progress_stop();
    char *message = NULL;
    enum status status = STATUS_DONE;
    if (code || failures_summarize(line, is_own_failure, NULL, &message))
        status = library_fail();
    else if (message)
        status = FAIL("%s", message);
    free(message);
    return status;
}

static const struct command stats_command = {
    .name = "stats",
    .summary = "Show the cache's size, hits and misses",
    .options = (const struct command_option *const[]){&json_option, NULL},
    .run = show_stats,
};

static const struct command wait_command = {
    .name = "wait",
    .summary = "Wait until all pending entries are finished",
    .details = "Run it before the cache folder is copied, or before a container ends.\n"
               "The exit status is 1 if one of your entries could not be finished.\n",
    .run = wait_for_entries,
};

const struct command cache_command = {
    .name = "cache",
    .summary = "Look after the compile cache",
    .commands =
        (const struct command *const[]){&stats_command, &list_command, &show_command,
                                        &explain_command, &verify_command, &prune_command,
                                        &clear_command, &wait_command, &warm_command,
                                        &export_command, &import_command, &watch_command, NULL},
    .details = "The folder is KILN_CACHE_DIR, else $XDG_CACHE_HOME/kiln, else ~/.cache/kiln.\n",
};
