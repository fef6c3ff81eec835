/* Memory that must be refused: what is mapped, and a buffer that its vector has replaced. */
#include "memory/bytes.h"

static const char source[] =
    "kernel void add(global const int *x, global int *y) { *y += *x; }\n"
    "#ifdef __IMAGE_SUPPORT__\n"
    "kernel void paint(write_only image2d_t to) { write_imagef(to, (int2)0, (float4)1); }\n"
    "#endif\n";

#define PART 4096 /* bytes, at which any device lets a sub-buffer start */

static cl_kernel kernel(const char *name)
{
    return kiln_kernel(k, kiln_program(k, source, NULL), name);
}

static cl_int add(cl_mem x, cl_mem y)
{
    return kiln_run(k, kernel("add"), kiln_1d(1), x, y);
}

static void launch_refuses_a_buffer_until_its_last_mapping_ends(void **state)
{
    (void)state;
    cl_mem x = kiln_array(k, &(int){5}, 1), y = kiln_zeros(k, KILN_INT, 1);
    kiln *other = kiln_sibling(k);
    void *mine = kiln_map(k, y, 0, 4, CL_MAP_READ, NULL);
    kiln_map(other, y, 0, 4, CL_MAP_READ, NULL);
    kiln_unmap(k, y, mine, NULL);
    add(x, y);
    assert_failed(k, CL_INVALID_OPERATION, "add: argument 2 'y' is mapped");
    kiln_close(other);
    add(x, y);
    assert_holds(y, &(int){5}, 4);
}

static void kernel_may_read_only_what_is_mapped_for_reading(void **state)
{
    (void)state;
    cl_mem x = kiln_array(k, &(int){5}, 1), y = kiln_zeros(k, KILN_INT, 1);
    void *mapped = kiln_map(k, x, 0, 4, CL_MAP_READ, NULL);
    add(x, y);
    assert_holds(y, &(int){5}, 4);
    kiln_unmap(k, x, mapped, NULL);
    kiln_map(k, x, 0, 4, CL_MAP_WRITE, NULL);
    add(x, y);
    assert_failed(k, CL_INVALID_OPERATION, "argument 1 'x' is mapped");
}

static void mapping_counts_for_every_view_that_it_overlaps(void **state)
{
    (void)state;
    cl_mem x = kiln_zeros(k, KILN_INT, 1);
    cl_mem foreign = clCreateBuffer(kiln_context(k), 0, 2 * (size_t)PART, NULL, NULL);
    const cl_mem wholes[] = {kiln_zeros(k, KILN_INT, PART / 2), foreign};
    for (size_t i = 0; i < COUNT_OF(wholes); i++) {
        cl_mem whole = wholes[i];
        cl_mem low = kiln_sub_buffer(k, whole, 0, PART),
               high = kiln_sub_buffer(k, whole, PART, PART);
        void *mapped = kiln_map(k, high, 0, 4, 0, NULL);
        add(x, whole);
        assert_failed(k, CL_INVALID_OPERATION, "is mapped");
        assert_int_equal(add(x, low), CL_SUCCESS);
        kiln_unmap(k, high, mapped, NULL);
        mapped = kiln_map(k, whole, PART - 4, 4, 0, NULL);
        add(x, low);
        assert_failed(k, CL_INVALID_OPERATION, "is mapped");
        kiln_unmap(k, whole, mapped, NULL);
        assert_int_equal(add(x, whole), CL_SUCCESS);
    }
    kiln_wait(k);
    clReleaseMemObject(foreign);
}

static void launch_refuses_a_mapped_image(void **state)
{
    (void)state;
    cl_bool has_images = CL_FALSE;
    clGetDeviceInfo(kiln_device(k), CL_DEVICE_IMAGE_SUPPORT, sizeof has_images, &has_images, NULL);
    if (!has_images)
        skip_because("the device has no images");
    cl_mem image = kiln_image_create(
        k, KILN_IMAGE_OPTIONS(.format = {CL_RGBA, CL_UNORM_INT8}, .width = 2, .height = 2));
    const kiln_image_mapping *mapping = kiln_image_map(k, image, CL_MAP_READ, NULL, NULL);
    kiln_run(k, kernel("paint"), kiln_1d(1), image);
    assert_failed(k, CL_INVALID_OPERATION, "'to' is mapped");
    kiln_image_unmap(k, mapping, NULL);
    assert_int_equal(kiln_run(k, kernel("paint"), kiln_1d(1), image), CL_SUCCESS);
}

static void launch_refuses_mapped_shared_virtual_memory(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->svm)
        skip_because("the device has no shared virtual memory");
    cl_mem x = kiln_array(k, &(int){5}, 1);
    int *y = kiln_svm_alloc(k, int, 2, NULL);
    kiln_svm_map(k, y, 0, CL_MAP_WRITE, NULL);
    y[1] = 0;
    kiln_run(k, kernel("add"), kiln_1d(1), x, kiln_svm(y + 1));
    assert_failed(k, CL_INVALID_OPERATION, "'y' is mapped");
    kiln_svm_unmap(k, y, NULL);
    assert_int_equal(kiln_run(k, kernel("add"), kiln_1d(1), x, kiln_svm(y + 1)), CL_SUCCESS);
}

static void buffer_from_before_a_vector_grew_is_refused(void **state)
{
    (void)state;
    int value = 5;
    kiln_vector *vector = kiln_vector_from(k, &value, 1);
    cl_mem first = kiln_vector_buffer(vector);
    cl_mem view = kiln_sub_buffer(k, first, 0, 4);
    kiln_vector_append(k, vector, &value, 1, NULL);
    cl_mem second = kiln_vector_buffer(vector);
    kiln_vector_reserve(k, vector, 1000);
    const cl_mem stale[] = {first, view, second};
    for (size_t i = 0; i < COUNT_OF(stale); i++) {
        cl_mem fresh = kiln_zeros(k, KILN_INT, 1);
        add(fresh, stale[i]);
        assert_failed(k, CL_INVALID_OPERATION, "'y' was replaced when its vector grew");
        kiln_read(k, stale[i], &value, 4);
        assert_failed(k, CL_INVALID_OPERATION, "its vector grew");
        assert_null(kiln_map(k, stale[i], 0, 4, 0, NULL));
        assert_failed(k, CL_INVALID_OPERATION, "its vector grew");
    }
    assert_holds(kiln_vector_buffer(vector), ((int[]){5, 5}), 8);
}

static void vector_does_not_grow_away_from_a_mapping(void **state)
{
    (void)state;
    kiln_vector *vector = kiln_vector_create(k, KILN_INT, 0, 1, NULL);
    int *mapped = kiln_map(k, kiln_vector_buffer(vector), 0, 4, CL_MAP_WRITE, NULL);
    kiln_vector_resize(k, vector, 2);
    assert_failed(k, CL_INVALID_OPERATION, "while it is mapped");
    *mapped = 7;
    kiln_unmap(k, kiln_vector_buffer(vector), mapped, NULL);
    kiln_vector_resize(k, vector, 2);
    assert_holds(kiln_vector_buffer(vector), ((int[]){7, 0}), 8);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(launch_refuses_a_buffer_until_its_last_mapping_ends),
        KILN_TEST(kernel_may_read_only_what_is_mapped_for_reading),
        KILN_TEST(mapping_counts_for_every_view_that_it_overlaps),
        KILN_TEST(launch_refuses_a_mapped_image),
        KILN_TEST(launch_refuses_mapped_shared_virtual_memory),
        KILN_TEST(buffer_from_before_a_vector_grew_is_refused),
        KILN_TEST(vector_does_not_grow_away_from_a_mapping),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
