/* What all tests share: cmocka, a scratch folder, files and child processes.
 * Every function here fails the running test if it cannot do its job. */
#ifndef TESTS_SUPPORT_H
#define TESTS_SUPPORT_H

#include <setjmp.h>
#include <stdarg.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>
#include <string.h>
#include <sys/types.h>

#include <cmocka.h>

#define KILN_PROGRAM BUILD_DIR "/bin/kiln"

/* Fixtures. Each test starts in an empty working folder, with an empty Kiln cache in ./cache,
 * KILN_FINISH=wait, and the environment that the test program started with. The drivers' caches
 * are private to the test program and shared by its tests. */
int scratch_enter(void **state);
int scratch_leave(void **state);
#define SCRATCH_TEST(name) cmocka_unit_test_setup_teardown(name, scratch_enter, scratch_leave)

/* Gives later tests this folder as PoCL's cache, if it can be written. It must stay valid. */
void scratch_use_driver_cache(const char *path);

/* Memory that is freed when the test ends. */
void *scratch_keep(void *memory);
__attribute__((format(printf, 1, 2))) char *text_of(const char *format, ...);

/* These create missing folders. */
void write_bytes(const char *path, const void *data, size_t size);
void write_text(const char *path, const char *text);

/* The file's contents and a NUL, until the test ends. `size` may be NULL. */
char *read_bytes(const char *path, size_t *size);

/* The paths that match a glob pattern, followed by NULL, until the test ends. */
char **find_files(const char *pattern);
size_t count_files(const char *pattern);
void remove_tree(const char *path);

/* A seeded stream of random numbers below `bound`. */
uint64_t random_below(uint64_t *state, uint64_t bound);

#define assert_contains(text, part) check_contains((text), (part), true, __FILE__, __LINE__)
#define assert_lacks(text, part) check_contains((text), (part), false, __FILE__, __LINE__)
void check_contains(const char *text, const char *part, bool wanted, const char *file, int line);

/* Skips the running test, and says why. */
#define skip_because(reason)                                                                       \
    do {                                                                                           \
        print_message("skipped: %s\n", reason);                                                    \
        skip();                                                                                    \
    } while (0)

struct process {
    pid_t id;
    int status; /* the exit status, or 128 plus the signal */
    char *out;  /* both valid until the test ends */
    char *err;
    int out_file;
    int err_file;
};

/* Starts a program, found on PATH, with no shell in between. Leading NAME=VALUE words go to its
 * environment. `words` ends with NULL. */
struct process process_start(const char *const *words);
struct process process_finish(struct process process);

#define START(...) process_start((const char *const[]){__VA_ARGS__, NULL})
#define RUN(...) process_finish(START(__VA_ARGS__))

/* On a mismatch, shows what the process printed. */
#define assert_exit(process, wanted) check_exit((process), (wanted), __FILE__, __LINE__)
void check_exit(struct process process, int wanted, const char *file, int line);

#endif
