/* A quoted include means the header beside the file that has it, whatever has that name elsewhere.
 */
#include "scenario/scenario.h"

#define INCLUDE "#include \"value.h\"\n"

static void header_in_the_working_folder_does_not_win(void **state)
{
    (void)state;
    write_text("kernels/k.cl", INCLUDE KERNEL);
    write_text("kernels/value.h", "#define VALUE 1\n");
    assert_answer("1 miss", ANSWER, "kernels/k.cl");
    write_text("value.h", "#define VALUE 2\n");
    assert_answer("1 miss", ANSWER, "kernels/k.cl");
    assert_answer("1 hit", ANSWER, "kernels/k.cl");
    assert_answer("1 bypass", "KILN_CACHE=off", ANSWER, "kernels/k.cl");
    write_text("kernels/value.h", "#define VALUE 3\n");
    assert_answer("3 miss", LOOK_ONLY, ANSWER, "kernels/k.cl");
}

static void working_folder_serves_if_nothing_is_beside_the_file(void **state)
{
    (void)state;
    write_text("kernels/k.cl", INCLUDE KERNEL);
    write_text("value.h", "#define VALUE 1\n");
    assert_answer("1 miss", LOOK_ONLY, ANSWER, "kernels/k.cl", "-I.");
}

static void each_of_a_program_s_files_gets_its_own_header(void **state)
{
    (void)state;
    write_text("one/first.cl", INCLUDE);
    write_text("one/value.h", "#define TENS 4\n");
    write_text("two/second.cl", INCLUDE "#define VALUE (10 * TENS + UNITS)\n" KERNEL);
    write_text("two/value.h", "#define UNITS 2\n");
    kiln *k = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    cl_program program =
        kiln_program_create(k, KILN_PROGRAM_OPTIONS(KILN_FILES("one/first.cl", "two/second.cl")));
    assert_int_equal(launch_answer(k, program), 42);
    kiln_close(k);
}

static void error_names_the_file_and_its_line_all_the_same(void **state)
{
    (void)state;
    write_text("kernels/k.cl", INCLUDE "\nnonsense here;\n");
    write_text("kernels/value.h", "");
    write_text("value.h", "#error the wrong header\n");
    struct process failed = RUN(ANSWER, "kernels/k.cl");
    assert_exit(failed, 1);
    assert_contains(failed.err, "kernels/k.cl:3:");
    assert_lacks(failed.err, "the wrong header");
}

/* No include line can name a file in this folder. */
static void build_that_would_get_the_wrong_header_is_refused_with_both_paths(void **state)
{
    (void)state;
    write_text("a\">b/k.cl", INCLUDE KERNEL);
    write_text("a\">b/value.h", "#define VALUE 1\n");
    write_text("value.h", "#define VALUE 2\n");
    struct process failed = RUN(ANSWER, "a\">b/k.cl");
    assert_exit(failed, 1);
    assert_contains(failed.err, "./value.h in place of");
    assert_contains(failed.err, "a\">b/value.h");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(header_in_the_working_folder_does_not_win),
        SCRATCH_TEST(working_folder_serves_if_nothing_is_beside_the_file),
        SCRATCH_TEST(each_of_a_program_s_files_gets_its_own_header),
        SCRATCH_TEST(error_names_the_file_and_its_line_all_the_same),
        SCRATCH_TEST(build_that_would_get_the_wrong_header_is_refused_with_both_paths),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
