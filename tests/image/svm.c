/* Shared virtual memory. */
#include "runtime/fixture.h"

static void need(cl_device_svm_capabilities wanted)
{
    if (wanted & ~kiln_device_list(k)[0]->svm)
        skip_because("the device lacks this kind of shared virtual memory");
}

static int *allocate_ints(size_t count)
{
    need(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    int *values = kiln_svm_alloc(k, int, count, NULL);
    assert_int_equal(kiln_svm_fill(k, values, &(int){0}, count, NULL), CL_SUCCESS);
    return values;
}

static cl_kernel answer_kernel(kiln *owner)
{
    return kiln_kernel(owner, kiln_program(owner, answer_source, "-DVALUE=42"), "answer");
}

static void commands_and_kernels_take_interior_pointers(void **state)
{
    (void)state;
    int *values = allocate_ints(6), back[6] = {0};
    kiln_svm_fill(k, values + 1, &(int){-70000}, 2, NULL);
    kiln_run(k, answer_kernel(k), kiln_1d(1), kiln_svm(values + 3));
    kiln_svm_copy(k, values + 4, values + 2, 2, NULL);
    assert_int_equal(kiln_svm_map(k, values + 4, 0, 0, NULL), CL_SUCCESS);
    values[5]++;
    kiln_svm_unmap(k, values + 4, NULL);
    kiln_svm_copy(k, back, values, 6, NULL);
    assert_memory_equal(back, ((int[]){0, -70000, -70000, 42, -70000, 43}), sizeof back);
    kiln_run(k, answer_kernel(k), kiln_1d(1), kiln_svm((float *)values));
    assert_failed(k, CL_INVALID_ARG_VALUE, "but an SVM pointer to float was passed");
}

static void fine_grain_needs_no_mapping(void **state)
{
    (void)state;
    need(CL_DEVICE_SVM_FINE_GRAIN_BUFFER | CL_DEVICE_SVM_ATOMICS);
    int *plain = kiln_svm_alloc(k, int, 1, KILN_SVM_OPTIONS(.fine_grain = true));
    int *atomic = kiln_svm_alloc(k, int, 1, KILN_SVM_OPTIONS(.atomics = true));
    kiln_run(k, answer_kernel(k), kiln_1d(1), kiln_svm(plain));
    kiln_run(k, answer_kernel(k), kiln_1d(1), kiln_svm(atomic));
    assert_int_equal(kiln_wait(k), CL_SUCCESS);
    assert_int_equal(*plain + *atomic, 84);
}

static void allocations_are_aligned_and_their_sizes_checked(void **state)
{
    (void)state;
    need(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    for (size_t alignment = 1; alignment <= 65536; alignment *= 4) {
        char *bytes = kiln_svm_alloc(k, char, 300, KILN_SVM_OPTIONS(.alignment = alignment));
        assert_int_equal((uintptr_t)bytes % (alignment > 128 ? alignment : 128), 0);
        assert_int_equal(kiln_svm_fill(k, bytes, "x", 300, NULL), CL_SUCCESS);
    }
    assert_null(kiln_svm_alloc(k, int, 1, KILN_SVM_OPTIONS(.alignment = 48)));
    assert_failed(k, CL_INVALID_VALUE, "48 is not a power of two");
    assert_null(kiln_svm_alloc(k, int, SIZE_MAX / 4 + 2, NULL));
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "allows in one allocation");
    assert_null(kiln_svm_alloc(k, char, SIZE_MAX, NULL));
    assert_failed(k, CL_INVALID_BUFFER_SIZE, kiln_device_list(k)[0]->name);
}

static void ranges_outside_the_allocation_are_refused(void **state)
{
    (void)state;
    int *values = allocate_ints(32), host[32] = {0};
    kiln_svm_copy(k, host, values + 30, 3, NULL);
    assert_failed(k, CL_INVALID_VALUE, "source is at byte 120 of an allocation of 128, so 12");
    kiln_svm_copy(k, values + 32, host, 1, NULL);
    assert_failed(k, CL_INVALID_VALUE, "destination is at byte 128");
    kiln_svm_copy(k, values, host, SIZE_MAX / 4 + 2, NULL);
    assert_failed(k, CL_INVALID_VALUE, "overflows");
    kiln_svm_copy(k, values + 1, values, 3, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "overlap by 8 bytes");
    kiln_svm_copy(k, values, (int *)NULL, 1, NULL);
    assert_failed(k, CL_INVALID_VALUE, "the source is NULL");
    kiln_svm_map(k, values + 1, 32, CL_MAP_READ, NULL);
    assert_failed(k, CL_INVALID_VALUE, "128 bytes do not fit");
    kiln_svm_fill(k, host, &(int){1}, 1, NULL);
    assert_failed(k, CL_INVALID_VALUE, "not into memory from kiln_svm_alloc");
    kiln_release(k, values + 1);
    assert_failed(k, CL_INVALID_VALUE, "did not create");
    kiln_svm_declare(k, answer_kernel(k), (const void *[]){values, NULL}, 2);
    assert_failed(k, CL_INVALID_VALUE, "pointers[1] is NULL");

    kiln *sibling = kiln_sibling(k), *stranger = kiln_open(NULL);
    kiln_svm_fill(sibling, values + 31, &(int){1}, 2, NULL);
    assert_failed(sibling, CL_INVALID_VALUE, "8 bytes do not fit");
    kiln_svm_fill(stranger, values, &(int){1}, 1, NULL);
    assert_failed(stranger, CL_INVALID_CONTEXT, "belongs to another context");
    kiln_close(sibling);
    kiln_close(stranger);

    kiln_release(k, values);
    kiln_svm_map(k, values, 1, 0, NULL);
    assert_failed(k, CL_INVALID_VALUE, "has been freed");
}

static void struct_fills_if_its_bytes_repeat(void **state)
{
    (void)state;
    struct point {
        int x, y, z;
    } *points = (struct point *)allocate_ints(9);
    int back[9];
    kiln_svm_fill(k, points + 1, (&(struct point){7, 7, 7}), 1, NULL);
    kiln_svm_copy(k, back, (int *)points, 9, NULL);
    assert_memory_equal(back, ((int[]){0, 0, 0, 7, 7, 7, 0, 0, 0}), sizeof back);
    kiln_svm_fill(k, points, (&(struct point){1, 2, 3}), 3, NULL);
    assert_failed(k, CL_INVALID_VALUE, "value of 12 bytes");
}

static void unmap_runs_after_a_failure(void **state)
{
    (void)state;
    int *values = allocate_ints(2), back = 0;
    assert_int_equal(kiln_svm_map(k, values, 2, CL_MAP_WRITE, NULL), CL_SUCCESS);
    values[1] = 42;
    cl_event never = kiln_user_event(k);
    kiln_svm_unmap(k, values + 1, NULL);
    kiln_svm_unmap(k, values, KILN_ASYNC(KILN_AFTER(never)));
    assert_failed(k, CL_INVALID_VALUE, "no mapping starts at that pointer");
    kiln_svm_unmap(k, values, NULL);
    assert_failed(k, CL_INVALID_VALUE, "no mapping starts at that pointer");
    kiln_svm_copy(k, &back, values + 1, 1, NULL);
    assert_int_equal(back, 42);
    kiln_svm_map(k, values, 0, CL_MAP_READ, NULL);
    assert_int_equal(kiln_release(k, values), CL_SUCCESS);
}

/* Frees `values`, after a failure, while `gate` holds back the work that `done` follows. */
static void assert_free_waits(int *values, cl_event gate, cl_event done)
{
    pthread_t opener = complete_soon(gate);
    kiln_check(k, "earlier", CL_OUT_OF_RESOURCES);
    kiln_release(k, values);
    cl_int progress = CL_QUEUED;
    clGetEventInfo(done, CL_EVENT_COMMAND_EXECUTION_STATUS, sizeof progress, &progress, NULL);
    pthread_join(opener, NULL);
    clReleaseEvent(gate);
    assert_failed(k, CL_OUT_OF_RESOURCES, "earlier");
    assert_int_equal(progress, CL_COMPLETE);
}

static void free_waits_for_a_copy_on_a_foreign_queue(void **state)
{
    (void)state;
    int *values = allocate_ints(1), *copy = allocate_ints(1), back = 0;
    kiln_svm_fill(k, values, &(int){42}, 1, NULL);
    cl_command_queue queue = clCreateCommandQueue(kiln_context(k), kiln_device(k), 0, NULL);
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), done = NULL;
    kiln_svm_copy(k, copy, values, 1, KILN_ASYNC(KILN_AFTER(gate), .event = &done, .queue = queue));
    assert_free_waits(values, gate, done);
    clReleaseCommandQueue(queue);
    kiln_svm_copy(k, &back, copy, 1, NULL);
    assert_int_equal(back, 42);
}

static void assert_free_waits_for_a_launch(kiln *launcher, cl_command_queue queue)
{
    int *values = allocate_ints(1);
    cl_event gate = clCreateUserEvent(kiln_context(k), NULL), done = NULL;
    kiln_run_when(launcher, KILN_ASYNC(KILN_AFTER(gate), .event = &done, .queue = queue),
                  answer_kernel(launcher), kiln_1d(1), kiln_svm(values));
    assert_fine(launcher);
    assert_free_waits(values, gate, done);
}

static void free_waits_for_launches_on_other_queues(void **state)
{
    (void)state;
    assert_free_waits_for_a_launch(k, kiln_queue_create(k, NULL));
    kiln *sibling = kiln_sibling(k);
    assert_free_waits_for_a_launch(sibling, NULL);
    kiln_close(sibling);
}

static void close_ends_mappings_that_never_started(void **state)
{
    (void)state;
    need(CL_DEVICE_SVM_COARSE_GRAIN_BUFFER);
    kiln *sibling = kiln_sibling(k);
    int *values = kiln_svm_alloc(sibling, int, 1, NULL);
    cl_mem image = kiln_image_create(sibling, KILN_IMAGE_OPTIONS(.width = 1, .height = 1));
    kiln_svm_map(sibling, values, 1, 0, KILN_ASYNC(KILN_AFTER(kiln_user_event(sibling))));
    kiln_image_map(sibling, image, 0, NULL, KILN_ASYNC(KILN_AFTER(kiln_user_event(sibling))));
    assert_fine(sibling);
    kiln_close(sibling);
    kiln_svm_unmap(k, values, NULL);
    assert_failed(k, CL_INVALID_VALUE, "no mapping starts at that pointer");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        KILN_TEST(commands_and_kernels_take_interior_pointers),
        KILN_TEST(fine_grain_needs_no_mapping),
        KILN_TEST(allocations_are_aligned_and_their_sizes_checked),
        KILN_TEST(ranges_outside_the_allocation_are_refused),
        KILN_TEST(struct_fills_if_its_bytes_repeat),
        KILN_TEST(unmap_runs_after_a_failure),
        KILN_TEST(free_waits_for_a_copy_on_a_foreign_queue),
        KILN_TEST(free_waits_for_launches_on_other_queues),
        KILN_TEST(close_ends_mappings_that_never_started),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
