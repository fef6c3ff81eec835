/* Tuning a caller's kernel, and finding the winner again. */
#include "runtime/fixture.h"

#include "cache/format/tuning.h"

#include <stdlib.h>
#include <unistd.h>

/* WAY 0 and 1 are right, 2 writes nothing and 3 does not compile. */
static const char source[] = "#include \"step.h\"\n"
                             "#if WAY == 3\n#error no such way\n#endif\n"
                             "kernel void add(global int *out) { if (WAY != 2) *out += STEP; }\n";

#define START_VALUE 35
#define RIGHT_VALUE 42

static struct {
    cl_mem out;
    long slow_way;
    size_t reports_left, reports[KILN_CANDIDATE_WRONG + 1], turns;
    size_t last_timed;
} seen;

static kiln_program_options program;
static kiln_tune_options options;
static const char *ways;

/* The slow way is slow on the host, and by more than any noise. */
static void launch(kiln *trial, const kiln_candidate *candidate, void *unused)
{
    (void)unused;
    kiln_run(trial, candidate->kernel, kiln_grouped(kiln_1d(1), candidate->group), seen.out);
    if (candidate->values[0] == seen.slow_way)
        usleep(100000);
}

static int output(kiln *owner)
{
    int value = 0;
    kiln_read(owner, seen.out, &value, sizeof value);
    return value;
}

static bool check(kiln *trial, const kiln_candidate *candidate, void *unused)
{
    (void)candidate, (void)unused;
    return output(trial) == RIGHT_VALUE;
}

static bool watch(const kiln_candidate *candidate, void *unused)
{
    (void)unused;
    seen.reports[candidate->verdict]++;
    if (candidate->verdict == KILN_CANDIDATE_TIMED) {
        seen.turns += candidate->index != seen.last_timed;
        seen.last_timed = candidate->index;
    }
    return --seen.reports_left > 0;
}

static void reopen(const kiln_options *settings)
{
    kiln_close(k);
    k = kiln_open(settings);
    seen.out = kiln_array(k, &(int){START_VALUE}, 1);
}

static int enter(void **state)
{
    scratch_enter(state);
    setenv("KILN_FINISH", "off", 1);
    write_text("step.h", "#define STEP 7\n");
    memset(&seen, 0, sizeof seen);
    seen.slow_way = -1;
    k = NULL;
    reopen(NULL);
    ways = "WAY=0,1";
    program = *KILN_PROGRAM_OPTIONS(.source = source, .options = "-I.");
    options = *KILN_TUNE_OPTIONS(.program = &program, .kernel = "add", .defines = &ways,
                                 .define_count = 1, .launch = launch, .check = check,
                                 .outputs = &seen.out, .output_count = 1, .progress = watch);
    return 0;
}

static int leave(void **state)
{
    cl_int status = kiln_status(k);
    kiln_close(k);
    return scratch_leave(state) || status;
}

#define TUNE_TEST(name) cmocka_unit_test_setup_teardown(name, enter, leave)

static const kiln_tuning *tune(void)
{
    const kiln_tuning *tuning = kiln_tune(k, &options);
    assert_fine(k);
    assert_non_null(tuning);
    return tuning;
}

/* Only the second candidate is right, so it wins whatever the times are. */
static const char *store_second(void)
{
    ways = "WAY=2,1";
    assert_true(tune()->is_stored);
    return find_files("cache/tunings/*")[0];
}

static void fastest_right_candidate_wins_and_the_rest_say_why(void **state)
{
    (void)state;
    ways = "WAY=0,1,2,3";
    seen.slow_way = 0;
    options.local_sizes = (kiln_range[]){kiln_1d(0), kiln_1d(3)};
    options.local_size_count = 2;
    const kiln_tuning *tuning = tune();
    assert_int_equal(tuning->candidate_count, 8);
    assert_string_equal(tuning->winner->label, "WAY=1 local=any");
    assert_true(tuning->candidates[0]->seconds > tuning->winner->seconds);
    assert_string_equal(tuning->candidates[3]->label, "WAY=1 local=3");
    assert_int_equal(tuning->candidates[3]->verdict, KILN_CANDIDATE_NOT_LAUNCHED);
    assert_contains(tuning->candidates[3]->reason, "CL_INVALID_WORK_GROUP_SIZE");
    assert_int_equal(tuning->candidates[4]->verdict, KILN_CANDIDATE_WRONG);
    assert_int_equal(tuning->candidates[6]->verdict, KILN_CANDIDATE_NOT_BUILT);
    assert_contains(tuning->candidates[6]->reason, "no such way");
    assert_int_equal(seen.reports[KILN_CANDIDATE_UNTRIED], 8);
    assert_int_equal(seen.reports[KILN_CANDIDATE_NOT_BUILT], 2);
    assert_int_equal(seen.reports[KILN_CANDIDATE_NOT_LAUNCHED], 3);
    assert_int_equal(seen.reports[KILN_CANDIDATE_WRONG], 1);
    assert_true(seen.turns >= 3);

    assert_int_equal(output(k), START_VALUE);
    launch(k, tuning->winner, NULL);
    assert_int_equal(output(k), RIGHT_VALUE);
}

static void losers_stay_out_of_the_cache(void **state)
{
    (void)state;
    tune();
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    assert_int_equal(kiln_cache_describe(NULL, &stats), CL_SUCCESS);
    assert_int_equal(stats.misses, 1);
    assert_int_equal(stats.tunings, 1);
    assert_true(stats.entries <= 1 && stats.pending <= 1);
    assert_int_equal(count_files("cache/history/*"), 1);
}

static void output_that_is_not_listed_is_noticed(void **state)
{
    (void)state;
    ways = "WAY=1,2";
    cl_mem other = kiln_zeros(k, KILN_INT, 1);
    options.outputs = &other;
    assert_null(kiln_tune(k, &options));
    assert_failed(k, CL_INVALID_VALUE, "the check passes before WAY=2 is launched");
}

static void start_again(kiln *trial, void *unused)
{
    (void)unused;
    kiln_write(trial, seen.out, &(int){START_VALUE}, sizeof(int));
}

static void reset_stands_in_for_outputs(void **state)
{
    (void)state;
    ways = "WAY=1,2";
    options.output_count = 0;
    options.reset = start_again;
    assert_int_equal(tune()->candidates[1]->verdict, KILN_CANDIDATE_WRONG);
}

static void cancelling_stores_nothing_and_is_no_failure(void **state)
{
    (void)state;
    for (size_t reports = 1; reports <= 4; reports++) {
        seen.reports_left = reports;
        assert_null(kiln_tune(k, &options));
        assert_fine(k);
        assert_int_equal(seen.reports_left, 0);
        assert_int_equal(output(k), START_VALUE);
    }
    assert_int_equal(count_files("cache/tunings/*"), 0);
}

static void bad_requests_are_explained(void **state)
{
    (void)state;
    const char *const malformed[] = {"WAY", "WAY=", "=1", "WAY=1,", "WAY=,1", "WAY=0,,1", NULL};
    for (size_t i = 0; i < COUNT_OF(malformed); i++) {
        ways = malformed[i];
        assert_null(kiln_tune(k, &options));
        assert_failed(k, CL_INVALID_VALUE, "not NAME=VALUE,VALUE...");
    }
    ways = "WAY=2";
    assert_null(kiln_tune(k, &options));
    assert_failed(k, CL_INVALID_OPERATION, "the first, WAY=2: the result is wrong");
    options.output_count = 0;
    assert_null(kiln_tune(k, &options));
    assert_failed(k, CL_INVALID_VALUE, "give the outputs or a reset");
    options.local_size_count = KILN_MOST_CANDIDATES + 1;
    assert_null(kiln_tuned(k, &options));
    assert_failed(k, CL_INVALID_VALUE, "more than 4096 candidates");
    assert_null(kiln_tune(k, NULL));
    assert_failed(k, CL_INVALID_VALUE, "a program and a kernel's name");
    assert_null(kiln_tune(NULL, &options));
}

static void winner_holds_only_while_nothing_changes(void **state)
{
    (void)state;
    assert_null(kiln_tuned(k, &options));
    store_second();
    reopen(NULL);
    const kiln_tune_options same = options;
    ways = "WAY=2,1,0";
    assert_null(kiln_tuned(k, &options));
    ways = "WAY=2,1";
    options.name = "large";
    assert_null(kiln_tuned(k, &options));
    options = same;
    options.local_sizes = (kiln_range[]){kiln_1d(1)};
    options.local_size_count = 1;
    assert_null(kiln_tuned(k, &options));
    program.source = text_of("%s\n", source);
    assert_null(kiln_tuned(k, &same));
    program.source = source;
    write_text("step.h", "#define STEP 8\n");
    assert_null(kiln_tuned(k, &same));
    write_text("step.h", "#define STEP 7\n");

    const kiln_tuning *tuning = kiln_tuned(k, &same);
    assert_non_null(tuning);
    assert_string_equal(tuning->winner->label, "WAY=1");
    launch(k, tuning->winner, NULL);
    assert_int_equal(output(k), RIGHT_VALUE);
}

static void cache_modes_are_followed(void **state)
{
    (void)state;
    ways = "WAY=2,1";
    reopen(KILN_OPTIONS(.cache = KILN_CACHE_READONLY));
    assert_false(tune()->is_stored);
    reopen(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    assert_false(tune()->is_stored);
    assert_int_equal(count_files("cache/*"), 0);
    reopen(KILN_OPTIONS(.cache = KILN_CACHE_REFRESH));
    store_second();
    assert_null(kiln_tuned(k, &options));
    reopen(KILN_OPTIONS(.cache = KILN_CACHE_OFF));
    assert_null(kiln_tuned(k, &options));
    reopen(KILN_OPTIONS(.cache = KILN_CACHE_READONLY));
    assert_non_null(kiln_tuned(k, &options));
    reopen(KILN_OPTIONS(.cache_dir = "other", .cache_readonly_dirs = "cache"));
    assert_non_null(kiln_tuned(k, &options));
}

static void damaged_or_forged_record_is_ignored(void **state)
{
    (void)state;
    const char *path = store_second();
    size_t size;
    char *sound = read_bytes(path, &size);
    for (size_t i = 0; i < size; i++) {
        write_bytes(path, sound, i);
        assert_null(kiln_tuned(k, &options));
        sound[i] ^= 1;
        write_bytes(path, sound, size);
        assert_null(kiln_tuned(k, &options));
        sound[i] ^= 1;
    }
    struct tuning_record record;
    assert_null(tuning_decode((struct bytes){sound, size}, NULL, &record));
    const char *const texts[] = {"1 ", "2 ", "-1 ", "", "1", "WAY=5", "18446744073709551617 ",
                                 "1 "};
    for (size_t i = 0; i < COUNT_OF(texts); i++) {
        struct buffer file = {0};
        record.text = bytes_of(texts[i]);
        record.key.bytes[0] ^= i == COUNT_OF(texts) - 1;
        assert_true(tuning_encode(&record, &file));
        write_bytes(path, file.data, file.size);
        buffer_free(&file);
        assert_int_equal(kiln_tuned(k, &options) != NULL, i == 0);
    }
}

static void cache_commands_know_tunings(void **state)
{
    (void)state;
    char text[8];
    assert_true(kiln_tuning_write(k, "subject", "3 "));
    assert_contains(RUN(KILN_PROGRAM, "cache", "stats").out, "Tunings      1\n");
    assert_exit(RUN(KILN_PROGRAM, "cache", "verify"), 0);
    assert_exit(RUN(KILN_PROGRAM, "cache", "export", "bundle"), 0);
    assert_exit(RUN(KILN_PROGRAM, "cache", "clear"), 0);
    assert_false(kiln_tuning_read(k, "subject", text, sizeof text));
    assert_exit(RUN(KILN_PROGRAM, "cache", "import", "bundle"), 0);
    assert_true(kiln_tuning_read(k, "subject", text, sizeof text));
    assert_string_equal(text, "3 ");
    assert_false(kiln_tuning_read(k, "subject", text, 2));

    write_text(find_files("cache/tunings/*")[0], "rubbish");
    assert_contains(RUN(KILN_PROGRAM, "cache", "verify").out, "is cut short");
    assert_int_equal(count_files("cache/tunings/*"), 0);
    assert_true(kiln_tuning_write(k, "subject", "3 "));
    assert_exit(RUN(KILN_PROGRAM, "cache", "prune", "--max-size", "8K"), 0);
    assert_int_equal(count_files("cache/tunings/*"), 0);
}

static void program_options_of_a_later_release_are_read(void **state)
{
    (void)state;
    struct {
        kiln_program_options known;
        char later[256];
    } longer = {.known = program};
    longer.known.struct_size = sizeof longer;
    options.program = &longer.known;
    assert_null(kiln_tuned(k, &options));
    assert_fine(k);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        TUNE_TEST(fastest_right_candidate_wins_and_the_rest_say_why),
        TUNE_TEST(losers_stay_out_of_the_cache),
        TUNE_TEST(output_that_is_not_listed_is_noticed),
        TUNE_TEST(reset_stands_in_for_outputs),
        TUNE_TEST(cancelling_stores_nothing_and_is_no_failure),
        TUNE_TEST(bad_requests_are_explained),
        TUNE_TEST(winner_holds_only_while_nothing_changes),
        TUNE_TEST(cache_modes_are_followed),
        TUNE_TEST(damaged_or_forged_record_is_ignored),
        TUNE_TEST(cache_commands_know_tunings),
        TUNE_TEST(program_options_of_a_later_release_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
