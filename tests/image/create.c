/* Formats, creating images and samplers, and passing them to kernels. */
#include "runtime/fixture.h"

#define IMAGE(...) kiln_image_create(k, KILN_IMAGE_OPTIONS(__VA_ARGS__))

static void formats_have_names_and_sizes(void **state)
{
    (void)state;
    assert_int_equal(kiln_pixel_size((cl_image_format){CL_RG, CL_HALF_FLOAT}), 4);
    assert_int_equal(kiln_pixel_size((cl_image_format){CL_RGB, CL_UNORM_SHORT_565}), 2);
    assert_int_equal(kiln_pixel_size((cl_image_format){CL_R, CL_UNORM_SHORT_565}), 0);
    assert_string_equal(kiln_image_format_name((cl_image_format){CL_sRGBA, CL_UNORM_INT8}).text,
                        "CL_sRGBA/CL_UNORM_INT8");
    assert_string_equal(kiln_image_format_name((cl_image_format){7, CL_FLOAT}).text,
                        "0x7/CL_FLOAT");
}

static void listed_formats_make_images_with_the_driver_s_pixel_size(void **state)
{
    (void)state;
    size_t count = 0;
    const cl_image_format *formats = kiln_image_formats(k, CL_MEM_OBJECT_IMAGE2D, 0, &count);
    assert_true(count >= 11);
    assert_int_equal(formats[count].image_channel_order, 0);
    for (size_t i = 0; i < count; i++) {
        assert_true(kiln_image_format_supported(k, CL_MEM_OBJECT_IMAGE2D, 0, formats[i]));
        if (!kiln_pixel_size(formats[i]))
            continue; /* a vendor's own */
        kiln_image_info info = {0};
        kiln_image_describe(k, IMAGE(.width = 3, .height = 2, .format = formats[i]), &info);
        assert_fine(k);
        assert_int_equal(info.pixel_size, kiln_pixel_size(formats[i]));
    }
    assert_int_equal(kiln_release(k, formats), CL_SUCCESS);
    assert_null(kiln_image_formats(k, CL_MEM_OBJECT_BUFFER, 0, NULL));
    assert_failed(k, CL_INVALID_VALUE, "is no image type");
}

static void unsupported_format_names_itself_and_the_device(void **state)
{
    (void)state;
    const cl_image_format format = {CL_RGx, CL_FLOAT};
    assert_false(kiln_image_format_supported(k, CL_MEM_OBJECT_IMAGE3D, 0, format));
    assert_null(IMAGE(.width = 2, .height = 2, .depth = 2, .format = format));
    assert_failed(
        k, CL_IMAGE_FORMAT_NOT_SUPPORTED,
        text_of("%s lacks the format CL_RGx/CL_FLOAT for a 3D", kiln_device_list(k)[0]->name));
    assert_null(IMAGE(.width = 2, .format = {CL_FLOAT, CL_RGBA}));
    assert_failed(k, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "defines no format 0x10de/0x10b5");
}

static void impossible_image_names_the_limit(void **state)
{
    (void)state;
    size_t most = 0;
    clGetDeviceInfo(kiln_device(k), CL_DEVICE_IMAGE3D_MAX_HEIGHT, sizeof most, &most, NULL);
    assert_null(IMAGE(.width = 1, .height = most + 1, .depth = 2));
    assert_failed(k, CL_INVALID_IMAGE_SIZE,
                  text_of("height %zu is above the %zu that %s allows in a 3D image", most + 1,
                          most, kiln_device_list(k)[0]->name));
    assert_null(IMAGE(.width = 1, .layers = SIZE_MAX));
    assert_failed(k, CL_INVALID_IMAGE_SIZE, "number of layers");
    assert_null(IMAGE(.width = 2048, .height = 2048, .depth = 2048, .format = {0, CL_FLOAT}));
    assert_failed(k, CL_INVALID_IMAGE_SIZE, "allows in one image");
    assert_null(kiln_image_create(k, NULL));
    assert_failed(k, CL_INVALID_IMAGE_SIZE, "needs a width");
    assert_null(IMAGE(.width = 2, .depth = 2));
    assert_failed(k, CL_INVALID_IMAGE_SIZE, "needs a height");
    assert_null(IMAGE(.width = 2, .data = "1234567", .data_size = 7));
    assert_failed(k, CL_INVALID_VALUE, "takes 8 bytes, but data_size is 7");
    assert_null(IMAGE(.width = 2, .access = CL_MEM_USE_HOST_PTR));
    assert_failed(k, CL_INVALID_VALUE, "the access 0x8");
}

static void sampler_s_invalid_modes_are_explained(void **state)
{
    (void)state;
    assert_null(
        kiln_sampler_create(k, KILN_SAMPLER_OPTIONS(.addressing = CL_ADDRESS_MIRRORED_REPEAT)));
    assert_failed(k, CL_INVALID_VALUE, "CL_ADDRESS_MIRRORED_REPEAT needs coordinates from 0 to 1");
    assert_null(kiln_sampler_create(k, KILN_SAMPLER_OPTIONS(.addressing = CL_FILTER_LINEAR)));
    assert_failed(k, CL_INVALID_VALUE, "none of the CL_ADDRESS_ modes");
    assert_null(kiln_sampler_create(k, KILN_SAMPLER_OPTIONS(.filter = CL_ADDRESS_CLAMP)));
    assert_failed(k, CL_INVALID_VALUE, "neither CL_FILTER_NEAREST nor");
}

static cl_kernel probe_kernel(void)
{
    const char *source = "__kernel void probe(__read_only image2d_t in, sampler_t sampler,\n"
                         "                    float x, __global float *out)\n"
                         "{ *out = read_imagef(in, sampler, (float2)(x, 0.5f)).x; }\n";
    return kiln_kernel(k, kiln_program(k, source, NULL), "probe");
}

/* Of an image whose two pixels have the reds 2 and 6. */
static float red_at(float x, const kiln_sampler_options *options)
{
    const float pixels[2][4] = {{2}, {6}};
    cl_mem image = IMAGE(.width = 2, .height = 1, .format = {0, CL_FLOAT}, .data = pixels,
                         .data_size = sizeof pixels, .access = CL_MEM_READ_ONLY);
    float red = -1;
    cl_mem out = kiln_array(k, &red, 1);
    kiln_run(k, probe_kernel(), kiln_1d(1), image, kiln_sampler_create(k, options), x, out);
    kiln_read(k, out, &red, sizeof red);
    assert_fine(k);
    return red;
}

static void kernel_samples_as_the_options_say(void **state)
{
    (void)state;
    assert_float_equal(red_at(0.9f, NULL), 2, 0);
    assert_float_equal(red_at(7, NULL), 6, 0);
    assert_float_equal(red_at(7, KILN_SAMPLER_OPTIONS(.addressing = CL_ADDRESS_CLAMP)), 0, 0);
    assert_float_equal(red_at(1, KILN_SAMPLER_OPTIONS(.filter = CL_FILTER_LINEAR)), 4, 0.05);
    assert_float_equal(
        red_at(1.2f, KILN_SAMPLER_OPTIONS(.normalized = true, .addressing = CL_ADDRESS_REPEAT)), 2,
        0);
}

static void launch_refuses_an_image_of_another_type(void **state)
{
    (void)state;
    cl_mem flat = IMAGE(.width = 2, .height = 2), deep = IMAGE(.width = 2, .height = 2, .depth = 2);
    cl_mem out = kiln_zeros(k, KILN_FLOAT, 1);
    cl_sampler sampler = kiln_sampler_create(k, NULL);
    kiln_run(k, probe_kernel(), kiln_1d(1), deep, sampler, 0.0f, out);
    assert_failed(k, CL_INVALID_ARG_VALUE, "'in' is image2d_t, but a 3D image was passed");
    kiln_run(k, probe_kernel(), kiln_1d(1), flat, sampler, 0.0f, flat);
    assert_failed(k, CL_INVALID_ARG_VALUE, "'out' is global float*, but a 2D image was passed");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        cmocka_unit_test(formats_have_names_and_sizes),
        KILN_TEST(listed_formats_make_images_with_the_driver_s_pixel_size),
        KILN_TEST(unsupported_format_names_itself_and_the_device),
        KILN_TEST(impossible_image_names_the_limit),
        KILN_TEST(sampler_s_invalid_modes_are_explained),
        KILN_TEST(kernel_samples_as_the_options_say),
        KILN_TEST(launch_refuses_an_image_of_another_type),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
