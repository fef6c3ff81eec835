/* The program as a whole, and its devices, build and cache commands. */
#include "support/support.h"

#include <jansson.h>
#include <stdlib.h>

/* Joined literals in a list look like a missing comma to clang-tidy. */
static const char program[] = KILN_PROGRAM;

#define KILN(...) RUN(program, __VA_ARGS__)

static const char two_kernels[] = "kernel void one(global int *out) { *out = 1; }\n"
                                  "kernel void two(global int *out) { *out = 2; }\n";

static json_t *json_of(struct process process)
{
    assert_exit(process, 0);
    json_t *value = json_loads(process.out, 0, NULL);
    assert_non_null(value);
    return value;
}

static json_int_t statistic(const char *name)
{
    json_t *stats = json_of(KILN("cache", "stats", "--json"));
    json_int_t number = -1;
    assert_int_equal(json_unpack(stats, "{sI}", name, &number), 0);
    json_decref(stats);
    return number;
}

static void check_failure(struct process process, int status, const char *message)
{
    assert_exit(process, status);
    assert_contains(process.err, message);
    assert_string_equal(process.out, "");
}

static void every_command_has_help(void **state)
{
    (void)state;
    const char *commands[][2] = {{"devices"}, {"build"},          {"run"},
                                 {"cache"},   {"cache", "stats"}, {"cache", "wait"}};
    const char *overview = KILN("--help").out;
    for (size_t i = 0; i < sizeof commands / sizeof *commands; i++) {
        const char *first = commands[i][0], *second = commands[i][1];
        struct process process = second ? KILN(first, second, "--help") : KILN(first, "--help");
        assert_exit(process, 0);
        assert_contains(process.out, text_of("Usage: kiln %s %s", first, second ? second : ""));
        assert_contains(overview, text_of("\n  %s ", first));
    }
}

static void help_takes_the_name_of_a_command(void **state)
{
    (void)state;
    assert_string_equal(KILN("help").out, KILN("--help").out);
    assert_contains(KILN("help", "solve").out, "Usage: kiln solve MATRIX");
    assert_contains(KILN("help", "cache", "show").out, "Usage: kiln cache show KEY");
    assert_contains(KILN("cache", "--help", "show").out, "Usage: kiln cache show KEY");
    check_failure(KILN("help", "bake"), 2, "unknown command 'bake'");
    check_failure(KILN("help", "solve", "fast"), 2, "unexpected 'fast'");
}

static void version_is_printed(void **state)
{
    (void)state;
    struct process process = KILN("--version");
    assert_exit(process, 0);
    assert_memory_equal(process.out, "kiln ", 5);
    assert_in_range(process.out[5], '0', '9');
}

static void wrong_usage_exits_with_2(void **state)
{
    (void)state;
    check_failure(RUN(program), 2, "Usage: kiln COMMAND");
    check_failure(KILN("bake"), 2, "unknown command 'bake'");
    check_failure(KILN("cache", "fill"), 2, "see 'kiln cache --help'");
    check_failure(KILN("devices", "--jsno"), 2, "unknown option '--jsno'");
    check_failure(KILN("devices", "gpu"), 2, "unexpected 'gpu'");
    check_failure(KILN("devices", "--device", "colour=red"), 2, "kiln: 'colour=red'");
    check_failure(KILN("build"), 2, "needs a FILE");
    check_failure(KILN("build", "a.cl", "-D"), 2, "-D needs a value");
    check_failure(KILN("--version", "x"), 2, "unexpected 'x'");
}

static void long_options_are_taken_only_in_full(void **state)
{
    (void)state;
    check_failure(KILN("cache", "stats", "--js"), 2, "unknown option '--js'");
    check_failure(KILN("devices", "--dev=cpu"), 2, "unknown option '--dev=cpu'");
    check_failure(KILN("devices", "--he"), 2, "unknown option '--he'");
    check_failure(KILN("devices", "--json=1"), 2, "--json takes no value");
    check_failure(KILN("cache", "prune", "--max-age", "--max"), 2, "not '--max'");
    assert_exit(KILN("cache", "prune", "--max-age=1"), 0);
}

static void counts_are_spelled_alike_in_every_command(void **state)
{
    (void)state;
    const char *commands[] = {"explain", "watch"}, *refusal = "--count takes a positive whole";
    for (size_t i = 0; i < 2; i++) {
        check_failure(KILN("cache", commands[i], "--count", "0"), 2, refusal);
        check_failure(KILN("cache", commands[i], "-n", "1.5"), 2, refusal);
    }
    assert_exit(KILN("cache", "explain", "--count", "1e30"), 0);
    check_failure(KILN("build", "a.cl", "-j", "1025"), 2, "from 1 to 1024, not '1025'");
}

static struct process pipe_to_kiln(const char *file, const char *words)
{
    return RUN("KILN_CACHE=off", "sh", "-c", text_of("cat %s | \"$0\" %s", file, words), program);
}

static void dash_is_standard_input_and_no_output(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    write_text("-", "not this");
    assert_contains(pipe_to_kiln("a.cl", "build -").out, "2 kernels: one, two\n");
    assert_string_equal(pipe_to_kiln("a.cl", "run - two --global 1 out=0 --print out").out, "2\n");
    check_failure(pipe_to_kiln("a.cl", "build - -"), 2, "only once");
    check_failure(pipe_to_kiln("a.cl", "solve - --guess -"), 2, "only once");

    const char *refusal = "- is standard input, so it is no output";
    check_failure(KILN("cache", "export", "-"), 2, refusal);
    check_failure(KILN("build", "a.cl", "-o", "-"), 2, refusal);
    check_failure(KILN("run", "a.cl", "one", "--global", "1", "--save", "out=-"), 2, refusal);
    check_failure(KILN("solve", "a.mtx", "--history", "-"), 2, refusal);
    assert_string_equal(read_bytes("./-", NULL), "not this");
}

static void link_in_several_jobs_reads_a_pipe_once(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    write_text("b.cl", "kernel void three(global int *out) { *out = 3; }\n");
    assert_contains(pipe_to_kiln("a.cl", "build --link -j 2 /dev/stdin b.cl").out, "3 kernels");
}

static void no_output_replaces_the_program(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    check_failure(KILN("run", "a.cl", "one", "--global", "1", "out=0", "--save", "out=./a.cl"), 2,
                  "would overwrite");
    check_failure(RUN("sh", "-c", "\"$0\" build - -o a.cl <a.cl", program), 2, "would overwrite");
    assert_string_equal(read_bytes("a.cl", NULL), two_kernels);
}

static void failed_write_to_standard_output_is_a_failure(void **state)
{
    (void)state;
    check_failure(RUN("sh", "-c", "\"$0\" cache stats >/dev/full", program), 1, "No space");
    check_failure(RUN("sh", "-c", "\"$0\" cache stats >&-", program), 1, "standard output");
}

static void one_device_is_the_default_in_both_listings(void **state)
{
    (void)state;
    json_t *devices = json_of(KILN("devices", "--json"));
    const char *text = KILN("devices").out;
    int defaults = 0;
    for (size_t i = 0; i < json_array_size(devices); i++) {
        int index = -1, is_default = 0;
        const char *name = "", *type = "";
        assert_int_equal(json_unpack(json_array_get(devices, i), "{si sb ss ss}", "index", &index,
                                     "default", &is_default, "name", &name, "type", &type),
                         0);
        assert_int_equal(index, i);
        assert_contains(text,
                        text_of("%d: %s (%s%s)", index, name, type, is_default ? ", default" : ""));
        defaults += is_default;
    }
    assert_int_equal(defaults, 1);
    json_decref(devices);
}

static void selector_narrows_the_listing(void **state)
{
    (void)state;
    setenv("POCL_DEVICES", "pthread pthread", 1);
    json_t *devices = json_of(KILN("devices", "--json", "--device", "0"));
    assert_int_equal(json_array_size(devices), 1);
    assert_true(json_is_true(json_object_get(json_array_get(devices, 0), "default")));
    json_decref(devices);
}

static void selector_that_matches_nothing_is_a_failure(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    check_failure(KILN("devices", "--device", "abacus"), 1, "abacus");
    check_failure(KILN("build", "a.cl", "--device", "abacus"), 1, "abacus");
}

static void devices_are_listed_despite_a_wrong_variable(void **state)
{
    (void)state;
    struct process process = RUN("KILN_DEVICE=abacus", program, "devices");
    assert_exit(process, 0);
    assert_contains(process.out, "0: ");
    assert_lacks(process.out, "default");
    assert_contains(process.err, "warning: there is no default device");
}

static void second_build_is_a_hit(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    struct process first = RUN("KILN_FINISH=background", program, "build", "a.cl");
    assert_exit(first, 0);
    assert_contains(first.out, "a.cl: miss");
    assert_contains(first.out, "2 kernels: one, two\n");
    assert_lacks(first.err, "\033");
    assert_int_equal(statistic("pending"), 0);
    assert_int_equal(statistic("entries"), 1);

    struct process second = KILN("build", "a.cl");
    assert_contains(second.out, "a.cl: hit, ");
    assert_contains(second.out, "2 kernels: one, two\n");
    assert_int_equal(statistic("hits"), 1);
    assert_int_equal(statistic("misses"), 1);
    assert_contains(KILN("cache", "stats").out, "Hits         1\n");
}

static void wait_finishes_what_a_run_left(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    setenv("KILN_FINISH", "background", 1);
    assert_string_equal(KILN("run", "a.cl", "two", "--global", "1", "out=0", "--print", "out").out,
                        "2\n");
    assert_exit(KILN("cache", "wait"), 0);
    assert_int_equal(statistic("pending"), 0);

    struct process warm = RUN("KILN_LOG=info", program, "run", "a.cl", "one", "--global", "1",
                              "out=0", "--print", "out");
    assert_string_equal(warm.out, "1\n");
    assert_contains(warm.err, "hit");
}

static void build_goes_on_after_a_failed_file(void **state)
{
    (void)state;
    write_text("bad.cl", "\nkernel void bad(void) { undeclared = 1; }\n");
    write_text("good.cl", "#warning mind the gap\nkernel void good(global int *out) {}\n");
    struct process process =
        RUN("KILN_CACHE=off", program, "build", "bad.cl", "absent.cl", "good.cl");
    assert_exit(process, 1);
    assert_contains(process.err, "bad.cl:2");
    assert_contains(process.err, "absent.cl");
    assert_contains(process.err, "mind the gap");
    assert_contains(process.out, "good.cl: bypass");
    assert_lacks(process.out, "bad.cl");
}

static void defines_and_folders_may_hold_spaces(void **state)
{
    (void)state;
    write_text("my headers/base.h", "#define BASE 100\n");
    write_text("a.cl", "#include \"base.h\"\n"
                       "kernel void sum(global int *out) { *out = BASE + SUM + FLAG + LAST; }\n");
    struct process process =
        RUN("KILN_CACHE=off", program, "run", "a.cl", "sum", "--global", "1", "-I", "my headers",
            "-D", "SUM=10 + 10", "-DFLAG", "--options", "-DLAST=3000", "out=0", "--print", "out");
    assert_exit(process, 0);
    assert_string_equal(process.out, "3121\n");
}

static void unusable_cache_is_a_warning(void **state)
{
    (void)state;
    write_text("a.cl", two_kernels);
    write_text("cache", "a file, where the folder should be");
    struct process process = KILN("build", "a.cl");
    assert_exit(process, 0);
    assert_contains(process.err, "kiln: warning: ");
    check_failure(KILN("cache", "stats"), 1, "cache");
}

static void missing_cache_is_empty(void **state)
{
    (void)state;
    const char *names[] = {"entries", "bytes", "hits", "misses", "remote_hits", "bypassed"};
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        assert_int_equal(statistic(names[i]), 0);
    assert_exit(KILN("cache", "wait"), 0);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_command_has_help),
        SCRATCH_TEST(help_takes_the_name_of_a_command),
        SCRATCH_TEST(version_is_printed),
        SCRATCH_TEST(wrong_usage_exits_with_2),
        SCRATCH_TEST(long_options_are_taken_only_in_full),
        SCRATCH_TEST(counts_are_spelled_alike_in_every_command),
        SCRATCH_TEST(dash_is_standard_input_and_no_output),
        SCRATCH_TEST(link_in_several_jobs_reads_a_pipe_once),
        SCRATCH_TEST(no_output_replaces_the_program),
        SCRATCH_TEST(failed_write_to_standard_output_is_a_failure),
        SCRATCH_TEST(one_device_is_the_default_in_both_listings),
        SCRATCH_TEST(selector_narrows_the_listing),
        SCRATCH_TEST(selector_that_matches_nothing_is_a_failure),
        SCRATCH_TEST(devices_are_listed_despite_a_wrong_variable),
        SCRATCH_TEST(second_build_is_a_hit),
        SCRATCH_TEST(wait_finishes_what_a_run_left),
        SCRATCH_TEST(build_goes_on_after_a_failed_file),
        SCRATCH_TEST(defines_and_folders_may_hold_spaces),
        SCRATCH_TEST(unusable_cache_is_a_warning),
        SCRATCH_TEST(missing_cache_is_empty),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
