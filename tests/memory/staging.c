/* Transfers through pinned memory, forced at small sizes. */
#include "memory/bytes.h"

#include <signal.h>
#include <stdatomic.h>
#include <unistd.h>

#define SIZE (20 * ALIGNED)

static atomic_size_t writes, failing_write, exposed_threads;

/* Stands in front of the loader's, to see the pieces and to fail one. */
STAND_IN cl_int clEnqueueWriteBuffer(cl_command_queue command_queue, cl_mem buffer,
                                     cl_bool blocking_write, size_t offset, size_t size,
                                     const void *ptr, cl_uint num_events_in_wait_list,
                                     const cl_event *event_wait_list, cl_event *event)
{
    sigset_t blocked;
    pthread_sigmask(SIG_BLOCK, NULL, &blocked);
    exposed_threads += gettid() != getpid() && !sigismember(&blocked, SIGINT);
    if (++writes == failing_write)
        return CL_OUT_OF_RESOURCES;
    return REAL(clEnqueueWriteBuffer)(command_queue, buffer, blocking_write, offset, size, ptr,
                                      num_events_in_wait_list, event_wait_list, event);
}

static void force_staging(size_t threads, size_t piece_size)
{
    kiln_transfer_configure(
        k, KILN_TRANSFER_OPTIONS(.staging = KILN_ON, .threads = threads, .piece_size = piece_size));
    writes = failing_write = 0;
}

static void any_range_arrives_whole_and_alone(void **state)
{
    (void)state;
    uint64_t seed = 1;
    unsigned char *expected = random_bytes(&seed, ALIGNED + SIZE);
    cl_mem whole = kiln_array(k, expected, ALIGNED + SIZE);
    cl_mem part = kiln_sub_buffer(k, whole, ALIGNED, SIZE);
    cl_command_queue queues[] = {kiln_queue(k), out_of_order_queue()};
    for (size_t trial = 0; trial < 100; trial++) {
        size_t offset = random_below(&seed, SIZE), size = 1 + random_below(&seed, SIZE - offset);
        size_t piece_size = 300 + random_below(&seed, 3000);
        const kiln_when when = {.queue = queues[trial % 2]};
        unsigned char *data = random_bytes(&seed, size + 1) + 1;
        force_staging(1 + random_below(&seed, 8), piece_size);
        kiln_write_at(k, part, offset, data, size, &when);
        assert_int_equal(writes, 1 + (size + piece_size - 1) / piece_size);
        memcpy(expected + ALIGNED + offset, data, size);
        assert_holds(whole, expected, ALIGNED + SIZE);

        unsigned char *back = random_bytes(&seed, size + 2), edges[] = {back[0], back[size + 1]};
        kiln_read_at(k, part, offset, back + 1, size, &when);
        assert_memory_equal(back + 1, data, size);
        assert_true(back[0] == edges[0] && back[size + 1] == edges[1]);
    }
    assert_int_equal(exposed_threads, 0);
    clReleaseCommandQueue(queues[1]);
}

/* The write takes its bytes from where a read that is still waiting will put them. */
static void relay_through_host(cl_command_queue queue, size_t after_count)
{
    uint64_t seed = 2;
    unsigned char *data = random_bytes(&seed, SIZE), *relay = random_bytes(&seed, SIZE);
    cl_mem from = kiln_array(k, data, SIZE), to = kiln_zeros(k, KILN_UCHAR, SIZE);
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), read = NULL;
    kiln_read_at(k, from, 0, relay, SIZE,
                 KILN_ASYNC(KILN_AFTER(gate), .event = &read, .queue = queue));
    pthread_t opener = complete_soon(gate);
    kiln_write_at(k, to, 0, relay, SIZE,
                  KILN_BLOCKING(.after = &read, .after_count = after_count, .queue = queue));
    pthread_join(opener, NULL);
    assert_holds(to, data, SIZE);
    clReleaseEvent(gate);
}

static void write_waits_for_work_that_fills_its_memory(void **state)
{
    (void)state;
    force_staging(2, ALIGNED);
    cl_command_queue queue = out_of_order_queue();
    relay_through_host(queue, 1);
    relay_through_host(kiln_queue(k), 0);
    assert_int_equal(writes, 2 * (1 + SIZE / ALIGNED));
    clReleaseCommandQueue(queue);
}

static void failed_piece_fails_the_call_and_no_later_one(void **state)
{
    (void)state;
    uint64_t seed = 3;
    unsigned char *data = random_bytes(&seed, SIZE);
    cl_mem buffer = kiln_zeros(k, KILN_UCHAR, SIZE);
    force_staging(3, ALIGNED);
    failing_write = 7;
    kiln_write(k, buffer, data, SIZE);
    assert_failed(k, CL_OUT_OF_RESOURCES, "kiln_write: clEnqueueWriteBuffer");
    kiln_write(k, buffer, data, SIZE);
    assert_holds(buffer, data, SIZE);
}

static void pinned_memory_and_commands_with_events_go_to_the_driver(void **state)
{
    (void)state;
    uint64_t seed = 4;
    unsigned char *data = random_bytes(&seed, SIZE);
    cl_mem buffer = kiln_zeros(k, KILN_UCHAR, SIZE);
    cl_mem pinned = kiln_buffer_create(
        k, KILN_BUFFER_OPTIONS(.count = SIZE, .copy_from = data, .pinned = true));
    cl_event event = NULL;
    force_staging(2, ALIGNED);
    kiln_write_at(k, buffer, 0, data, SIZE, KILN_ASYNC());
    kiln_write_at(k, buffer, 0, data, SIZE, KILN_BLOCKING(.event = &event));
    kiln_write(k, buffer, kiln_map(k, pinned, 0, SIZE, CL_MAP_READ, NULL), SIZE);
    assert_int_equal(writes, 3);
    assert_non_null(event);
    assert_holds(buffer, data, SIZE);
}

static void default_plan_moves_an_odd_large_size(void **state)
{
    (void)state;
    uint64_t seed = 5;
    const size_t size = ((size_t)17 << 20) + 3;
    unsigned char *data = random_bytes(&seed, size), *back = random_bytes(&seed, size);
    cl_mem buffer = kiln_zeros(k, KILN_UCHAR, size);
    force_staging(0, 0);
    kiln_write(k, buffer, data, size);
    kiln_read(k, buffer, back, size);
    assert_int_equal(writes, 1 + 18);
    assert_int_equal(memcmp(back, data, size), 0);
    force_staging(9, 0);
    assert_failed(k, CL_INVALID_VALUE, "at most 8 threads");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(any_range_arrives_whole_and_alone),
        KILN_TEST(write_waits_for_work_that_fills_its_memory),
        KILN_TEST(failed_piece_fails_the_call_and_no_later_one),
        KILN_TEST(pinned_memory_and_commands_with_events_go_to_the_driver),
        KILN_TEST(default_plan_moves_an_odd_large_size),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
