/* Tuning Kiln's own kernels. A case is a class of problems that share a winner, such as 3x3
 * filters on floats. Each algorithm defines its cases, and algo/tuning_cases.c lists them all.
 *
 * Users have stored results under a case's name, as an index into its candidates. Changing the
 * name, the labels or their order loses those results. Only a new default may be put in front. */
#ifndef ALGO_TUNE_CASES_H
#define ALGO_TUNE_CASES_H

#include "algo/tune/benchmark.h"

struct tuning_case {
    const char *name;
    kiln_type type;
    const void *details; /* for the algorithm's own use */

    /* Appends a line with each candidate's label, the default first. */
    void (*list)(const kiln *k, const struct tuning_case *tuning_case, struct buffer *labels);
};

/* Makes test data on `benchmark->trial`, adds the state and callbacks, and calls benchmark_run().
 */
typedef void case_runner(const struct tuning_case *tuning_case,
                         const struct tune_benchmark *benchmark, struct tune_result *result,
                         struct error *error);

/* Times the case's candidates, and stores the winner. Returns NULL if there is none. */
const kiln_tuning *case_tune(kiln *k, const struct tuning_case *tuning_case, case_runner *run,
                             kiln_candidate_visitor *progress, void *user_data);

/* The index of the stored winner among the case's candidates; 0, the default, if there is none. */
size_t case_winner(kiln *k, const struct tuning_case *tuning_case);

/* Test data: a whole number from -4 to 3 for each index, with no pattern. Sums of them are exact.
 */
static inline int case_number(size_t index)
{
    uint32_t mixed = (uint32_t)index * 0x9e3779b1U;
    return (int)((mixed ^ mixed >> 15) * 0x85ebca6bU >> 29) - 4;
}

#endif
