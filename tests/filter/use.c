/* Using a filter: frame after frame, with new weights, and wrongly. */
#include "filter/samples.h"

#include <math.h>

#define SIDE ((size_t)7)
#define AREA (SIDE * SIDE)
#define SQUARE .type = KILN_FLOAT, .width = SIDE, .height = SIDE

static const float impulse[AREA] = {[AREA / 2] = 1};
static const float others[] = {2, 7, 1, 8, 2, 8, 1, 8, 2, 8, 4, 5, 9, 0, 4};

static size_t builds;
static bool has_no_memory;

STAND_IN cl_int clBuildProgram(cl_program program, cl_uint num_devices,
                               const cl_device_id *device_list, const char *options,
                               void (*pfn_notify)(cl_program, void *), void *user_data)
{
    builds++;
    return REAL(clBuildProgram)(program, num_devices, device_list, options, pfn_notify, user_data);
}

STAND_IN cl_mem clCreateBuffer(cl_context context, cl_mem_flags flags, size_t size, void *host_ptr,
                               cl_int *errcode_ret)
{
    if (!has_no_memory)
        return REAL(clCreateBuffer)(context, flags, size, host_ptr, errcode_ret);
    *errcode_ret = CL_MEM_OBJECT_ALLOCATION_FAILURE;
    return NULL;
}

/* The filtered impulse is the weights, turned half around. */
static void assert_response(const float *found, const float *weights, size_t width, size_t height)
{
    assert_fine(k);
    float wanted[AREA] = {0};
    for (size_t i = 0; i < width * height; i++)
        wanted[(SIDE / 2 + height / 2 - i / width) * SIDE + SIDE / 2 + width / 2 - i % width] =
            weights[i];
    for (size_t i = 0; i < AREA; i++)
        assert_true(fabsf(found[i] - wanted[i]) < 1e-5F);
}

static void assert_applies(kiln_filter *filter, const float *weights, size_t width, size_t height)
{
    float found[AREA] = {0};
    kiln_filter_apply(k, filter, KILN_FRAME(SQUARE, .from = impulse, .to = found), NULL);
    assert_response(found, weights, width, height);
}

static void new_weights_of_the_same_shape_cost_one_upload_and_no_build(void **state)
{
    (void)state;
    builds = 0;
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    assert_int_equal(builds, 0);
    assert_applies(filter, mixed, 3, 5);
    const float *const later[] = {others, product, mixed};
    for (size_t i = 0; i < COUNT_OF(later); i++) {
        kiln_profile_reset(k);
        kiln_filter_set(k, filter, WEIGHTS(later[i], 3, 5, .border = (kiln_border)(3 + i % 2)));
        const kiln_profile_row *const *rows = kiln_profile(k);
        assert_int_equal(rows[0]->count, 1);
        assert_in_range(rows[0]->bytes, 1, 2 * sizeof mixed);
        assert_null(rows[1]);
        assert_int_equal(kiln_filter_describe(k, filter)->is_separable, later[i] == product);
        assert_applies(filter, later[i], 3, 5);
    }
    assert_int_equal(builds, 1);
}

static void new_shape_with_the_same_count_is_not_taken_for_the_old(void **state)
{
    (void)state;
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    assert_applies(filter, mixed, 3, 5);
    kiln_filter_set(k, filter, WEIGHTS(mixed, 5, 3, ));
    assert_applies(filter, mixed, 5, 3);
    kiln_filter_set(k, filter, WEIGHTS(others, 3, 5, ));
    assert_applies(filter, others, 3, 5);
}

static void failed_set_leaves_the_filter_as_it_was(void **state)
{
    (void)state;
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    kiln_filter_set(k, filter, WEIGHTS(others, 5, 3, .has_anchor = true, .anchor_y = 3));
    assert_failed(k, CL_INVALID_VALUE, "outside the weights");
    assert_applies(filter, mixed, 3, 5);

    has_no_memory = true;
    kiln_filter_set(k, filter, KILN_FILTER_OPTIONS(.preset = "box:99"));
    has_no_memory = false;
    assert_int_equal(kiln_error_clear(k), CL_MEM_OBJECT_ALLOCATION_FAILURE);
    assert_memory_equal(kiln_filter_describe(k, filter)->weights, mixed, sizeof mixed);
    assert_applies(filter, mixed, 3, 5);
}

/* The frames are tall, so that each is still running when the next call comes. */
static void check_queued_frames(cl_command_queue second)
{
    const size_t height = 100000;
    cl_command_queue queues[] = {kiln_queue(k), second};
    const float *const weights[] = {mixed, others, product, mixed};
    cl_mem from = kiln_zeros(k, KILN_FLOAT, SIDE * height), to[COUNT_OF(weights)];
    size_t last = (height - SIDE) * SIDE * sizeof(float);
    kiln_write_at(k, from, last, impulse, sizeof impulse, NULL);
    for (size_t i = 0; i < COUNT_OF(to); i++)
        to[i] = kiln_zeros(k, KILN_FLOAT, SIDE * height);
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    kiln_wait(k);
    for (size_t i = 0; i < COUNT_OF(to); i++) {
        kiln_queue_activate(k, queues[(i + 1) % 2]);
        if (i == 2)
            kiln_filter_set(k, filter, KILN_FILTER_OPTIONS(.preset = "box:99"));
        kiln_filter_set(k, filter, WEIGHTS(weights[i], 3, 5, ));
        kiln_filter_apply(k, filter,
                          KILN_FRAME(.type = KILN_FLOAT, .width = SIDE, .height = height,
                                     .from_buffer = from, .to_buffer = to[i]),
                          KILN_ASYNC());
    }
    kiln_wait(k);
    for (size_t i = 0; i < COUNT_OF(to); i++) {
        float found[AREA] = {0};
        kiln_read_at(k, to[i], last, found, sizeof found, NULL);
        assert_response(found, weights[i], 3, 5);
    }
}

static void queued_frames_keep_the_weights_that_they_were_given(void **state)
{
    (void)state;
    check_queued_frames(kiln_queue(k));
}

static void filter_may_move_between_queues(void **state)
{
    (void)state;
    check_queued_frames(kiln_queue_create(k, NULL));
}

#define assert_refused(code, part, ...)                                                            \
    do {                                                                                           \
        kiln_filter_apply(k, filter, KILN_FRAME(__VA_ARGS__), NULL);                               \
        assert_failed(k, code, part);                                                              \
    } while (0)
#define HOSTS .from = impulse, .to = to

static void wrong_frames_are_refused_and_the_filter_lives_on(void **state)
{
    (void)state;
    const cl_int invalid = CL_INVALID_VALUE;
    float to[AREA] = {0};
    cl_mem buffer = kiln_zeros(k, KILN_FLOAT, AREA);
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, .strip_size = 128));
    assert_refused(CL_MEM_OBJECT_ALLOCATION_FAILURE, "room for 4 rows", SQUARE, HOSTS);
    kiln_filter_set(k, filter, WEIGHTS(mixed, 3, 5, .strip_size = 160));
    assert_refused(invalid, "the type must be", .type = KILN_INT, .width = 1, .height = 1, HOSTS);
    assert_refused(invalid, "to_type must be", SQUARE, HOSTS, .to_type = KILN_INT);
    assert_refused(invalid, "absolute must be", SQUARE, HOSTS, .absolute = (kiln_switch)3);
    assert_refused(invalid, "weight_by_alpha needs", SQUARE, HOSTS, .weight_by_alpha = KILN_ON);
    assert_refused(invalid, "5 channels", SQUARE, HOSTS, .channels = 5);
    assert_refused(invalid, "needs 2 or 4", SQUARE, HOSTS, .keeps_alpha = true);
    assert_refused(invalid, "a side's limit", .type = KILN_FLOAT, .width = SIZE_MAX, HOSTS);
    assert_refused(invalid, "one of from_array, from_buffer and from", SQUARE, .to = to);
    assert_refused(invalid, "one of to_array, to_buffer and to", SQUARE, HOSTS,
                   .to_buffer = buffer);
    assert_refused(invalid, "from_pitch is 24", SQUARE, HOSTS, .from_pitch = 24);
    assert_refused(invalid, "to_pitch is 30", SQUARE, HOSTS, .to_pitch = 30);
    assert_refused(invalid, "2^31", SQUARE, HOSTS, .to_pitch = (size_t)-28);
    assert_refused(invalid, "has 49 elements, but 55", SQUARE, .from = impulse, .to_buffer = buffer,
                   .to_pitch = 32);
    assert_refused(invalid, "holds int, not float", SQUARE, .to = to,
                   .from_buffer = kiln_zeros(k, KILN_INT, AREA));
    kiln_filter_apply(k, filter, NULL, NULL);
    assert_failed(k, invalid, "kiln_filter_apply");
    assert_int_equal(kiln_filter_apply(k, filter, KILN_FRAME(.type = KILN_FLOAT, .width = 9), NULL),
                     0);
    assert_memory_equal(to, (float[AREA]){0}, sizeof to);
    assert_applies(filter, mixed, 3, 5);
}

static void typed_arrays_must_fit_their_side(void **state)
{
    (void)state;
    const cl_int invalid = CL_INVALID_VALUE;
    float to[AREA] = {0};
    uint8_t bytes[AREA] = {0};
    uint16_t shorts[AREA] = {0};
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    assert_refused(invalid, "from_array points to ushort, but the type is float", SQUARE,
                   .from_array = KILN_INPUT(shorts), .to = to);
    assert_refused(invalid, "from_array points to uchar", SQUARE, .from_array = KILN_INPUT(bytes),
                   .to = to);
    assert_refused(invalid, "to_array points to uchar", SQUARE, .from = impulse,
                   .to_array = KILN_OUTPUT(bytes));
    assert_refused(invalid, "to_array points to float, but the type is ushort", SQUARE,
                   .from = impulse, .to_type = KILN_USHORT, .to_array = KILN_OUTPUT(to));
    assert_refused(invalid, "not both", SQUARE, HOSTS, .to_array = KILN_OUTPUT(to));
    kiln_filter_apply(
        k, filter,
        KILN_FRAME(SQUARE, .from_array = KILN_INPUT(impulse), .to_array = KILN_OUTPUT(to)), NULL);
    assert_response(to, mixed, 3, 5);
}

static void parts_of_one_buffer_are_refused_only_if_they_overlap(void **state)
{
    (void)state;
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    cl_mem whole = kiln_zeros(k, KILN_FLOAT, 2048), part = kiln_sub_buffer(k, whole, 4096, 4096);
    assert_refused(CL_MEM_COPY_OVERLAP, "overlap", SQUARE, .from_buffer = part, .to_buffer = part);
    assert_refused(CL_MEM_COPY_OVERLAP, "overlap", SQUARE, .from_buffer = whole, .from_pitch = 1024,
                   .to_buffer = part);
    float found[AREA] = {0};
    kiln_write(k, whole, impulse, sizeof impulse);
    kiln_filter_apply(k, filter, KILN_FRAME(SQUARE, .from_buffer = whole, .to_buffer = part), NULL);
    kiln_read(k, part, found, sizeof found);
    assert_response(found, mixed, 3, 5);
}

static void frame_takes_a_wait_list_a_queue_and_an_event(void **state)
{
    (void)state;
    float found[AREA];
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    cl_mem from = kiln_zeros(k, KILN_FLOAT, AREA), to = kiln_zeros(k, KILN_FLOAT, AREA);
    cl_command_queue active = kiln_queue(k), other = kiln_queue_create(k, NULL), used = NULL;
    const kiln_frame *frame = KILN_FRAME(SQUARE, .from_buffer = from, .to_buffer = to);
    kiln_filter_apply(k, filter, frame, KILN_BLOCKING(.queue = other));

    cl_event gate = kiln_user_event(k), done = NULL;
    kiln_filter_apply(k, filter, frame,
                      KILN_ASYNC(KILN_AFTER(gate), .event = &done, .queue = other));
    assert_ptr_equal(kiln_queue(k), active);
    assert_false(kiln_event_is_done(k, done));
    clGetEventInfo(done, CL_EVENT_COMMAND_QUEUE, sizeof used, &used, NULL);
    assert_ptr_equal(used, other);
    kiln_write(k, from, impulse, sizeof impulse);
    kiln_event_complete(k, gate);
    kiln_read_at(k, to, 0, found, sizeof found, KILN_BLOCKING(KILN_AFTER(done)));
    assert_response(found, mixed, 3, 5);

    kiln_filter_apply(k, filter, KILN_FRAME(SQUARE, .from = from, .to_buffer = to),
                      KILN_ASYNC(.event = &done, .queue = other));
    assert_null(done);
    assert_ptr_equal(kiln_queue(k), active);
    assert_failed(k, CL_INVALID_VALUE, "from is a buffer, but is given as host memory");
}

static void strangers_and_unordered_queues_are_refused(void **state)
{
    (void)state;
    float to[AREA];
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, ));
    kiln *other = kiln_open(NULL);
    assert_refused(CL_INVALID_CONTEXT, "from belongs to another context", SQUARE, .to = to,
                   .from_buffer = kiln_zeros(other, KILN_FLOAT, AREA));
    kiln_filter_apply(other, filter, KILN_FRAME(SQUARE, HOSTS), NULL);
    assert_failed(other, CL_INVALID_VALUE, "none of this kiln's");
    kiln_filter_set(other, filter, WEIGHTS(mixed, 3, 5, ));
    assert_failed(other, CL_INVALID_VALUE, "none of this kiln's");
    assert_null(kiln_filter_describe(other, filter));
    assert_failed(other, CL_INVALID_VALUE, "none of this kiln's");
    kiln_close(other);

    cl_command_queue usual = kiln_queue(k);
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    assert_refused(CL_INVALID_COMMAND_QUEUE, "must be in order", SQUARE, HOSTS);
    assert_null(kiln_filter_create(k, WEIGHTS(mixed, 3, 5, )));
    assert_failed(k, CL_INVALID_COMMAND_QUEUE, "must be in order");
    kiln_queue_activate(k, usual);
}

static void frame_in_strips_and_in_place_waits_for_what_fills_it(void **state)
{
    (void)state;
    float pixels[AREA] = {0};
    kiln_filter *filter = kiln_filter_create(k, WEIGHTS(mixed, 3, 5, .strip_size = 160));
    cl_mem source = kiln_array(k, impulse, AREA);
    cl_event gate = kiln_user_event(k), read = NULL;
    kiln_read_at(k, source, 0, pixels, sizeof pixels, KILN_ASYNC(KILN_AFTER(gate), .event = &read));
    pthread_t opener = complete_soon(gate);
    kiln_filter_apply(k, filter, KILN_FRAME(SQUARE, .from = pixels, .to = pixels),
                      KILN_ASYNC(KILN_AFTER(read)));
    pthread_join(opener, NULL);
    assert_response(pixels, mixed, 3, 5);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(new_weights_of_the_same_shape_cost_one_upload_and_no_build),
        GROUP_TEST(new_shape_with_the_same_count_is_not_taken_for_the_old),
        GROUP_TEST(failed_set_leaves_the_filter_as_it_was),
        GROUP_TEST(queued_frames_keep_the_weights_that_they_were_given),
        GROUP_TEST(filter_may_move_between_queues),
        GROUP_TEST(wrong_frames_are_refused_and_the_filter_lives_on),
        GROUP_TEST(typed_arrays_must_fit_their_side),
        GROUP_TEST(parts_of_one_buffer_are_refused_only_if_they_overlap),
        GROUP_TEST(frame_takes_a_wait_list_a_queue_and_an_event),
        GROUP_TEST(strangers_and_unordered_queues_are_refused),
        GROUP_TEST(frame_in_strips_and_in_place_waits_for_what_fills_it),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
