/* Devices without images or shared virtual memory, made by the layer in lacking.c. */
#include "runtime/fixture.h"

#include <stdlib.h>

static void reopen_without(const char *feature)
{
    kiln_close(k);
    setenv("OCL_TEST_LACKING", feature, 1);
    k = kiln_open(NULL);
    assert_non_null(k);
}

static void assert_device_has_no(const char *feature)
{
    assert_failed(k, CL_INVALID_OPERATION,
                  text_of("%s has no %s", kiln_device_list(k)[0]->name, feature));
}

static void device_without_images_is_named(void **state)
{
    (void)state;
    reopen_without("images");
    assert_null(kiln_image_create(k, KILN_IMAGE_OPTIONS(.width = 1, .height = 1)));
    assert_device_has_no("images");
    assert_null(kiln_sampler_create(k, NULL));
    assert_device_has_no("images or samplers");
    size_t count = 1;
    assert_int_equal(kiln_image_formats(k, CL_MEM_OBJECT_IMAGE2D, 0, &count)->image_channel_order,
                     0);
    assert_int_equal(count, 0);
}

static void device_without_svm_is_named(void **state)
{
    (void)state;
    int values[2] = {1, 2};
    reopen_without("svm");
    assert_null(kiln_svm_alloc(k, int, 1, NULL));
    assert_device_has_no("shared virtual memory");
    kiln_svm_copy(k, &values[0], &values[1], 1, NULL);
    assert_device_has_no("shared virtual memory");
    cl_kernel kernel = kiln_kernel(k, kiln_program(k, answer_source, "-DVALUE=1"), "answer");
    kiln_run(k, kernel, kiln_1d(1), kiln_svm(&values[0]));
    assert_device_has_no("shared virtual memory");
    kiln_svm_declare(k, kernel, NULL, 0);
    assert_device_has_no("shared virtual memory");
}

static void missing_grain_is_named(void **state)
{
    (void)state;
    reopen_without("fine-grain");
    assert_null(kiln_svm_alloc(k, int, 1, KILN_SVM_OPTIONS(.fine_grain = true)));
    assert_device_has_no("fine-grained shared virtual memory");
    reopen_without("atomics");
    assert_null(kiln_svm_alloc(k, int, 1, KILN_SVM_OPTIONS(.atomics = true)));
    assert_device_has_no("atomics in shared virtual memory");
}

int main(void)
{
    setenv("OPENCL_LAYERS", BUILD_DIR "/tests/libtest_lacking.so", 1);
    const struct CMUnitTest tests[] = {
        KILN_TEST(device_without_images_is_named),
        KILN_TEST(device_without_svm_is_named),
        KILN_TEST(missing_grain_is_named),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
