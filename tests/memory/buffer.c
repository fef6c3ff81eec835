/* Typed buffers. */
#include "runtime/fixture.h"

static void array_remembers_its_type_and_contents(void **state)
{
    (void)state;
    const double values[] = {1.5, -2.5, 1e300};
    double back[3] = {0};
    cl_mem buffer = kiln_array(k, values, 3);
    assert_int_equal(kiln_buffer_type(k, buffer), KILN_DOUBLE);
    assert_int_equal(kiln_read(k, buffer, back, sizeof back), CL_SUCCESS);
    assert_memory_equal(back, values, sizeof values);

    cl_ushort8 vectors[2] = {0};
    assert_int_equal(kiln_buffer_type(k, kiln_array(k, vectors, 2)), KILN_VECTOR(KILN_USHORT, 8));
    struct {
        int a, b;
    } pairs[2] = {0};
    assert_int_equal(kiln_buffer_type(k, kiln_array(k, pairs, 2)), KILN_UNTYPED);
}

static void zeros_are_zero_and_writes_replace_the_start(void **state)
{
    (void)state;
    short back[5] = {9, 9, 9, 9, 9};
    cl_mem buffer = kiln_zeros(k, KILN_SHORT, 5);
    kiln_write(k, buffer, ((short[]){1, 2}), 2 * sizeof(short));
    kiln_read(k, buffer, back, sizeof back);
    assert_memory_equal(back, ((short[]){1, 2, 0, 0, 0}), sizeof back);
}

static void transfer_past_the_end_or_of_another_type_is_refused(void **state)
{
    (void)state;
    float floats[4] = {1, 2, 3, 4};
    double doubles[2] = {7, 7};
    cl_mem buffer = kiln_array(k, floats, 3);
    kiln_read(k, buffer, floats, sizeof floats);
    assert_failed(k, CL_INVALID_VALUE, "kiln_read: 16 bytes were asked for, but the buffer has 12");
    kiln_read(k, buffer, doubles, sizeof *doubles);
    assert_failed(k, CL_INVALID_VALUE, "holds float, but the host pointer is to double");
    assert_true(doubles[0] == 7);
    kiln_write(k, NULL, floats, 4);
    assert_failed(k, CL_INVALID_MEM_OBJECT, "NULL");
    assert_int_equal(kiln_read(k, buffer, (void *)doubles, sizeof *doubles), CL_SUCCESS);
}

static void impossible_sizes_are_refused(void **state)
{
    (void)state;
    assert_null(kiln_buffer_from(k, KILN_UNTYPED, 0, 4, NULL));
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "need a size");
    assert_null(kiln_zeros(k, KILN_FLOAT, SIZE_MAX / 4 + 2));
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "allows in one buffer");
    assert_null(kiln_zeros(k, 77, 1));
    assert_failed(k, CL_INVALID_VALUE, "no kiln_type");
}

static void types_have_opencl_s_names_and_sizes(void **state)
{
    (void)state;
    assert_string_equal(kiln_type_name(KILN_VECTOR(KILN_UCHAR, 16)), "uchar16");
    assert_int_equal(kiln_type_size(KILN_VECTOR(KILN_DOUBLE, 3)), 32);
    assert_int_equal(kiln_type_lanes(KILN_VECTOR(KILN_DOUBLE, 3)), 3);
    assert_int_equal(kiln_type_lanes(KILN_HALF), 1);
    assert_int_equal(kiln_type_size(KILN_VECTOR(KILN_INT, 5)), 0);
    assert_int_equal(kiln_half_from_float(-2), 0xc000);
    assert_true(kiln_half_to_float(0x7bff) == 65504);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(array_remembers_its_type_and_contents),
        KILN_TEST(zeros_are_zero_and_writes_replace_the_start),
        KILN_TEST(transfer_past_the_end_or_of_another_type_is_refused),
        KILN_TEST(impossible_sizes_are_refused),
        KILN_TEST(types_have_opencl_s_names_and_sizes),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
