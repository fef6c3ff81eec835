/* The examples of one file each print what they should. */
#include "runtime/group.h"

#include <stdlib.h>

/* Returns what it printed. */
static const char *run_example(const char *name)
{
    keep_driver_cache();
    for (char **path = find_files(SOURCE_DIR "/examples/*.cl"); *path; path++)
        write_text(strrchr(*path, '/') + 1, read_bytes(*path, NULL));
    struct process example = RUN(text_of(BUILD_DIR "/examples/%s", name));
    assert_exit(example, 0);
    return example.out;
}

static void programs_links_saves_and_loads(void **state)
{
    (void)state;
    assert_string_equal(run_example("programs"), "999 squared is 998001\n");
}

static void events_orders_two_queues(void **state)
{
    (void)state;
    assert_contains(run_example("events"), "13 26 39 52");
}

/* Several times, since Rusticl 22.3 is only sometimes late in marking commands as complete. */
static void profile_counts_every_launch(void **state)
{
    (void)state;
    for (int i = 0; i < 5; i++)
        assert_contains(run_example("profile"), "saxpy            20");
}

static void halo_copies_its_rectangles(void **state)
{
    (void)state;
    assert_string_equal(run_example("halo"), "5 15 25 35 -1\n");
}

static void enlarge_interpolates_a_ramp(void **state)
{
    (void)state;
    assert_string_equal(run_example("enlarge"), "0.0 2.0 6.0 8.0\n");
}

static void linked_list_follows_declared_pointers(void **state)
{
    (void)state;
    if (!(kiln_device_describe(k)->svm & CL_DEVICE_SVM_COARSE_GRAIN_BUFFER))
        skip_because("the device lacks shared virtual memory");
    assert_string_equal(run_example("linked_list"), "55\n");
}

static void cells_finds_the_fullest_cell(void **state)
{
    (void)state;
    const char *out = run_example("cells");
    assert_contains(out, "the centre is at 0.40, 0.40\n");
    assert_contains(out, "cell 6, 6 is the fullest, with 11");
}

static void cg_finds_the_known_answer(void **state)
{
    (void)state;
    assert_contains(run_example("cg"), "the error's norm is 0.000");
}

static void solve_solves_its_system(void **state)
{
    (void)state;
    const char *out = run_example("solve");
    assert_contains(out, "direct: converged");
    assert_contains(out, "x = 1 2 3\n");
}

static void filter_blurs_its_dot(void **state)
{
    (void)state;
    assert_contains(run_example("filter"), "   0   0   0   0   0\n   0  20  20  20   0\n");
}

static void tune_remembers_its_winner_for_one_device(void **state)
{
    (void)state;
    unsetenv("KILN_CACHE");
    assert_contains(run_example("tune"), "tuned: EACH=");
    assert_contains(run_example("tune"), "stored: EACH=");
    setenv("OPENCL_LAYERS", BUILD_DIR "/tests/libtest_faults.so", 1);
    setenv("OCL_TEST_FAULTS", "device=Other", 1);
    assert_contains(run_example("tune"), "tuned: EACH=");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(programs_links_saves_and_loads),
        KILN_TEST(events_orders_two_queues),
        KILN_TEST(profile_counts_every_launch),
        KILN_TEST(halo_copies_its_rectangles),
        KILN_TEST(enlarge_interpolates_a_ramp),
        KILN_TEST(linked_list_follows_declared_pointers),
        KILN_TEST(cells_finds_the_fullest_cell),
        KILN_TEST(cg_finds_the_known_answer),
        KILN_TEST(solve_solves_its_system),
        KILN_TEST(filter_blurs_its_dot),
        KILN_TEST(tune_remembers_its_winner_for_one_device),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
