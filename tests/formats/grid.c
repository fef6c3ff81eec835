/* Rows of numbers, as people type them. */
#include "formats/grid.h"
#include "support/support.h"

static struct input_file file_of(const char *text)
{
    return (struct input_file){(unsigned char *)text, strlen(text)};
}

static void assert_grid(struct input_file file, size_t width, size_t height, const double *values)
{
    struct grid grid;
    struct format_error error;
    if (!grid_parse(file, &grid, &error))
        fail_msg("%s: %s", (const char *)file.bytes, error.text);
    assert_memory_equal(scratch_keep(grid.values), values, width * height * sizeof *values);
    assert_int_equal(grid.width, width);
    assert_int_equal(grid.height, height);
}

static void every_spelling_gives_the_same_numbers(void **state)
{
    (void)state;
    static const char *const spellings[] = {
        "1 2 -3\n4 0.5 6",
        "1,2,-3\r\n4,0.5,6\r\n",
        "1;2;-3;\r4;.5;6;\r;;;\r",
        "\xef\xbb\xbfsep=;\n1; 2; -3\n\n4; 5e-1; +6\n",
        "# blur\n1\t2\t\xe2\x88\x92\x33 % top\n4\xc2\xa0 1/2 6 // bottom",
        "\"1\",\"2\",\"-3\"\n\"4\",\"0.5\",\"6\",,",
        "Edge 2x3,,\r\n,,\r\n1,2,-3\r\n4,0.5,6\r\n",
        "sep=,\n\"V1\",\"V2\",\"V3\"\n1,2,-3\n4,0.5,6",
        "# saved\nMy weights\n\na\tb\tc\n1\t2\t-3\n4\t0.5\t6",
        "[1 2 -3; 4 0.5 6];",
        "1, 2, -3; 4, 0.5, 6",
        "[1 2 -3;\n 4 0.5 6]",
        "[[1,2,-3],[4,0.5,6]]",
        "[[ 1.  2.\n  -3.]\n [ 4.  0.5\n   6.]]",
        "{\n {1, 2, -3},\n {4, 0.5, 6},\n};",
        "%%MatrixMarket matrix array real general\n2 3\n1\n4\n2\n0.5\n-3\n6\n",
    };
    for (size_t i = 0; i < sizeof spellings / sizeof *spellings; i++)
        assert_grid(file_of(spellings[i]), 3, 2, (double[]){1, 2, -3, 4, 0.5, 6});
}

static void utf16_is_read_in_both_orders(void **state)
{
    (void)state;
    unsigned char little[] = {0xff, 0xfe, '1', 0, '\t', 0, '2', 0, '\r', 0, '\n', 0};
    unsigned char big[] = {0xfe, 0xff, 0, '1', 0, '\t', 0, '2'};
    assert_grid((struct input_file){little, sizeof little}, 2, 1, (double[]){1, 2});
    assert_grid((struct input_file){big, sizeof big}, 2, 1, (double[]){1, 2});
}

static void semicolons_make_a_column_only_in_brackets(void **state)
{
    (void)state;
    assert_grid(file_of("1;2;3"), 3, 1, (double[]){1, 2, 3});
    assert_grid(file_of("[1;2;3]"), 1, 3, (double[]){1, 2, 3});
    assert_grid(file_of("1,0\n0,1"), 2, 2, (double[]){1, 0, 0, 1});
}

static void commas_alone_separate_what_could_be_thousands(void **state)
{
    (void)state;
    assert_grid(file_of("1,500.5\n0,250.5"), 2, 2, (double[]){1, 500.5, 0, 250.5});
}

static void sparse_matrix_gets_its_zeros(void **state)
{
    (void)state;
    assert_grid(file_of("\xef\xbb\xbf%%matrixmarket matrix coordinate integer symmetric\r\n"
                        "3 3 2\r\n3 1 5\r\n3 3 7\r\n"),
                3, 3, (double[]){0, 0, 5, 0, 0, 0, 5, 0, 7});
}

static void weights_that_only_resemble_labels_are_read(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"0,1,2\n-1,0,1\n-2,-1,0", "first row is taken as weights"},
        {"0 1\n-1 0", "first row is taken as weights"},
        {"0\n0.5\n0.5", "first row is taken as weights"},
        {"0,1,3,3,1", "first column is taken as weights"},
        {"1,0\n0,1", "commas are taken as separators"},
        {"Blur\n1 2 1", "the words in line 1 are taken as a title"},
        {"Blur\n0 1\n-1 0", "as a title; the first row is taken as weights"},
        {"0.0,1,2\n1,2,1", ""},
        {"[[0,1,2],[1,2,1]]", ""},
        {"0\n1\n0", ""},
        {"1, 5\n2, 5\n1, 5", ""},
        {"1,-1\n2,-2\n1,-1", ""},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct grid grid;
        struct format_error error;
        if (!grid_parse(file_of(cases[i][0]), &grid, &error))
            fail_msg("%s: %s", cases[i][0], error.text);
        scratch_keep(grid.values);
        assert_contains(grid.remark.text, cases[i][1]);
        assert_int_equal(!*grid.remark.text, !*cases[i][1]);
    }
}

static void doubtful_text_is_refused_with_its_line(void **state)
{
    (void)state;
    static const char *const cases[][2] = {
        {"1 2\r\n\r\n3\r\n", "line 3: this row has 1 number, but the first has 2"},
        {"0,5;0,25\n0,5;0,25", "line 1: '0,5' may be one number or two"},
        {"1 2,5\n3 4,5", "line 1: '2,5' may be"},
        {"\"1,5\",\"2,5\"", "'1,5' may be"},
        {"0,25\n0,5\n0,25", "'0,25' may be"},
        {"1,500.5\t2\n2,250.5\t3", "line 1: '1,500.5' may be"},
        {"1,5\n2,5\n1,5", "line 1: '1,5' may be"},
        {"1,0\n2,0\n1,0", "line 1: '1,0' may be"},
        {"-1,5\n1,5", "line 1: '-1,5' may be"},
        {"1,5", "'1,5' may be"},
        {"1,5E-01\n2,5E-01\n1,5E-01", "line 1: '1,5E-01' may be"},
        {"1.000,5\n2.000,5\n1.000,5", "line 1: '1.000,5' may be"},
        {"0,1,2\n1,2,1\n2,4,2\n1,2,1", "line 1: the first row may be labels"},
        {"0\t1\t2\n1\t2\t1", "the first row may be labels"},
        {"0\n1\n2\n1", "the first row may be labels"},
        {"0,1,2,1\n1,2,4,2\n2,1,2,1", "the first column may be labels"},
        {"0,1,2,1", "the first column may be labels"},
        {",0,1\n0,1,1\n1,1,1", "header=False"},
        {"0,0,1\n0,7,7\n1,7,7", "may be labels"},
        {"\"\",\"0\",\"1\"\n\"0\",1,1\n\"1\",1,1", "header=False"},
        {"\t0\t1\n0\t1\t1\n1\t1\t1", "follows an empty cell"},
        {"%%MatrixMarket matrix coordinate real general\n9 999999999 0\n", "cannot be weights"},
        {"1,000,2", "'1,000' may be"},
        {"1 2;3\n4 5;6", "line 1: '3' follows a semicolon"},
        {"[1;2]\n[3;4]", "may be in a new row or not"},
        {"1,,3\n4,,6", "line 1: '3' follows an empty cell"},
        {"1\t\t3\n4\t\t6", "line 1: '3' follows an empty cell"},
        {"1\t\n\t2", "line 2: '2' follows an empty cell"},
        {"1,2\n#DIV/0!,4", "line 2: '#DIV/0!' is a spreadsheet's error"},
        {"1,#N/A\n3,#N/A", "line 1: '#N/A' is a spreadsheet's error"},
        {"[1 2 1]/4", "'/4' is not a number"},
        {"[1 2 1]'", "is not a number"},
        {"25% 50% 25%", "'25%' is not a number"},
        {"1\nnan", "line 2: 'nan' is not a number"},
        {"NA\n1\n2", "line 1: 'NA' is not a number"},
        {"n/a,n/a\n1,-2", "line 1: 'n/a' is not a number"},
        {"x 2 1\n2 4 2\n1 2 1", "line 1: 'x' is not a number"},
        {"\u20131 \u20132 \u20131\n0 0 0\n1 2 1", "line 1: '\u20131' is not a number"},
        {"Blur\n1 2\nx y\n3 4", "line 3: 'x' is not a number"},
        {"Blur\n", "line 1: 'Blur' is not a number"},
        {"row,a,b\n1,7,7\n2,7,7\n3,7,7", "line 2: the first column may be labels"},
        {"\"\",\"V1\"\n\"1\",7\n\"2\",7", "line 1: 'V1' is not a number"},
        {"1/0", "is not a finite float"},
        {"1e39", "is not a finite float"},
        {"[[1 2]", "never closed"},
        {"1 2]", "closes nothing"},
        {"# nothing\n", "no numbers"},
        {"\xff\xfe\x31", "UTF-16 is damaged"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct grid grid;
        struct format_error error;
        if (grid_parse(file_of(cases[i][0]), &grid, &error))
            fail_msg("%s was read", cases[i][0]);
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_spelling_gives_the_same_numbers),
        SCRATCH_TEST(utf16_is_read_in_both_orders),
        SCRATCH_TEST(semicolons_make_a_column_only_in_brackets),
        SCRATCH_TEST(commas_alone_separate_what_could_be_thousands),
        SCRATCH_TEST(sparse_matrix_gets_its_zeros),
        SCRATCH_TEST(weights_that_only_resemble_labels_are_read),
        SCRATCH_TEST(doubtful_text_is_refused_with_its_line),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
