/* kiln solve. The tests keep to few kinds of system, because each costs a compile. */
#include "cli/run_support.h"
#include "formats/market.h"

#include <fcntl.h>
#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <stdlib.h>
#include <unistd.h>

#define SPARSE "%%MatrixMarket matrix coordinate real general\n"
#define DENSE "%%MatrixMarket matrix array real general\n"

/* With this b, x is 1, 2, 3. */
#define MATRIX SPARSE "3 3 7\n1 1 4\n1 2 -1\n2 1 -1\n2 2 4\n2 3 -1\n3 2 -1\n3 3 4\n"
#define RIGHT_HAND_SIDE DENSE "3 1\n2\n4\n10\n"

static void write_system(void)
{
    write_text("a.mtx", MATRIX);
    write_text("b.mtx", RIGHT_HAND_SIDE);
}

/* Without the cache, because finishing an entry would compile every kernel again. */
static struct process start_in_shell(const char *before, const char *words)
{
    return START("KILN_CACHE=off", "sh", "-c", text_of("%s \"$0\" solve %s", before, words),
                 (KILN_PROGRAM));
}

static struct process solve(int status, const char *words)
{
    struct process process = process_finish(start_in_shell("exec", words));
    assert_exit(process, status);
    return process;
}

/* As text, without a string's quotes. */
static const char *field_of(struct process process, const char *name)
{
    json_t *summary = json_loads(process.out, 0, NULL), *value = json_object_get(summary, name);
    assert_non_null(value);
    const char *text = json_is_string(value) ? text_of("%s", json_string_value(value))
                                             : scratch_keep(json_dumps(value, JSON_ENCODE_ANY));
    json_decref(summary);
    return text;
}

static void assert_printed(const char *text, double first, double second, double third)
{
    const double expected[] = {first, second, third};
    char *rest = (char *)text;
    for (size_t i = 0; i < 3; i++)
        assert_true(fabs(strtod(rest, &rest) - expected[i]) < 1e-6);
    assert_string_equal(rest, "\n");
}

static void missing_right_hand_side_and_chosen_method_are_told(void **state)
{
    (void)state;
    write_system();
    struct process process = process_finish(start_in_shell("cat a.mtx |", "-"));
    assert_exit(process, 0);
    assert_printed(process.out, 1, 1, 1);
    assert_contains(process.err, "b = A·1");
    assert_contains(process.err, "chose cg: the matrix is symmetric");
}

static void vectors_are_read_in_every_form(void **state)
{
    (void)state;
    write_system();
    write_text("row.mtx", SPARSE "1 3 3\n1 3 10\n1 1 2\n1 2 4\n");
    write_text("column.mtx", SPARSE "3 1 2\n3 1 -4\n1 1 4\n");
    save_array("b.npy", (struct npy_array){NPY_INT16, {2, {1, 3}}, (int16_t[]){2, 4, 10}});
    assert_printed(solve(0, "a.mtx row.mtx").out, 1, 2, 3);
    assert_printed(solve(0, "a.mtx column.mtx").out, 1, 0, -1);
    assert_printed(solve(0, "a.mtx - <b.npy").out, 1, 2, 3);
}

static void several_right_hand_sides_give_as_many_columns(void **state)
{
    (void)state;
    write_text("a.mtx", SPARSE "2 2 2\n1 1 2\n2 2 4\n");
    write_text("b.mtx", DENSE "2 3\n2\n8\n0\n0\n1\n1\n");
    assert_string_equal(solve(0, "a.mtx b.mtx").out, "1 0 0.5\n2 0 0.25\n");
    assert_string_equal(solve(0, "a.mtx b.mtx --precision f32").out, "1 0 0.5\n2 0 0.25\n");

    write_text("guess.mtx", DENSE "2 3\n1\n2\n0\n0\n0\n0\n");
    struct process process =
        solve(3, "a.mtx b.mtx --guess guess.mtx --damping 0.5 --max-iter 1 --json --history h.csv");
    assert_contains(process.err, "right-hand side 3, the worst of 3");
    assert_string_equal(field_of(process, "outcome"), "iteration-limit");
    assert_contains(field_of(process, "vectors"), "zero-right-hand-side");
    assert_string_equal(read_bytes("h.csv", NULL),
                        "iteration,residual,vector\n0,0,1\n0,1,3\n1,0.5,3\n");
}

static void direct_solve_tells_its_reason_and_its_doubts(void **state)
{
    (void)state;
    write_text("swap.mtx", SPARSE "2 2 2\n1 2 1\n2 1 1\n");
    struct process process = process_finish(start_in_shell("exec", "swap.mtx --method direct"));
    if (strstr(process.err, "KILN_DIRECT off"))
        skip_because("this build has no direct solve");
    process = solve(0, "swap.mtx");
    assert_string_equal(process.out, "1\n1\n");
    assert_contains(process.err, "chose direct: the diagonal has a zero");

    write_text("close.mtx", DENSE "2 2\n1\n1\n1\n1.00001\n");
    process = solve(0, "close.mtx --precision f32 --json");
    assert_contains(process.err, "only about 1 digit of x can be trusted");
    assert_contains(field_of(process, "warning"), "only about 1 digit");

    write_text("singular.mtx", DENSE "2 3\n1\n2\n2\n4\n1\n1\n");
    process = solve(3, "singular.mtx --method direct --json");
    assert_string_equal(field_of(process, "outcome"), "singular");
    assert_string_equal(field_of(process, "singular"), "true");
}

static void both_output_formats_hold_the_same_bits(void **state)
{
    (void)state;
    write_system();
    assert_string_equal(solve(0, "a.mtx b.mtx --method jacobi -o x.mtx").out, "");
    struct process process = solve(0, "a.mtx b.mtx --method jacobi --guess x.mtx -o x.npy --json");
    assert_string_equal(field_of(process, "converged"), "true");
    assert_string_equal(field_of(process, "iterations"), "0");
    assert_string_equal(field_of(process, "method"), "jacobi");

    FILE *stream = fopen("x.mtx", "r");
    struct market_matrix x;
    struct format_error error;
    assert_true(market_read(stream, 0, &x, &error));
    fclose(stream);
    assert_true(fabs(x.values[2] - 3) < 1e-6);
    assert_saved("x.npy", NPY_FLOAT64, "(3,)", x.values);
    market_free(&x);
}

static void dense_matrix_with_one_more_column_is_augmented(void **state)
{
    (void)state;
    float rows[] = {4, -1, 0, 2, -2, 4, -1, 3, 0, -1, 4, 10};
    save_array("a.npy", (struct npy_array){NPY_FLOAT32, {2, {3, 4}}, rows});
    struct process process = solve(0, "a.npy --stop change --damping 0.9");
    assert_printed(process.out, 1, 2, 3);
    assert_contains(process.err, "taken as augmented");
    assert_contains(process.err, "x stopped changing");
}

static void iteration_limit_leaves_the_last_iterate_and_the_history(void **state)
{
    (void)state;
    write_system();
    struct process process = solve(3, "a.mtx b.mtx --damping 0.5 --max-iter 1 -o x.npy "
                                      "--history h.csv");
    assert_contains(process.err, "x.npy holds the last iterate");
    assert_saved("x.npy", NPY_FLOAT64, "(3,)", (double[]){0.25, 0.5, 1.25});
    assert_string_equal(read_bytes("h.csv", NULL),
                        text_of("iteration,residual\n0,1\n1,%.9g\n", sqrt(44.75 / 120)));
}

static void outcome_without_x_keeps_the_old_file_and_valid_json(void **state)
{
    (void)state;
    write_text("a.mtx", SPARSE "3 3 3\n1 1 1\n2 1 1\n3 3 1\n");
    write_text("x.mtx", "old");
    struct process process = solve(3, "a.mtx --method cg -o x.mtx --json");
    assert_string_equal(field_of(process, "converged"), "false");
    assert_string_equal(field_of(process, "residual"), "null");
    assert_string_equal(field_of(process, "outcome"), "zero-diagonal");
    assert_contains(field_of(process, "message"), "row 2");
    assert_string_equal(read_bytes("x.mtx", NULL), "old");
}

static void failed_solve_replaces_an_earlier_answer_only_if_that_is_its_guess(void **state)
{
    (void)state;
    write_system();
    write_text("x.mtx", DENSE "3 1\n0\n0\n0\n");
    write_text("other.mtx", DENSE "3 1\n0\n0\n0\n");
    const char *words = "a.mtx b.mtx --damping 0.5 --max-iter 1 -o x.mtx";
    assert_contains(solve(3, words).err, "x.mtx is left as it was");
    solve(3, text_of("%s --guess other.mtx", words));
    assert_string_equal(read_bytes("x.mtx", NULL), read_bytes("other.mtx", NULL));
    assert_contains(solve(3, text_of("%s --guess ./x.mtx", words)).err, "holds the last iterate");
    assert_contains(read_bytes("x.mtx", NULL), "1.25");
}

/* Rounded to f32, b's last element is zero, and so is x's. Only the small row can tell. */
static void f32_notices_a_small_row_that_underflows(void **state)
{
    (void)state;
    write_text("a.mtx", SPARSE "3 3 3\n1 1 1\n2 2 1\n3 3 1e-30\n");
    write_text("b.mtx", DENSE "3 1\n1e-20\n1e-20\n1e-50\n");
    struct process process = solve(3, "a.mtx b.mtx --method jacobi --precision f32 --json");
    assert_contains(field_of(process, "message"), "use f64");
    assert_true(strtod(field_of(process, "scaled_residual"), NULL) > 0.9);
}

static void zero_right_hand_side_is_answered(void **state)
{
    (void)state;
    write_system();
    write_text("b.mtx", SPARSE "3 1 0\n");
    assert_string_equal(solve(0, "a.mtx b.mtx").out, "0\n0\n0\n");
}

/* Rounded to f32, the system has the exact solution 1, 1, 1. */
static void f32_is_judged_by_the_numbers_of_the_file(void **state)
{
    (void)state;
    write_text("a.mtx", SPARSE "3 3 3\n1 1 1.00000002\n2 2 1.00000002\n3 3 1.00000002\n");
    write_text("b.mtx", DENSE "3 1\n1\n1\n1\n");
    struct process process =
        solve(3, "a.mtx b.mtx --method jacobi --precision f32 --tol 1e-8 --json -o x.npy");
    assert_string_equal(field_of(process, "converged"), "false");
    assert_string_equal(field_of(process, "outcome"), "out-of-reach");
    assert_true(fabs(strtod(field_of(process, "residual"), NULL) - 2e-8) < 1e-14);
    assert_saved("x.npy", NPY_FLOAT32, "(3,)", (float[]){1, 1, 1});
}

/* Each step halves the rounded system's residual, which is within the tolerance after ten. */
static void f32_goes_on_when_rounding_left_it_just_short(void **state)
{
    (void)state;
    write_text("a.mtx", SPARSE "3 3 3\n1 1 0.99999998\n2 2 0.99999998\n3 3 0.99999998\n");
    write_text("b.mtx", DENSE "3 1\n1\n1\n1\n");
    struct process process = solve(0, "a.mtx b.mtx --damping 0.5 --precision f32 --json "
                                      "--tol 0.00097657 --history h.csv");
    assert_string_equal(field_of(process, "outcome"), "converged");
    assert_true(strtod(field_of(process, "residual"), NULL) <= 0.00097657);
    assert_true(strtol(field_of(process, "iterations"), NULL, 10) > 10);
    /* OpenCL lets a root and a quotient in single precision be a few units off. */
    const char *history = read_bytes("h.csv", NULL);
    for (int step = 10; step <= 11; step++) {
        const char *row = strstr(history, text_of("\n%d,", step));
        assert_non_null(row);
        assert_true(fabs(ldexp(strtod(row + 4, NULL), step) - 1) < 1e-6);
    }
}

/* Steps this short keep Jacobi busy until the signal comes. */
static void terminal_shows_the_residual_and_interrupt_cancels(void **state)
{
    (void)state;
    write_system();
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    assert_true(terminal >= 0 && unlockpt(terminal) == 0);
    signal(SIGINT, SIG_DFL);
    struct process process =
        start_in_shell("TERM=xterm exec", text_of("a.mtx b.mtx --damping 1e-8 --max-iter 2e7 "
                                                  "-o x.npy --json 2>%s",
                                                  ptsname(terminal)));
    char shown[8192] = "";
    for (size_t length = 0; !strstr(shown, "iteration 0, residual 1.00e+00");) {
        ssize_t count = read(terminal, shown + length, sizeof shown - 1 - length);
        assert_true(count > 0);
        length += (size_t)count;
    }
    kill(process.id, SIGINT);
    process = process_finish(process);
    close(terminal);
    assert_exit(process, 3);
    assert_string_equal(field_of(process, "outcome"), "cancelled");
    assert_int_equal(count_files("x.npy"), 1);
}

static void bad_input_is_refused_with_its_cause(void **state)
{
    (void)state;
    static const struct {
        int status;
        const char *words, *message;
    } cases[] = {
        {2, "", "needs a MATRIX"},
        {2, "a.mtx --method gauss", "--method takes auto|jacobi|cg|bicgstab"},
        {2, "a.mtx --preconditioner ilu", "--preconditioner takes auto|none|diagonal|amg"},
        {2, "a.mtx --method direct --preconditioner none", "for cg, bicgstab and gmres only"},
        {2, "a.mtx --tol 0", "--tol takes a positive number"},
        {2, "a.mtx --max-iter 2.5", "--max-iter takes a positive whole number"},
        {2, "a.mtx --damping 2", "--damping takes"},
        {2, "a.mtx --method cg --stop change", "for --method jacobi only"},
        {2, "missing.mtx -o x.txt", "ends in .mtx, .mm or .npy"},
        {2, "a.mtx b.mtx -o ./b.mtx", "would be overwritten"},
        {2, "a.mtx -o x.mtx --history x.mtx", "a file of its own"},
        {1, "missing.mtx -o no/x.mtx", "cannot write no/x.mtx"},
        {1, "missing.mtx", "cannot read missing.mtx"},
        {1, ".", "Is a directory"},
        {1, "b.mtx", "is 3 x 1, but must be square"},
        {1, "a.mtx huge.mtx", "is 1 x 1, but the matrix has 3 rows"},
        {1, "a.mtx cube.npy", "(1, 1, 1)"},
        {1, "huge.mtx --precision f32", "1e+50, which is beyond the range of f32"},
        {1, "tiny.mtx --precision f32", "1e-50, which is beyond the range of f32"},
    };
    write_system();
    write_text("huge.mtx", DENSE "1 1\n1e50\n");
    write_text("tiny.mtx", DENSE "1 1\n1e-50\n");
    save_array("cube.npy", (struct npy_array){NPY_INT8, {3, {1, 1, 1}}, (int8_t[]){1}});
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct process process = solve(cases[i].status, cases[i].words);
        assert_contains(process.err, cases[i].message);
        assert_string_equal(process.out, "");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(missing_right_hand_side_and_chosen_method_are_told),
        SCRATCH_TEST(vectors_are_read_in_every_form),
        SCRATCH_TEST(several_right_hand_sides_give_as_many_columns),
        SCRATCH_TEST(direct_solve_tells_its_reason_and_its_doubts),
        SCRATCH_TEST(both_output_formats_hold_the_same_bits),
        SCRATCH_TEST(dense_matrix_with_one_more_column_is_augmented),
        SCRATCH_TEST(iteration_limit_leaves_the_last_iterate_and_the_history),
        SCRATCH_TEST(outcome_without_x_keeps_the_old_file_and_valid_json),
        SCRATCH_TEST(failed_solve_replaces_an_earlier_answer_only_if_that_is_its_guess),
        SCRATCH_TEST(f32_notices_a_small_row_that_underflows),
        SCRATCH_TEST(zero_right_hand_side_is_answered),
        SCRATCH_TEST(f32_is_judged_by_the_numbers_of_the_file),
        SCRATCH_TEST(f32_goes_on_when_rounding_left_it_just_short),
        SCRATCH_TEST(terminal_shows_the_residual_and_interrupt_cancels),
        SCRATCH_TEST(bad_input_is_refused_with_its_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
