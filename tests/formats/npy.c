/* Reading and writing .npy files. */
#include "formats/npy.h"
#include "support/support.h"

#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>

struct file {
    unsigned char *bytes;
    size_t size;
};

static struct file file_of(int version, const char *header, const void *data, size_t data_size)
{
    size_t start = version == 1 ? 10 : 12;
    size_t length = strlen(header);
    struct file file = {.size = start + length + data_size};
    file.bytes = scratch_keep(calloc(file.size, 1));
    memcpy(file.bytes, "\x93NUMPY", sizeof "\x93NUMPY");
    file.bytes[6] = (unsigned char)version;
    for (size_t i = 8; i < start; i++)
        file.bytes[i] = (unsigned char)(length >> 8 * (i - 8));
    for (size_t i = 0; i < length; i++)
        file.bytes[start + i] = (unsigned char)header[i];
    memcpy(file.bytes + start + length, data, data_size);
    return file;
}

static const char *header_of(const char *type, const char *fortran_order, const char *shape)
{
    return text_of("{'descr': %s, 'fortran_order': %s, 'shape': %s, }\n", type, fortran_order,
                   shape);
}

static struct npy_array parsed(struct file file)
{
    struct npy_array array;
    struct format_error error;
    if (!npy_parse(file.bytes, file.size, &array, &error))
        fail_msg("%s", error.text);
    scratch_keep(array.data);
    return array;
}

static const char *refusal(struct file file)
{
    struct npy_array array;
    struct format_error error;
    assert_false(npy_parse(file.bytes, file.size, &array, &error));
    assert_null(array.data);
    return text_of("%s", error.text);
}

static const char *header_refusal(const char *header)
{
    return refusal(file_of(1, header, "12345678", 8));
}

static struct file saved(const struct npy_array *array)
{
    struct format_error error;
    assert_true(npy_save("saved.npy", array, &error));
    struct file file = {0};
    file.bytes = (unsigned char *)read_bytes("saved.npy", &file.size);
    return file;
}

static void every_version_is_read(void **state)
{
    (void)state;
    for (int version = 1; version <= 3; version++) {
        struct npy_array array =
            parsed(file_of(version, header_of("'<i2'", "False", "(2,)"), "\1\2\xff\xff", 4));
        assert_int_equal(array.type, NPY_INT16);
        assert_string_equal(npy_shape_describe(&array.shape).text, "(2,)");
        assert_memory_equal(array.data, ((int16_t[]){0x0201, -1}), 4);
    }
    assert_contains(refusal(file_of(4, "{}", "", 0)), "version is 4.0");
}

static void big_endian_numbers_are_swapped(void **state)
{
    (void)state;
    struct npy_array array =
        parsed(file_of(1, header_of("'>f4'", "False", "(2,)"), "\x3f\xc0\0\0\xc0\0\0\0", 8));
    assert_memory_equal(array.data, ((float[]){1.5f, -2}), 8);
    array = parsed(file_of(1, header_of("'>u8'", "False", "()"), "\1\2\3\4\5\6\7\10", 8));
    assert_int_equal(*(uint64_t *)array.data, 0x0102030405060708);
}

static void fortran_order_becomes_c_order(void **state)
{
    (void)state;
    const unsigned char stored[] = {0, 6, 2, 8, 4, 10, 1, 7, 3, 9, 5, 11};
    struct npy_array array =
        parsed(file_of(1, header_of("'|u1'", "True", "(2, 3, 2)"), stored, 12));
    assert_string_equal(npy_shape_describe(&array.shape).text, "(2, 3, 2)");
    assert_memory_equal(array.data, "\0\1\2\3\4\5\6\7\10\11\12\13", 12);
}

static void empty_array_keeps_its_shape(void **state)
{
    (void)state;
    struct npy_array array = parsed(file_of(1, header_of("'<f8'", "True", "(3, 0)"), "", 0));
    assert_string_equal(npy_shape_describe(&array.shape).text, "(3, 0)");
    assert_int_equal(npy_shape_count(&array.shape), 0);
}

static void any_nonzero_boolean_is_one(void **state)
{
    (void)state;
    struct npy_array array = parsed(file_of(1, header_of("'|b1'", "False", "(3,)"), "\0\1\xff", 3));
    assert_int_equal(array.type, NPY_BOOL);
    assert_memory_equal(array.data, "\0\1\1", 3);
}

static void headers_of_python_2_and_other_writers_are_read(void **state)
{
    (void)state;
    const char *headers[] = {"{u'descr': u'|u1', 'fortran_order': False, 'shape': (1L, 2L), }  \n",
                             "{\"shape\":(1,2,),\"fortran_order\":False,\"descr\":\"<u1\"}"};
    for (size_t i = 0; i < 2; i++) {
        struct npy_array array = parsed(file_of(1, headers[i], "ab and more", 11));
        assert_int_equal(array.type, NPY_UINT8);
        assert_string_equal(npy_shape_describe(&array.shape).text, "(1, 2)");
        assert_memory_equal(array.data, "ab", 2);
    }
}

static void other_dtypes_are_refused_by_name(void **state)
{
    (void)state;
    const char *cases[][2] = {{"'<c8'", "complex"},      {"[('x', '<f4')]", "structured"},
                              {"'|O'", "object"},        {"'<U2'", "string"},
                              {"'|S8'", "string"},       {"'<M8[ns]'", "datetime"},
                              {"'<f16'", "long double"}, {"''", "unknown"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++)
        assert_contains(header_refusal(header_of(cases[i][0], "False", "(1,)")), cases[i][1]);
}

static void other_files_are_refused_by_name(void **state)
{
    (void)state;
    unsigned char archive[] = "PK\3\4 and so on", text[] = "1,2,3\n4,5,6\n";
    assert_contains(refusal((struct file){archive, sizeof archive}), ".npz");
    assert_contains(refusal((struct file){text, sizeof text}), "not a .npy file");
    assert_contains(refusal((struct file){text, 0}), "empty");
}

static void damaged_header_says_what_is_wrong(void **state)
{
    (void)state;
    assert_contains(header_refusal("{'descr': '<f4', 'shape': ()}"), "lacks 'fortran_order'");
    assert_contains(header_refusal("{'shape': (), 'shape': ()}"), "'shape' twice");
    assert_contains(header_refusal("{'colour': 1}"), "unknown key 'colour'");
    assert_contains(header_refusal("{'shape': (-1,)}"), "expected a length at byte 21");
    assert_contains(header_refusal(header_of("'<f4'", "0", "()")), "True or False");
}

static void promise_beyond_the_file_is_refused(void **state)
{
    (void)state;
    assert_contains(header_refusal(header_of("'<f8'", "False", "(1000000000000000,)")),
                    "has 8 of its 8000000000000000 bytes");
}

static void limits_are_enforced(void **state)
{
    (void)state;
    const char *shapes[] = {"(4294967296, 4294967296)", "(2305843009213693952,)",
                            "(18446744073709551617,)", "(0, 4294967296, 4294967296)"};
    for (size_t i = 0; i < sizeof shapes / sizeof *shapes; i++)
        assert_contains(header_refusal(header_of("'<f8'", "False", shapes[i])), "too large");

    const char *ones = "";
    for (int i = 0; i < NPY_MAX_RANK; i++)
        ones = text_of("%s1,", ones);
    const char *deepest = header_of("'|u1'", "True", text_of("(%s)", ones));
    assert_int_equal(parsed(file_of(1, deepest, "x", 1)).shape.rank, NPY_MAX_RANK);
    assert_contains(header_refusal(header_of("'|u1'", "False", text_of("(%s1)", ones))),
                    "more than 64 dimensions");
    assert_contains(refusal(file_of(2, text_of("%*s", NPY_MAX_HEADER_SIZE + 1, ""), "", 0)),
                    "the limit is 1048576");
}

/* In memory of the exact size, so that a sanitizer sees any read past the end. */
static struct file start_of(struct file file, size_t size)
{
    return (struct file){memcpy(scratch_keep(malloc(size)), file.bytes, size), size};
}

static void every_truncation_is_refused(void **state)
{
    (void)state;
    struct file file = file_of(2, header_of("'<i4'", "False", "(2,)"), "12345678", 8);
    for (size_t size = 6; size < file.size; size++)
        assert_contains(refusal(start_of(file, size)),
                        size < file.size - 8 ? "ends inside its header" : "cut short");
}

static void changed_bytes_never_give_more_than_the_file_holds(void **state)
{
    (void)state;
    struct file original = file_of(1, header_of("'>i2'", "True", "(2, 2)"), "12345678", 8);
    uint64_t seed = 1;
    for (int round = 0; round < 5000; round++) {
        struct file file = start_of(original, original.size);
        file.bytes[random_below(&seed, file.size)] = (unsigned char)random_below(&seed, 256);
        struct npy_array array;
        struct format_error error = {""};
        if (npy_parse(file.bytes, file.size, &array, &error))
            assert_in_range(npy_shape_count(&array.shape) * npy_type_size(array.type), 0, 9);
        else
            assert_string_not_equal(error.text, "");
        free(array.data);
    }
}

static void saved_bytes_are_those_of_numpy(void **state)
{
    (void)state;
    unsigned char data[] = {1, 2, 3, 4, 5, 6};
    struct file file = saved(&(struct npy_array){NPY_UINT8, {2, {2, 3}}, data});
    const char *header = "{'descr': '|u1', 'fortran_order': False, 'shape': (2, 3), }";
    struct file wanted = file_of(1, text_of("%-117s\n", header), data, sizeof data);
    assert_int_equal(file.size, wanted.size);
    assert_memory_equal(file.bytes, wanted.bytes, wanted.size);

    /* The room for growth takes this header to a second block, though its text fits in one. */
    struct npy_array deep = {NPY_UINT8, {15, {1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1, 1}}, data};
    assert_int_equal(saved(&deep).size, 192 + 1);
}

static void random_arrays_survive_a_round_trip(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (int round = 0; round < 300; round++) {
        struct npy_array array = {.type = (enum npy_type)random_below(&seed, NPY_TYPE_COUNT),
                                  .shape.rank = random_below(&seed, 5)};
        for (size_t axis = 0; axis < array.shape.rank; axis++)
            array.shape.lengths[axis] = random_below(&seed, 7);
        size_t size = npy_shape_count(&array.shape) * npy_type_size(array.type);
        unsigned char *data = array.data = scratch_keep(malloc(size + 1));
        for (size_t i = 0; i < size; i++)
            data[i] = (unsigned char)random_below(&seed, array.type == NPY_BOOL ? 2 : 256);

        struct file file = saved(&array);
        assert_int_equal((file.size - size) % 64, 0);
        struct npy_array back = parsed(file);
        assert_int_equal(back.type, array.type);
        assert_memory_equal(&back.shape, &array.shape, sizeof array.shape);
        assert_memory_equal(back.data, data, size);
    }
}

static void long_array_is_read_from_a_pipe(void **state)
{
    (void)state;
    const size_t count = 100000;
    uint32_t *numbers = scratch_keep(calloc(count, sizeof *numbers));
    for (uint32_t i = 0; i < count; i++)
        numbers[i] = i;
    saved(&(struct npy_array){NPY_UINT32, {1, {count}}, numbers});
    assert_int_equal(mkfifo("pipe", 0600), 0);
    struct process writer = START("cp", "saved.npy", "pipe");

    struct npy_array array;
    struct format_error error;
    assert_true(npy_load("pipe", &array, &error));
    assert_memory_equal(scratch_keep(array.data), numbers, count * sizeof *numbers);
    assert_exit(process_finish(writer), 0);
}

static void unreadable_file_gives_the_cause(void **state)
{
    (void)state;
    const char *cases[][2] = {
        {"absent.npy", "No such file"}, {".", "Is a directory"}, {"/dev/zero", "not a .npy file"}};
    for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
        struct npy_array array;
        struct format_error error;
        assert_false(npy_load(cases[i][0], &array, &error));
        assert_contains(error.text, cases[i][1]);
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(every_version_is_read),
        SCRATCH_TEST(big_endian_numbers_are_swapped),
        SCRATCH_TEST(fortran_order_becomes_c_order),
        SCRATCH_TEST(empty_array_keeps_its_shape),
        SCRATCH_TEST(any_nonzero_boolean_is_one),
        SCRATCH_TEST(headers_of_python_2_and_other_writers_are_read),
        SCRATCH_TEST(other_dtypes_are_refused_by_name),
        SCRATCH_TEST(other_files_are_refused_by_name),
        SCRATCH_TEST(damaged_header_says_what_is_wrong),
        SCRATCH_TEST(promise_beyond_the_file_is_refused),
        SCRATCH_TEST(limits_are_enforced),
        SCRATCH_TEST(every_truncation_is_refused),
        SCRATCH_TEST(changed_bytes_never_give_more_than_the_file_holds),
        SCRATCH_TEST(saved_bytes_are_those_of_numpy),
        SCRATCH_TEST(random_arrays_survive_a_round_trip),
        SCRATCH_TEST(long_array_is_read_from_a_pipe),
        SCRATCH_TEST(unreadable_file_gives_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
