/* kiln cache explain and warm. */
#include "cli/cache/commands.h"
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

#define DEFAULT_COUNT 10

static const struct command_option count_option = {
    .name = "count",
    .letter = 'n',
    .value = "N",
    .help = "Explain this many builds, not 10",
};

static const char *outcome_of(const kiln_cache_build *build)
{
    return build->outcome == KILN_BYPASS ? "bypass" : "miss";
}

static void print_explanation(const kiln_cache_build *build, void *count)
{
    ++*(size_t *)count;
    print("%s  %.12s  %s: %s: %s\n", format_time(build->time).text, build->key, build->label,
          outcome_of(build), build->reason);
    if (*build->source_change)
        print("    %s\n", build->source_change);
    if (build->state == KILN_ENTRY_ABSENT || build->state == KILN_ENTRY_FINISHED)
        return;
    print("    entry %s%s%s\n", entry_state_word(build->state),
          *build->failure ? "; last attempt: " : "", build->failure);
}

static void add_explanation(const kiln_cache_build *build, void *array)
{
    /* clang-format off */
    json_array_append_new(array, json_pack("{ss so so so sI ss so so ss so}",
        "key", build->key,
        "name", text_as_json(build->label),
        "built_as", text_as_json(build->name),
        "device", text_as_json(build->device),
        "time", (json_int_t)build->time,
        "outcome", outcome_of(build),
        "reason", text_as_json(build->reason),
        "source_change", text_as_json(build->source_change),
        "state", entry_state_word(build->state),
        "failure", text_as_json(build->failure)));
    /* clang-format on */
}

static enum status explain(const struct command_line *line)
{
    size_t wanted = DEFAULT_COUNT, count = 0;
    if (option_count(line, &count_option, &wanted))
        return STATUS_USAGE;
    kiln_options options = library_options(line);
    if (option_is_given(line, &json_option)) {
        json_t *array = json_array();
        if (kiln_cache_explain(&options, wanted, add_explanation, array) == CL_SUCCESS)
            return print_json(array, NULL);
        json_decref(array);
        return library_fail();
    }
    if (kiln_cache_explain(&options, wanted, print_explanation, &count))
        return library_fail();
    if (count == 0)
        report("no miss is recorded");
    return STATUS_DONE;
}

static void print_warmed(const kiln_cache_build *build, void *counts)
{
    ((size_t *)counts)[build->outcome]++;
    if (build->outcome == KILN_BYPASS)
        report("%s on %s: %s", build->label, build->device, build->reason);
    else if (build->outcome == KILN_MISS)
        print("%s: built\n", build->label);
    fflush(stdout);
}

static enum status warm(const struct command_line *line)
{
    kiln_options options = library_options(line);
    size_t counts[KILN_LIVE_HIT + 1] = {0};
    progress_start("building the recorded programs");
    cl_int code = kiln_cache_warm(&options, print_warmed, counts);
    progress_stop();
    if (code)
        return library_fail();
    print("%zu built, %zu up to date, %zu failed\n", counts[KILN_MISS], counts[KILN_HIT],
          counts[KILN_BYPASS]);
    return counts[KILN_BYPASS] ? STATUS_FAILED : STATUS_DONE;
}

const struct command explain_command = {
    .name = "explain",
    .summary = "Say why the last builds missed, newest first",
    .options = (const struct command_option *const[]){&count_option, &json_option, NULL},
    .run = explain,
};

const struct command warm_command = {
    .name = "warm",
    .summary = "Build the recorded programs for today's driver",
    .details = "Run it after an upgrade. The exit status is 1 if a program could not be built.\n",
    .run = warm,
};
