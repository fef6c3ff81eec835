/* A tuning's result: its candidates with their timings, and the stored record of the winner. */
#ifndef ALGO_TUNE_RESULT_H
#define ALGO_TUNE_RESULT_H

#include "base/array.h"
#include "base/report.h"

#include <kiln/kiln.h>

#define TUNER_ROUNDS 11
#define NO_WINNER SIZE_MAX

struct tune_candidate {
    kiln_candidate info; /* what the caller sees; it points into the next three */
    struct buffer label, reason;
    ARRAY(long) values;
    void *built;    /* the kernel, filter or solver that the benchmark built for it */
    size_t repeats; /* launches in one sample */
    size_t sample_count;
    double samples[TUNER_ROUNDS]; /* seconds per launch */
};

/* One of the kiln's objects. The caller gets a pointer to its first member. */
struct tune_result {
    kiln_tuning info;
    struct tune_candidate *candidates;
    const kiln_candidate **list;
};

/* Create a result, fill in each candidate's label and values, then publish them in `info`. */
struct tune_result *result_create(kiln *k, size_t count);
cl_int result_publish(kiln *k, struct tune_result *result);

/* Stores the winning candidate's index under `subject`. Nothing but the index is used later, so a
 * tampered file cannot put values into a kernel. `fingerprint` is stored beside it, for a reader to
 * tell whether the index still means the same candidate. */
bool winner_store(kiln *k, const char *subject, size_t winner, const char *fingerprint);

struct stored_winner {
    size_t index; /* below the count that was given, or NO_WINNER */
    char fingerprint[65];
};
struct stored_winner winner_load(kiln *k, const char *subject, size_t count);

#endif
