/* Tuning Kiln's own kernels, and finding their winners again. */
#include "algo/tune/cases.h"

#include "runtime/program/fingerprint.h"

static size_t count_lines(struct bytes text)
{
    size_t count = 0;
    for (struct bytes line; bytes_split(&text, '\n', &line);)
        count++;
    return count;
}

/* Identifies the list of candidates, as the fingerprint of a program whose source is the labels.
 * That program is never built. The kernels' texts are left out, so that a winner outlives a release
 * that edits them. */
static void fingerprint_labels(kiln *k, const char *labels, char fingerprint[65])
{
    fingerprint[0] = '\0';
    program_fingerprint(k, KILN_PROGRAM_OPTIONS(.source = labels), fingerprint);
}

/* A winner may have been stored before a new default was put in front of the list. */
size_t case_winner(kiln *k, const struct tuning_case *tuning_case)
{
    struct stored_winner stored = winner_load(k, tuning_case->name, KILN_MOST_CANDIDATES);
    if (stored.index == NO_WINNER || stored.index == 0)
        return 0;
    struct buffer labels = {0};
    tuning_case->list(k, tuning_case, &labels);
    struct bytes rest = buffer_bytes(&labels), line;
    size_t winner = 0;
    for (size_t added = 0;
         added < 2 && !winner && !labels.failed && stored.index < count_lines(rest); added++) {
        char fingerprint[65];
        fingerprint_labels(k, (const char *)rest.data, fingerprint);
        if (fingerprint[0] && strcmp(fingerprint, stored.fingerprint) == 0)
            winner = stored.index + added;
        bytes_split(&rest, '\n', &line);
    }
    buffer_free(&labels);
    return winner;
}

static struct tune_result *list_candidates(kiln *k, const struct tuning_case *tuning_case,
                                           char fingerprint[65])
{
    struct buffer labels = {0};
    tuning_case->list(k, tuning_case, &labels);
    if (labels.failed)
        report_out_of_memory(k, "kiln_tune_case");
    fingerprint_labels(k, buffer_text(&labels), fingerprint);
    struct bytes rest = buffer_bytes(&labels), line;
    struct tune_result *result = result_create(k, count_lines(rest));
    for (size_t i = 0; result && bytes_split(&rest, '\n', &line); i++)
        buffer_add(&result->candidates[i].label, line);
    if (result)
        result_publish(k, result);
    buffer_free(&labels);
    return result;
}

const kiln_tuning *case_tune(kiln *k, const struct tuning_case *tuning_case, case_runner *run,
                             kiln_candidate_visitor *progress, void *user_data)
{
    struct error error = {0};
    char fingerprint[65];
    struct tune_result *result = list_candidates(k, tuning_case, fingerprint);
    kiln *trial = result ? kiln_trial_sibling(k) : NULL;
    if (trial)
        run(tuning_case,
            &(struct tune_benchmark){.trial = trial, .progress = progress, .user_data = user_data},
            result, &error);
    kiln_close(trial);
    if (report_error(k, "kiln_tune_case", &error) || !result || !result->info.winner) {
        kiln_release(k, result);
        return NULL;
    }
    result->info.is_stored =
        winner_store(k, tuning_case->name, result->info.winner->index, fingerprint);
    return &result->info;
}
