/* What no command may overwrite, and what none may send to a terminal. */
#include "scenario/scenario.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define KILN(...) RUN(KILN_PROGRAM, __VA_ARGS__)
#define ADD "kernel void add(global int *x, global int *y) { *y += *x; }\n"
#define RUN_ADD(...) KILN("run", "add.cl", "add", "--global", "1", __VA_ARGS__)

static int enter(void **state)
{
    scratch_enter(state);
    return setenv("KILN_FINISH", "off", 1);
}
#define FILES_TEST(name) cmocka_unit_test_setup_teardown(name, enter, scratch_leave)

static void check_refusal(struct process process, const char *words)
{
    assert_exit(process, 2);
    assert_contains(process.err, words);
}

static void header_is_not_overwritten_at_any_depth_or_by_any_name(void **state)
{
    (void)state;
    write_text("k.cl", "#include \"outer.h\"\n" KERNEL);
    write_text("outer.h", "#include <inner.h>\n");
    write_text("lib/inner.h", "#define VALUE 7\n");
    write_text("empty.cl", "\n");
    assert_int_equal(link("lib/inner.h", "hard") || symlink("lib/inner.h", "soft"), 0);
    const char *const names[] = {"k.cl", "outer.h", "lib/../lib//inner.h", "hard", "soft"};
    for (size_t i = 0; i < COUNT_OF(names); i++)
        check_refusal(KILN("build", "k.cl", "-Ilib", "-o", names[i]), "would overwrite the input");
    check_refusal(KILN("build", "empty.cl", "k.cl", "-Ilib", "--link", "-o", "soft"),
                  "lib/inner.h");
    check_refusal(KILN("run", "k.cl", "answer", "-Ilib", "--global=1", "out=0", "--save=out=soft"),
                  "lib/inner.h");
    assert_string_equal(read_bytes("lib/inner.h", NULL), "#define VALUE 7\n");
    assert_string_equal(read_bytes("hard", NULL), "#define VALUE 7\n");
}

static void text_is_not_overwritten_when_the_headers_are_unknown(void **state)
{
    (void)state;
    write_text("k.cl", "#define WHEN __DATE__\n#include \"value.h\"\n" KERNEL);
    write_text("value.h", "#define VALUE 7\n");
    check_refusal(KILN("build", "k.cl", "-o", "value.h"), "would overwrite");
    assert_string_equal(read_bytes("value.h", NULL), "#define VALUE 7\n");
    write_bytes("saved", "KILN\0", 5);
    assert_exit(KILN("build", "k.cl", "-o", "saved"), 0);
}

static void buffer_goes_back_only_to_its_own_file(void **state)
{
    (void)state;
    write_text("add.cl", ADD);
    assert_exit(RUN_ADD("x=1", "y=10", "--save=x=x.npy", "--save=y=y.npy"), 0);
    check_refusal(RUN_ADD("x=i32:@x.npy", "y=@y.npy", "--save=y=./x.npy"), "the input x.npy");
    assert_exit(RUN_ADD("x=@x.npy", "y=@y.npy", "--save=y=./y.npy"), 0);
    assert_string_equal(RUN_ADD("x=@x.npy", "y=@y.npy", "--print=y").out, "13\n");
}

static void two_outputs_are_never_one_file(void **state)
{
    (void)state;
    write_text("add.cl", ADD);
    assert_int_equal(symlink("new.npy", "soft") || symlink(".", "here"), 0);
    const char *const saves[] = {"y=./new.npy", "y=soft", "y=here/here/new.npy"};
    for (size_t i = 0; i < COUNT_OF(saves); i++)
        check_refusal(RUN_ADD("x=1", "y=1", "--save=x=new.npy", "--save", saves[i]), "twice");
    check_refusal(KILN("solve", "a.mtx", "-o", "new.npy", "--history", "soft"), "of its own");
    check_refusal(RUN("KILN_TRACE=soft", KILN_PROGRAM, "build", "add.cl", "-o", "new.npy"),
                  "KILN_TRACE");
    assert_int_equal(count_files("new.npy"), 0);
    check_refusal(RUN("sh", "-c", "\"$0\" build add.cl -o log >>log", KILN_PROGRAM),
                  "standard output");
}

static void weights_secrets_and_entries_are_not_overwritten(void **state)
{
    (void)state;
    write_text("weights.npy", "1\n");
    check_refusal(KILN("filter", "in.npy", "./weights.npy", "--kernel", "weights.npy"),
                  "the input weights.npy");
    write_text("secret", "known to the team alone");
    check_refusal(RUN("KILN_REMOTE_SECRET_FILE=secret", KILN_PROGRAM, "cache", "export", "secret"),
                  "KILN_REMOTE_SECRET_FILE");
    const char *entry = text_of("cache/entries/%064d.entry", 0);
    assert_int_equal(mkdir("cache", 0700), 0);
    write_text(entry, "an entry");
    assert_contains(KILN("cache", "export", entry).err, "would overwrite a file of the cache");
    assert_string_equal(read_bytes(entry, NULL), "an entry");
}

static void read_only_file_is_not_overwritten_even_by_root(void **state)
{
    (void)state;
    write_text("kept", "old");
    assert_int_equal(chmod("kept", 0444), 0);
    assert_contains(KILN("build", "k.cl", "-o", "kept").err, "Permission denied");
    assert_int_equal(kiln_cache_export(NULL, "kept", NULL), KILN_FILE_ERROR);
    assert_string_equal(read_bytes("kept", NULL), "old");
}

#define NAME "a\033[2J\xc2\x9b\nforged.cl"
#define SHOWN "a\\x1b[2J\\u009b\\nforged.cl"

static void check_shown(struct process process, const char *shown)
{
    const char *all = text_of("%s%s", process.out, process.err);
    assert_contains(all, shown);
    assert_lacks(all, "\033");
    assert_lacks(all, "\xc2\x9b");
    assert_lacks(all, "\nforged");
}

static void names_are_shown_without_control_characters(void **state)
{
    (void)state;
    check_shown(KILN("build", NAME), "cannot read " SHOWN);
    check_shown(KILN(NAME), SHOWN);
    check_shown(KILN("build", NAME, "--device", "name=" NAME), SHOWN);
    check_shown(KILN("solve", NAME), SHOWN);
    check_shown(RUN("KILN_CACHE_DIR=" NAME, KILN_PROGRAM, "cache", "stats"), SHOWN);
    write_text(NAME, "#error \033[2J\n");
    check_shown(KILN("build", NAME), SHOWN ":1");

    write_text(NAME, "#warning \033[2J\n" ADD);
    check_shown(RUN("KILN_LOG=info", "KILN_FINISH=wait", KILN_PROGRAM, "build", NAME), SHOWN);
    check_shown(KILN("cache", "explain"), SHOWN);
    check_shown(KILN("cache", "list"), SHOWN);
    check_shown(KILN("cache", "show", NAME), SHOWN);
    check_shown(KILN("cache", "list", "--json"), "a\\u001B[2J\\u009b\\nforged.cl");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FILES_TEST(header_is_not_overwritten_at_any_depth_or_by_any_name),
        FILES_TEST(text_is_not_overwritten_when_the_headers_are_unknown),
        FILES_TEST(buffer_goes_back_only_to_its_own_file),
        FILES_TEST(two_outputs_are_never_one_file),
        FILES_TEST(weights_secrets_and_entries_are_not_overwritten),
        FILES_TEST(read_only_file_is_not_overwritten_even_by_root),
        FILES_TEST(names_are_shown_without_control_characters),
    };
    return cmocka_run_group_tests(tests, keep_driver_cache, NULL);
}
