/* A quoted include means the header beside the file that has it, whatever has that name elsewhere.
 */
#include "scenario/scenario.h"

#include <unistd.h>

#define INCLUDE "#include \"value.h\"\n"

static int answer_of(const kiln_program_options *options)
{
    kiln *k = kiln_open(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    int value = launch_answer(k, kiln_program_create(k, options));
    kiln_close(k);
    return value;
}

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
    assert_int_equal(answer_of(KILN_PROGRAM_OPTIONS(KILN_FILES("one/first.cl", "two/second.cl"))),
                     42);
}

static void header_beside_another_file_does_not_win_over_an_include_folder(void **state)
{
    (void)state;
    write_text("one/first.cl", INCLUDE);
    write_text("one/value.h", "#define TENS 4\n");
    write_text("two/second.cl", INCLUDE "#define VALUE (10 * TENS + UNITS)\n" KERNEL);
    write_text("listed/value.h", "#define UNITS 2\n");
    assert_int_equal(answer_of(KILN_PROGRAM_OPTIONS(KILN_FILES("one/first.cl", "two/second.cl"),
                                                    .options = "-Ilisted")),
                     42);
}

static void linked_header_has_the_neighbours_of_the_link_beside_the_file(void **state)
{
    (void)state;
    write_text("kernels/k.cl", "#include \"common.h\"\n" KERNEL);
    write_text("kernels/value.h", "#define VALUE 1\n");
    write_text("common.h", INCLUDE);
    write_text("value.h", "#define VALUE 2\n");
    assert_int_equal(symlink("../common.h", "kernels/common.h"), 0);
    assert_int_equal(answer_of(KILN_PROGRAM_OPTIONS(KILN_FILES("kernels/k.cl"))), 1);
}

static void equal_copy_in_the_working_folder_is_no_reason_to_refuse(void **state)
{
    (void)state;
    write_text("kernels/k.cl", INCLUDE KERNEL);
    write_text("kernels/value.h", "#define VALUE 1\n");
    write_text("value.h", "#define VALUE 1\n");
    const kiln_header header = {"other.h", ""};
    assert_int_equal(answer_of(KILN_PROGRAM_OPTIONS(KILN_FILES("kernels/k.cl"), .headers = &header,
                                                    .header_count = 1)),
                     1);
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
        SCRATCH_TEST(header_beside_another_file_does_not_win_over_an_include_folder),
        SCRATCH_TEST(linked_header_has_the_neighbours_of_the_link_beside_the_file),
        SCRATCH_TEST(equal_copy_in_the_working_folder_is_no_reason_to_refuse),
        SCRATCH_TEST(error_names_the_file_and_its_line_all_the_same),
        SCRATCH_TEST(build_that_would_get_the_wrong_header_is_refused_with_both_paths),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
