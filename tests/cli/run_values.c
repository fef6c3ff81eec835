/* How kiln run reads arguments and gives results. */
#include "cli/run_support.h"

static void integers_reach_their_limits_exactly(void **state)
{
    (void)state;
    assert_string_equal(output_of("scalars --global 1 small=0xff natural=4e9 "
                                  "wide=-9223372036854775807 out=zeros:3 --print out"),
                        "255\n4000000000\n-9223372036854775807\n");
    assert_string_equal(output_of(keeping("ul=18446744073709551615,010")),
                        "18446744073709551615\n10\n");
    assert_string_equal(output_of(keeping("c=-128,127")), "-128\n127\n");
    assert_string_equal(
        output_of(keeping("ul=9007199254740993.0,1.8446744073709551615e19,0xffffffffffffffff")),
        "9007199254740993\n18446744073709551615\n18446744073709551615\n");
}

static void reals_print_in_their_shortest_form(void **state)
{
    (void)state;
    assert_string_equal(
        output_of(keeping("f=12,0.1,2.5f,1e6,1e15,0.333333333,1e-45,3.4028235e38,-0,-inf,nan")),
        "12\n0.1\n2.5\n1000000\n1e+15\n0.33333334\n1e-45\n3.4028235e+38\n-0\n-inf\nnan\n");
    assert_string_equal(output_of(keeping("d=0.1,0.30000000000000004,5e-324,0x1p-44")),
                        "0.1\n0.30000000000000004\n5e-324\n5.684341886080802e-14\n");
}

static void half_is_rounded_once(void **state)
{
    (void)state;
    /* The last lies just above a tie, and on it once it is a float. */
    assert_string_equal(output_of(keeping("h=0.1,65504,1.00048828126")), "0.1\n65504\n1.001\n");
}

static void number_that_does_not_fit_names_its_argument(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"uc=300", "argument 'uc': '300' is out of range; the type is uchar (0 to 255)"},
        {"ul=-1", "argument 'ul': '-1' is out of range"},
        {"ul=18446744073709551616", "is out of range"},
        {"i=2.5", "argument 'i': '2.5' is not a whole number"},
        {"ul=9007199254740992.5", "is not a whole number"},
        {"f=1e99", "argument 'f': '1e99' is out of range"},
        {"f=1e-99", "too close to zero"},
        {"h=70000", "argument 'h': '70000' is out of range"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(failure_of(2, keeping(cases[i][0])), cases[i][1]);
}

static void malformed_value_says_what_is_wrong(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"f=1,,2", "'' is not a number"},
        {"f=1;2", "'1;2' is not a number"},
        {"f=x.npy", "@x.npy"},
        {"f=zeros:-1", "'-1' is not a size"},
        {"f=zeros:4294967296x4294967296", "too large"},
        {"f=ones:3", "'ones:' is none of"},
        {"f=local:3", "not local memory"},
        {"f=f64:1", "its prefix is f32:"},
    };
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(failure_of(2, keeping(cases[i][0])), cases[i][1]);
    assert_contains(failure_of(2, "saxpy --global 1 a=1,5 x=1 y=1"),
                    "argument 'a': float takes 1 number, not 2");
}

static void memory_beyond_the_device_is_refused(void **state)
{
    (void)state;
    assert_contains(failure_of(1, keeping("f=zeros:1000000000000000")), "largest buffer");
    assert_contains(failure_of(1, "group_sums --global 1 x=1 sums=0 scratch=local:1000000000"),
                    "'scratch' asks for 4000000000 bytes");
}

static void saved_array_keeps_the_shape_of_its_input(void **state)
{
    (void)state;
    save_array("a.npy", (struct npy_array){NPY_FLOAT32, {0}, (float[]){2}});
    save_array("y.npy", (struct npy_array){NPY_FLOAT32, {2, {2, 2}}, (float[]){1, 2, 3, 4}});
    assert_string_equal(output_of("saxpy --global 4 a=@a.npy x=@y.npy y=@y.npy --save y=y.npy"),
                        "");
    assert_saved("y.npy", NPY_FLOAT32, "(2, 2)", (float[]){3, 6, 9, 12});
}

static void zeros_may_have_a_shape(void **state)
{
    (void)state;
    output_of("coordinates --global 3,2 out=zeros:2x3 --save out=out.npy");
    assert_saved("out.npy", NPY_INT32, "(2, 3)", (int32_t[]){0, 1, 2, 10, 11, 12});
}

static void empty_array_is_a_buffer_of_nothing(void **state)
{
    (void)state;
    save_array("in.npy", (struct npy_array){NPY_FLOAT32, {2, {0, 3}}, NULL});
    assert_string_equal(output_of(text_of("%s --save f=out.npy", keeping("f=@in.npy"))), "");
    assert_saved("out.npy", NPY_FLOAT32, "(0, 3)", "");
    assert_string_equal(output_of("saxpy --global 0 a=2 x=zeros:0 y=zeros:0 --print y"), "");
    assert_string_equal(output_of("saxpy --global 1,0 --local 1,4 a=2 x=1 y=5 --print y"), "5\n");
    assert_string_equal(
        output_of("group_sums --global 0 x=zeros:0 sums=7 scratch=local:0 --print sums"), "7\n");
}

static void other_dtype_is_converted_only_on_request(void **state)
{
    (void)state;
    save_array("x.npy", (struct npy_array){NPY_FLOAT64, {1, {2}}, (double[]){3, 0.1}});
    const char *error = failure_of(2, keeping("f=@x.npy"));
    assert_contains(error, "x.npy holds float64, but float* needs float32");
    assert_contains(error, "f=f32:@x.npy");
    assert_string_equal(output_of(keeping("f=f32:@x.npy")), "3\n0.1\n");
    assert_contains(failure_of(2, keeping("i=i32:@x.npy")),
                    "0.1 at index 1 of x.npy is not a whole number");
}

static void booleans_fit_both_kinds_of_char(void **state)
{
    (void)state;
    save_array("mask.npy", (struct npy_array){NPY_BOOL, {1, {2}}, (char[]){1, 0}});
    assert_string_equal(output_of(keeping("c=@mask.npy")), "1\n0\n");
    assert_string_equal(output_of(keeping("uc=@mask.npy")), "1\n0\n");
}

static void unreadable_array_is_a_failure(void **state)
{
    (void)state;
    write_text("text.npy", "1,2,3\n");
    assert_contains(failure_of(1, keeping("f=@absent.npy")),
                    "argument 'f': cannot read absent.npy: No such file");
    assert_contains(failure_of(1, keeping("f=@text.npy")), "not a .npy file");
}

static void vectors_of_three_are_packed_outside_the_device(void **state)
{
    (void)state;
    assert_string_equal(output_of("shift --global 2 by=10,20,30 points=1,2,3,4,5,6 quads=zeros:2 "
                                  "--print points --print quads --save points=p.npy "
                                  "--save quads=q.npy"),
                        "11 22 33\n14 25 36\n10 20 30 1\n10 20 30 1\n");
    assert_saved("p.npy", NPY_FLOAT32, "(2, 3)", (float[]){11, 22, 33, 14, 25, 36});
    assert_saved("q.npy", NPY_FLOAT32, "(2, 4)", (float[]){10, 20, 30, 1, 10, 20, 30, 1});
    assert_string_equal(output_of("shift --global 2 by=1,1,1 points=@p.npy quads=@q.npy "
                                  "--print points --print quads"),
                        "12 23 34\n15 26 37\n11 21 31 2\n11 21 31 2\n");
}

static void rows_of_four_are_padded_vectors_of_three(void **state)
{
    (void)state;
    save_array("p.npy",
               (struct npy_array){NPY_FLOAT32, {2, {2, 4}}, (float[]){1, 2, 3, 0, 4, 5, 6, 0}});
    assert_string_equal(
        output_of("shift --global 2 by=1,1,1 points=@p.npy quads=zeros:2 --print points"),
        "2 3 4\n5 6 7\n");
}

static void numbers_that_make_no_whole_vectors_are_refused(void **state)
{
    (void)state;
    save_array("q.npy", (struct npy_array){NPY_FLOAT32, {2, {4, 2}}, (float[8]){0}});
    assert_contains(failure_of(2, "shift --global 1 by=1,2 points=zeros:1 quads=zeros:1"),
                    "argument 'by': float3 takes 3 numbers, not 2");
    assert_contains(failure_of(2, "shift --global 1 by=1,2,3 points=1,2,3,4 quads=zeros:1"),
                    "a multiple of 3 numbers, not 4");
    assert_contains(failure_of(2, "shift --global 1 by=1,2,3 points=zeros:1 quads=@q.npy"),
                    "a shape such as (n, 4), not (4, 2)");
}

static void typedef_has_the_type_behind_it(void **state)
{
    (void)state;
    const char *rest = "p=f32:0,0,4,0 y=f32:1,2 scratch=f32:local:1 --print y";
    assert_string_equal(output_of(text_of("aliased --global 2 a=f32:2.5 %s", rest)), "11\n12\n");
    assert_string_equal(
        output_of("aliased --global 2 a=2.5 p=0,0,4 y=1,2 scratch=local:1 --print y"), "11\n12\n");
    assert_contains(failure_of(2, text_of("aliased --global 2 a=i32:2 %s", rest)), "not i32:");
    assert_contains(failure_of(2, "aliased --global 2 a=2 p=f32:0,0,4 y=f64:1,2 scratch=local:1"),
                    "'y'");
}

static void the_last_definition_on_the_line_wins(void **state)
{
    (void)state;
    write_text("value.cl", "kernel void value(global int *y) { *y = V + W; }");
#define VALUE_WITH(...)                                                                            \
    RUN(KILN_PROGRAM, "run", "value.cl", "value", "--global", "1", "y=0", "--print", "y",          \
        __VA_ARGS__)                                                                               \
        .out
    assert_string_equal(VALUE_WITH("-DV=(1 + 1)", "--options", "-DV=7 -DW=10"), "17\n");
    assert_string_equal(VALUE_WITH("-DW=0", "--options", "-D V=7 -DW=10 -UV", "-DV=(1 + 1)"),
                        "12\n");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(integers_reach_their_limits_exactly),
        SCRATCH_TEST(reals_print_in_their_shortest_form),
        SCRATCH_TEST(half_is_rounded_once),
        SCRATCH_TEST(number_that_does_not_fit_names_its_argument),
        SCRATCH_TEST(malformed_value_says_what_is_wrong),
        SCRATCH_TEST(memory_beyond_the_device_is_refused),
        SCRATCH_TEST(saved_array_keeps_the_shape_of_its_input),
        SCRATCH_TEST(zeros_may_have_a_shape),
        SCRATCH_TEST(empty_array_is_a_buffer_of_nothing),
        SCRATCH_TEST(other_dtype_is_converted_only_on_request),
        SCRATCH_TEST(booleans_fit_both_kinds_of_char),
        SCRATCH_TEST(unreadable_array_is_a_failure),
        SCRATCH_TEST(vectors_of_three_are_packed_outside_the_device),
        SCRATCH_TEST(rows_of_four_are_padded_vectors_of_three),
        SCRATCH_TEST(numbers_that_make_no_whole_vectors_are_refused),
        SCRATCH_TEST(typedef_has_the_type_behind_it),
        SCRATCH_TEST(the_last_definition_on_the_line_wins),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
