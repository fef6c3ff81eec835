/* Checking candidates, timing them in interleaved rounds, and choosing the winner. */
#include "algo/tune/benchmark.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A sample is a batch of launches about this long, so that waiting for it costs little. */
#define SAMPLE_SECONDS 4e-3
#define MOST_REPEATS 500

/* After LEAST_ROUNDS, a candidate is timed no further if even its best sample takes DROP_RATIO
 * times as long as the fastest candidate. */
#define LEAST_ROUNDS 3
#define DROP_RATIO 3.0

/* To replace the default, a candidate must take less than this share of its time, and be faster in
 * this share of the rounds. */
#define CLEAR_GAIN 0.97
#define CLEAR_MAJORITY 0.7

static int compare_seconds(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double ranked_sample(const struct tune_candidate *candidate, size_t rank)
{
    double sorted[TUNER_ROUNDS];
    memcpy(sorted, candidate->samples, sizeof sorted);
    qsort(sorted, candidate->sample_count, sizeof *sorted, compare_seconds);
    return sorted[rank];
}

static bool is_eligible(const struct tune_candidate *candidate)
{
    return candidate->info.verdict <= KILN_CANDIDATE_TIMED;
}

static bool report_progress(const struct tune_benchmark *benchmark,
                            const struct tune_candidate *candidate)
{
    return !benchmark->progress || benchmark->progress(&candidate->info, benchmark->user_data);
}

static void discard(struct tune_candidate *candidate, kiln_verdict verdict, const char *reason)
{
    buffer_add_text(&candidate->reason, reason);
    candidate->info.verdict = verdict;
    candidate->info.reason = buffer_text(&candidate->reason);
    candidate->info.seconds = 0;
}

/* Waits for the candidate's work, so that none of it can reach the next one's output. If the work
 * failed, discards the candidate with the verdict `otherwise`, and returns false. */
static bool wait_or_discard(const struct tune_benchmark *benchmark,
                            struct tune_candidate *candidate, kiln_verdict otherwise)
{
    if (!kiln_wait(benchmark->trial))
        return true;
    discard(candidate, otherwise, kiln_error(benchmark->trial));
    kiln_error_clear(benchmark->trial);
    return false;
}

/* Builds a candidate and checks its result. That launch also warms it up. */
static void verify(const struct tune_benchmark *benchmark, struct tune_candidate *candidate,
                   struct error *error)
{
    benchmark->build(benchmark->state, candidate);
    if (!wait_or_discard(benchmark, candidate, KILN_CANDIDATE_NOT_BUILT))
        return;
    benchmark->reset(benchmark->state, candidate);
    if (!kiln_wait(benchmark->trial) && benchmark->check(benchmark->state, candidate) &&
        !kiln_status(benchmark->trial)) {
        error_set(error, CL_INVALID_VALUE,
                  "the check passes before %s is launched, so it cannot tell a wrong candidate; "
                  "list every output, and start them with something other than the result",
                  candidate->info.label);
        return;
    }
    benchmark->launch(benchmark->state, candidate);
    if (!wait_or_discard(benchmark, candidate, KILN_CANDIDATE_NOT_LAUNCHED))
        return;
    bool is_right = benchmark->check(benchmark->state, candidate);
    if (wait_or_discard(benchmark, candidate, KILN_CANDIDATE_WRONG) && !is_right)
        discard(candidate, KILN_CANDIDATE_WRONG, "the result is wrong");
}

/* Seconds for each launch of a batch. */
static double measure(const struct tune_benchmark *benchmark, struct tune_candidate *candidate,
                      size_t repeats)
{
    benchmark->reset(benchmark->state, candidate);
    kiln_wait(benchmark->trial);
    double start = clock_now();
    for (size_t i = 0; i < repeats && !kiln_status(benchmark->trial); i++)
        benchmark->launch(benchmark->state, candidate);
    wait_or_discard(benchmark, candidate, KILN_CANDIDATE_NOT_LAUNCHED);
    return (clock_now() - start) / (double)repeats;
}

/* A batch is sized by the quicker of two launches: the first may wake the device. */
static void take_sample(const struct tune_benchmark *benchmark, struct tune_candidate *candidate)
{
    for (int i = 0; i < 2 && !candidate->sample_count && is_eligible(candidate); i++) {
        double fitting =
            fmin(ceil(SAMPLE_SECONDS / measure(benchmark, candidate, 1)), MOST_REPEATS);
        candidate->repeats = MAX(candidate->repeats, (size_t)fitting);
    }
    double seconds = is_eligible(candidate) ? measure(benchmark, candidate, candidate->repeats) : 0;
    if (!is_eligible(candidate))
        return;
    candidate->samples[candidate->sample_count++] = seconds;
    candidate->info.verdict = KILN_CANDIDATE_TIMED;
    candidate->info.seconds = ranked_sample(candidate, candidate->sample_count / 2);
}

static struct tune_candidate *find_fastest(const struct tune_result *result)
{
    struct tune_candidate *fastest = NULL;
    for (size_t i = 0; i < result->info.candidate_count; i++) {
        struct tune_candidate *candidate = &result->candidates[i];
        if (candidate->info.verdict == KILN_CANDIDATE_TIMED &&
            (!fastest || candidate->info.seconds < fastest->info.seconds))
            fastest = candidate;
    }
    return fastest;
}

/* Takes one sample of each candidate. Each round starts with the next candidate, so that the same
 * one does not always follow the pause between rounds. Returns false if the caller cancels. */
static bool run_round(const struct tune_benchmark *benchmark, struct tune_result *result,
                      size_t round)
{
    size_t count = result->info.candidate_count;
    const struct tune_candidate *fastest = round >= LEAST_ROUNDS ? find_fastest(result) : NULL;
    double limit = fastest ? fastest->info.seconds * DROP_RATIO : INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct tune_candidate *candidate = &result->candidates[(round + i) % count];
        if (!is_eligible(candidate) || (round && ranked_sample(candidate, 0) > limit))
            continue;
        take_sample(benchmark, candidate);
        if (!report_progress(benchmark, candidate))
            return false;
    }
    return true;
}

static bool clearly_beats(const struct tune_candidate *candidate,
                          const struct tune_candidate *baseline)
{
    size_t rounds = MIN(candidate->sample_count, baseline->sample_count), won = 0;
    for (size_t i = 0; i < rounds; i++)
        won += candidate->samples[i] < baseline->samples[i];
    return candidate->info.seconds < baseline->info.seconds * CLEAR_GAIN &&
           (double)won >= (double)rounds * CLEAR_MAJORITY;
}

static void choose(struct tune_result *result, struct error *error)
{
    const struct tune_candidate *first = &result->candidates[0], *fastest = find_fastest(result);
    if (!fastest)
        error_set(error, CL_INVALID_OPERATION, "every candidate was discarded; the first, %s: %s",
                  first->info.label, first->info.reason);
    else if (is_eligible(first) && !clearly_beats(fastest, first))
        result->info.winner = &first->info;
    else
        result->info.winner = &fastest->info;
}

void benchmark_run(const struct tune_benchmark *benchmark, struct tune_result *result,
                   struct error *error)
{
    if (kiln_wait(benchmark->trial))
        error_set(error, kiln_status(benchmark->trial), "cannot prepare: %s",
                  kiln_error(benchmark->trial));
    bool goes_on = !error->code;
    for (size_t i = 0; goes_on && i < result->info.candidate_count; i++) {
        struct tune_candidate *candidate = &result->candidates[i];
        if (!report_progress(benchmark, candidate))
            return;
        verify(benchmark, candidate, error);
        goes_on = !error->code && (is_eligible(candidate) || report_progress(benchmark, candidate));
    }
    for (size_t round = 0; goes_on && round < TUNER_ROUNDS; round++)
        goes_on = run_round(benchmark, result, round);
    if (goes_on)
        choose(result, error);
}
