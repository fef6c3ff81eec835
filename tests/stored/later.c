/* What this release does with the files of a later one, which may share its folder. */
#include "stored/describe.h"
#include "stored/requests.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "cache/store/counters.h"

#define NEW_TAG 1000
#define NEW_FLAG (UINT64_C(1) << 40)
#define ANY_KEY "0123456789abcdef0123456789abcdef0123456789abcdef0123456789abcdef"

static struct bytes sealed(struct buffer *record)
{
    assert_true(record_seal(record));
    return (struct bytes){scratch_keep(record->data), record->size};
}

static struct bytes with_new_field(struct bytes file)
{
    struct buffer record = {0};
    buffer_append(&record, file.data, file.size - DIGEST_SIZE);
    fields_add(&record, NEW_TAG, bytes_of("a later field"));
    return sealed(&record);
}

static void save(const char *path, struct bytes contents)
{
    write_bytes(path, contents.data, contents.size);
}

static void new_fields_are_passed_over(void **state)
{
    (void)state;
    copy_samples(SAMPLES "/" KILN_VERSION);
    static const char *const patterns[] = {"cache/entries/*", "cache/tunings/*", "all.bundle",
                                           "scale.program"};
    for (size_t i = 0; i < COUNT_OF(patterns); i++)
        for (char **path = find_files(patterns[i]); *path; path++)
            save(*path, with_new_field(bytes_in(*path)));
    kiln *k = fixed_open();
    cl_program program = kiln_program_create(k, source_request());
    assert_int_equal(kiln_program_describe(k, program)->outcome, KILN_HIT);
    assert_non_null(kiln_tuned(k, tuning_request()));
    assert_non_null(kiln_program_file(k, "scale.program", NULL));
    fixed_close(k);
    assert_int_equal(kiln_cache_import(NULL, "all.bundle", NULL), CL_SUCCESS);
}

static void finisher_keeps_new_fields_and_claims_no_new_flag(void **state)
{
    (void)state;
    kiln *k = kiln_open(KILN_OPTIONS(.finish = KILN_FINISH_OFF));
    kiln_program_create(k, source_request());
    fixed_close(k);
    const char *path = find_files("cache/recipes/*")[0];
    struct recipe recipe;
    struct buffer file = {0};
    assert_null(recipe_decode(bytes_in(path), &recipe));
    recipe.draft = with_new_field(recipe.draft);
    recipe.wanted |= NEW_FLAG;
    assert_true(recipe_encode(&recipe, &file));
    save(path, with_new_field(buffer_bytes(&file)));
    buffer_free(&file);

    assert_int_equal(kiln_cache_wait(NULL), CL_SUCCESS);
    assert_int_equal(count_files("cache/entries/*"), 1);
    struct bytes finished = bytes_in(find_files("cache/entries/*")[0]);
    struct entry entry;
    assert_null(entry_decode(finished, NULL, &entry));
    assert_int_equal(entry.flags, ENTRY_PROVEN);
    assert_true(bytes_contain(finished, "a later field"));
}

static void new_counters_are_kept(void **state)
{
    (void)state;
    char later[sizeof(struct counters) + 8] = "";
    memcpy(later + sizeof(struct counters), "counter", 8);
    write_bytes("cache/counters", later, sizeof later);
    kiln *k = fixed_open();
    kiln_program_create(k, source_request());
    fixed_close(k);
    struct bytes file = bytes_in("cache/counters");
    assert_int_equal(file.size, sizeof later);
    assert_int_equal(file.data[COUNTER_MISSES * sizeof(uint64_t)], 1);
    assert_string_equal(file.data + sizeof(struct counters), "counter");
}

static void files_with_new_endings_are_left_alone(void **state)
{
    (void)state;
    static const char *const paths[] = {
        "cache/entries/" ANY_KEY ".entry2", "cache/recipes/" ANY_KEY ".recipe2",
        "cache/tunings/" ANY_KEY ".tuning2", "cache/later/" ANY_KEY ".entry"};
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        write_text(paths[i], "later");
    assert_int_equal(kiln_cache_wait(NULL), CL_SUCCESS);
    assert_int_equal(kiln_cache_verify(NULL, NULL, NULL), CL_SUCCESS);
    assert_int_equal(kiln_cache_prune(KILN_OPTIONS(.cache_size = 1), 0, NULL), CL_SUCCESS);
    assert_int_equal(kiln_cache_clear(NULL, NULL), CL_SUCCESS);
    for (size_t i = 0; i < COUNT_OF(paths); i++)
        assert_string_equal(read_bytes(paths[i], NULL), "later");
}

static struct bytes raise_version(const char *path)
{
    struct buffer record = {0};
    struct bytes file = bytes_in(path);
    buffer_append(&record, file.data, file.size - DIGEST_SIZE);
    record.data[8] = RECORD_VERSION + 1;
    file = sealed(&record);
    save(path, file);
    return file;
}

static void new_versions_of_a_users_files_are_refused_by_name(void **state)
{
    (void)state;
    copy_samples(SAMPLES "/" KILN_VERSION);
    struct bytes bundle = raise_version("all.bundle"), program = raise_version("scale.program");
    kiln *k = fixed_open();
    assert_null(kiln_program_file(k, "scale.program", NULL));
    assert_contains(kiln_error(k), "in a later release's format");
    kiln_close(k);
    assert_int_equal(kiln_cache_import(NULL, "all.bundle", NULL), KILN_CACHE_ERROR);
    assert_contains(kiln_error(NULL), "in a later release's format");
    assert_true(bytes_equal(bytes_in("all.bundle"), bundle));
    assert_true(bytes_equal(bytes_in("scale.program"), program));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        FIXED_TEST(new_fields_are_passed_over),
        FIXED_TEST(finisher_keeps_new_fields_and_claims_no_new_flag),
        FIXED_TEST(new_counters_are_kept),
        FIXED_TEST(files_with_new_endings_are_left_alone),
        FIXED_TEST(new_versions_of_a_users_files_are_refused_by_name),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
