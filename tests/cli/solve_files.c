/* How kiln solve puts a system together from its files. tests/formats has the readers' own tests.
 */
#include "cli/run_support.h"

#include <math.h>
#include <stdlib.h>

#define SPARSE "%%MatrixMarket matrix coordinate real general\n"

/* With this b, x is 1, 2, 3. */
static void write_system(void)
{
    write_text("m/m.mtx", SPARSE "3 3 7\n1 1 4\n1 2 -1\n2 1 -1\n2 2 4\n2 3 -1\n3 2 -1\n3 3 4\n");
    write_text("m/m_b.mtx", SPARSE "3 1 3\n3 1 10\n1 1 2\n2 1 4\n");
    assert_exit(RUN("tar", "-czf", "m.tar.gz", "m"), 0);
}

/* Without the cache, because finishing an entry would compile every kernel again. */
static struct process in_shell(int status, const char *command)
{
    struct process process =
        RUN("KILN_CACHE=off", "sh", "-c", text_of("solve() { \"$0\" solve \"$@\"; }; %s", command),
            (KILN_PROGRAM));
    assert_exit(process, status);
    return process;
}

static void assert_numbers(const char *text, size_t count, const double *expected)
{
    char *rest = (char *)text;
    for (size_t i = 0; i < count; i++)
        assert_true(fabs(strtod(rest, &rest) - expected[i]) < 1e-6);
    assert_string_equal(rest, "\n");
}

static void archive_gives_b_unless_an_argument_does(void **state)
{
    (void)state;
    write_system();
    struct process process = in_shell(0, "cat m.tar.gz | solve -");
    assert_numbers(process.out, 3, (double[]){1, 2, 3});
    assert_contains(process.err, "b is the archive's m/m_b.mtx");

    write_text("m/m_b.mtx", "not read");
    process = in_shell(0, "tar -czf m.tar.gz m; echo 4,0,-4 | gzip | solve m.tar.gz -");
    assert_numbers(process.out, 3, (double[]){1, 0, -1});
    assert_lacks(process.err, "m_b.mtx");
}

static void printed_x_is_a_right_hand_side(void **state)
{
    (void)state;
    write_system();
    struct process process = in_shell(0, "echo 4 4 36 | solve m.tar.gz - | solve m.tar.gz -");
    assert_numbers(process.out, 3, (double[]){1, 2, 3});
}

static void shapes_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"echo 1 2 | solve m.tar.gz -", "is 1 x 2, but the matrix has 3 rows"},
        {"solve m.tar.gz --guess two.txt", "has 2 columns, but the right-hand side has 1"},
        {"solve m.tar.gz wide.mtx", "has 2000000000 columns, and the limit is 65536"},
        {"solve empty.mtx empty.mtx", "the limit for sparse vectors"},
        {"solve two.txt", "no Matrix Market file"},
    };
    write_system();
    write_text("two.txt", "5 2\n3 4\n5 6\n");
    write_text("wide.mtx", SPARSE "3 2000000000 0\n");
    write_text("empty.mtx", SPARSE "60000 60000 0\n");
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(in_shell(1, cases[i][0]).err, cases[i][1]);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(archive_gives_b_unless_an_argument_does),
        SCRATCH_TEST(printed_x_is_a_right_hand_side),
        SCRATCH_TEST(shapes_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
