/* What the tests of surroundings and crowds share. */
#ifndef TESTS_SURROUNDINGS_H
#define TESTS_SURROUNDINGS_H

#include "scenario/scenario.h"

#define HABIT BUILD_DIR "/tests/habit"
#define HOST BUILD_DIR "/tests/host"

/* Two builds in one process, so that a second warning would show. */
#define TWO_PROGRAMS HABIT, "programs", "2"

/* The words that give a process one of the faults in disk.c. */
#define DISK(fault)                                                                                \
    "LD_PRELOAD=" BUILD_DIR "/tests/libtest_disk.so", "ASAN_OPTIONS=verify_asan_link_order=0",     \
        "TEST_DISK=" fault

/* What PoCL says, with POCL_DEBUG=llvm, for each run of its front end. */
#define FULL_COMPILE "Writing program.bc"

size_t count_in(const char *text, const char *part);
unsigned mode_of(const char *path);

/* Checks that TWO_PROGRAMS compiled both, and said nothing but one warning that holds `reason`. */
#define assert_one_warning(reason, ...)                                                            \
    do {                                                                                           \
        const char *said = assert_answer("2 compiled, 0 hit", "KILN_LOG=warn", __VA_ARGS__).err;   \
        assert_contains(said, reason);                                                             \
        assert_int_equal(count_in(said, "\n"), 1);                                                 \
    } while (0)

/* While a gate is closed, the source builds of later processes stop at it. */
#define GATE_OF_PROGRAMS "gate"
#define GATE_OF_FINISHERS "gate-finisher"
void gate_close(const char *gate);
void gate_await_arrival(const char *gate);
void gate_open(const char *gate);

/* The background finishers of this test's cache folder. `any` may be NULL. */
size_t count_finishers(pid_t *any);
void await_no_finisher(void);

#endif
