/* kiln cache: looks after the cache folder. */
#include "cli/cache/commands.h"
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

#include <inttypes.h>

static enum status print_stats_as_json(const kiln_cache_stats *stats)
{
    json_error_t error;
    /* clang-format off */
    json_t *object = json_pack_ex(&error, 0, "{so sI sI sI sI sI sI sI sI sf sI so so so}",
        "folder", text_as_json(stats->folder),
        "entries", (json_int_t)stats->entries,
        "pending", (json_int_t)stats->pending,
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

static enum status wait_for_entries(const struct command_line *line)
{
    kiln_options options = library_options(line);
    progress_start("finishing the cache entries");
    cl_int code = kiln_cache_wait(&options);
    progress_stop();
    return code == CL_SUCCESS ? STATUS_DONE : library_fail();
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
    .details = "Run it before the cache folder is copied, or before a container ends.\n",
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
