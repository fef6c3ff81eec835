/* Every release's samples open whole, and are found by the requests that made them. Entries whose
 * key has grown since then miss, and are built again beside the old ones. */
#include "stored/describe.h"
#include "stored/requests.h"

#include "algo/filter/tuned.h"
#include "cache/format/entry.h"
#include "cache/format/recipe.h"

#include <stdlib.h>
#include <unistd.h>

static void assert_same_file(const char *path, const char *other)
{
    if (!bytes_equal(bytes_in(path), bytes_in(other)))
        fail_msg("%s differs from %s", path, other);
}

static void this_release_has_samples(void **state)
{
    (void)state;
    if (access(SAMPLES "/" KILN_VERSION, F_OK))
        fail_msg("there are none for " KILN_VERSION ": build the target `samples`");
}

static void every_field_has_its_recorded_value(const char *release)
{
    struct bytes wanted = bytes_in("contents.txt"), found = bytes_of(describe_samples()), line, own;
    assert_true(wanted.size > 0);
    for (size_t number = 1; bytes_split(&wanted, '\n', &line); number++) {
        bool is_there = false;
        while (!is_there && bytes_split(&found, '\n', &own) &&
               (own.data[0] == ' ' || line.data[0] != ' '))
            is_there = bytes_equal(line, own);
        if (!is_there)
            fail_msg("%s/contents.txt:%zu is lost: %.*s", release, number, BYTES_FORMAT(line));
    }
}

static void assert_scale(kiln *k, cl_program program)
{
    const kiln_signature *signature = kiln_kernel_signature(k, kiln_kernel(k, program, "scale"));
    assert_string_equal(kiln_error(k), "");
    assert_string_equal(signature->attributes, "vec_type_hint(float)");
    assert_int_equal(signature->parameter_count, 2);
    const kiln_parameter *values = signature->parameters[0], *factor = signature->parameters[1];
    assert_string_equal(values->name, "values");
    assert_int_equal(values->kind, KILN_PARAMETER_GLOBAL);
    assert_int_equal(values->type, KILN_FLOAT);
    assert_true(values->is_const);
    assert_string_equal(factor->type_name, "real");
    assert_int_equal(factor->kind, KILN_PARAMETER_VALUE);
    assert_int_equal(factor->size, 8);
}

/* Those of the release's entries and tunings that are in the folder. Returns their number. */
static size_t assert_samples_are_unchanged(const char *release)
{
    size_t count = 0;
    for (char **path = find_files("cache/[et]*/*.*"); *path; path++) {
        const char *sample = text_of("%s/%s", release, *path);
        if (access(sample, F_OK) == 0) {
            assert_same_file(*path, sample);
            count++;
        }
    }
    return count;
}

static void assert_requests_miss(const char *release)
{
    size_t count = assert_samples_are_unchanged(release);
    cl_program programs[REQUEST_COUNT];
    kiln *k = fixed_open();
    build_requests(k, programs);
    for (size_t i = 0; i < REQUEST_COUNT; i++) {
        assert_string_equal(kiln_program_describe(k, programs[i])->reason, "no entry");
        assert_int_equal(kiln_program_describe(k, programs[i])->outcome, KILN_MISS);
    }
    fixed_close(k);
    assert_int_equal(assert_samples_are_unchanged(release), count);
}

static void assert_requests_are_served(const char *release)
{
    const char *binaries[REQUEST_COUNT] = {"machine code", "executable", "object",    "object",
                                           "library",      "executable", "executable"};
    if (!has_todays_keys(release)) {
        assert_requests_miss(release);
        binaries[BUILD_SOURCE] = "executable"; /* only the sample was given machine code */
    }
    cl_program programs[REQUEST_COUNT];
    kiln *k = fixed_open();
    build_requests(k, programs);
    for (size_t i = 0; i < REQUEST_COUNT; i++) {
        const kiln_program_info *info = kiln_program_describe(k, programs[i]);
        char binary[16] = "";
        clGetProgramInfo(programs[i], CL_PROGRAM_BINARIES, sizeof(char *), &(char *){binary}, NULL);
        assert_string_equal(info->reason, "");
        assert_int_equal(info->outcome, KILN_HIT);
        assert_contains(info->log, "warning: this is only a sample");
        assert_string_equal(binary, binaries[i]);
    }
    assert_scale(k, programs[BUILD_SOURCE]);

    const kiln_tuning *tuning = kiln_tuned(k, tuning_request());
    assert_non_null(tuning);
    assert_string_equal(tuning->winner->label, "TILE=4 local=8");
    char text[32];
    assert_true(kiln_tuning_read(k, "a user's subject", text, sizeof text));
    assert_string_equal(text, "a user's text");
    struct tiling tilings[MOST_TILINGS];
    tiling_candidates(k, &filter_cases[0], tilings);
    assert_memory_equal(&tilings[case_winner(k, &filter_cases[0])],
                        (&(struct tiling){1, 8, 64, 2, 1, 0}), sizeof *tilings);
    fixed_close(k);
}

static void folder_serves_its_requests(const char *release)
{
    assert_requests_are_served(release);
}

static void imported_bundle_serves_its_requests(const char *release)
{
    remove_tree("cache");
    kiln_cache_tally tally = {.struct_size = sizeof tally};
    assert_int_equal(kiln_cache_import(NULL, "all.bundle", &tally), CL_SUCCESS);
    assert_int_equal(tally.entries, REQUEST_COUNT + 1); /* the tuning's winner too */
    assert_int_equal(assert_samples_are_unchanged(release), count_files("cache/[et]*/*.*"));
    assert_requests_are_served(release);
}

static void exported_folder_comes_back_whole(const char *release)
{
    assert_int_equal(kiln_cache_export(NULL, "again.bundle", NULL), CL_SUCCESS);
    remove_tree("cache");
    assert_int_equal(kiln_cache_import(NULL, "again.bundle", NULL), CL_SUCCESS);
    assert_int_equal(unlink("again.bundle"), 0);
    assert_int_equal(assert_samples_are_unchanged(release),
                     count_files(text_of("%s/cache/[et]*/*.*", release)));
}

static void saved_program_loads_with_its_signatures(const char *release)
{
    (void)release;
    kiln *k = fixed_open();
    assert_scale(k, kiln_program_file(k, "scale.program", NULL));
    fixed_close(k);
}

static void check_entry(const kiln_cache_entry *entry, void *count)
{
    assert_string_equal(entry->fault, "");
    assert_string_equal(entry->device, "Fixed device");
    assert_string_equal(entry->driver, "600.1");
    assert_contains(read_bytes("contents.txt", NULL),
                    text_of("compile microseconds %.0f\n  created %lld\n",
                            entry->compile_seconds * 1e6, (long long)entry->created));
    ++*(size_t *)count;
}

static void list_and_verify_find_every_entry_sound(const char *release)
{
    size_t listed = 0, count = 0, tunings = count_files("cache/tunings/*");
    assert_int_equal(kiln_cache_list(NULL, NULL, check_entry, &listed), CL_SUCCESS);
    assert_int_equal(kiln_cache_verify(NULL, check_entry, &count), CL_SUCCESS);
    assert_int_equal(count, count_files(text_of("%s/cache/entries/*", release)));
    assert_int_equal(listed, count);
    assert_int_equal(count_files("cache/tunings/*"), tunings);
}

static void add_build(const kiln_cache_build *build, void *lines)
{
    buffer_format(lines, "%s on %s: %s\n", build->name, build->device, build->reason);
}

static void history_explains_its_builds(const char *release)
{
    (void)release;
    struct buffer lines = {0};
    assert_int_equal(kiln_cache_explain(NULL, 100, add_build, &lines), CL_SUCCESS);
    assert_contains(buffer_text(&lines), "scale.cl on Fixed device: ");
    assert_contains(buffer_text(&lines), "__TIME__");
    buffer_free(&lines);
}

static void explain_says_that_the_key_has_grown(void **state)
{
    (void)state;
    const char *name = "cache/entries/" SOURCE_FINGERPRINT ".entry";
    struct buffer file = {0}, lines = {0};
    struct entry entry;
    /* A build is compared with earlier ones only, and this machine's clock may be behind. */
    assert_null(entry_decode(bytes_in(text_of(SAMPLES "/0.1.0/%s", name)), NULL, &entry));
    entry.created = 0;
    assert_true(entry_encode(&entry, &file));
    write_bytes(name, file.data, file.size);
    kiln *k = fixed_open();
    kiln_program_create(k, source_request());
    fixed_close(k);
    assert_int_equal(kiln_cache_explain(NULL, 1, add_build, &lines), CL_SUCCESS);
    assert_string_equal(buffer_text(&lines), "scale.cl on Fixed device: it was last built by a "
                                             "release of Kiln whose key lacked the compiler\n");
    buffer_free(&file);
    buffer_free(&lines);
}

/* A recipe's environment would name its machine's driver, and so has to be given this one. */
static void add_driver(const char *path)
{
    struct recipe recipe;
    struct buffer environment = {0}, file = {0};
    assert_null(recipe_decode(bytes_in(path), &recipe));
    buffer_format(&environment, "OCL_ICD_VENDORS=%s%cLD_LIBRARY_PATH=%s%c", FIXED_DRIVER, 0,
                  getenv("LD_LIBRARY_PATH"), 0);
    buffer_add(&environment, recipe.environment);
    recipe.environment = buffer_bytes(&environment);
    assert_true(recipe_encode(&recipe, &file));
    write_bytes(path, file.data, file.size);
    buffer_free(&environment);
    buffer_free(&file);
}

static void count_finished(const kiln_cache_entry *entry, void *count)
{
    *(size_t *)count += entry->is_finished;
}

/* Nothing tells which compiler an older key's recipe was for, so it is dropped like any that is out
 * of date. */
static void recipes_are_finished_or_dropped(const char *release)
{
    size_t count = 0, pending = count_files("cache/recipes/*");
    remove_tree("cache/entries");
    for (char **path = find_files("cache/recipes/*"); *path; path++)
        add_driver(*path);
    assert_int_equal(kiln_cache_wait(NULL), CL_SUCCESS);
    assert_int_equal(kiln_cache_list(NULL, NULL, count_finished, &count), CL_SUCCESS);
    assert_true(pending >= REQUEST_COUNT);
    assert_int_equal(count, has_todays_keys(release) ? pending : 0);
    assert_int_equal(count_files("cache/recipes/*"), 0);
    assert_int_equal(count_files("cache/failures/*"),
                     count_files(text_of("%s/cache/failures/*", release)));
}

static void count_warmed(const kiln_cache_build *build, void *count)
{
    assert_string_equal(build->reason, "");
    *(size_t *)count += build->outcome == KILN_MISS;
}

static void warm_builds_the_history_under_todays_keys(const char *release)
{
    (void)release;
    size_t count = 0;
    remove_tree("cache/entries");
    remove_tree("cache/recipes");
    assert_int_equal(kiln_cache_warm(NULL, count_warmed, &count), CL_SUCCESS);
    assert_int_equal(count, 6); /* all but the links and the bypass */
    assert_int_equal(count_files("cache/entries/*"), count);
    for (char **path = find_files("cache/entries/*"); *path; path++)
        assert_true(bytes_contain(bytes_in(*path), "libtest_fixed.so=0123456789abcdef"));
}

/* It is filed by key, so under a key that has grown the build gets another try. */
static void failure_keeps_its_build_from_the_finisher(const char *release)
{
    size_t retried = has_todays_keys(release) ? 0 : 1;
    remove_tree("cache/recipes");
    kiln *k = fixed_open();
    kiln_program(k, "/* spoilt */", NULL);
    assert_int_equal(count_files("cache/recipes/*"), retried);
    kiln_program(k, "/* sound */", NULL);
    assert_int_equal(count_files("cache/recipes/*"), retried + 1);
    fixed_close(k);
}

struct check {
    void (*run)(const char *release);
};

static void for_each_release(void **state)
{
    assert_true(count_files(SAMPLES "/*") > 0);
    for (char **release = find_files(SAMPLES "/*"); *release; release++) {
        copy_samples(*release);
        ((const struct check *)*state)->run(*release);
    }
}

#define RELEASE_TEST(function)                                                                     \
    ((struct CMUnitTest){.name = #function,                                                        \
                         .test_func = for_each_release,                                            \
                         .setup_func = fixed_enter,                                                \
                         .teardown_func = scratch_leave,                                           \
                         .initial_state = &(struct check){function}})

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(this_release_has_samples),
        RELEASE_TEST(every_field_has_its_recorded_value),
        RELEASE_TEST(folder_serves_its_requests),
        RELEASE_TEST(imported_bundle_serves_its_requests),
        RELEASE_TEST(exported_folder_comes_back_whole),
        RELEASE_TEST(saved_program_loads_with_its_signatures),
        RELEASE_TEST(list_and_verify_find_every_entry_sound),
        RELEASE_TEST(history_explains_its_builds),
        FIXED_TEST(explain_says_that_the_key_has_grown),
        RELEASE_TEST(recipes_are_finished_or_dropped),
        RELEASE_TEST(warm_builds_the_history_under_todays_keys),
        RELEASE_TEST(failure_keeps_its_build_from_the_finisher),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
