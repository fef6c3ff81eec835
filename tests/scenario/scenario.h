/* What the scenarios share. */
#ifndef TESTS_SCENARIO_H
#define TESTS_SCENARIO_H

#include "support/support.h"

#include "base/buffer.h"

#include <kiln/kiln.h>

#define ANSWER BUILD_DIR "/tests/answer"
#define FAULTS "OPENCL_LAYERS=" BUILD_DIR "/tests/libtest_faults.so"
#define KERNEL "__kernel void answer(__global int *out) { *out = VALUE; }\n"

/* Runs `answer`, or other words, and checks what it printed, such as "7 hit". */
#define assert_answer(wanted, ...) check_answer(RUN(__VA_ARGS__), (wanted), __FILE__, __LINE__)
struct process check_answer(struct process process, const char *wanted, const char *file, int line);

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
