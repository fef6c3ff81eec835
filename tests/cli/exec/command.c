/* kiln exec: its command line, what the program is given, and what is reported. */
#include "support/support.h"

#include <stdlib.h>
#include <unistd.h>

static const char kiln[] = KILN_PROGRAM;
static const char builder[] = BUILD_DIR "/tests/test_exec_builder";

#define EXEC(...) RUN(kiln, "exec", __VA_ARGS__)
#define LAYER BUILD_DIR "/lib/libkiln-layer.so"

static const char *here(void)
{
    return scratch_keep(getcwd(NULL, 0));
}

static void check_refusal(struct process process, int status, const char *message)
{
    assert_exit(process, status);
    assert_contains(process.err, message);
    assert_lacks(process.err, "warning");
    assert_string_equal(process.out, "");
}

static void arguments_streams_and_status_pass_through(void **state)
{
    (void)state;
    write_text("script", "cat; printf '[%s]' \"$@\"; echo extra >&5; echo trouble >&2; exit 42");
    struct process process =
        RUN("sh", "-c", "echo in | \"$0\" exec sh script --help 'a b' '' -- - - 5>&1", kiln);
    assert_exit(process, 42);
    assert_string_equal(process.out, "in\n[--help][a b][][--][-][-]extra\n");
    assert_contains(process.err, "trouble\n");
    assert_lacks(process.err, "hits");
}

static void program_has_the_descriptors_that_it_would_have_had(void **state)
{
    (void)state;
    const char *script = "\"$@\" ls /proc/self/fd <&-";
    assert_string_equal(RUN("sh", "-c", script, "sh", kiln, "exec").out,
                        RUN("sh", "-c", script, "sh").out);
}

static void program_that_cannot_start_gives_a_shell_s_status(void **state)
{
    (void)state;
    write_text("plain", "exit 9");
    check_refusal(EXEC("--", "./absent"), 127, "cannot run ./absent: No such file");
    check_refusal(EXEC("--", "./plain"), 126, "cannot run ./plain: Permission denied");
    check_refusal(EXEC("--stats"), 2, "expected a program");
    assert_exit(RUN("chmod", "+x", "plain"), 0);
    assert_exit(EXEC("./plain"), 9);
}

static void wrong_settings_keep_the_program_from_starting(void **state)
{
    (void)state;
    check_refusal(RUN("KILN_FINISH=soon", kiln, "exec", "echo"), 2, "KILN_FINISH is 'soon'");
    check_refusal(RUN("KILN_CACHE_SIZE=x", kiln, "exec", "echo"), 2, "KILN_CACHE_SIZE is 'x'");
    check_refusal(RUN("TMPDIR=absent", kiln, "exec", "echo"), 1, "TMPDIR");
    assert_exit(RUN("KILN_CACHE_DIR=/dev/null/cache", kiln, "exec", "echo"), 0);
}

static void relative_paths_are_made_absolute(void **state)
{
    (void)state;
    const char *names[] = {"KILN_CACHE_DIR", "KILN_FINISHER", "KILN_TRACE",
                           "KILN_REMOTE_SECRET_FILE", "KILN_REMOTE_CA_FILE"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_string_equal(RUN(text_of("%s=a", names[i]), kiln, "exec", "printenv", names[i]).out,
                            text_of("%s/a\n", here()));
    setenv("KILN_CACHE_READONLY_DIRS", "a::/b", 1);
    assert_string_equal(EXEC("printenv", "KILN_CACHE_READONLY_DIRS").out,
                        text_of("%s/a:/b\n", here()));
}

static void layer_is_listed_first_and_once_among_others(void **state)
{
    (void)state;
    struct process process = RUN("OPENCL_LAYERS=a.so:/old/libkiln-layer.so:b.so", kiln, "exec",
                                 kiln, "exec", "printenv", "OPENCL_LAYERS");
    assert_string_equal(process.out,
                        text_of("%s:a.so:b.so\n", (char *)scratch_keep(realpath(LAYER, NULL))));
}

static struct process run_from_copy(const char *folder)
{
    write_text(text_of("%s/lib/kiln/.keep", folder), "");
    const char *script = "cd \"$0\" && mkdir bin && cp \"$1/bin/kiln\" bin && "
                         "cp \"$1/lib/libkiln.so.0\" \"$1/lib/libkiln-layer.so\" lib && "
                         "cp \"$1/lib/kiln/libkiln-auditor.so\" lib/kiln";
    assert_exit(RUN("sh", "-c", script, folder, BUILD_DIR), 0);
    return RUN(text_of("%s/bin/kiln", folder), "exec", "printenv", "OPENCL_LAYERS");
}

static void moved_tree_uses_its_own_layer_unless_its_path_has_a_colon(void **state)
{
    (void)state;
    assert_string_equal(run_from_copy("a b").out, text_of("%s/a b/lib/libkiln-layer.so\n", here()));
    check_refusal(run_from_copy("a:b"), 1, "a colon ends a path there");
}

static void unused_layer_is_reported(void **state)
{
    (void)state;
    struct process process = RUN("TMPDIR=.", kiln, "exec", "true");
    assert_exit(process, 0);
    assert_contains(process.err, "no OpenCL loader started the layer");
    assert_int_equal(count_files("kiln-*"), 0);
}

static void statistics_add_up_and_reach_an_outer_exec(void **state)
{
    (void)state;
    const char *script = "printf 'loaded 0 0\\nhit 2000 1500000\\nhit 1000 250000\\n"
                         "miss 500000 0\\nbypass 0 0\\n' >>\"$KILN_TALLY\"";
    const char *line = "kiln: 2 hits, 1 misses, 1 bypassed; 0.503 s in builds, 1.750 s saved\n";
    assert_string_equal(EXEC("--stats", kiln, "exec", "--stats", "sh", "-c", script).err,
                        text_of("%s%s", line, line));
}

static void statistics_say_that_they_leave_out_libkiln(void **state)
{
    (void)state;
    const char *said = EXEC("--stats", kiln, "devices").err;
    assert_contains(said, "own libkiln are not counted");
    assert_contains(said, "kiln: 0 hits, 0 misses, 0 bypassed; ");
}

static void entries_are_finished_however_the_program_ends(void **state)
{
    (void)state;
    const char *endings[] = {"_exit", "kill"};
    for (int i = 0; i < 2; i++) {
        setenv("KILN_CACHE_DIR", endings[i], 1);
        struct process cold = EXEC("--stats", builder, endings[i]);
        assert_exit(cold, i ? 128 + 9 : 0);
        assert_contains(cold.err, "kiln: 0 hits, 1 misses, 0 bypassed; ");
        const char *stats = RUN(kiln, "cache", "stats", "--json").out;
        assert_contains(stats, "\"entries\": 1");
        assert_contains(stats, "\"pending\": 0");
    }
    assert_contains(EXEC("--stats", builder, "_exit").err, "kiln: 1 hits, 0 misses, 0 bypassed; ");
}

/* The shell ends once no orphan is left, and otherwise gives up after half a minute. */
static void orphans_are_reaped_by_a_container_s_first_process(void **state)
{
    (void)state;
    if (RUN("unshare", "-rpf", "--mount-proc", "true").status)
        skip_because("this user may not make a namespace of processes");
    const char *script = "(sh -c 'exit 9' & echo $! >orphan); for i in $(seq 600); do "
                         "test -e /proc/$(cat orphan) || exit 3; sleep 0.05; done";
    assert_exit(RUN("ASAN_OPTIONS=detect_leaks=0", "unshare", "-rpf", "--mount-proc", kiln, "exec",
                    "--", "sh", "-c", script),
                3);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(arguments_streams_and_status_pass_through),
        SCRATCH_TEST(program_has_the_descriptors_that_it_would_have_had),
        SCRATCH_TEST(program_that_cannot_start_gives_a_shell_s_status),
        SCRATCH_TEST(wrong_settings_keep_the_program_from_starting),
        SCRATCH_TEST(relative_paths_are_made_absolute),
        SCRATCH_TEST(layer_is_listed_first_and_once_among_others),
        SCRATCH_TEST(moved_tree_uses_its_own_layer_unless_its_path_has_a_colon),
        SCRATCH_TEST(orphans_are_reaped_by_a_container_s_first_process),
        SCRATCH_TEST(unused_layer_is_reported),
        SCRATCH_TEST(statistics_add_up_and_reach_an_outer_exec),
        SCRATCH_TEST(statistics_say_that_they_leave_out_libkiln),
        SCRATCH_TEST(entries_are_finished_however_the_program_ends),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
