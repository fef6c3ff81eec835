/* kiln tune: times variants of Kiln's own kernels, and stores the fastest for the device. */
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

/* A word stands for one case, or for all whose names start with it and a slash. */
static bool matches(const char *name, const char *word)
{
    size_t length = strlen(word);
    return strncmp(name, word, length) == 0 && (name[length] == '\0' || name[length] == '/');
}

static bool is_wanted(const char *name, struct word_list words)
{
    bool wanted = words.count == 0;
    for (size_t i = 0; i < words.count; i++)
        wanted |= matches(name, words.items[i]);
    return wanted;
}

static enum status check_words(kiln *k, struct word_list words)
{
    for (size_t i = 0; i < words.count; i++) {
        const char *name;
        for (size_t at = 0; (name = kiln_tune_case_name(k, at)) && !matches(name, words.items[i]);)
            at++;
        if (!name)
            return FAIL_USAGE("'%s' is not filter, solve or one of this device's cases; see 'kiln "
                              "tune --help'",
                              words.items[i]);
    }
    return STATUS_DONE;
}

struct tune_progress {
    const char *name;
    bool is_timing;
};

static bool show_progress(const kiln_candidate *candidate, void *data)
{
    struct tune_progress *progress = data;
    if (candidate->verdict == KILN_CANDIDATE_UNTRIED) {
        progress_stop();
        progress_start("%s: building %zu of %zu", progress->name, candidate->index + 1,
                       candidate->count);
    } else if (candidate->verdict != KILN_CANDIDATE_TIMED) {
        report("%s: discarded %s: %.*s", progress->name, candidate->label,
               trimmed_length(candidate->reason), candidate->reason);
    } else if (!progress->is_timing) {
        progress->is_timing = true;
        progress_stop();
        progress_start("%s: timing", progress->name);
    }
    return true;
}

/* The default has no time if it was discarded. */
static json_t *number_as_json(double number)
{
    return number > 0 ? json_real(number) : json_null();
}

static json_t *case_as_json(const char *name, const kiln_tuning *tuning)
{
    json_t *candidates = json_array();
    for (size_t i = 0; i < tuning->candidate_count; i++) {
        const kiln_candidate *one = tuning->candidates[i];
        json_array_append_new(candidates, json_pack("{ss so so}", "label", one->label, "seconds",
                                                    number_as_json(one->seconds), "reason",
                                                    text_as_json(one->reason)));
    }
    double untuned = tuning->candidates[0]->seconds;
    /* clang-format off */
    return json_pack("{ss so sf so ss sb so}",
        "case", name,
        "default_seconds", number_as_json(untuned),
        "winner_seconds", tuning->winner->seconds,
        "ratio", number_as_json(untuned / tuning->winner->seconds),
        "winner", tuning->winner->label,
        "stored", tuning->is_stored,
        "candidates", candidates);
    /* clang-format on */
}

static void print_case(const char *name, const kiln_tuning *tuning)
{
    const kiln_candidate *winner = tuning->winner;
    double untuned = tuning->candidates[0]->seconds;
    char ratio[32] = "-";
    if (untuned > 0)
        snprintf(ratio, sizeof ratio, "%.2f", untuned / winner->seconds);
    print("%-26s %10s %10s %6s  %s\n", name, untuned > 0 ? format_seconds(untuned).text : "-",
          format_seconds(winner->seconds).text, ratio, winner->index ? winner->label : "default");
    fflush(stdout);
}

/* A case that fails does not stop the others. `list` is NULL for text. */
static enum status tune_cases(kiln *k, struct word_list words, json_t *list)
{
    enum status status = STATUS_DONE;
    bool are_stored = true;
    const char *name;
    for (size_t i = 0; (name = kiln_tune_case_name(k, i)); i++) {
        if (!is_wanted(name, words))
            continue;
        progress_start("%s: preparing", name);
        const kiln_tuning *tuning =
            kiln_tune_case(k, name, show_progress, &(struct tune_progress){.name = name});
        progress_stop();
        if (!tuning) {
            status =
                FAIL("%s failed:\n%.*s", name, trimmed_length(library_error(k)), library_error(k));
            kiln_error_clear(k);
            continue;
        }
        are_stored &= tuning->is_stored;
        if (!list)
            print_case(name, tuning);
        else if (json_array_append_new(list, case_as_json(name, tuning)))
            status = FAIL("out of memory");
    }
    if (!are_stored)
        report("warning: the winners are not stored: the cache is off or cannot be written");
    return status;
}

static enum status tune_and_print(kiln *k, const struct command_line *line)
{
    if (!option_is_given(line, &json_option)) {
        print("%-26s %10s %10s %6s  %s\n", "CASE", "DEFAULT", "TUNED", "RATIO", "WINNER");
        return tune_cases(k, line->operands, NULL);
    }
    json_t *list = json_array();
    enum status status = list ? tune_cases(k, line->operands, list) : STATUS_FAILED;
    enum status printed = print_json(
        json_pack("{so so}", "device", text_as_json(kiln_device_describe(k)->name), "cases", list),
        NULL);
    return status ? status : printed;
}

static enum status tune(const struct command_line *line)
{
    kiln *k = NULL;
    enum status status = library_open(line, &k);
    if (!status)
        status = check_words(k, line->operands);
    if (!status)
        status = tune_and_print(k, line);
    library_close(k);
    return status;
}

const struct command tune_command = {
    .name = "tune",
    .summary = "Find and remember the fastest filter and solver kernels",
    .operands = "[filter|solve|CASE]...",
    .options = (const struct command_option *const[]){&json_option, &device_option, NULL},
    .details = "It takes a minute or a few; keep the device idle meanwhile. The cases are:\n"
               "  filter/float-3x3, -5x5, -7x7, -15x15, -separable-15, filter/rgba8-3x3\n"
               "  solve/dense-f32, -f64, solve/csr-f32, -f64\n"
               "RATIO is the default's time over the winner's.\n",
    .run = tune,
};
