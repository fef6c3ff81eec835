/* Building an embedded program, and others whose headers are in memory. It reads no file of the
 * checkout, so it runs on any machine. */
#include "runtime/fixture.h"
#include "sum.kiln.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define SUM 4321

static const char *key_of(const kiln_program_options *options)
{
    char key[65];
    kiln_program_key(k, options, key);
    assert_int_equal(strlen(key), 64);
    return text_of("%s", key);
}

static size_t count_of(const char *part, const char *text)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

static void write_namesakes(void)
{
    for (size_t i = 0; i < sum_program.header_count; i++)
        write_text(sum_program.headers[i].name, "#error a stray file\n");
    write_text("quoted.h", "#error a stray file\n");
    write_text("parts/near.h", "#error a stray file\n");
    write_text("library/listed.h", "#error a stray file\n");
}

/* The test's child. It prints the answer, and what two wrong launches say. */
static int use_the_program(void)
{
    k = kiln_open(NULL);
    cl_program program = kiln_program_create(k, &sum_program);
    printf("answer %d %s\n", answer_of_program(k, program), kiln_error(k));
    cl_kernel scale = kiln_kernel(k, program, "scale");
    cl_mem out = kiln_array(k, (float[]){0}, 1);
    struct {
        int values[2];
    } two = {{0}};
    kiln_run(k, scale, kiln_1d(1), out, 2, kiln_struct(two));
    puts(kiln_error(k));
    kiln_error_clear(k);
    kiln_run(k, scale, kiln_1d(1), out, 2.0F, kiln_struct(two));
    puts(kiln_error_clear(k) == CL_INVALID_ARG_SIZE ? "the size is refused" : "any size goes");
    printf("on %s\n", kiln_device_describe(k)->platform_name);
    kiln_close(k);
    return 0;
}

static struct process run_child(const char *outcome)
{
    struct process child =
        RUN("KILN_LOG=info", scratch_keep(realpath("/proc/self/exe", NULL)), "use");
    assert_exit(child, 0);
    assert_contains(child.out, text_of("answer %d \n", SUM));
    assert_contains(child.out, "'factor' is float, but int was passed");
    assert_contains(child.out, "the size is refused");
    assert_contains(child.err, outcome);
    return child;
}

static void second_process_has_a_hit_with_checked_launches_in_any_folder(void **state)
{
    (void)state;
    run_child("miss: sum_program");
    write_namesakes();
    /* A hit needs no temporary folder. */
    setenv("TMPDIR", "missing", 1);
    struct process second = run_child("hit: sum_program");
    if (strstr(second.out, "on NVIDIA"))
        assert_contains(second.err, "loaded machine code");
}

static void stray_files_in_the_working_folder_are_not_compiled(void **state)
{
    (void)state;
    write_namesakes();
    kiln_program_options options = sum_program;
    options.options = "-cl-fast-relaxed-math -DALL_HAVE_PARAMETERS";
    options.defines = (const char *[]){"EXTRA=(25000 + 25000)"};
    options.define_count = 1;
    assert_int_equal(answer_of_program(k, kiln_job_finish(k, kiln_job_start(k, &options))),
                     50000 + SUM);
    options.options = "-DBROKEN";
    assert_null(kiln_program_create(k, &options));
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "kernels/parts/near.h:11:");
}

static void link_that_a_stray_file_forced_names_that_file(void **state)
{
    (void)state;
    if (!strstr(kiln_device_describe(k)->platform_name, "NVIDIA"))
        skip_because("only NVIDIA's driver builds a program that it cannot link");
    write_text("quoted.h", "#error a stray file\n");
    assert_null(kiln_program_create(k, &sum_program));
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "the working folder has a file quoted.h");
}

static void log_names_the_users_files_and_nothing_is_left(void **state)
{
    (void)state;
    assert_int_equal(mkdir("temporary files", 0700), 0);
    setenv("TMPDIR", "temporary files", 1);
    kiln_program_create(
        k,
        KILN_PROGRAM_OPTIONS(.source = "#include <a b.h>\n#error third", .name = "main.cl",
                             .defines = (const char *[]){"A=1 + 1"}, .define_count = 1,
                             .include_dirs = (const char *[]){"my headers"}, .include_dir_count = 1,
                             .headers =
                                 &(kiln_header){"./my headers/a b.h", "\r\n\r\n#error first"},
                             .header_count = 1));
    assert_contains(kiln_error(k), "main.cl:2:");
    assert_lacks(kiln_error(k), "/proc/");
    assert_true(count_of("included from", kiln_error(k)) <= 1);
    assert_lacks(kiln_error(k), "kiln-source");
    assert_failed(k, CL_BUILD_PROGRAM_FAILURE, "my headers/a b.h:3:");
    assert_int_equal(count_files("temporary files/kiln-*"), 0);

    setenv("TMPDIR", "missing", 1);
    kiln_program_create(k, &sum_program);
    assert_failed(k, KILN_FILE_ERROR, "cannot write the headers to missing");
}

static void key_follows_the_headers_and_the_order_of_their_folders(void **state)
{
    (void)state;
    kiln_header headers[] = {{"a/x.h", "1"}, {"b/x.h", "2"}};
    const char *folders[] = {"a", "b"};
    const kiln_program_options *options =
        KILN_PROGRAM_OPTIONS(.source = "#include <x.h>", .include_dirs = folders,
                             .include_dir_count = 2, .headers = headers, .header_count = 2);
    const char *first = key_of(options);
    write_text("x.h", "__TIME__");
    assert_string_equal(key_of(options), first);
    headers[0].text = "3";
    assert_string_not_equal(key_of(options), first);
    headers[0].text = "1";
    folders[0] = "b";
    folders[1] = "a";
    assert_string_not_equal(key_of(options), first);
}

static void key_follows_files_that_headers_in_memory_include(void **state)
{
    (void)state;
    /* Brackets do not look beside the includer. */
    const char *const cases[][2] = {
        {"#include \"disk.h\"", "disk.h"},
        {"#include <near.h>", "near.h"},
        {"#include_next <top.h>", "top.h"},
        {"#include_\\\nnext <top.h>", "top.h"},
        {"#include_?\?/\nnext <top.h>", "top.h"},
        {"#define TOP <top.h>\n#include_\\\nnext TOP", "top.h"},
        {"#if __has_include_\\\nnext(<top.h>)\n#endif", "top.h"},
        /* A namesake of the includer changes where the search goes on from. */
        {"#include_next <top.h>", "sub/a.h"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kiln_header headers[] = {{"sub/a.h", cases[i][0]}, {"sub/near.h", ""}, {"top.h", ""}};
        const kiln_program_options *options =
            KILN_PROGRAM_OPTIONS(.source = "#include <sub/a.h>", .headers = headers,
                                 .header_count = 3);
        write_text(cases[i][1], "1");
        const char *first = key_of(options);
        write_text(cases[i][1], "2");
        assert_string_not_equal(key_of(options), first);
    }
}

static void include_that_could_leave_the_temporary_folder_is_not_cached(void **state)
{
    (void)state;
    const char *text =
        "#if __has_include(<../../../../../../../../../../../../../../../../../a.h>)\n"
        "#endif\n";
    const char *const sources[] = {text, "#include <disk.h>\n"};
    write_text("disk.h", text);
    for (size_t i = 0; i < COUNT_OF(sources); i++) {
        char key[65];
        kiln_program_key(k,
                         KILN_PROGRAM_OPTIONS(.source = sources[i], .header_count = 1,
                                              .headers = &(kiln_header){"unused.h", ""}),
                         key);
        assert_string_equal(key, "");
    }
}

static void headers_that_cannot_be_files_are_refused(void **state)
{
    (void)state;
    const char *names[] = {"", ".", "/a.h", "a/../../b.h", "a\".h", ".kiln-source.cl"};
    for (size_t i = 0; i < COUNT_OF(names); i++) {
        kiln_program_create(k, KILN_PROGRAM_OPTIONS(.source = "", .header_count = 1,
                                                    .headers = &(kiln_header){names[i], ""}));
        assert_failed(k, CL_INVALID_VALUE, text_of("'%s'", names[i]));
    }
    kiln_program_create(k,
                        KILN_PROGRAM_OPTIONS(.source = "", .header_count = 2,
                                             .headers = (kiln_header[]){{"a/b", ""}, {"a", ""}}));
    assert_failed(k, KILN_FILE_ERROR, "cannot write a to");
}

int main(int count, char **words)
{
    if (count > 1 && strcmp(words[1], "use") == 0)
        return use_the_program();
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(second_process_has_a_hit_with_checked_launches_in_any_folder),
        KILN_TEST(stray_files_in_the_working_folder_are_not_compiled),
        KILN_TEST(link_that_a_stray_file_forced_names_that_file),
        KILN_TEST(log_names_the_users_files_and_nothing_is_left),
        KILN_TEST(key_follows_the_headers_and_the_order_of_their_folders),
        KILN_TEST(key_follows_files_that_headers_in_memory_include),
        KILN_TEST(include_that_could_leave_the_temporary_folder_is_not_cached),
        KILN_TEST(headers_that_cannot_be_files_are_refused),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
