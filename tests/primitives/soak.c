/* The single-pass kernels wait for other work-groups. Here they share the device with each other
 * and with a kernel that fills it, on several queues, and must keep ending with the right results.
 * TEST_SECONDS sets for how long. */
#include "runtime/group.h"

#include <stdio.h>
#include <stdlib.h>
#include <time.h>
#include <unistd.h>

#define THREADS 4
#define LONGEST_ROUND 60 /* seconds, with the first round's compiles */

struct job {
    uint64_t seed;
    time_t end;
    size_t rounds;
    char failure[256];
};

static const char busy_source[] = "__kernel void busy(__global float *out, int steps) {"
                                  "    float x = get_global_id(0);"
                                  "    while (steps--) x = sin(x) + 1;"
                                  "    out[get_global_id(0) % 64] = x; }";

static size_t count_where(kiln *own, cl_mem x, const char *condition, cl_mem other)
{
    size_t count = SIZE_MAX;
    kiln_reduce(own, x, &count,
                KILN_REDUCE_OPTIONS(.operation = KILN_COUNT, .map = condition,
                                    .variables = KILN_VARIABLES(other)));
    return count;
}

/* Returns what was wrong, or NULL. */
static const char *run_round(kiln *own, cl_mem x, cl_mem out, cl_mem order, uint64_t seed)
{
    size_t kept = 0;
    kiln_random(own, x, KILN_RANDOM_OPTIONS(.seed = seed, .when = KILN_ASYNC()));
    kiln_scan(own, x, out, KILN_SCAN_OPTIONS(.when = KILN_ASYNC()));
    if (count_where(own, out, "x - (i ? x[i - 1] : 0) != other", x))
        return "the scan";
    kiln_select(own, x, out, "x % 3", &kept, KILN_SELECT_OPTIONS(.map = "i"));
    cl_mem indexes = kiln_sub_buffer(own, out, 0, 4 * kept);
    size_t misplaced = count_where(own, indexes, "(i && x <= x[i - 1]) || other[x] % 3 == 0", x);
    kiln_release(own, indexes);
    if (misplaced || kept != count_where(own, x, "x % 3", x))
        return "the selection";
    kiln_transform(own, "out = x", KILN_VARIABLES(out, x), NULL);
    kiln_sort(own, out, KILN_SORT_OPTIONS(.permutation = order, .when = KILN_ASYNC()));
    if (count_where(
            own, order,
            "i && (other[x] == other[x[i - 1]] ? x <= x[i - 1] : other[x] < other[x[i - 1]])", x) ||
        count_where(own, out, "i && x < x[i - 1]", x))
        return "the sort";
    return NULL;
}

static void *soak(void *argument)
{
    struct job *job = argument;
    const char *wrong = NULL;
    kiln *own = kiln_open(KILN_OPTIONS(.context = kiln_context(k)));
    cl_kernel busy = kiln_kernel(own, kiln_program(own, busy_source, NULL), "busy");
    cl_mem sink = kiln_zeros(own, KILN_FLOAT, 64);
    for (; !wrong && !kiln_status(own) && (job->rounds < 2 || time(NULL) < job->end);
         job->rounds++) {
        alarm(LONGEST_ROUND);
        size_t count =
            1 + random_below(&job->seed, (size_t)1 << (14 + random_below(&job->seed, 12)));
        cl_mem buffers[3];
        for (size_t i = 0; i < 3; i++)
            buffers[i] = kiln_scratch(own, KILN_UINT, count);
        kiln_run_when(own, KILN_ASYNC(), busy, kiln_1d(256 * (1 + random_below(&job->seed, 2000))),
                      sink, (int)random_below(&job->seed, 2000));
        wrong = run_round(own, buffers[0], buffers[1], buffers[2], job->seed);
        for (size_t i = 0; i < 3; i++)
            kiln_release(own, buffers[i]);
    }
    if (wrong || kiln_status(own))
        snprintf(job->failure, sizeof job->failure, "%s %s", wrong ? wrong : "", kiln_error(own));
    kiln_close(own);
    return NULL;
}

static void single_pass_kernels_end_beside_other_work(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->takes_ptx)
        skip_because("the device does not run the single-pass kernels");
    const char *seconds = getenv("TEST_SECONDS");
    pthread_t threads[THREADS];
    struct job jobs[THREADS];
    for (size_t i = 0; i < THREADS; i++) {
        jobs[i] = (struct job){.seed = i + 1,
                               .end = time(NULL) + (seconds ? strtol(seconds, NULL, 10) : 5)};
        assert_int_equal(pthread_create(&threads[i], NULL, soak, &jobs[i]), 0);
    }
    for (size_t i = 0; i < THREADS; i++)
        pthread_join(threads[i], NULL);
    alarm(0);
    for (size_t i = 0; i < THREADS; i++) {
        print_message("thread %zu ran %zu rounds\n", i, jobs[i].rounds);
        assert_string_equal(jobs[i].failure, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {GROUP_TEST(single_pass_kernels_end_beside_other_work)};
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
