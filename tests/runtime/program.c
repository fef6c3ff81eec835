/* Programs from text and files, and their logs. */
#include "runtime/fixture.h"

#include <stdlib.h>
#include <unistd.h>

static cl_program from_files(const char *first, const char *second)
{
    return kiln_program_create(
        k, KILN_PROGRAM_OPTIONS(.files = (const char *[]){first, second}, .file_count = 2));
}

static cl_program with_define(const char *source, const char *define)
{
    return kiln_program_create(
        k, KILN_PROGRAM_OPTIONS(.source = source, .defines = &define, .define_count = 1));
}

static void failed_build_names_the_device_file_and_line(void **state)
{
    (void)state;
    write_text("kernels/bad.cl", "__kernel void f(void)\n{\n    oops;\n}\n");
    assert_null(kiln_program_file(k, "kernels/bad.cl", NULL));
    assert_contains(kiln_error(k), "kernels/bad.cl does not build (CL_BUILD_PROGRAM_FAILURE)");
    assert_contains(kiln_error(k), text_of("On %s:", kiln_device_list(k)[0]->name));
    assert_contains(kiln_error(k), "oops");
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "kernels/bad.cl:3:5");
}

static void lines_are_counted_within_each_file(void **state)
{
    (void)state;
    write_text("first.cl", "\xef\xbb\xbf#define VALUE 5\r\n\r\n\r// no line end \\");
    write_text("second.cl", "\n__kernel void f(void) { oops; }");
    from_files("first.cl", "second.cl");
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "second.cl:2:25");
    write_text("second.cl", text_of("\xef\xbb\xbf%s", answer_source));
    assert_int_equal(answer_of_program(k, from_files("first.cl", "second.cl")), 5);
    with_define("\n\noops", "A=1 + 1");
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "<source>:3:1");
}

static void headers_are_found_beside_the_file_whatever_its_path(void **state)
{
    (void)state;
    write_text("my kernels/é \"x\"/a.cl", text_of("#include \"a.h\"\n%s", answer_source));
    write_text("my kernels/é \"x\"/a.h", "#include <b.h>\n");
    write_text("-more headers/b.h", "#define VALUE 6\n");
    const kiln_program_options *options =
        KILN_PROGRAM_OPTIONS(.files = (const char *[]){"my kernels/é \"x\"/a.cl"}, .file_count = 1,
                             .include_dirs = (const char *[]){"no such folder", "-more headers"},
                             .include_dir_count = 2);
    assert_int_equal(answer_of_program(k, kiln_program_create(k, options)), 6);
    assert_int_equal(
        answer_of_program(k, kiln_program_file(k, options->files[0], "-I \"-more headers\"")), 6);
    write_text("-more headers/b.h", "\n#error stop\n");
    kiln_program_create(k, options);
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "-more headers/b.h:2");
}

static void definitions_stay_text(void **state)
{
    (void)state;
    assert_int_equal(answer_of_program(k, with_define(answer_source, "VALUE")), 1);
    assert_int_equal(answer_of_program(k, with_define(answer_source, "VALUE=9 -w")), -1);
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "'w'");
    assert_int_equal(answer_of_program(k, with_define(answer_source, "VALUE=sizeof \"a  \\\"\"")),
                     5);
    const char *const wrong[] = {"=1", "1A=1", "A B=1", "A=1\n#define B", "A=/* open"};
    for (size_t i = 0; i < COUNT_OF(wrong); i++) {
        assert_null(with_define(answer_source, wrong[i]));
        assert_failed(k, CL_INVALID_BUILD_OPTIONS, "definition");
    }
}

static void wrong_options_are_named(void **state)
{
    (void)state;
    kiln_program(k, answer_source, "-DVALUE=1 -cl-no-such-option");
    assert_contains(kiln_error(k), "-cl-no-such-option");
    assert_int_not_equal(kiln_error_clear(k), CL_SUCCESS);
    kiln_program(k, answer_source, "-DVALUE=1 -I");
    assert_failed(k, CL_INVALID_BUILD_OPTIONS, "-I has no value");
    assert_int_equal(
        answer_of_program(k, kiln_program(k, answer_source, "-cl-mad-enable\n\t-D VALUE=1\r\n")),
        1);
}

static void files_that_are_no_source_are_refused(void **state)
{
    (void)state;
    write_bytes("wide.cl", "\xff\xfe_\0_\0", 6);
    kiln_program_file(k, "wide.cl", NULL);
    assert_failed(k, CL_INVALID_VALUE, "if it is UTF-16, save it as UTF-8");
    kiln_program_file(k, ".", NULL);
    assert_failed(k, KILN_FILE_ERROR, "Is a directory");
    assert_int_equal(truncate("wide.cl", 65 << 20), 0);
    kiln_program_file(k, "wide.cl", NULL);
    assert_failed(k, CL_INVALID_VALUE, "limit of 64 MiB");
    kiln_program(k, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "no source");
}

static void keep_message(kiln_log_level level, const char *message, void *last)
{
    (void)level;
    *(const char **)last = text_of("%s", message);
}

static void hit_keeps_warnings_and_checks(void **state)
{
    (void)state;
    const char *last = "";
    const kiln_options *options = KILN_OPTIONS(.cache = KILN_CACHE_ON, .log_level = KILN_LOG_INFO,
                                               .log = keep_message, .log_data = &last);
    const char *source = "typedef short small;\n#warning mind this\n"
                         "__kernel void answer(__global int *out) { *out = 8; }\n"
                         "__kernel void other(small s, float f) {}\n";
    for (kiln_outcome outcome = KILN_MISS; outcome <= KILN_HIT; outcome++) {
        const char *name = outcome == KILN_MISS ? "old.cl" : "new/name.cl";
        write_text(name, source);
        kiln *cached = kiln_open(options);
        cl_program program = kiln_program_file(cached, name, NULL);
        const kiln_program_info *info = kiln_program_describe(cached, program);
        assert_int_equal(info->outcome, outcome);
        assert_contains(last, text_of("%s: %s", outcome == KILN_MISS ? "miss" : "hit", name));
        assert_contains(info->log, text_of("%s:2:", name));
        assert_int_equal(info->kernel_count, 2);
        assert_int_equal(answer_of_program(cached, program), 8);
        cl_kernel other = kiln_kernel(cached, program, "other");
        kiln_run(cached, other, kiln_1d(1), (short)1, 1);
        assert_failed(cached, CL_INVALID_ARG_VALUE, "'f' is float, but int");
        kiln_run(cached, other, kiln_1d(1), 40000, 1.0f);
        assert_failed(cached, CL_INVALID_ARG_VALUE, "'s' is small");
        kiln_close(cached);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(failed_build_names_the_device_file_and_line),
        KILN_TEST(lines_are_counted_within_each_file),
        KILN_TEST(headers_are_found_beside_the_file_whatever_its_path),
        KILN_TEST(definitions_stay_text),
        KILN_TEST(wrong_options_are_named),
        KILN_TEST(files_that_are_no_source_are_refused),
        KILN_TEST(hit_keeps_warnings_and_checks),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
