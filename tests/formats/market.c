/* The Matrix Market reader and writer. */
#include "formats/market.h"
#include "support/support.h"

#include <float.h>
#include <locale.h>
#include <math.h>
#include <stdlib.h>

#define BANNER "%%MatrixMarket matrix "
#define SPARSE BANNER "coordinate real general\n"
#define SYMMETRIC BANNER "coordinate real symmetric\n"
#define SKEW BANNER "coordinate real skew-symmetric\n"
#define DENSE BANNER "array real general\n"

static struct format_error error;
static struct market_matrix matrix; /* the last one read, until the test ends */

static bool read_expecting(const char *text, size_t expected_rows)
{
    FILE *stream = fmemopen((void *)text, strlen(text), "r");
    assert_non_null(stream);
    error.text[0] = '\0';
    bool is_read = market_read(stream, expected_rows, &matrix, &error);
    fclose(stream);
    void *arrays[] = {matrix.values, matrix.row_starts, matrix.column_indices};
    for (size_t i = 0; i < 3; i++)
        if (arrays[i])
            scratch_keep(arrays[i]);
    return is_read;
}

static void read_text(const char *text)
{
    if (!read_expecting(text, 0))
        fail_msg("%s", error.text);
}

static const char *refusal_of(const char *text)
{
    assert_false(read_expecting(text, 0));
    assert_null(matrix.values);
    return error.text;
}

/* Each row ends with a semicolon. Sparse ones have "column:value". */
static const char *rows_of(const char *text)
{
    read_text(text);
    const char *rows = "";
    for (size_t row = 0; row < matrix.rows; row++) {
        if (matrix.row_starts)
            for (size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; at++)
                rows = text_of("%s %u:%g", rows, matrix.column_indices[at] + 1, matrix.values[at]);
        else
            for (size_t column = 0; column < matrix.columns; column++)
                rows = text_of("%s %g", rows, matrix.values[row * matrix.columns + column]);
        rows = text_of("%s;", rows);
    }
    return rows + (*rows == ' ');
}

static void coordinates_are_sorted_and_duplicates_added(void **state)
{
    (void)state;
    assert_string_equal(rows_of(SPARSE "3 4 5\n3 4 1\n1 2 2\n3 1 0\n1 2 .5\n1 1 -3\n"),
                        "1:-3 2:2.5;; 1:0 4:1;");
    assert_string_equal(rows_of(BANNER "coordinate pattern symmetric\n2 2 2\n1 1\n2 1\n"),
                        "1:1 2:1; 1:1;");
    assert_string_equal(rows_of(BANNER "coordinate integer general\n1 1 1\n1 1 -7\n"), "1:-7;");
    assert_string_equal(rows_of(BANNER "coordinate unsigned-integer general\n1 1 1\n1 1 7\n"),
                        "1:7;");
    assert_string_equal(rows_of("%%MatrixMarket vector coordinate double general\n2 1\n2 5\n"),
                        "; 1:5;");
    assert_string_equal(rows_of(SPARSE "2 2 0\n"), ";;");
}

static void arrays_come_column_after_column(void **state)
{
    (void)state;
    assert_string_equal(rows_of(DENSE "2 3\n1\n2\n3\n4\n5\n6\n"), "1 3 5; 2 4 6;");
    assert_string_equal(rows_of(BANNER "array integer symmetric\n3 3\n1\n2\n3\n4\n5\n6\n"),
                        "1 2 3; 2 4 5; 3 5 6;");
    assert_string_equal(rows_of(BANNER "array real skew-symmetric\n3 3\n1\n2\n3\n"),
                        "0 -1 -2; 1 0 -3; 2 3 0;");
    assert_string_equal(rows_of(DENSE "3 1\n1 2\n3\n"), "1; 2; 3;");
}

static void either_triangle_is_mirrored_and_no_pair_doubled(void **state)
{
    (void)state;
    assert_string_equal(rows_of(SYMMETRIC "2 2 2\n1 1 4\n2 1 3\n"), "1:4 2:3; 1:3;");
    assert_string_equal(rows_of(SYMMETRIC "2 2 2\n1 1 4\n1 2 3\n"), "1:4 2:3; 1:3;");
    assert_string_equal(rows_of(SYMMETRIC "3 3 2\n2 1 3\n2 3 5\n"), "2:3; 1:3 3:5; 2:5;");
    assert_int_equal(matrix.pairs_given_twice, 0);
    assert_string_equal(rows_of(SYMMETRIC "2 2 4\n1 1 4\n1 2 1\n2 1 3\n1 2 2\n"), "1:4 2:3; 1:3;");
    assert_int_equal(matrix.pairs_given_twice, 1);
    assert_string_equal(rows_of(SKEW "2 2 1\n1 2 3\n"), "2:3; 1:-3;");
    assert_string_equal(rows_of(SKEW "2 2 2\n1 2 3\n2 1 -3\n"), "2:3; 1:-3;");
    assert_contains(refusal_of(SYMMETRIC "2 2 2\n1 2 3\n2 1 4\n"), "(1, 2) is 3 and (2, 1) is 4");
}

static void spellings_of_real_files_give_the_same_matrix(void **state)
{
    (void)state;
    static const char *const texts[] = {
        "\xef\xbb\xbf" SPARSE "2 2 2\n1 1 1.5\n2 2 -20",
        "%MATRIXMARKET Matrix COORDINATE Real General\r2 2 2\r1 1 1.5\r2 2 -20\r",
        "\n%% MatrixMarket\tmatrix coordinate real general \r\n%\r\n\r\n 2\t2\t2\r\n"
        "1 1 1.5 % one\r\n  \r\n% two\r\n2 2 -20\r\n\r\n% end",
        SPARSE "2 2 2\n+1 01 +.15D+01\n2.0e0 2. -2d1\n",
    };
    for (size_t i = 0; i < sizeof texts / sizeof *texts; i++)
        assert_string_equal(rows_of(texts[i]), "1:1.5; 2:-20;");
    assert_string_equal(rows_of(DENSE "1 4\nNaN\n-Infinity\ninf\n1D-300\n"),
                        "nan -inf inf 1e-300;");
}

static void errors_give_the_line_and_the_cause(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"\n", "the file is empty"},
        {"1 1 1\n", "line 1: this is no Matrix Market file"},
        {"\x1f\x8b\x08", "gzip"},
        {"\xff\xfe%", "UTF-16"},
        {BANNER "coordinate Complex general\n", "line 1: complex matrices are not supported"},
        {BANNER "coordinate real hermitian\n", "line 1: hermitian matrices are not supported"},
        {BANNER "coordinate real\n", "line 1: the banner ends where it needs general"},
        {BANNER "array pattern general\n", "line 1: a pattern has no values"},
        {SPARSE "%\n", "line 2: the file ends before its size line"},
        {SPARSE "2 2\n", "line 2: the number of entries is missing"},
        {SPARSE "99999999999999999999999 2 1\n", "line 2: the number of rows is 9999"},
        {SYMMETRIC "2 3 0\n", "line 2: a matrix with symmetry must be square"},
        {SPARSE "2 2 1\r\n\r\n0 1 1\r\n",
         "line 4: the row is 0, but must be a whole number from 1"},
        {SPARSE "2 2 1\r1 3 1\r", "line 3: the column is 3"},
        {SPARSE "2 2 1\n1 1.5 1\n", "line 3: the column is 1.5"},
        {SPARSE "2 2 1\n1 1\n5\n", "line 3: the value is missing"},
        {SPARSE "2 2 1\n1 1 1,5\n", "line 3: the value '1,5' is not a number"},
        {SPARSE "2 2 1\n1 1 1e\n", "line 3: the value '1e' is not a number"},
        {SPARSE "2 2 1\n1 1 1e999\n", "line 3: the value 1e999 is beyond the range"},
        {SPARSE "2 2 1\n1 1 1 2\n", "line 3: unexpected '2'"},
        {SPARSE "2 2 1\n1 1 1\n2 2 1\n", "line 4: there are more entries than the 1 that line 2"},
        {BANNER "array integer general\n1 1\n1.5\n", "line 3: the value is no whole number"},
        {SKEW "2 2 1\n1 1 1\n", "line 3: a skew-symmetric matrix has only zeros"},
        {DENSE "2 2\n1 2\n3 4\n", "line 3: unexpected '2'"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(refusal_of(cases[i][0]), cases[i][1]);
    assert_contains(refusal_of(text_of("%s%*s\n", SPARSE, MARKET_MAX_LINE, "%")),
                    "line 2: the line is longer");
}

static void sizes_that_the_file_does_not_bear_out_are_refused(void **state)
{
    (void)state;
    assert_contains(refusal_of(SPARSE "9 9 2000000000\n1 1 1\n"), "after 1 of the 2000000000");
    assert_contains(refusal_of(DENSE "2000000000 2000000000\n1\n"), "after 1 of the 4000000000");
    assert_contains(refusal_of(SPARSE "2000000000 9 1\n1 1 1\n"), "line 2: 2000000000 rows");
    assert_true(read_expecting(SPARSE "100000 1 1\n7 1 1\n", 100000));
    assert_int_equal(matrix.rows, 100000);
}

static void line_end_split_between_two_windows_counts_once(void **state)
{
    (void)state;
    for (int shift = -2; shift < 12; shift++) {
        int width = MARKET_MAX_LINE - (int)strlen(DENSE) - shift;
        assert_contains(refusal_of(text_of("%s%*s\r\n2 1\r\n12\r\nx\r\n", DENSE, width, "%")),
                        "line 5: the value 'x'");
    }
}

static void shuffled_entries_add_up_to_the_dense_matrix(void **state)
{
    (void)state;
    enum {
        N = 60,
        COUNT = 3000
    };
    uint64_t seed = 6;
    for (int mirror = 0; mirror < 2; mirror++) {
        double expected[N][N] = {{0}}, found[N][N] = {{0}};
        char *text = scratch_keep(calloc(COUNT, 40)), *end = text;
        end += sprintf(end, "%s%d %d %d\n", mirror ? SYMMETRIC : SPARSE, N, N, COUNT);
        for (int i = 0; i < COUNT; i++) {
            size_t row = random_below(&seed, N), column = random_below(&seed, mirror ? row + 1 : N);
            double value = (double)random_below(&seed, 1000) / 7;
            end += sprintf(end, "%zu %zu %.17g\n", row + 1, column + 1, value);
            expected[row][column] += value;
            if (mirror)
                expected[column][row] = expected[row][column];
        }
        read_text(text);
        for (size_t row = 0; row < N; row++)
            for (size_t at = matrix.row_starts[row]; at < matrix.row_starts[row + 1]; at++) {
                assert_true(at == matrix.row_starts[row] ||
                            matrix.column_indices[at - 1] < matrix.column_indices[at]);
                found[row][matrix.column_indices[at]] = matrix.values[at];
            }
        assert_memory_equal(found, expected, sizeof found);
    }
}

/* Every other number lies next to the midpoint of two doubles, where rounding twice goes wrong. */
static void numbers_are_rounded_as_strtod_rounds_them(void **state)
{
    (void)state;
    enum {
        COUNT = 100000
    };
    uint64_t seed = 17;
    double *expected = scratch_keep(calloc(COUNT, sizeof *expected));
    char *text = scratch_keep(calloc(COUNT, 48)), *end = text;
    end += sprintf(end, "%s%d 1\n", DENSE, COUNT);
    for (int i = 0; i < COUNT; i++) {
        long double value = ldexpl((long double)random_below(&seed, 1ULL << 53) + (i % 2) * 0.5L,
                                   (int)random_below(&seed, 2080) - 1130);
        int length = sprintf(end, "%.*Le\n", 14 + (int)random_below(&seed, 7),
                             random_below(&seed, 2) ? value : -value);
        expected[i] = strtod(end, NULL);
        end += length;
    }
    read_text(text);
    assert_memory_equal(matrix.values, expected, COUNT * sizeof *expected);
}

static void assert_round_trip(void)
{
    const double values[] = {0.1, -0.0, 1.0 / 3, DBL_MAX, DBL_MIN, DBL_TRUE_MIN, 0.1F, -INFINITY};
    FILE *stream = fopen("x.mtx", "w");
    market_write_array(stream, (struct market_array){values, 4, 2, 2, 1});
    assert_int_equal(fclose(stream), 0);
    read_text(read_bytes("x.mtx", NULL));
    assert_true(matrix.rows == 4 && matrix.columns == 2);
    assert_memory_equal(matrix.values, values, sizeof values);
}

static void written_array_reads_back_bit_for_bit(void **state)
{
    (void)state;
    assert_round_trip();
}

static void decimal_comma_of_the_locale_changes_nothing(void **state)
{
    (void)state;
    write_text("letters", "<code_set_name> ASCII\nCHARMAP\n<U0000>..<U007F> \\x00\nEND CHARMAP\n");
    write_text("rules", "LC_NUMERIC\ndecimal_point \"<U002C>\"\nthousands_sep \"\"\ngrouping -1\n"
                        "END LC_NUMERIC\n");
    RUN("localedef", "-c", "-f", "./letters", "-i", "./rules", "./comma");
    setenv("LOCPATH", ".", 1);
    if (!setlocale(LC_NUMERIC, "comma"))
        skip_because("localedef could not make a locale");
    assert_string_equal(text_of("%g", 0.5), "0,5");
    assert_round_trip();
    setlocale(LC_NUMERIC, "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(coordinates_are_sorted_and_duplicates_added),
        SCRATCH_TEST(arrays_come_column_after_column),
        SCRATCH_TEST(either_triangle_is_mirrored_and_no_pair_doubled),
        SCRATCH_TEST(spellings_of_real_files_give_the_same_matrix),
        SCRATCH_TEST(errors_give_the_line_and_the_cause),
        SCRATCH_TEST(sizes_that_the_file_does_not_bear_out_are_refused),
        SCRATCH_TEST(line_end_split_between_two_windows_counts_once),
        SCRATCH_TEST(shuffled_entries_add_up_to_the_dense_matrix),
        SCRATCH_TEST(numbers_are_rounded_as_strtod_rounds_them),
        SCRATCH_TEST(written_array_reads_back_bit_for_bit),
        SCRATCH_TEST(decimal_comma_of_the_locale_changes_nothing),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
