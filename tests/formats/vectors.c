/* Vectors as text and CSV. */
#include "formats/grid.h"
#include "support/support.h"

#include <float.h>
#include <stdio.h>

static struct grid grid;
static struct format_error error;

static bool parse(const char *text, size_t length)
{
    struct input_file file = {(unsigned char *)text, strlen(text)};
    bool is_read = grid_parse_vectors(file, length, &grid, &error);
    if (is_read)
        scratch_keep(grid.values);
    return is_read;
}

static void assert_table(const char *text, size_t length, size_t count, const double *values)
{
    if (!parse(text, length))
        fail_msg("%s: %s", text, error.text);
    assert_true(grid.height == length || grid.height == 1);
    assert_int_equal(grid.width * grid.height, count);
    assert_memory_equal(grid.values, values, count * sizeof *values);
}

static void every_spelling_gives_the_same_vector(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "0\n25\n-1.5\n",
        "0,25,-1.5",
        "\t0\n\t25\n\t-1.5\n",
        "# b\n0.000e+00\n2.500e+01\n-1.500e+00\n",
        "\xef\xbb\xbfLoads, case 2\r\n\r\nforce\r\n0\r\n25\r\n-1.5\r\n,,\r\n",
        "sep=;\nx;y;z\n0;25;-1.5",
        ",0\n0,0\n1,25\n2,-1.5\n",
        ",b,\nrow,N,\n0,0,\n1,25,\n2,-1.5,\n",
        "\"\",\"x\"\n\"1\",0\n\"2\",25\n\"3\",-1.5\n",
        ";0\n0;0,0\n1;25,0\n2;-1,5\n",
        "[ 0.  25.\n -1.5]",
        "kiln: cg in f64: converged after 3 iterations\n0\n25\n-1.5\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_table(spellings[i], 3, 3, (double[]){0, 25, -1.5});
}

static void printed_answers_read_back(void **state)
{
    (void)state;
    const double extremes[] = {DBL_MAX, -0.0, DBL_TRUE_MIN};
    assert_table(text_of("%.17g\n%.17g\n%.17g\n", extremes[0], extremes[1], extremes[2]), 3, 3,
                 extremes);
    assert_table("0\n1\n2\n", 3, 3, (double[]){0, 1, 2});
    assert_table("0 1\n1 5\n2 7\n", 3, 6, (double[]){0, 1, 1, 5, 2, 7});
    assert_table("0 1\n", 1, 2, (double[]){0, 1});
}

static void columns_stay_apart(void **state)
{
    (void)state;
    const double values[] = {4, 5, 6, 7.5};
    assert_table("u,v\n4,5\n6,7.5\n", 2, 4, values);
    assert_table("u;v\r\n4;5\r\n6;7,5\r\n", 2, 4, values);
    assert_table("4,0\t5\n6\t0,75E+01\n", 2, 4, values);
    assert_table(",0,1\n0,4,5\n1,6,7.5\n", 2, 4, values);
}

static void long_vector_is_past_the_limit_of_weights(void **state)
{
    (void)state;
    enum {
        LENGTH = GRID_LARGEST_FILE / 16 + 1
    };
    char *text = scratch_keep(calloc(LENGTH + 1, 16));
    for (size_t i = 0; i < LENGTH; i++)
        sprintf(text + 16 * i, "%015zu\n", i);
    assert_true(parse(text, LENGTH));
    assert_true(grid.height == LENGTH && grid.values[LENGTH - 1] == LENGTH - 1);
    assert_false(parse(text, 3));
    assert_contains(error.text, "more than the limit of 196608 numbers");
}

static void doubtful_text_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"2,5\n4,25\n1,5\n", "line 1: '2,5' may be one number or two"},
        {"2,500;1\n4,250;1\n1,500;1\n", "line 1: '2,500' may be one number or two"},
        {"i,b\n1,2.5\n2,4\n3,1\n", "line 2: the first column may be labels"},
        {"0\n2.0\n4.0\n1.0\n", "it has 4 rows, but needs 3; the first may be labels"},
        {",b\n0,2.5\n2,4\n1,1\n", "line 3: '2' is in a column without a name"},
        {",b\n0,\n1,\n2,\n", "line 2: '0' is a row's label, but no value follows"},
        {"b\nn/a\n4\n1\n", "2 x 1 numbers after the words in line 2"},
        {"b,note\n2,low\n4,high\n1,low\n", "line 2: 'low' is not a number"},
        {"nan\n2\n4\n1\n", "line 1: 'nan' is not a number"},
        {"1\n1e999\n2\n", "line 2: '1e999' is not a finite"},
        {" (1.0e+00+2.0e+00j)\n2\n3\n", "line 1: '(1.0e+00+2.0e+00j)' is complex"},
        {"1\n2-3i\n3\n", "line 2: '2-3i' is complex"},
        {"x\n%%MatrixMarket matrix coordinate real general\n3 1 2\n1 1 1\n2 1 1\n", "its banner"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        if (parse(cases[i][0], 3))
            fail_msg("%s was read", cases[i][0]);
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_spelling_gives_the_same_vector),
        SCRATCH_TEST(printed_answers_read_back),
        SCRATCH_TEST(columns_stay_apart),
        SCRATCH_TEST(long_vector_is_past_the_limit_of_weights),
        SCRATCH_TEST(doubtful_text_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
