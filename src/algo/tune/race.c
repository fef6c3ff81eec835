/* Checking candidates, timing them in turns, and choosing one. */
#include "algo/tune/tuner.h"

#include "base/clock.h"

#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

/* A sample is a batch of launches about this long, so that waiting for it costs little. */
#define SAMPLE_SECONDS 4e-3
#define MOST_REPEATS 500

/* One whose best of so many samples is that much slower than the leader is timed no further. */
#define FAIR_CHANCE 3
#define HOPELESS 3.0

/* What it takes to beat the default: this much of its time, and this many of the rounds. */
#define CLEAR_GAIN 0.97
#define CLEAR_MAJORITY 0.7

static int compare_seconds(const void *first, const void *second)
{
    double a = *(const double *)first, b = *(const double *)second;
    return (a > b) - (a < b);
}

static double ranked_sample(const struct entrant *entrant, size_t rank)
{
    double sorted[TUNER_ROUNDS];
    memcpy(sorted, entrant->samples, sizeof sorted);
    qsort(sorted, entrant->sample_count, sizeof *sorted, compare_seconds);
    return sorted[rank];
}

static bool is_running(const struct entrant *entrant)
{
    return entrant->shown.verdict <= KILN_CANDIDATE_TIMED;
}

static bool tell(const struct race *race, const struct entrant *entrant)
{
    return !race->progress || race->progress(&entrant->shown, race->user_data);
}

static void discard(struct entrant *entrant, kiln_verdict verdict, const char *reason)
{
    buffer_add_text(&entrant->reason, reason);
    entrant->shown.verdict = verdict;
    entrant->shown.reason = buffer_text(&entrant->reason);
    entrant->shown.seconds = 0;
}

/* Waits for the entrant's work, so that none of it can land on the next one's output. */
static bool survives(const struct race *race, struct entrant *entrant, kiln_verdict otherwise)
{
    if (!kiln_wait(race->trial))
        return true;
    discard(entrant, otherwise, kiln_error(race->trial));
    kiln_error_clear(race->trial);
    return false;
}

/* The launch that is checked also warms the entrant up. */
static void qualify(const struct race *race, struct entrant *entrant, struct error *error)
{
    race->build(race->state, entrant);
    if (!survives(race, entrant, KILN_CANDIDATE_NOT_BUILT))
        return;
    race->reset(race->state, entrant);
    if (!kiln_wait(race->trial) && race->check(race->state, entrant) && !kiln_status(race->trial)) {
        error_set(error, CL_INVALID_VALUE,
                  "the check passes before %s is launched, so it cannot tell a wrong candidate; "
                  "list every output, and start them with something other than the result",
                  entrant->shown.label);
        return;
    }
    race->launch(race->state, entrant);
    if (!survives(race, entrant, KILN_CANDIDATE_NOT_LAUNCHED))
        return;
    bool is_right = race->check(race->state, entrant);
    if (survives(race, entrant, KILN_CANDIDATE_WRONG) && !is_right)
        discard(entrant, KILN_CANDIDATE_WRONG, "the result is wrong");
}

/* Seconds for each launch of a batch. */
static double measure(const struct race *race, struct entrant *entrant, size_t repeats)
{
    race->reset(race->state, entrant);
    kiln_wait(race->trial);
    double start = clock_now();
    for (size_t i = 0; i < repeats && !kiln_status(race->trial); i++)
        race->launch(race->state, entrant);
    survives(race, entrant, KILN_CANDIDATE_NOT_LAUNCHED);
    return (clock_now() - start) / (double)repeats;
}

/* A batch is sized by the quicker of two launches: the first may wake the device. */
static void take_sample(const struct race *race, struct entrant *entrant)
{
    for (int i = 0; i < 2 && !entrant->sample_count && is_running(entrant); i++) {
        double fitting = fmin(ceil(SAMPLE_SECONDS / measure(race, entrant, 1)), MOST_REPEATS);
        entrant->repeats = MAX(entrant->repeats, (size_t)fitting);
    }
    double seconds = is_running(entrant) ? measure(race, entrant, entrant->repeats) : 0;
    if (!is_running(entrant))
        return;
    entrant->samples[entrant->sample_count++] = seconds;
    entrant->shown.verdict = KILN_CANDIDATE_TIMED;
    entrant->shown.seconds = ranked_sample(entrant, entrant->sample_count / 2);
}

static struct entrant *find_leader(const struct result *result)
{
    struct entrant *leader = NULL;
    for (size_t i = 0; i < result->shown.candidate_count; i++) {
        struct entrant *entrant = &result->entrants[i];
        if (entrant->shown.verdict == KILN_CANDIDATE_TIMED &&
            (!leader || entrant->shown.seconds < leader->shown.seconds))
            leader = entrant;
    }
    return leader;
}

/* Each round starts one place on, so that nobody always follows the pause between rounds. Returns
 * false if it is cancelled. */
static bool run_round(const struct race *race, struct result *result, size_t round)
{
    size_t count = result->shown.candidate_count;
    const struct entrant *leader = round >= FAIR_CHANCE ? find_leader(result) : NULL;
    double limit = leader ? leader->shown.seconds * HOPELESS : INFINITY;
    for (size_t i = 0; i < count; i++) {
        struct entrant *entrant = &result->entrants[(round + i) % count];
        if (!is_running(entrant) || (round && ranked_sample(entrant, 0) > limit))
            continue;
        take_sample(race, entrant);
        if (!tell(race, entrant))
            return false;
    }
    return true;
}

static bool clearly_beats(const struct entrant *challenger, const struct entrant *holder)
{
    size_t rounds = MIN(challenger->sample_count, holder->sample_count), won = 0;
    for (size_t i = 0; i < rounds; i++)
        won += challenger->samples[i] < holder->samples[i];
    return challenger->shown.seconds < holder->shown.seconds * CLEAR_GAIN &&
           (double)won >= (double)rounds * CLEAR_MAJORITY;
}

static void choose(struct result *result, struct error *error)
{
    const struct entrant *first = &result->entrants[0], *leader = find_leader(result);
    if (!leader)
        error_set(error, CL_INVALID_OPERATION, "every candidate was discarded; the first, %s: %s",
                  first->shown.label, first->shown.reason);
    else if (is_running(first) && !clearly_beats(leader, first))
        result->shown.winner = &first->shown;
    else
        result->shown.winner = &leader->shown;
}

void race_run(const struct race *race, struct result *result, struct error *error)
{
    if (kiln_wait(race->trial))
        error_set(error, kiln_status(race->trial), "cannot prepare: %s", kiln_error(race->trial));
    bool goes_on = !error->code;
    for (size_t i = 0; goes_on && i < result->shown.candidate_count; i++) {
        struct entrant *entrant = &result->entrants[i];
        if (!tell(race, entrant))
            return;
        qualify(race, entrant, error);
        goes_on = !error->code && (is_running(entrant) || tell(race, entrant));
    }
    for (size_t round = 0; goes_on && round < TUNER_ROUNDS; round++)
        goes_on = run_round(race, result, round);
    if (goes_on)
        choose(result, error);
}
