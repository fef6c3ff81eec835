/* Moving pixels: to and from the host, buffers and other images, and through mappings. */
#include "runtime/fixture.h"

#define IMAGE(...) kiln_image_create(k, KILN_IMAGE_OPTIONS(__VA_ARGS__))
#define SIDE 5

/* An image of four-byte pixels, and what a plain C loop says that it holds. */
struct model {
    cl_mem image;
    size_t extent[3];
    uint32_t pixels[SIDE * SIDE * SIDE];
};

struct trial {
    uint64_t seed;
    struct model model;
    kiln_image_area area; /* with zeros for some of what reaches the edge */
    size_t region[3], count;
    uint32_t plain[1024]; /* the other side of the transfer */
};

static void randomize(struct trial *trial, uint32_t *values, size_t count)
{
    for (size_t i = 0; i < count; i++)
        values[i] = (uint32_t)random_below(&trial->seed, UINT32_MAX);
}

static void prepare(struct trial *trial, size_t round)
{
    static const kiln_image_options shapes[] = {{.width = 5},
                                                {.width = 5, .height = 4},
                                                {.width = 5, .height = 4, .depth = 3},
                                                {.width = 5, .layers = 4},
                                                {.width = 5, .height = 4, .layers = 3}};
    *trial = (struct trial){.seed = round + 1, .count = 1};
    struct model *model = &trial->model;
    randomize(trial, model->pixels, COUNT_OF(model->pixels));
    randomize(trial, trial->plain, COUNT_OF(trial->plain));
    kiln_image_options options = shapes[round % COUNT_OF(shapes)];
    options.format.image_channel_data_type = CL_UNSIGNED_INT8;
    options.data = model->pixels;
    options.data_size = sizeof model->pixels;
    kiln_image_info info = {0};
    kiln_image_describe(k, model->image = kiln_image_create(k, &options), &info);
    assert_fine(k);
    for (size_t i = 0; i < 3; i++) {
        model->extent[i] = info.extent[i];
        trial->area.origin[i] = random_below(&trial->seed, info.extent[i]);
        size_t rest = info.extent[i] - trial->area.origin[i];
        trial->area.region[i] = random_below(&trial->seed, rest + 1);
        trial->count *= trial->region[i] = trial->area.region[i] ? trial->area.region[i] : rest;
    }
}

/* The byte of the region's pixel number `index`, in memory with these pitches. */
static size_t place_of(const struct trial *trial, size_t index, size_t row_pitch,
                       size_t slice_pitch)
{
    const size_t *region = trial->region;
    row_pitch = row_pitch ? row_pitch : 4 * region[0];
    slice_pitch = slice_pitch ? slice_pitch : row_pitch * region[1];
    return index % region[0] * 4 + index / region[0] % region[1] * row_pitch +
           index / region[0] / region[1] * slice_pitch;
}

static uint32_t *model_pixel(const struct trial *trial, struct model *model, const size_t *origin,
                             size_t index)
{
    size_t row = model->extent[0], slice = row * model->extent[1];
    return &model->pixels[origin[0] + origin[1] * row + origin[2] * slice +
                          place_of(trial, index, 4 * row, 4 * slice) / 4];
}

static uint32_t *image_pixel(struct trial *trial, size_t index)
{
    return model_pixel(trial, &trial->model, trial->area.origin, index);
}

static uint32_t *plain_pixel(struct trial *trial, size_t index)
{
    const kiln_image_area *area = &trial->area;
    size_t place = place_of(trial, index, area->row_pitch, area->slice_pitch);
    return &trial->plain[(area->offset + place) / 4];
}

static void assert_matches(const struct model *model)
{
    uint32_t pixels[COUNT_OF(model->pixels)];
    kiln_image_read(k, model->image, pixels, sizeof pixels, NULL, NULL);
    assert_fine(k);
    assert_memory_equal(pixels, model->pixels,
                        4 * model->extent[0] * model->extent[1] * model->extent[2]);
}

static void each_trial(void (*check)(struct trial *))
{
    for (size_t round = 0; round < 100; round++) {
        struct trial trial;
        prepare(&trial, round);
        check(&trial);
        assert_matches(&trial.model);
    }
}

static void check_read_and_write(struct trial *trial)
{
    kiln_image_area *area = &trial->area;
    size_t row_pitch = 4 * (trial->region[0] + random_below(&trial->seed, 3));
    area->offset = 4 * random_below(&trial->seed, 3);
    area->row_pitch = row_pitch == 4 * trial->region[0] ? 0 : row_pitch;
    area->slice_pitch = random_below(&trial->seed, 2) * row_pitch * (trial->region[1] + 1);
    size_t needed = 4 * (size_t)(plain_pixel(trial, trial->count - 1) + 1 - trial->plain);
    uint32_t host[COUNT_OF(trial->plain)];
    memcpy(host, trial->plain, sizeof host);
    kiln_image_read(k, trial->model.image, host, needed - 1, area, NULL);
    assert_failed(k, CL_INVALID_VALUE, text_of("need %zu bytes, but the host memory", needed));
    kiln_image_read(k, trial->model.image, host, needed, area, NULL);
    for (size_t i = 0; i < trial->count; i++)
        *plain_pixel(trial, i) = *image_pixel(trial, i);
    assert_memory_equal(host, trial->plain, sizeof host);

    randomize(trial, trial->plain, COUNT_OF(trial->plain));
    kiln_image_write(k, trial->model.image, trial->plain, needed, area, NULL);
    for (size_t i = 0; i < trial->count; i++)
        *image_pixel(trial, i) = *plain_pixel(trial, i);
}

static bool driver_can_copy(const struct trial *trial)
{
    cl_mem_object_type type = 0;
    clGetMemObjectInfo(trial->model.image, CL_MEM_TYPE, sizeof type, &type, NULL);
    if (type != CL_MEM_OBJECT_IMAGE1D_ARRAY || !strstr(kiln_device_list(k)[0]->vendor, "NVIDIA"))
        return true;
    static bool said;
    if (!said)
        print_message("skipped: copies of 1D image arrays, which NVIDIA's driver refuses\n");
    said = true;
    return false;
}

static void check_buffer_copies(struct trial *trial)
{
    if (!driver_can_copy(trial))
        return;
    trial->area.offset = 4 * random_below(&trial->seed, 3);
    size_t count = trial->count + trial->area.offset / 4;
    uint32_t back[COUNT_OF(trial->plain)];
    cl_mem buffer = kiln_array(k, trial->plain, count);
    kiln_image_to_buffer(k, buffer, trial->model.image, &trial->area, NULL);
    kiln_read(k, buffer, back, 4 * count);
    assert_fine(k);
    for (size_t i = 0; i < trial->count; i++)
        *plain_pixel(trial, i) = *image_pixel(trial, i);
    assert_memory_equal(back, trial->plain, 4 * count);

    randomize(trial, trial->plain, count);
    kiln_write(k, buffer, trial->plain, 4 * count);
    kiln_image_from_buffer(k, trial->model.image, buffer, &trial->area, NULL);
    for (size_t i = 0; i < trial->count; i++)
        *image_pixel(trial, i) = *plain_pixel(trial, i);
}

static void check_copy_and_fill(struct trial *trial)
{
    if (!driver_can_copy(trial))
        return;
    struct model other = {.extent = {SIDE, SIDE, SIDE}};
    other.image = IMAGE(.width = SIDE, .height = SIDE, .depth = SIDE, .data = other.pixels,
                        .data_size = sizeof other.pixels, .format = {0, CL_UNSIGNED_INT8});
    kiln_image_area area = trial->area;
    for (size_t i = 0; i < 3; i++)
        area.destination[i] = random_below(&trial->seed, SIDE - trial->region[i] + 1);
    kiln_image_copy(k, other.image, trial->model.image, &area, NULL);
    kiln_image_fill(k, trial->model.image, (double[]){1, 2, 3, 255}, &trial->area, NULL);
    for (size_t i = 0; i < trial->count; i++) {
        *model_pixel(trial, &other, area.destination, i) = *image_pixel(trial, i);
        memcpy(image_pixel(trial, i), "\1\2\3\377", 4);
    }
    assert_matches(&other);
}

static void check_mapping(struct trial *trial)
{
    const kiln_image_mapping *mapping =
        kiln_image_map(k, trial->model.image, 0, &trial->area, NULL);
    assert_fine(k);
    assert_memory_equal(mapping->region, trial->region, sizeof trial->region);
    for (size_t i = 0; i < trial->count; i++) {
        uint32_t *pixel = (uint32_t *)mapping->pixels +
                          place_of(trial, i, mapping->row_pitch, mapping->slice_pitch) / 4;
        assert_int_equal(*pixel, *image_pixel(trial, i));
        *pixel = *image_pixel(trial, i) = trial->plain[i];
    }
    kiln_image_unmap(k, mapping, NULL);
}

static void reads_and_writes_match_a_plain_loop(void **state)
{
    (void)state;
    each_trial(check_read_and_write);
}

static void buffer_copies_match_a_plain_loop(void **state)
{
    (void)state;
    each_trial(check_buffer_copies);
}

static void copies_and_fills_match_a_plain_loop(void **state)
{
    (void)state;
    each_trial(check_copy_and_fill);
}

static void mappings_match_a_plain_loop(void **state)
{
    (void)state;
    each_trial(check_mapping);
}

static void bad_area_names_the_side_and_axis(void **state)
{
    (void)state;
    char host[96];
    cl_mem image = IMAGE(.width = 4, .height = 3, .depth = 2);
    const struct {
        kiln_image_area area;
        const char *message;
    } cases[] = {
        {{.origin[2] = 2}, "origin 2 along z is outside the image, which has 2"},
        {{.origin[1] = 1, .region[1] = SIZE_MAX}, "from 1 along y pass the end of the image"},
        {{.row_pitch = 15}, "host memory's pitch along y is 15 bytes, but a row takes 16"},
        {{.slice_pitch = 32}, "pitch along z is 32 bytes, but a slice takes 48"},
        {{.row_pitch = SIZE_MAX / 2}, "overflows along y"},
        {{.offset = SIZE_MAX}, "overflows along x"},
        {{.row_pitch = 64}, "the host memory has 96 and ends along y"},
        {{.offset = 1}, "the host memory has 96 and ends along z"},
        {{.destination[0] = 1}, "destination is only for copies between images"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kiln_image_read(k, image, host, sizeof host, &cases[i].area, NULL);
        assert_failed(k, CL_INVALID_VALUE, cases[i].message);
    }
    kiln_image_write(k, image, NULL, sizeof host, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the host pointer is NULL");
    cl_mem buffer = kiln_zeros(k, KILN_UCHAR, 95);
    kiln_image_to_buffer(k, buffer, image, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "need 96 bytes, but the buffer has 95");
    kiln_image_from_buffer(k, image, buffer, KILN_IMAGE_AREA(.row_pitch = 16), NULL);
    assert_failed(k, CL_INVALID_VALUE, "pitches are only for host memory");
    kiln_image_from_buffer(k, buffer, image, NULL, NULL);
    assert_failed(k, CL_INVALID_MEM_OBJECT, "the image is a buffer");
    kiln_image_to_buffer(k, image, image, NULL, NULL);
    assert_failed(k, CL_INVALID_MEM_OBJECT, "the buffer is an image");
}

static void copy_checks_the_destination_format_and_overlap(void **state)
{
    (void)state;
    uint32_t pixels[] = {1, 2, 3, 4, 5, 6, 7, 8};
    cl_mem image = IMAGE(.width = 4, .height = 2, .data = pixels, .data_size = sizeof pixels);
    kiln_image_copy(k, IMAGE(.width = 4, .height = 1), image, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "along y pass the end of the destination, which has 1");
    kiln_image_copy(k, IMAGE(.width = 4, .height = 2, .format = {0, CL_FLOAT}), image, NULL, NULL);
    assert_failed(k, CL_IMAGE_FORMAT_MISMATCH, "the destination is CL_RGBA/CL_FLOAT");
    kiln_image_copy(k, image, image, KILN_IMAGE_AREA(.region[0] = 2, .destination[0] = 1), NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "overlap in one image");
    kiln_image_copy(k, image, image, KILN_IMAGE_AREA(.region[0] = 2, .destination[0] = 2), NULL);
    kiln_image_read(k, image, pixels, sizeof pixels, NULL, NULL);
    assert_memory_equal(pixels, ((uint32_t[]){1, 2, 1, 2, 5, 6, 5, 6}), sizeof pixels);
}

static void fill_converts_the_color_to_the_channels(void **state)
{
    (void)state;
    int16_t shorts[4] = {0};
    cl_mem image = IMAGE(.width = 1, .height = 1, .format = {0, CL_SIGNED_INT16});
    kiln_image_fill(k, image, (double[]){-32768, -1, 0, 32767}, NULL, NULL);
    kiln_image_read(k, image, shorts, sizeof shorts, NULL, NULL);
    assert_memory_equal(shorts, ((int16_t[]){-32768, -1, 0, 32767}), sizeof shorts);
    kiln_image_fill(k, image, (double[]){0, 32768, 0, 0}, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "from -32768 to 32767, but the color has 32768");
    kiln_image_fill(k, image, (double[]){0, 0, 0, 0.5}, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the color has 0.5");

    uint8_t bytes[4] = {0};
    image = IMAGE(.width = 1, .height = 1);
    kiln_image_fill(k, image, (double[]){1, 0, 0.2, 1}, NULL, NULL);
    kiln_image_read(k, image, bytes, sizeof bytes, NULL, NULL);
    assert_memory_equal(bytes, ((uint8_t[]){255, 0, 51, 255}), sizeof bytes);
}

static void asynchronous_commands_follow_their_events(void **state)
{
    (void)state;
    uint32_t pixel = 42, back = 0;
    cl_mem image = IMAGE(.width = 1, .height = 1);
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), written = NULL;
    kiln_image_write(k, image, &pixel, 4, NULL, KILN_ASYNC(KILN_AFTER(gate), .event = &written));
    cl_int progress = CL_COMPLETE;
    clGetEventInfo(written, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
    clSetUserEventStatus(gate, CL_COMPLETE);
    kiln_image_read(k, image, &back, 4, NULL, KILN_BLOCKING(KILN_AFTER(written)));
    clReleaseEvent(gate);
    assert_true(progress > CL_RUNNING);
    assert_int_equal(back, 42);
}

static void mappings_end_after_a_failure_and_at_close(void **state)
{
    (void)state;
    cl_mem image = IMAGE(.width = 1, .height = 1);
    const kiln_image_mapping *mapping = kiln_image_map(k, image, CL_MAP_WRITE, NULL, NULL);
    assert_int_equal(mappings_of(image), 1);
    cl_event never = kiln_user_event(k);
    kiln_check(k, "earlier", CL_OUT_OF_RESOURCES);
    kiln_image_unmap(k, mapping, KILN_ASYNC(KILN_AFTER(never)));
    assert_failed(k, CL_OUT_OF_RESOURCES, "earlier");
    assert_int_equal(mappings_of(image), 0);
    kiln_image_unmap(k, mapping, NULL);
    assert_failed(k, CL_INVALID_VALUE, "has ended it already");
    assert_null(kiln_image_map(k, image, CL_MAP_READ | CL_MAP_WRITE_INVALIDATE_REGION, NULL, NULL));
    assert_failed(k, CL_INVALID_VALUE, "CL_MAP_WRITE_INVALIDATE_REGION alone");

    kiln *sibling = kiln_sibling(k);
    *(uint32_t *)kiln_image_map(sibling, image, CL_MAP_WRITE, NULL, NULL)->pixels = 42;
    kiln_close(sibling);
    assert_int_equal(mappings_of(image), 0);
    mapping = kiln_image_map(k, image, CL_MAP_READ, NULL, NULL);
    kiln_release(k, image);
    assert_int_equal(*(uint32_t *)mapping->pixels, 42);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(reads_and_writes_match_a_plain_loop),
        KILN_TEST(buffer_copies_match_a_plain_loop),
        KILN_TEST(copies_and_fills_match_a_plain_loop),
        KILN_TEST(mappings_match_a_plain_loop),
        KILN_TEST(bad_area_names_the_side_and_axis),
        KILN_TEST(copy_checks_the_destination_format_and_overlap),
        KILN_TEST(fill_converts_the_color_to_the_channels),
        KILN_TEST(asynchronous_commands_follow_their_events),
        KILN_TEST(mappings_end_after_a_failure_and_at_close),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
