/* kiln exec: runs any OpenCL program under the layer. */
#include "cli/cache/failures.h"
#include "cli/exec/child.h"
#include "cli/exec/environment.h"
#include "cli/exec/swap.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "formats/tally.h"

#include <errno.h>
#include <inttypes.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static const struct command_option stats_option = {
    .name = "stats",
    .help = "At the end, print hits, misses and the time saved",
};

struct tally_file {
    char *path;
    char *outer; /* that of a `kiln exec` around this one, or NULL */
};

static enum status begin_tally(struct tally_file *file)
{
    const char *outer = variable_value(TALLY_VARIABLE);
    char *folder = environment_temporary_folder();
    file->outer = outer ? format_text("%s", outer) : NULL;
    file->path = format_text("%s/kiln-tally-XXXXXX", folder);
    int descriptor = mkstemp(file->path);
    enum status status = STATUS_DONE;
    if (descriptor < 0) {
        status = FAIL("cannot create a file in %s: %s. TMPDIR can name another folder", folder,
                      strerror(errno));
    } else {
        close(descriptor);
        setenv(TALLY_VARIABLE, file->path, 1);
    }
    free(folder);
    return status;
}

static struct tally end_tally(const struct tally_file *file)
{
    struct tally tally = tally_read(file->path);
    if (file->outer)
        tally_append_all(file->outer, tally);
    return tally;
}

/* The layer waits in an exit handler, which _exit() and signals skip. Returns false if it has
 * given a warning. */
static bool finish_if_asked(const struct command_line *line)
{
    const char *finish = variable_value("KILN_FINISH");
    if (!finish || strcasecmp(finish, "wait") != 0)
        return true;
    kiln_options options = library_options(line);
    progress_start("finishing cache entries");
    cl_int code = kiln_cache_wait(&options);
    progress_stop();
    if (code)
        report("warning: entries may be unfinished: %s", library_error(NULL));
    return !code;
}

static bool is_in_tally(const kiln_cache_entry *entry, const void *path)
{
    return tally_has_key(path, entry->key);
}

/* A background finisher may fail after this command has ended. The next run then makes the entry
 * pending again, and it still has the reason. */
static void warn_of_failures(const struct command_line *line, const char *tally_path)
{
    char *message = NULL;
    if (!failures_summarize(line, is_in_tally, tally_path, &message) && message)
        report("warning: %s", message);
    free(message);
}

static void report_stats(struct tally tally)
{
    const uint64_t *counts = tally.counts;
    if (counts[TALLY_LOADED] && counts[TALLY_HIT] + counts[TALLY_MISS] + counts[TALLY_BYPASS] == 0)
        report("builds through a program's own libkiln are not counted here, but by 'kiln cache "
               "stats'");
    report("%" PRIu64 " hits, %" PRIu64 " misses, %" PRIu64
           " bypassed; %.3f s in builds, %.3f s saved",
           counts[TALLY_HIT], counts[TALLY_MISS], counts[TALLY_BYPASS], tally.seconds_spent,
           tally.seconds_saved);
}

static void conclude(const struct command_line *line, struct tally tally, const char *tally_path)
{
    if (!tally.counts[TALLY_LOADED])
        report("warning: no OpenCL loader started the layer, so nothing was cached. %s may have "
               "made no OpenCL call or found no driver, cleared its environment, be setuid or in "
               "a sandbox, or use a driver or a loader that Kiln could not replace",
               line->operands.items[0]);
    else if (finish_if_asked(line))
        warn_of_failures(line, tally_path);
    if (option_is_given(line, &stats_option))
        report_stats(tally);
}

static enum status execute(const struct command_line *line)
{
    if (line->operands.count == 0)
        return FAIL_USAGE("expected a program; see 'kiln exec --help'");
    struct tally_file file = {0};
    enum status status = environment_check_settings();
    /* Loaders put the first layer nearest the driver, so the others see the program's own calls. */
    if (!status)
        status = environment_list_first("OPENCL_LAYERS", "libkiln-layer.so");
    if (!status)
        status = swap_prepare();
    if (!status)
        status = begin_tally(&file);
    if (!status) {
        struct ending ending = child_run(line->operands.items);
        struct tally tally = end_tally(&file);
        if (!ending.start_error)
            conclude(line, tally, file.path);
        unlink(file.path);
        status = child_pass_on(ending);
    }
    free(file.path);
    free(file.outer);
    return status;
}

const struct command exec_command = {
    .name = "exec",
    .summary = "Run any OpenCL program with Kiln's cache",
    .operands = "-- PROGRAM [ARG...]",
    .operands_end_options = true,
    .options = (const struct command_option *const[]){&stats_option, NULL},
    .details = "Streams, signals and the exit status are the program's. The status is 127 if it\n"
               "is not found, and 126 if it cannot be run.\n"
               "--stats leaves out the builds of a program that uses libkiln itself.\n"
               "KILN_LOG=info explains each build. With KILN_FINISH=wait, the cache entries are\n"
               "finished when the command returns.\n"
               "An OpenCL loader that takes no layers is replaced by the system's. KILN_LOADER\n"
               "names another replacement, or is 'off'.\n",
    .run = execute,
};
