/* kiln cache watch: prints the new entries that the remote store announces, and fetches them. */
#include "cli/cache/commands.h"
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

#include <errno.h>
#include <math.h>
#include <signal.h>
#include <string.h>

/* How soon a signal is noticed. */
#define SLICE_MS 100

static const struct command_option pull_option = {
    .name = "pull",
    .help = "Fetch the entries for this machine's devices",
};
static const struct command_option count_option = {
    .name = "count",
    .letter = 'n',
    .value = "N",
    .help = "End after N announcements; with --pull, after N entries",
};
static const struct command_option timeout_option = {
    .name = "timeout",
    .value = "SECONDS",
    .help = "End after this long; a failure if --count is not reached",
};

struct cache_watch {
    kiln_team *team;
    const kiln_device_info *const *devices; /* NULL without --pull */
    bool is_json, has_failed_pull;
    int output_failure;
    size_t count;
    size_t wanted; /* 0 for no limit */
    double deadline;
};

static volatile sig_atomic_t is_interrupted;

static void interrupt(int signal_number)
{
    (void)signal_number;
    is_interrupted = 1;
}

static bool is_over(const struct cache_watch *watch)
{
    return is_interrupted || watch->output_failure ||
           (watch->wanted && watch->count >= watch->wanted) || seconds_now() >= watch->deadline;
}

static bool pull(struct cache_watch *watch, const kiln_announcement *announcement)
{
    const kiln_device_info *const *device = watch->devices;
    while (*device && !kiln_team_channel_is_for(announcement->channel, (*device)->id))
        device++;
    if (!*device)
        return false;
    if (kiln_team_pull(watch->team, announcement->key) == CL_SUCCESS)
        return true;
    report("%.12s is not pulled: %s", announcement->key, library_error(NULL));
    watch->has_failed_pull = true;
    return false;
}

static void show(const kiln_announcement *announcement, void *user_data)
{
    struct cache_watch *watch = user_data;
    if (is_over(watch))
        return;
    bool is_pulled = watch->devices && pull(watch, announcement);
    watch->count += is_pulled || !watch->devices;
    if (watch->is_json) {
        json_t *object = json_pack("{ss ss sb}", "channel", announcement->channel, "key",
                                   announcement->key, "pulled", is_pulled);
        json_dumpf(object, stdout, 0);
        json_decref(object);
    } else {
        print("%s %s%s", announcement->channel, announcement->key, is_pulled ? " pulled" : "");
    }
    if (putchar('\n') == EOF || fflush(stdout) == EOF)
        watch->output_failure = errno;
}

static enum status follow(struct cache_watch *watch)
{
    struct sigaction action = {.sa_handler = interrupt,
                               .sa_flags = (int)(SA_RESTART | SA_RESETHAND)};
    sigaction(SIGINT, &action, NULL);
    sigaction(SIGTERM, &action, NULL);
    report("watching for the team's entries");
    bool was_broken = false;
    while (!is_over(watch)) {
        bool is_broken = kiln_team_drain(watch->team, SLICE_MS, show, watch) != CL_SUCCESS;
        if (is_broken && !was_broken)
            report("%s; trying again", library_error(NULL));
        else if (was_broken && !is_broken)
            report("watching again; what was announced meanwhile is missed");
        was_broken = is_broken;
    }
    if (watch->output_failure)
        return FAIL("cannot write the announcements: %s", strerror(watch->output_failure));
    if (!is_interrupted && watch->count < watch->wanted)
        return FAIL("the time has passed, with %zu of %zu", watch->count, watch->wanted);
    return watch->has_failed_pull ? STATUS_FAILED : STATUS_DONE;
}

static enum status watch_remote(const struct command_line *line)
{
    struct cache_watch watch = {.is_json = option_is_given(line, &json_option)};
    double timeout = INFINITY;
    if (option_count(line, &count_option, &watch.wanted) ||
        option_positive(line, &timeout_option, "a number of seconds above zero", &timeout))
        return STATUS_USAGE;
    kiln_options options = library_options(line);
    enum status status;
    if (!(watch.team = kiln_team_subscribe(&options)) ||
        (option_is_given(line, &pull_option) && !(watch.devices = kiln_devices_find(NULL)))) {
        status = library_fail();
    } else if (watch.devices && !*watch.devices) {
        status = FAIL("there is no OpenCL device to pull entries for");
    } else {
        watch.deadline = seconds_now() + timeout;
        status = follow(&watch);
    }
    kiln_devices_free(watch.devices);
    kiln_team_close(watch.team);
    return status;
}

const struct command watch_command = {
    .name = "watch",
    .summary = "Print the entries that the team uploads, and fetch them",
    .options = (const struct command_option *const[]){&pull_option, &count_option, &timeout_option,
                                                      &json_option, NULL},
    .details = "It needs KILN_REMOTE and the team's secret. Each line has a channel and a key.\n",
    .run = watch_remote,
};
