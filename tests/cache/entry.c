/* The entry format. */
#include "support/support.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"

static struct buffer encode_sample(void)
{
    struct entry entry = {.manifest = bytes_of("manifest"),
                          .name = bytes_of("name.cl"),
                          .log = bytes_of("a warning"),
                          .signatures = bytes_of("signatures"),
                          .binary = bytes_of("binary"),
                          .machine_code = bytes_of("code"),
                          .flags = ENTRY_PROVEN,
                          .compile_microseconds = 1234567890123,
                          .created = 42};
    struct buffer file = {0};
    assert_true(entry_encode(&entry, &file));
    scratch_keep(file.data);
    return file;
}

static void every_field_comes_back(void **state)
{
    (void)state;
    struct buffer file = encode_sample();
    struct digest key = digest_of(bytes_of("manifest"));
    struct entry entry;
    assert_null(entry_decode(buffer_bytes(&file), &key, &entry));
    assert_true(bytes_are(entry.name, "name.cl") && bytes_are(entry.log, "a warning"));
    assert_true(bytes_are(entry.signatures, "signatures") && bytes_are(entry.binary, "binary"));
    assert_true(bytes_are(entry.machine_code, "code"));
    assert_int_equal(entry.flags, ENTRY_PROVEN);
    assert_int_equal(entry.compile_microseconds, 1234567890123);
    assert_int_equal(entry.created, 42);
}

static void every_cut_and_every_flipped_bit_is_noticed(void **state)
{
    (void)state;
    struct buffer file = encode_sample();
    struct entry entry;
    for (size_t size = 0; size < file.size; size++)
        assert_non_null(entry_decode((struct bytes){file.data, size}, NULL, &entry));
    for (size_t bit = 0; bit < file.size * 8; bit++) {
        unsigned char *byte = (unsigned char *)file.data + bit / 8;
        *byte ^= (unsigned char)(1u << bit % 8);
        assert_non_null(entry_decode(buffer_bytes(&file), NULL, &entry));
        *byte ^= (unsigned char)(1u << bit % 8);
    }
}

static void entry_under_another_key_is_refused(void **state)
{
    (void)state;
    struct buffer file = encode_sample();
    struct digest key = digest_of(bytes_of("another manifest"));
    struct entry entry;
    assert_string_equal(entry_decode(buffer_bytes(&file), &key, &entry), "another build's");
}

static void unknown_fields_are_passed_over(void **state)
{
    (void)state;
    struct buffer sample = encode_sample(), file = {0};
    buffer_append(&file, sample.data, sample.size - DIGEST_SIZE);
    fields_add(&file, 999, bytes_of("from a later release"));
    assert_true(record_seal(&file));
    struct entry entry;
    assert_null(entry_decode(buffer_bytes(&file), NULL, &entry));
    assert_true(bytes_are(entry.binary, "binary"));
    buffer_free(&file);
}

/* RFC 7693's function with a 32-byte result, as `b2sum -l 256` gives it. */
static void digest_is_blake2b(void **state)
{
    (void)state;
    struct digest digest = digest_of(bytes_of("abc"));
    assert_string_equal(digest_name(&digest).text,
                        "bddd813c634239723171ef3fee98579b94964e3bb1cb3e427262c8c068d52319");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_field_comes_back),
        SCRATCH_TEST(every_cut_and_every_flipped_bit_is_noticed),
        SCRATCH_TEST(entry_under_another_key_is_refused),
        SCRATCH_TEST(unknown_fields_are_passed_over),
        SCRATCH_TEST(digest_is_blake2b),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
