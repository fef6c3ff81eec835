/* No change to a header runs stale code. Nearly all sources here preprocess to one of three texts,
 * so that the driver's own cache makes the misses short. */
#include "scenario/scenario.h"

#include <fcntl.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define ONE "#define VALUE 1\n"
#define TWO "#define VALUE 2\n"
#define FOLDERS "-Ifirst -Isecond"
#define OR_ONE "#ifndef VALUE\n" ONE "#endif\n"

static void write_timeless(const char *path, const char *text)
{
    const struct timespec times[2] = {{.tv_sec = 1000000000}, {.tv_sec = 1000000000}};
    write_text(path, text);
    assert_int_equal(utimensat(AT_FDCWD, path, times, 0), 0);
}

static void point_link(const char *path, const char *target)
{
    unlink(path);
    assert_int_equal(symlink(target, path), 0);
}

static void header_edited_with_the_same_size_and_time_is_rebuilt(void **state)
{
    (void)state;
    write_text("k.cl", "#include \"a.h\"\n" KERNEL);
    write_timeless("a.h", ONE);
    assert_answer("1 miss", ANSWER, "k.cl");
    write_timeless("a.h", TWO);
    assert_answer("2 miss", ANSWER, "k.cl");
    assert_answer("2 hit", ANSWER, "k.cl");
    write_text("a.h", ONE);
    assert_answer("1 hit", ANSWER, "k.cl");
}

static void nested_header_is_rebuilt_when_edited_shadowed_or_removed(void **state)
{
    (void)state;
    write_text("k.cl", "#include <outer.h>\n" KERNEL);
    write_text("second/outer.h", "#include \"sub/middle.h\"\n");
    write_text("second/sub/middle.h", "#include \"a.h\"\n");
    write_text("second/a.h", ONE);
    assert_answer("1 miss", ANSWER, "k.cl", FOLDERS);
    const char *const shadows[] = {"first/a.h", "a.h",           "second/sub/a.h",
                                   "outer.h",   "first/outer.h", "second/a.h"};
    for (size_t i = 0; i < COUNT_OF(shadows); i++) {
        assert_answer("1 hit", ANSWER, "k.cl", FOLDERS);
        write_text(shadows[i], TWO);
        assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl", FOLDERS);
        assert_int_equal(unlink(shadows[i]), 0);
    }
    struct process failed = RUN(ANSWER, "k.cl", FOLDERS);
    assert_exit(failed, 1);
    assert_contains(failed.err, "a.h");
}

/* Each includes the header whose name stands at the '@'. */
static const char *const spellings[] = {
    "#include \"@\"\n",
    "#include <@>\n",
    "#include\"@\"",
    " \t# \tinclude\t<@> // why\n",
    "%:include \"@\"\n",
    "?\?=include \"@\"\n",
    "%\\\n:include \"@\"\n",
    "#inc\\\nlude \"@\"\n",
    "#inc\\\r\nlude \"@\"\r\n",
    "#inc\\\rlude \"@\"\r",
    "#inc\\\n\rlude \"@\"\n",
    "#inc\\ \t\f\v\nlude \"@\"\n",
    "#inc?\?/\nlude \"@\"\n",
    "#include \"\\\n@\\\n\"\n",
    "/* before */ #include \"@\"\n",
    "/* two\nlines */ #include \"@\"\n",
    "#/* a */include/* b\n */\"@\"/* c\n */\n",
    "/\\\n* spliced *\\\n/ #include \"@\"\n",
    "/* trigraph *?\?/\n/ #include \"@\"\n",
    "// no /* comment\n#include \"@\"\n",
    "// ends at a lone return\r#include \"@\"\r",
    "\f\v#\finclude\v\"@\"\n",
    "\xef\xbb\xbf#include \"@\"\n",
    "#if 0\ndon't\n#endif\n#include \"@\"\n",
    "#if 0\n\"/*\" '\"' \"\\\"/*\"\n#endif\n#include \"@\"\n",
    "#if 0\n#error don't\n#else\n#include \"@\"\n#endif\n",
    "#import \"@\"\n",
    "#include_next <../@>\n",
    "#if __has_include(<@>)\n#include <@>\n#endif\n",
    "#include <.//@>\n",
    "#include \"../spellings/../@\"\n",
    "#include \"/proc/self/cwd/@\"\n",
    "#include \"linked/@\"\n",
};

/* An edit only advances __COUNTER__, so the preprocessed text is the same whichever is edited. */
static void every_spelling_of_an_include_is_followed(void **state)
{
    (void)state;
    if (strstr(platform_name(), "NVIDIA"))
        skip_because("it has not been tried with NVIDIA's compiler");
    const char *options = FOLDERS " -w";
    struct buffer source = {0};
    buffer_add_text(&source, "\xef\xbb\xbf");
    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        struct buffer text = {0};
        for (const char *at = spellings[i]; *at; at++)
            buffer_add(&text, *at == '@' ? bytes_of(text_of("%zu.h", i)) : (struct bytes){at, 1});
        write_text(text_of("spellings/%zu.inc", i), scratch_keep(text.data));
        write_text(text_of("%zu.h", i), "");
        buffer_format(&source, "#include \"spellings/%zu.inc\"\n", i);
    }
    buffer_add_text(&source, "#define VALUE (1 + __COUNTER__)\n" KERNEL);
    write_text("k.cl", scratch_keep(source.data));
    assert_int_equal(mkdir("first", 0755), 0);
    point_link("linked", ".");
    assert_answer("1 miss", ANSWER, "k.cl", options);

    for (size_t i = 0; i < COUNT_OF(spellings); i++) {
        write_text(text_of("%zu.h", i), "#if __COUNTER__\n#endif\n");
        const char *out = answer_here(KILN_CACHE_READONLY, options).out;
        if (strcmp(out, "2 miss") != 0)
            fail_msg("\"%s\" after an edit behind:\n%s", out, spellings[i]);
        write_text(text_of("%zu.h", i), "");
    }
    assert_answer("1 hit", ANSWER, "k.cl", options);
}

static void header_that_is_only_tested_for_counts(void **state)
{
    (void)state;
    write_text("k.cl", "#if __has_include(\"a.h\")\n" TWO "#endif\n" OR_ONE KERNEL);
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", ANSWER, "k.cl");
    write_text("a.h", "");
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl");
}

static void link_that_is_pointed_elsewhere_is_rebuilt(void **state)
{
    (void)state;
    write_text("k.cl", "#include \"a.h\"\n" KERNEL);
    write_text("one.h", ONE);
    write_text("two.h", TWO);
    point_link("a.h", "one.h");
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", ANSWER, "k.cl");
    point_link("a.h", "two.h");
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl");
}

/* Either way the scan meets the same texts in the same order. Only the neighbours differ. */
static void link_between_folders_with_equal_headers_is_told_apart(void **state)
{
    (void)state;
    write_text("k.cl", "#if 0\n#include \"old/a.h\"\n#include \"new/a.h\"\n#endif\n"
                       "#include \"current/b.h\"\n" KERNEL);
    const char *const headers[] = {"old/a.h", "old/b.h", "new/a.h", "new/b.h"};
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        write_text(headers[i], "#include \"value.h\"\n");
    write_text("old/value.h", ONE);
    write_text("new/value.h", TWO);
    point_link("current", "old");
    assert_answer("1 miss", ANSWER, "k.cl");
    point_link("current", "new");
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl");
}

static void include_computed_as_in_hashcat_hits_and_is_never_stale(void **state)
{
    (void)state;
    write_text("k.cl", "#include M2S(INCLUDE_PATH/inc_common.h)\n" KERNEL);
    write_text("OpenCL/inc_common.h", "#include M2S(INCLUDE_PATH/inc_value.h)\n");
    write_text("OpenCL/inc_value.h", ONE);
    const char *options = text_of("-D INCLUDE_PATH=%s -D XM2S(x)=#x -D M2S(x)=XM2S(x)",
                                  (char *)scratch_keep(realpath("OpenCL", NULL)));
    assert_answer("1 miss", ANSWER, "k.cl", options);
    assert_answer("1 hit", ANSWER, "k.cl", options);
    write_text("OpenCL/inc_value.h", TWO);
    assert_answer("2 miss", LOOK_ONLY, ANSWER, "k.cl", options);
}

static void include_that_cannot_be_worked_out_is_compiled_each_time(void **state)
{
    (void)state;
    write_text("k.cl", "#define NAME(a, b) <a##b.h>\n#include NAME(val, ue)\n" KERNEL);
    write_text("value.h", ONE);
    assert_answer("1 bypass", ANSWER, "k.cl");
    assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
}

static void write_headers_to_swap(void)
{
    write_text("k.cl", "#include \"sub/outer.h\"\n" KERNEL);
    write_text("sub/outer.h", "#include \"a.h\"\n");
    write_text("a.h", ONE);
    write_text("one.h", ONE);
    write_text("two.h", TWO);
}

static void header_edited_during_the_build_stores_nothing(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"before-build=cp two.h a.h", "2 miss"},
        {"after-build=cp two.h a.h", "1 miss"},
        {"before-build=cp two.h a.h,after-build=cp one.h a.h", "2 miss"},
        {"before-build=cp two.h sub/a.h", "2 miss"},
        {"stranger,before-build=cp two.h a.h,after-build=cp one.h a.h", "2 miss"},
    };
    setenv("KILN_LOG", "info", 1);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        write_headers_to_swap();
        setenv("OCL_TEST_FAULTS", cases[i][0], 1);
        assert_contains(assert_answer(cases[i][1], FAULTS, ANSWER, "k.cl").err,
                        "a header changed during the build");
        assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
        unlink("sub/a.h");
    }
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", ANSWER, "k.cl");
}

/* Every file is the same afterwards, down to its times. */
static void path_that_is_swapped_and_swapped_back_during_the_build_stores_nothing(void **state)
{
    (void)state;
    const char *const swaps[] = {
        "before-build=ln -sfn two current,after-build=ln -sfn one current",
        "before-build=mv one x && mv two one,after-build=mv one two && mv x one",
        "before-build=cp two/a.h first,after-build=rm first/a.h",
    };
    write_text("k.cl", "#include <a.h>\n" KERNEL);
    write_text("one/a.h", ONE);
    write_text("two/a.h", TWO);
    assert_int_equal(mkdir("first", 0755), 0);
    point_link("current", "one");
    for (size_t i = 0; i < COUNT_OF(swaps); i++) {
        setenv("OCL_TEST_FAULTS", swaps[i], 1);
        assert_answer("2 miss", FAULTS, ANSWER, "k.cl", "-Ifirst -Icurrent");
        assert_true(cache_stats().entries == 0 && cache_stats().pending == 0);
    }
    assert_answer("1 miss", ANSWER, "k.cl", "-Ifirst -Icurrent");
    assert_answer("1 hit", ANSWER, "k.cl", "-Ifirst -Icurrent");
}

static void file_that_inline_assembly_reads_is_never_stale(void **state)
{
    (void)state;
    require_pocl();
    write_text("k.cl", "int read_value(void) {\n"
                       "    int value;\n"
                       "    __asm__(\"jmp 2f; 1: .incbin \\\"data\\\"; 2: movzbl 1b(%%rip), %0\"\n"
                       "            : \"=r\"(value));\n"
                       "    return value;\n"
                       "}\n"
                       "#define VALUE read_value()\n" KERNEL);
#ifndef __x86_64__
    skip_because("its assembly is for x86-64");
#endif
    write_text("data", "\1");
    assert_answer("1 bypass", ANSWER, "k.cl");
    write_text("data", "\2");
    assert_answer("2 bypass", ANSWER, "k.cl");
}

static void header_edited_before_the_finisher_runs_stores_nothing(void **state)
{
    (void)state;
    require_pocl();
    write_headers_to_swap();
    assert_answer("1 miss", "KILN_FINISH=off", ANSWER, "k.cl");
    assert_int_equal(cache_stats().pending, 1);
    write_text("a.h", TWO);
    await_finisher();
    write_text("a.h", ONE);
    assert_answer("1 miss", ANSWER, "k.cl");
    assert_answer("1 hit", ANSWER, "k.cl");
}

static void header_edited_and_restored_during_the_finisher_s_build_stores_nothing(void **state)
{
    (void)state;
    require_pocl();
    write_headers_to_swap();
    setenv("OCL_TEST_FAULTS",
           "before-build=! test -e armed || cp two.h a.h,"
           "after-build=! test -e armed || mv armed a.h",
           1);
    assert_answer("1 miss", FAULTS, "KILN_FINISH=off", ANSWER, "k.cl");
    write_text("armed", ONE);
    await_finisher();
    assert_int_equal(count_files("armed"), 0);
    assert_answer("1 miss", FAULTS, ANSWER, "k.cl");
    assert_answer("1 hit", FAULTS, ANSWER, "k.cl");
}

enum {
    NAME_COUNT = 4,
    STEP_COUNT = 40
};

/* A header includes only later ones, so there is no cycle, and the first value met wins. Clang
 * keeps the line ends of directives that are adjacent, which would give each tree a text of its
 * own. */
static const char *random_header(uint64_t *seed, size_t name)
{
    static const char *const brackets[] = {"\"\"", "\"\"", "<>"};
    const char *text = "";
    for (size_t later = name + 1; later < NAME_COUNT; later++) {
        const char *pair = brackets[random_below(seed, COUNT_OF(brackets))];
        if (random_below(seed, 3))
            text = text_of("%s\n\n#include %c%zu.h%c\n", text, pair[0], later, pair[1]);
    }
    return text_of("%s\n\n#ifndef VALUE\n#define VALUE %d\n#endif\n", text,
                   1 + (int)random_below(seed, 3));
}

/* The last folder keeps every name, so the program always builds. */
static void mutate_tree(uint64_t *seed)
{
    static const char *const folders[] = {".", "first", "second"};
    size_t name = random_below(seed, NAME_COUNT), folder = random_below(seed, COUNT_OF(folders));
    const char *path = text_of("%s/%zu.h", folders[folder], name);
    uint64_t action = folder == COUNT_OF(folders) - 1 ? 0 : random_below(seed, 4);
    if (action > 0)
        unlink(path);
    if (action < 2)
        write_timeless(path, random_header(seed, name));
    else if (action == 2)
        point_link(path, text_of("%ssecond/%zu.h", folder ? "../" : "", name));
}

static void random_include_trees_answer_as_an_uncached_build_does(void **state)
{
    (void)state;
    uint64_t seed = 145;
    write_text("k.cl", "#include <0.h>\n" KERNEL);
    assert_int_equal(mkdir("first", 0755), 0);
    for (size_t name = 0; name < NAME_COUNT; name++)
        write_timeless(text_of("second/%zu.h", name), random_header(&seed, name));

    size_t changes = 0;
    char last = '\0';
    for (int step = 0; step < STEP_COUNT; step++) {
        mutate_tree(&seed);
        char cached = answer_here(KILN_CACHE_ON, FOLDERS).out[0];
        assert_string_equal(answer_here(KILN_CACHE_OFF, FOLDERS).out, text_of("%c bypass", cached));
        changes += cached != last;
        last = cached;
    }
    assert_in_range(changes, 10, STEP_COUNT);
    assert_in_range(cache_stats().hits, 5, STEP_COUNT);
    assert_int_equal(cache_stats().bypassed, 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(header_edited_with_the_same_size_and_time_is_rebuilt),
        SCRATCH_TEST(nested_header_is_rebuilt_when_edited_shadowed_or_removed),
        SCRATCH_TEST(every_spelling_of_an_include_is_followed),
        SCRATCH_TEST(header_that_is_only_tested_for_counts),
        SCRATCH_TEST(link_that_is_pointed_elsewhere_is_rebuilt),
        SCRATCH_TEST(link_between_folders_with_equal_headers_is_told_apart),
        SCRATCH_TEST(include_computed_as_in_hashcat_hits_and_is_never_stale),
        SCRATCH_TEST(include_that_cannot_be_worked_out_is_compiled_each_time),
        SCRATCH_TEST(header_edited_during_the_build_stores_nothing),
        SCRATCH_TEST(path_that_is_swapped_and_swapped_back_during_the_build_stores_nothing),
        SCRATCH_TEST(file_that_inline_assembly_reads_is_never_stale),
        SCRATCH_TEST(header_edited_before_the_finisher_runs_stores_nothing),
        SCRATCH_TEST(header_edited_and_restored_during_the_finisher_s_build_stores_nothing),
        SCRATCH_TEST(random_include_trees_answer_as_an_uncached_build_does),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
