/* Finding the fastest definitions and local size for a kernel, and remembering them for the device.
 * docs/tuner.md has an example and the method.
 *
 *   const kiln_tuning *tuning = kiln_tuned(k, options);
 *   if (!tuning)
 *       tuning = kiln_tune(k, options);
 *
 * Nothing tunes unasked. */
#ifndef KILN_TUNE_H
#define KILN_TUNE_H

#include <kiln/launch.h>
#include <kiln/program.h>

typedef enum kiln_verdict {
    KILN_CANDIDATE_UNTRIED,
    KILN_CANDIDATE_TIMED, /* it is right, and `seconds` is the median so far */
    KILN_CANDIDATE_NOT_BUILT,
    KILN_CANDIDATE_NOT_LAUNCHED,
    KILN_CANDIDATE_WRONG
} kiln_verdict;

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_candidate {
    size_t index, count; /* its place, from 0, among so many */
    const char *label;   /* such as "TILE=4 local=16x16" */
    const long *values;  /* of each of the options' defines; 0 for one that is no whole number */
    kiln_range group;    /* for kiln_grouped(); all zeros if there are no local sizes */
    cl_kernel kernel;    /* in a launch or a check, and for the winner; else NULL */
    kiln_verdict verdict;
    const char *reason; /* why it was discarded, with any build log; else "" */
    double seconds;     /* of one launch; 0 if it was not timed */
} kiln_candidate;

/* These three get a sibling of the caller's kiln, and must queue their work on that one. Its
 * failure discards the candidate. Whatever they create with it is gone when the tuning ends. */
typedef void kiln_launch_function(kiln *k, const kiln_candidate *candidate, void *user_data);
typedef bool kiln_check_function(kiln *k, const kiln_candidate *candidate, void *user_data);
typedef void kiln_reset_function(kiln *k, void *user_data);

/* Called before a candidate is built, when it is discarded, and each time that it has been timed.
 * It must not use the kiln. Returning false cancels the tuning. */
typedef bool kiln_candidate_visitor(const kiln_candidate *candidate, void *user_data);

#define KILN_MOST_CANDIDATES 4096

typedef struct kiln_tune_options {
    size_t struct_size;
    const kiln_program_options *program; /* its devices are ignored: the active one counts */
    const char *kernel;
    const char *name; /* tells apart tunings of one kernel, such as for small and large inputs */

    /* The candidates are every combination of these. The first of each list makes the default. */
    const char *const *defines; /* "NAME=VALUE,VALUE..." */
    size_t define_count;
    const kiln_range *local_sizes; /* such as kiln_2d(16, 16); kiln_1d(0) lets the driver choose */
    size_t local_size_count;

    /* The rest is for kiln_tune() only. */
    kiln_launch_function *launch; /* queues the work once, and need not wait */
    kiln_check_function *check;   /* whether the outputs are right after one launch */

    /* The buffers that a launch writes. They get back what they held at the call before each check
     * and each timing, and at the end. `reset` does that for anything else. Give either or both. */
    const cl_mem *outputs;
    size_t output_count;
    kiln_reset_function *reset;

    kiln_candidate_visitor *progress;
    void *user_data; /* for all four functions */
} kiln_tune_options;

#define KILN_TUNE_OPTIONS(...) KILN_SIZED_(kiln_tune_options, __VA_ARGS__)

/* Made by Kiln only; later releases add fields at the end. Releasing it releases the winner's
 * kernel. */
typedef struct kiln_tuning {
    const kiln_candidate *winner;
    const kiln_candidate *const *candidates; /* the default first */
    size_t candidate_count;
    bool is_stored; /* false if the cache is off or cannot be written, or bypasses the program */
} kiln_tuning;

/* Does kiln_wait(), then builds, checks and times the candidates on the active device, and stores
 * the winner. Only the winner's program enters the cache. A tuning that is cancelled gives NULL,
 * and is no failure.
 *
 * A malformed list, and a check that passes with no launch, are CL_INVALID_VALUE. If every
 * candidate is discarded it is CL_INVALID_OPERATION, with the first one's reason. */
KILN_API const kiln_tuning *kiln_tune(kiln *k, const kiln_tune_options *options);

/* The stored winner, built and not timed. NULL, which is no failure, if there is none for just this
 * name, source, headers, options, candidates, device and driver. */
KILN_API const kiln_tuning *kiln_tuned(kiln *k, const kiln_tune_options *options);

/* The names of the cases of Kiln's own kernels that the active device can run, as static strings
 * such as "filter/float-3x3"; NULL after the last. */
KILN_API const char *kiln_tune_case_name(kiln *k, size_t index);

/* Tunes one of them, for filters and solvers that are created later. Its candidates have no values,
 * group or kernel. `progress` may be NULL. An unknown name is CL_INVALID_VALUE. */
KILN_API const kiln_tuning *kiln_tune_case(kiln *k, const char *name,
                                           kiln_candidate_visitor *progress, void *user_data);

/* The rest is what the tuner is built on, for those who write their own. */

/* A kiln_sibling() on the active device, whose builds are not stored. Close it with
 * kiln_close(). */
KILN_API kiln *kiln_trial_sibling(kiln *k);

/* Writes the cache key that a build would have on the active device, as 64 hexadecimal digits, or
 * "" if it would bypass the cache. It compiles nothing, and fails as a build does on its input. */
KILN_API cl_int kiln_program_key(kiln *k, const kiln_program_options *options, char key[65]);

/* Store and fetch a text in the cache folder, under any `subject`, for the active device and its
 * driver. They return whether they did: the cache never fails the kiln, and a text that does not
 * fit `capacity` is not fetched. */
KILN_API bool kiln_tuning_write(kiln *k, const char *subject, const char *text);
KILN_API bool kiln_tuning_read(kiln *k, const char *subject, char *text, size_t capacity);

#endif
