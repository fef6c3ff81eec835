/* Rectangles, compared with a plain loop. */
#include "memory/bytes.h"
#include "memory/strict_driver.h"

#include <stdlib.h>

#define ROOM (32 * ALIGNED)
#define TRIALS 300

static size_t place(const kiln_rectangle *rectangle, const kiln_layout *side, size_t index)
{
    const size_t *extent = rectangle->extent;
    size_t row = side->row_pitch ? side->row_pitch : extent[0];
    size_t slice = side->slice_pitch ? side->slice_pitch : row * extent[1];
    return side->origin[0] + index % extent[0] +
           (side->origin[1] + index / extent[0] % extent[1]) * row +
           (side->origin[2] + index / extent[0] / extent[1]) * slice;
}

static size_t bytes_in(const kiln_rectangle *rectangle)
{
    return rectangle->extent[0] * rectangle->extent[1] * rectangle->extent[2];
}

static size_t end_of(const kiln_rectangle *rectangle, const kiln_layout *side)
{
    return place(rectangle, side, bytes_in(rectangle) - 1) + 1;
}

static void copy_by_loop(unsigned char *to, const unsigned char *from,
                         const kiln_rectangle *rectangle)
{
    for (size_t i = 0; i < bytes_in(rectangle); i++)
        to[place(rectangle, &rectangle->to, i)] = from[place(rectangle, &rectangle->from, i)];
}

static bool overlaps(const kiln_rectangle *rectangle, size_t to_origin, size_t from_origin)
{
    bool is_read[2 * ROOM] = {false};
    for (size_t i = 0; i < bytes_in(rectangle); i++)
        is_read[from_origin + place(rectangle, &rectangle->from, i)] = true;
    for (size_t i = 0; i < bytes_in(rectangle); i++)
        if (is_read[to_origin + place(rectangle, &rectangle->to, i)])
            return true;
    return false;
}

static void choose_origin(uint64_t *seed, kiln_layout *side, const size_t extent[3], size_t unit)
{
    size_t row = side->row_pitch ? side->row_pitch : extent[0];
    side->origin[0] = unit * random_below(seed, side->row_pitch ? (row - extent[0]) / unit + 1 : 3);
    side->origin[1] =
        random_below(seed, side->slice_pitch ? side->slice_pitch / row - extent[1] + 1 : 3);
    side->origin[2] = random_below(seed, 3);
}

static kiln_layout random_layout(uint64_t *seed, const size_t extent[3], size_t unit)
{
    kiln_layout side = {0};
    if (random_below(seed, 4))
        side.row_pitch = extent[0] + unit * random_below(seed, 10);
    if (random_below(seed, 3))
        side.slice_pitch =
            (side.row_pitch ? side.row_pitch : extent[0]) * (extent[1] + random_below(seed, 8));
    choose_origin(seed, &side, extent, unit);
    return side;
}

/* It fits in ROOM, and all its numbers are multiples of `unit`. */
static kiln_rectangle random_rectangle(uint64_t *seed, size_t unit)
{
    kiln_rectangle rectangle = {.extent = {unit * (1 + random_below(seed, 9))}};
    rectangle.extent[1] = 1 + random_below(seed, 8);
    rectangle.extent[2] = 1 + random_below(seed, 4);
    rectangle.from = random_layout(seed, rectangle.extent, unit);
    rectangle.to = random_layout(seed, rectangle.extent, unit);
    return rectangle;
}

static size_t random_unit(uint64_t *seed)
{
    return (size_t)1 << random_below(seed, 5);
}

/* Of any access and kind. Backing memory has any alignment. */
static cl_mem random_buffer(uint64_t *seed, const unsigned char *contents, size_t size)
{
    kiln_buffer_options options = {.count = size, .copy_from = contents};
    static const cl_mem_flags of_kernels[] = {CL_MEM_READ_WRITE, CL_MEM_READ_ONLY,
                                              CL_MEM_WRITE_ONLY};
    static const cl_mem_flags of_host[] = {0, CL_MEM_HOST_READ_ONLY, CL_MEM_HOST_WRITE_ONLY,
                                           CL_MEM_HOST_NO_ACCESS};
    options.access = random_below(seed, 2) ? 0 : of_kernels[random_below(seed, 3)];
    options.host_access = of_host[random_below(seed, 4)];
    if (random_below(seed, 4) == 0) {
        char *storage = scratch_keep(malloc(size + 16));
        options.backed_by = memcpy(storage + random_unit(seed), contents, size);
        options.copy_from = NULL;
    }
    return kiln_buffer_create(k, &options);
}

static void choose_path(size_t trial)
{
    driver_is_strict = trial % 4 < 2;
    kiln_transfer_configure(k,
                            KILN_TRANSFER_OPTIONS(.copy_kernel = trial % 2 ? KILN_ON : KILN_OFF));
}

static void check_copies_between_buffers(void)
{
    uint64_t seed = 1;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        kiln_rectangle rectangle = random_rectangle(&seed, random_unit(&seed));
        size_t from_size = end_of(&rectangle, &rectangle.from);
        size_t to_size = end_of(&rectangle, &rectangle.to) + random_below(&seed, 2) * 64;
        unsigned char *source = random_bytes(&seed, from_size);
        unsigned char *expected = random_bytes(&seed, to_size);
        cl_mem from = random_buffer(&seed, source, from_size);
        cl_mem to = random_buffer(&seed, expected, to_size);
        choose_path(trial);
        kiln_rectangle_copy(k, to, from, &rectangle, NULL);
        copy_by_loop(expected, source, &rectangle);
        assert_holds(to, expected, to_size);
        kiln_release(k, from);
        kiln_release(k, to);
    }
}

static void check_copies_within_one_buffer(void)
{
    uint64_t seed = 2;
    size_t refused = 0;
    unsigned char *expected = random_bytes(&seed, ROOM + ALIGNED);
    cl_mem whole = kiln_array(k, expected, ROOM + ALIGNED);
    const cl_mem views[] = {whole, kiln_sub_buffer(k, whole, ALIGNED, ROOM),
                            kiln_sub_buffer(k, whole, 0, ROOM)};
    for (size_t trial = 0; trial < 4 * (size_t)TRIALS; trial++) {
        size_t unit = random_unit(&seed), to = random_below(&seed, 3),
               from = random_below(&seed, 3);
        size_t to_origin = to == 1 ? ALIGNED : 0, from_origin = from == 1 ? ALIGNED : 0;
        kiln_rectangle rectangle = random_rectangle(&seed, unit);
        rectangle.to = rectangle.from;
        choose_origin(&seed, &rectangle.to, rectangle.extent, unit);
        choose_path(trial);
        kiln_rectangle_copy(k, views[to], views[from], &rectangle, NULL);
        if (overlaps(&rectangle, to_origin, from_origin)) {
            assert_failed(k, CL_MEM_COPY_OVERLAP, "of one buffer overlap");
            refused++;
            continue;
        }
        copy_by_loop(expected + to_origin, expected + from_origin, &rectangle);
        assert_holds(whole, expected, ROOM + ALIGNED);
    }
    assert_in_range(refused, TRIALS / 2, 3 * TRIALS);
}

static void check_copies_between_halves(void)
{
    uint64_t seed = 3;
    unsigned char *expected = random_bytes(&seed, 2 * ROOM);
    cl_mem whole = kiln_array(k, expected, 2 * ROOM);
    const cl_mem halves[] = {kiln_sub_buffer(k, whole, 0, ROOM),
                             kiln_sub_buffer(k, whole, ROOM, ROOM)};
    for (size_t trial = 0; trial < TRIALS; trial++) {
        kiln_rectangle rectangle = random_rectangle(&seed, random_unit(&seed));
        size_t to = random_below(&seed, 2);
        choose_path(trial);
        kiln_rectangle_copy(k, halves[to], halves[!to], &rectangle, NULL);
        copy_by_loop(expected + to * ROOM, expected + !to * ROOM, &rectangle);
        assert_holds(whole, expected, 2 * ROOM);
    }
}

static void copies_match_a_loop_on_both_paths(void **state)
{
    (void)state;
    check_copies_between_buffers();
    check_copies_within_one_buffer();
    check_copies_between_halves();
    assert_true(strict_refusals > 0);
}

static void reads_and_writes_match_a_loop(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (size_t trial = 0; trial < TRIALS; trial++) {
        kiln_rectangle rectangle = random_rectangle(&seed, random_unit(&seed));
        size_t from_size = end_of(&rectangle, &rectangle.from);
        size_t to_size = end_of(&rectangle, &rectangle.to), origin = trial % 2 * ALIGNED;
        unsigned char *source = random_bytes(&seed, from_size);
        unsigned char *expected = random_bytes(&seed, to_size);
        unsigned char *back = memcpy(scratch_keep(malloc(to_size)), expected, to_size);
        cl_mem from =
            kiln_sub_buffer(k, kiln_zeros(k, KILN_UCHAR, origin + from_size), origin, from_size);
        cl_mem to =
            kiln_sub_buffer(k, kiln_zeros(k, KILN_UCHAR, origin + to_size), origin, to_size);
        choose_path(trial);
        kiln_write(k, from, source, from_size);
        kiln_write(k, to, expected, to_size);
        kiln_rectangle_read(k, from, back, to_size, &rectangle, NULL);
        kiln_rectangle_write(k, to, source, from_size, &rectangle, NULL);
        copy_by_loop(expected, source, &rectangle);
        assert_holds(to, expected, to_size);
        assert_memory_equal(back, expected, to_size);

        kiln_rectangle_read(k, from, back, to_size - 1, &rectangle, NULL);
        assert_failed(k, CL_INVALID_VALUE, "the host memory: ");
        kiln_rectangle_write(k, to, source, from_size - 1, &rectangle, NULL);
        assert_failed(k, CL_INVALID_VALUE, "the host memory: ");
    }
}

/* Copies 21,000 bytes behind a gate, on an out-of-order queue. Returns what kind of command did. */
static cl_command_type copy_behind_gate(cl_mem_flags destination_access)
{
    uint64_t seed = 5;
    const kiln_rectangle rectangle = {.extent = {7, 100, 30}, .from = {.row_pitch = 9}};
    unsigned char *source = random_bytes(&seed, ROOM), *expected = random_bytes(&seed, ROOM);
    cl_mem from = kiln_zeros(k, KILN_UCHAR, ROOM);
    cl_mem to = kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.count = ROOM, .copy_from = expected, .access = destination_access));
    cl_command_queue queue = out_of_order_queue();
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), written = NULL, copied = NULL;
    kiln_transfer_configure(k, KILN_TRANSFER_OPTIONS(.copy_kernel = KILN_ON));
    kiln_write_at(k, from, 0, source, ROOM,
                  KILN_ASYNC(KILN_AFTER(gate), .event = &written, .queue = queue));
    kiln_rectangle_copy(k, to, from, &rectangle,
                        KILN_ASYNC(KILN_AFTER(written), .event = &copied, .queue = queue));
    clSetUserEventStatus(gate, CL_COMPLETE);
    assert_fine(k);
    assert_int_equal(clWaitForEvents(1, &copied), CL_SUCCESS);
    copy_by_loop(expected, source, &rectangle);
    assert_holds(to, expected, ROOM);
    cl_command_type type = 0;
    clGetEventInfo(copied, CL_EVENT_COMMAND_TYPE, sizeof type, &type, NULL);
    clReleaseEvent(gate);
    clReleaseCommandQueue(queue);
    return type;
}

static void kernel_follows_the_wait_list_and_respects_access(void **state)
{
    (void)state;
    assert_int_equal(copy_behind_gate(CL_MEM_WRITE_ONLY), CL_COMMAND_NDRANGE_KERNEL);
    assert_int_equal(copy_behind_gate(CL_MEM_READ_ONLY), CL_COMMAND_COPY_BUFFER_RECT);
}

static void driver_copies_when_the_kernel_cannot_be_had(void **state)
{
    (void)state;
    kiln_register(k, "<kiln>/copy_kernel.cl", "takes the name");
    assert_int_equal(copy_behind_gate(CL_MEM_READ_WRITE), CL_COMMAND_COPY_BUFFER_RECT);
}

static void refusals_name_the_side_and_the_axis(void **state)
{
    (void)state;
    static const struct {
        kiln_rectangle rectangle;
        const char *message;
    } cases[] = {
        {{.extent = {4, 4}}, "the extent along z is 0"},
        {{.extent = {300, 1, 1}},
         "the source: 300 bytes from 0 along x end at byte 300, but it has 256"},
        {{.extent = {8, 2, 1}, .to = {.origin = {9}, .row_pitch = 16}},
         "the destination: 8 bytes from 9 along x pass the 16 that its row pitch"},
        {{.extent = {8, 2, 1}, .from = {.origin = {0, 3}, .slice_pitch = 32}},
         "the source: 2 rows from 3 along y pass the 4 that its slice pitch"},
        {{.extent = {8, 3, 1}, .to = {.row_pitch = 128}}, "the destination: 3 rows from 0 along y"},
        {{.extent = {8, 2, 2}, .to = {.origin = {0, 0, 15}}},
         "the destination: 2 slices from 15 along z"},
        {{.extent = {8, 2, 2}, .from = {.slice_pitch = 20}},
         "the source: the slice pitch 20 is not a multiple of the row pitch 8"},
        {{.extent = {2, 1, 1}, .from = {.origin = {SIZE_MAX}}},
         "the source: the offsets along x overflow"},
        {{.extent = {2, 3, 1}, .to = {.row_pitch = SIZE_MAX / 2 + 1}},
         "the destination: the offsets along y overflow"},
        {{.extent = {4, 1, 1}, .to = {.origin = {0, 0, SIZE_MAX / 4 + 1}}},
         "the destination: the offsets along z overflow"},
    };
    cl_mem from = kiln_zeros(k, KILN_INT, 64), to = kiln_zeros(k, KILN_INT, 64);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        kiln_rectangle_copy(k, to, from, &cases[i].rectangle, NULL);
        assert_failed(k, CL_INVALID_VALUE, cases[i].message);
    }
    kiln_rectangle_copy(k, to, from, NULL, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the rectangle is NULL");
    kiln_rectangle_copy(k, to, to, KILN_RECTANGLE(.extent = {4, 2, 1}, .to = {{8}, 16, 0}), NULL);
    assert_failed(k, CL_INVALID_VALUE, "their row pitches must be equal");
}

static void only_rows_that_are_copied_must_hold_whole_scalars(void **state)
{
    (void)state;
    int back[2] = {0};
    cl_mem buffer = kiln_array(k, ((int[]){1, 2, 3, 4, 5, 6}), 6);
    kiln_rectangle *rectangle =
        KILN_RECTANGLE(.extent = {4, 1, 2}, .from = {.row_pitch = 6, .slice_pitch = 12});
    assert_int_equal(kiln_rectangle_read(k, buffer, back, sizeof back, rectangle, NULL),
                     CL_SUCCESS);
    assert_memory_equal(back, ((int[]){1, 4}), sizeof back);
    rectangle->from.slice_pitch = 18;
    kiln_rectangle_read(k, buffer, back, sizeof back, rectangle, NULL);
    assert_failed(k, CL_INVALID_VALUE, "4 bytes at offset 18 would split");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(copies_match_a_loop_on_both_paths),
        KILN_TEST(reads_and_writes_match_a_loop),
        KILN_TEST(kernel_follows_the_wait_list_and_respects_access),
        KILN_TEST(driver_copies_when_the_kernel_cannot_be_had),
        KILN_TEST(refusals_name_the_side_and_the_axis),
        KILN_TEST(only_rows_that_are_copied_must_hold_whole_scalars),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
