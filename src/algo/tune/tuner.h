/* What the tuner's files do for each other, and for the filter and the solver. */
#ifndef ALGO_TUNE_TUNER_H
#define ALGO_TUNE_TUNER_H

#include "algo/common/support.h"

#define TUNER_ROUNDS 11
#define NO_WINNER SIZE_MAX

struct entrant {
    kiln_candidate shown;
    struct buffer label, reason, values;
    void *built; /* what the race's `build` gave */
    size_t repeats, sample_count;
    double samples[TUNER_ROUNDS];
};

/* An object of the kiln's, which the caller sees as its first member. */
struct result {
    kiln_tuning shown;
    struct entrant *entrants;
    const kiln_candidate **list;
};

/* result.c. Fill in the labels and values, then publish them. */
struct result *result_create(kiln *k, size_t count);
cl_int result_publish(kiln *k, struct result *result);

/* `seal` is what else must be unchanged for a stored winner to hold. */
bool winner_store(kiln *k, const char *subject, size_t winner, const char *seal);

struct stored_winner {
    size_t index; /* below the count that was given, or NO_WINNER */
    char seal[65];
};
struct stored_winner winner_load(kiln *k, const char *subject, size_t count);

/* race.c. The functions work on `trial`, and a failure there discards the entrant. */
struct race {
    kiln *trial;
    void *state;
    void (*build)(void *state, struct entrant *entrant);
    void (*reset)(void *state, struct entrant *entrant);
    void (*launch)(void *state, struct entrant *entrant);
    bool (*check)(void *state, struct entrant *entrant);
    kiln_candidate_visitor *progress;
    void *user_data;
};

/* Sets the winner, unless it is cancelled or sets `error`. */
void race_run(const struct race *race, struct result *result, struct error *error);

/* One class of shapes of Kiln's own kernels. */
struct tuning_case {
    const char *name;
    kiln_type type;
    const void *details;
    const struct case_family *family;
};

struct case_family {
    /* Appends a line for each candidate, the default first. */
    void (*list)(const kiln *k, const struct tuning_case *own, struct buffer *labels);

    /* Makes the inputs on the race's kiln, fills in its functions, and calls race_run(). */
    void (*run)(const struct tuning_case *own, struct race *race, struct result *result,
                struct error *error);
};

/* Each ends with a case that has no name. */
extern const struct tuning_case filter_cases[], solve_cases[];

/* cases.c */
bool case_is_for_gpu(const kiln *k);

/* The place of the stored winner in the case's list; 0 if there is none. */
size_t case_winner(kiln *k, const struct tuning_case *own);

/* A whole number from -4 to 3 for each place, with no pattern. Sums of them are exact. */
static inline int case_number(size_t place)
{
    uint32_t mixed = (uint32_t)place * 0x9e3779b1U;
    return (int)((mixed ^ mixed >> 15) * 0x85ebca6bU >> 29) - 4;
}

#endif
