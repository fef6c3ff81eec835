/* Writes this release's samples into samples/VERSION, unless that exists. */
#include "stored/describe.h"
#include "stored/requests.h"

#include "algo/filter/tuned.h"
#include "cache/format/entry.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "cache/store/counters.h"
#include "remote/outbox.h"
#include "runtime/program/fingerprint.h"

#include <stdlib.h>
#include <unistd.h>

/* As kiln_tune_case() does after timing the candidates, which the samples' device cannot run. */
static void store_winner(kiln *k, const struct tuning_case *own, size_t place)
{
    struct buffer source = {0};
    char seal[65];
    own->list(k, own, &source);
    program_fingerprint(k, KILN_PROGRAM_OPTIONS(.source = source.data), seal);
    assert_true(winner_store(k, own->name, place, seal));
    assert_int_equal(case_winner(k, own), place);
    buffer_free(&source);
}

static void store_finished_builds(struct digest *source_key)
{
    char key[65];
    cl_program programs[REQUEST_COUNT];
    kiln *k = fixed_open();
    build_requests(k, programs);
    kiln_program_save(k, programs[BUILD_SOURCE], "scale.program");
    kiln_program(k, "/* spoilt */", NULL);
    const kiln_tuning *tuning = kiln_tune(k, tuning_request());
    assert_string_equal(kiln_error(k), "");
    assert_true(tuning->is_stored);
    assert_true(kiln_tuning_write(k, "a user's subject", "a user's text"));
    store_winner(k, &filter_cases[0], 3);
    kiln_program_key(k, source_request(), key);
    assert_true(digest_parse(bytes_of(key), source_key));
    fixed_close(k);
    remove_tree("cache/history");
}

/* As the finisher does on NVIDIA. */
static void add_machine_code(const struct digest *key)
{
    const char *path = text_of("cache/%s", store_path(AREA_ENTRIES, key).text);
    struct entry entry;
    struct buffer frame = {0}, file = {0};
    assert_null(entry_decode(bytes_in(path), key, &entry));
    assert_true(record_compress(&frame, bytes_of("machine code"), COMPRESS_WELL));
    entry.machine_code = buffer_bytes(&frame);
    entry.flags |= ENTRY_MACHINE_CODE_TRIED;
    assert_true(entry_encode(&entry, &file));
    write_bytes(path, file.data, file.size);
    buffer_free(&frame);
    buffer_free(&file);
}

/* The paths of the driver's libraries are this machine's. */
static void remove_driver_paths(const char *pattern)
{
    for (char **path = find_files(pattern); *path; path++) {
        struct recipe recipe;
        struct buffer file = {0};
        assert_null(recipe_decode(bytes_in(*path), &recipe));
        recipe.driver_paths = bytes_of("");
        assert_true(recipe_encode(&recipe, &file));
        write_bytes(*path, file.data, file.size);
        buffer_free(&file);
    }
}

/* Recipes and the history keep the working folder and the environment, so both are bare. */
static void store_pending_builds(const char *cache)
{
    clearenv();
    setenv("POCL_CACHE_DIR", "/nonexistent", 1);
    setenv("POCL_EXTRA_BUILD_FLAGS", "-DEXTRA", 1);
    assert_int_equal(chdir("/"), 0);
    kiln *k = kiln_open(KILN_OPTIONS(.cache_dir = cache, .finish = KILN_FINISH_OFF));
    cl_program programs[REQUEST_COUNT];
    build_requests(k, programs);
    kiln_program(k, "constant char file[] = __FILE__;", "-g");
    kiln_program(k, "constant char time[] = __TIME__;", NULL);
    fixed_close(k);
    remove_driver_paths(text_of("%s/recipes/*", cache));
    remove_driver_paths(text_of("%s/history/*", cache));
}

static void store_for_the_team(const struct digest *key)
{
    struct settings settings;
    struct error error = {0};
    struct store store;
    struct session session;
    settings_resolve(&settings,
                     KILN_OPTIONS(.remote = SAMPLE_SERVER, .remote_secret = SAMPLE_SECRET,
                                  .remote_namespace = SAMPLE_NAMESPACE),
                     &error);
    assert_int_equal(store_open(&store, &settings, STORE_AS_FOUND, &error), CL_SUCCESS);
    assert_int_equal(session_open(&session, &settings, &store), CL_SUCCESS);
    outbox_add(&session, (struct upload){*key, digest_of(bytes_of("turn")), true});
    outbox_add_receipt(&session, key);
    struct buffer file = {0}, envelope = {0};
    assert_int_equal(store_read(&store, AREA_ENTRIES, key, &file), 0);
    envelope_wrap(&session.seal, key, buffer_bytes(&file), &envelope);
    write_bytes("scale.envelope", envelope.data, envelope.size);

    /* No two counters are equal, so that a change of their order shows. */
    counters_add(&store, &(struct counters){{[COUNTER_HITS] = 500,
                                             [COUNTER_REMOTE_HITS] = 40,
                                             [COUNTER_MICROSECONDS_SAVED] = 1500000}});
    buffer_free(&file);
    buffer_free(&envelope);
    session_close(&session);
    store_close(&store);
}

static void write_samples(void **state)
{
    (void)state;
    const char *folder = SAMPLES "/" KILN_VERSION, *scratch = scratch_keep(getcwd(NULL, 0));
    const char *cache = text_of("%s/cache", scratch);
    if (access(folder, F_OK) == 0)
        fail_msg("%s exists, and a release's samples are never written again", folder);
    struct digest key;
    store_finished_builds(&key);
    add_machine_code(&key);
    assert_int_equal(kiln_cache_export(NULL, "all.bundle", NULL), CL_SUCCESS);
    store_pending_builds(cache);
    assert_int_equal(chdir(scratch), 0);
    setenv("KILN_CACHE_DIR", cache, 1);
    store_for_the_team(&key);
    remove_tree("include");
    remove_tree("cache/tmp");
    write_text("contents.txt", describe_samples());
    assert_exit(RUN("cp", "-R", "--no-preserve=mode", "-T", ".", folder), 0);
}

int main(void)
{
    const struct CMUnitTest steps[] = {FIXED_TEST(write_samples)};
    return cmocka_run_group_tests(steps, NULL, NULL);
}
