/* Finding the fastest correct candidate. The code that is tuned is reached through four callbacks.
 */
#ifndef ALGO_TUNE_BENCHMARK_H
#define ALGO_TUNE_BENCHMARK_H

#include "algo/tune/result.h"

/* The callbacks work on `trial`, a sibling of the caller's kiln. A failure there discards the
 * candidate, and leaves the caller's kiln as it was. */
struct tune_benchmark {
    kiln *trial;
    void *state;
    void (*build)(void *state, struct tune_candidate *candidate);  /* sets its `built` */
    void (*reset)(void *state, struct tune_candidate *candidate);  /* restores the outputs */
    void (*launch)(void *state, struct tune_candidate *candidate); /* the work that is timed */
    bool (*check)(void *state, struct tune_candidate *candidate);  /* are the outputs right? */
    kiln_candidate_visitor *progress;
    void *user_data;
};

/* Sets the result's winner, unless `progress` cancels or `error` is set. */
void benchmark_run(const struct tune_benchmark *benchmark, struct tune_result *result,
                   struct error *error);

#endif
