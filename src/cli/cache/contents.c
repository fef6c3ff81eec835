/* kiln cache prune, clear, export and import. */
#include "cli/cache/commands.h"
#include "cli/display.h"
#include "cli/files.h"
#include "cli/library.h"
#include "cli/progress.h"

#include <inttypes.h>

static const struct command_option size_option = {
    .name = "max-size",
    .value = "SIZE",
    .help = "Keep at most this much, such as 500M, not KILN_CACHE_SIZE",
};
static const struct command_option age_option = {
    .name = "max-age",
    .value = "DAYS",
    .help = "Also remove what has not been used for this long",
};

static void print_tally(FILE *stream, const char *deed, const kiln_cache_tally *tally,
                        const char *skipped_as)
{
    fprintf(stream, "%s %" PRIu64 " %s (%s)", deed, tally->entries,
            tally->entries == 1 ? "entry" : "entries", format_bytes(tally->bytes).text);
    if (tally->skipped)
        fprintf(stream, ", and skipped %" PRIu64 " %s", tally->skipped, skipped_as);
    fputc('\n', stream);
}

static enum status prune(const struct command_line *line)
{
    kiln_options options = library_options(line);
    const char *size = option_value(line, &size_option);
    if (size && !(options.cache_size = kiln_cache_parse_size(size)))
        return option_refuse(line, &size_option, "a size above zero, such as 500M");
    double days = 0;
    if (option_positive(line, &age_option, "a number of days above zero", &days))
        return STATUS_USAGE;
    kiln_cache_tally tally = {.struct_size = sizeof tally};
    if (kiln_cache_prune(&options, days * 24 * 3600, &tally))
        return library_fail();
    print_tally(stdout, "Removed", &tally, "");
    return STATUS_DONE;
}

static enum status clear(const struct command_line *line)
{
    kiln_options options = library_options(line);
    kiln_cache_tally tally = {.struct_size = sizeof tally};
    if (kiln_cache_clear(&options, &tally))
        return library_fail();
    print_tally(stdout, "Removed", &tally, "");
    return STATUS_DONE;
}

/* The summary goes to standard error, because the bundle may be going to standard output. */
static enum status move_bundle(const struct command_line *line)
{
    if (line->operands.count != 1)
        return FAIL_USAGE("%s needs one FILE", line->command->name);
    bool is_export = line->command == &export_command;
    enum status status = is_export ? file_check_output(line->operands.items[0]) : STATUS_DONE;
    if (status)
        return status;
    const char *path = file_input_path(line->operands.items[0]);
    kiln_options options = library_options(line);
    kiln_cache_tally tally = {.struct_size = sizeof tally};
    progress_start("%s %s", is_export ? "writing" : "reading", path);
    cl_int code = (is_export ? kiln_cache_export : kiln_cache_import)(&options, path, &tally);
    progress_stop();
    if (code)
        return library_fail();
    print_tally(stderr, is_export ? "Exported" : "Imported", &tally,
                is_export ? "damaged" : "present already");
    return STATUS_DONE;
}

const struct command prune_command = {
    .name = "prune",
    .summary = "Remove the least recently used entries, down to the size limit",
    .options = (const struct command_option *const[]){&size_option, &age_option, NULL},
    .run = prune,
};

const struct command clear_command = {
    .name = "clear",
    .summary = "Remove all of Kiln's files, and reset the counters",
    .run = clear,
};

const struct command export_command = {
    .name = "export",
    .summary = "Write all entries to one bundle file",
    .operands = "FILE",
    .details = "It waits for pending entries first. A bundle holds no source text.\n",
    .run = move_bundle,
};

const struct command import_command = {
    .name = "import",
    .summary = "Add the entries of a bundle file",
    .operands = "FILE",
    .details = "Entries are code: import only bundles that you trust.\n",
    .run = move_bundle,
};
