/* Vectors. */
#include "memory/bytes.h"

static const short digits[] = {1, 2, 3, 4, 5};

static void resizing_keeps_elements_and_adds_zeros(void **state)
{
    (void)state;
    kiln_vector *vector = kiln_vector_from(k, digits, 5);
    assert_int_equal(kiln_buffer_type(k, kiln_vector_buffer(vector)), KILN_SHORT);
    kiln_vector_resize(k, vector, 3);
    assert_int_equal(kiln_vector_capacity(vector), 5);
    kiln_vector_resize(k, vector, 4);
    kiln_vector_resize(k, vector, 8);
    kiln_vector_write(k, vector, 6, digits, 2, NULL);
    kiln_vector_reserve(k, vector, 100);
    assert_int_equal(kiln_vector_length(vector), 8);
    assert_int_equal(kiln_vector_capacity(vector), 100);
    assert_holds(kiln_vector_buffer(vector), ((short[]){1, 2, 3, 0, 0, 0, 1, 2}), 16);
}

static void appending_structs_seldom_reallocates(void **state)
{
    (void)state;
    struct point {
        int x, y, z;
    } points[200], back[200];
    kiln_vector *vector = kiln_vector_create(k, KILN_UNTYPED, sizeof *points, 0, NULL);
    assert_non_null(kiln_vector_buffer(vector));
    size_t growths = 0;
    for (int i = 0; i < 200; i++) {
        size_t capacity = kiln_vector_capacity(vector);
        points[i] = (struct point){i, -i, 7};
        kiln_vector_append(k, vector, &points[i], 1, KILN_ASYNC());
        growths += kiln_vector_capacity(vector) != capacity;
    }
    assert_in_range(growths, 1, 15);
    kiln_vector_read(k, vector, 0, back, 200, NULL);
    assert_memory_equal(back, points, sizeof points);
}

static void length_bounds_every_access(void **state)
{
    (void)state;
    short back[5];
    kiln_vector *vector = kiln_vector_from(k, digits, 5);
    kiln_vector_resize(k, vector, 2);
    kiln_vector_read(k, vector, 1, back, 2, NULL);
    assert_failed(k, CL_INVALID_VALUE, "2 elements from 1 were asked for, but the vector has 2");
    kiln_read(k, kiln_vector_buffer(vector), back, sizeof back);
    assert_failed(k, CL_INVALID_VALUE, "the buffer has 4");
}

static void failed_call_leaves_the_vector_as_it_was(void **state)
{
    (void)state;
    kiln_vector *vector = kiln_vector_from(k, digits, 5);
    kiln_vector_append(k, vector, &(unsigned short){1}, 1, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the vector holds short, but the host pointer is to ushort");
    cl_event event = kiln_user_event(k);
    kiln_vector_append(k, vector, (&(cl_short2){{1, 2}}), 1, KILN_ASYNC(.event = &event));
    assert_null(event);
    assert_failed(k, CL_INVALID_VALUE, "have 2 bytes, but the host's have 4");
    kiln_vector_append(k, vector, digits, SIZE_MAX, NULL);
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "too many");
    kiln_vector_resize(k, vector, SIZE_MAX / 2 + 2);
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "allows in one buffer");
    assert_int_equal(kiln_vector_length(vector), 5);
    assert_holds(kiln_vector_buffer(vector), digits, sizeof digits);
    assert_null(kiln_vector_create(k, KILN_UNTYPED, 0, 1, NULL));
    assert_failed(k, CL_INVALID_VALUE, "need a size");
    assert_null(kiln_vector_create(k, KILN_INT, 2, 1, NULL));
    assert_failed(k, CL_INVALID_VALUE, "no kiln_type of 2 bytes");
}

static void vector_owns_its_buffer(void **state)
{
    (void)state;
    kiln_vector *vector = kiln_vector_create(k, KILN_FLOAT, 0, 4, NULL);
    cl_mem buffer = kiln_vector_buffer(vector);
    kiln_release(k, buffer);
    assert_failed(k, CL_INVALID_VALUE, "kiln_release");
    assert_int_equal(kiln_release(k, vector), CL_SUCCESS);
    assert_int_equal(kiln_buffer_type(k, buffer), KILN_UNTYPED);
    kiln_vector_resize(k, vector, 1);
    assert_failed(k, CL_INVALID_VALUE, "does not own that vector");
    kiln_vector_resize(k, NULL, 1);
    assert_failed(k, CL_INVALID_VALUE, "the vector is NULL");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(resizing_keeps_elements_and_adds_zeros),
        KILN_TEST(appending_structs_seldom_reallocates),
        KILN_TEST(length_bounds_every_access),
        KILN_TEST(failed_call_leaves_the_vector_as_it_was),
        KILN_TEST(vector_owns_its_buffer),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
