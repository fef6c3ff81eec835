/* What the scenarios share. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "support/support.h"

#include "base/buffer.h"

#include <kiln/kiln.h>

#define ANSWER BUILD_DIR "/tests/answer"
#define FAULTS "OPENCL_LAYERS=" BUILD_DIR "/tests/libtest_faults.so"
#define KERNEL "__kernel void answer(__global int *out) { *out = VALUE; }\n"

/* For tests that launch nothing: the macro NAME shows which code was compiled. */
#define NAMES BUILD_DIR "/tests/names"
#define NAMED_KERNEL "__kernel void NAME(__global int *out) { *out = 1; }\n"

/* A miss that leaves no work for the finisher. */
#define LOOK_ONLY "KILN_CACHE=readonly"

/* Runs `answer`, or other words, and checks what it printed, such as "7 hit". */
#define assert_answer(wanted, ...) check_answer(RUN(__VA_ARGS__), (wanted), __FILE__, __LINE__)
struct process check_answer(struct process process, const char *wanted, const char *file, int line);

/* Runs the program's kernel as `answer` does, and returns what that wrote. */
int launch_answer(kiln *k, cl_program program);

/* As `answer` on k.cl, but in a new context of this process: for long loops, in which loading the
 * driver would take most of the time. The texts last until the test ends. */
struct answered {
    const char *out;    /* such as "7 hit" */
    const char *reason; /* for being no hit */
};
struct answered answer_here(kiln_cache_mode mode, const char *options);

/* Writes k.cl, whose answer is 7. */
void write_kernel(void);

kiln_cache_stats cache_stats(void);
void await_finisher(void);

/* The path of the cache's only entry. */
const char *only_entry(void);

/* A group's setup, for tests that are not about PoCL's own cache: that outlasts the program, so the
 * run with sanitizers compiles nothing again. Programs do not share it, since they run at once. */
int keep_driver_cache(void **state);

/* Points later processes at driver caches that are empty. */
void empty_driver_caches(void);

/* The default device's platform and driver, in words. */
const char *platform_name(void);
#define require_pocl()                                                                             \
    do {                                                                                           \
        if (!strstr(platform_name(), "Portable"))                                                  \
            skip_because("it is about PoCL, which is not the default device");                     \
    } while (0)

/* Polls for up to a minute. */
void await_files(const char *pattern, size_t count);

#endif
