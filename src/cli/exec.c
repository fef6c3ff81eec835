/* kiln exec: runs any OpenCL program under the layer. */
#include "base/array.h"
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

/* The keys of the program's builds, sorted and each once. */
struct key_list {
    struct buffer text;
    ARRAY(const char *) keys;
};

static int compare_keys(const void *first, const void *second)
{
    return strcmp(*(const char *const *)first, *(const char *const *)second);
}

static struct key_list read_keys(const char *tally_path)
{
    struct key_list list = {0};
    tally_read_keys(tally_path, &list.text);
    for (struct bytes rest = buffer_bytes(&list.text), key; bytes_split(&rest, '\0', &key);)
        ARRAY_PUSH(&list.keys, key.data);
    const char **keys = list.keys.items;
    size_t count = list.keys.count;
    if (count)
        qsort((void *)keys, count, sizeof *keys, compare_keys);
    list.keys.count = 0;
    for (size_t i = 0; i < count; i++)
        if (i == 0 || strcmp(keys[i], keys[i - 1]) != 0)
            keys[list.keys.count++] = keys[i];
    return list;
}

static bool is_listed(const kiln_cache_entry *entry, const void *data)
{
    const struct key_list *list = data;
    return bsearch(&entry->key, list->keys.items, list->keys.count, sizeof(char *), compare_keys);
}

/* The layer waits for a process's entries in an exit handler, which _exit() and signals skip. */
static void finish_entries(const struct command_line *line, struct tally tally,
                           const struct key_list *list)
{
    kiln_options options = library_options(line);
    if (tally.counts[TALLY_ENDED] < tally.counts[TALLY_LOADED]) {
        progress_start("finishing cache entries");
        kiln_cache_wait_for(&options, list->keys.items, list->keys.count);
        progress_stop();
    }
    char *message = NULL;
    if (!failures_summarize(line, is_listed, list, &message) && message)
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

static void conclude(const struct command_line *line, struct tally tally,
                     const struct key_list *list)
{
    if (!tally.counts[TALLY_LOADED])
        report("warning: no OpenCL loader started the layer, so nothing was cached. %s may have "
               "made no OpenCL call or found no driver, cleared its environment, be setuid or in "
               "a sandbox, or use a driver or a loader that Kiln could not replace",
               line->operands.items[0]);
    else if (list->keys.count)
        finish_entries(line, tally, list);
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
        struct key_list list = read_keys(file.path);
        unlink(file.path); /* now, because a signal may end the wait for the entries */
        if (!ending.start_error)
            conclude(line, tally, &list);
        ARRAY_FREE(&list.keys);
        buffer_free(&list.text);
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
               "KILN_LOG=info explains each build. The cache entries are finished when the\n"
               "command returns, however the program has ended.\n"
               "An OpenCL loader that takes no layers is replaced by the system's. KILN_LOADER\n"
               "names another replacement, or is 'off'.\n",
    .run = execute,
};
