/* Tests that use every public macro, in what C11 and C++17 have in common. macros.c and in_cpp.cpp
 * each compile and run them. */
#ifndef TESTS_INTERFACE_BOTH_LANGUAGES_H
#define TESTS_INTERFACE_BOTH_LANGUAGES_H

#include <kiln/gl.h>
#include <kiln/kiln.h>

struct pair {
    cl_int first, second;
};

static cl_kernel kernel_named(const char *name)
{
    static const char source[] =
        "struct pair { int first, second; };\n"
        "kernel void add(global float *out, float a, uchar b, long c, float4 d, struct pair e,\n"
        "                local float *room, global int *none) {\n"
        "    *room = a + b + c + d.w + e.second + !none;\n"
        "    *out += *room;\n"
        "}\n"
        "kernel void one(float a) {}\n";
    return kiln_kernel(k, kiln_program_create(k, KILN_PROGRAM_OPTIONS(.source = source)), name);
}

static void arguments_of_each_kind_reach_the_kernel(void **state)
{
    (void)state;
    float sum = 0;
    cl_uchar byte = 2;
    const cl_long wide = 4;
    cl_float4 vector = {{0, 0, 0, 8}};
    struct pair pair = {0, 16};
    cl_mem out = kiln_array(k, &sum, 1);
    kiln_run(k, kernel_named("add"), kiln_1d(1), out, 0.5f, byte, wide, vector, kiln_struct(pair),
             kiln_local(KILN_FLOAT, 1), kiln_null());
    kiln_read(k, out, &sum, sizeof sum);
    assert_fine(k);
    assert_true(sum == 31.5f);

    cl_event gate = kiln_user_event(k), open = kiln_user_event(k), done = NULL;
    kiln_event_complete(k, open);
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(open, gate), .event = &done), kernel_named("add"),
                  kiln_1d(1), out, 1.5f, 2, 4u, vector, kiln_struct(pair),
                  kiln_local(KILN_FLOAT, 1), kiln_null());
    assert_false(kiln_event_is_done(k, done));
    kiln_event_complete(k, gate);
    kiln_read_at(k, out, 0, &sum, sizeof sum, KILN_BLOCKING(KILN_AFTER(done)));
    assert_true(sum == 64);
}

static void wrong_arguments_are_refused_and_not_converted(void **state)
{
    (void)state;
    cl_kernel one = kernel_named("one");
    kiln_run(k, one, kiln_1d(1), 2);
    assert_failed(k, CL_INVALID_ARG_VALUE, "one: argument 1 'a' is float, but int was passed");
    kiln_run(k, one, kiln_1d(1), 2.0);
    assert_failed(k, CL_INVALID_ARG_VALUE, "but double was passed");
    kiln_run(k, one, kiln_1d(1), kiln_zeros(k, KILN_INT, 1));
    assert_failed(k, CL_INVALID_ARG_VALUE, "but a buffer of int was passed");
    kiln_run(k, one, kiln_1d(1), kiln_sampler_create(k, KILN_SAMPLER_OPTIONS(.normalized = true)));
    assert_failed(k, CL_INVALID_ARG_VALUE, "but a sampler was passed");
    kiln_run(k, one, kiln_1d(1));
    assert_failed(k, CL_INVALID_KERNEL_ARGS, "but 0 were passed");
}

static void kept_arguments_refer_to_vectors_with_their_type(void **state)
{
    (void)state;
    cl_float4 vector = {{0, 0, 0, 8}};
    struct pair pair = {0, 0};
    assert_ptr_equal(kiln_struct(vector).value.pointer, &vector);
    assert_int_equal(kiln_struct(vector).type, KILN_VECTOR(KILN_FLOAT, 4));
    assert_int_equal(kiln_struct(pair).type, KILN_UNTYPED);
    assert_int_equal(kiln_struct(pair.first).type, KILN_UNTYPED);
}

static void operands_are_evaluated_once(void **state)
{
    (void)state;
    float values[] = {1, 2, 3};
    const float *next = values;
    /* NOLINTBEGIN(bugprone-macro-repeated-side-effects): that they are not is the point. */
    assert_int_equal(KILN_ARGUMENT(*next++).type, KILN_FLOAT);
    cl_mem buffer = kiln_array(k, next++, 1);
    /* NOLINTEND(bugprone-macro-repeated-side-effects) */
    assert_ptr_equal(next, values + 2);
    kiln_read(k, buffer, values, sizeof *values);
    assert_true(values[0] == 2);
}

static void pointers_tell_their_type(void **state)
{
    const cl_ushort8 *vectors = NULL;
    struct pair pairs[1];
    double numbers[2];
    assert_int_equal(KILN_TYPE_OF(vectors), KILN_VECTOR(KILN_USHORT, 8));
    assert_int_equal(KILN_TYPE_OF(numbers), KILN_DOUBLE);
    float grid[2][2] = {{0}};
    assert_int_equal(KILN_TYPE_OF(&numbers), KILN_DOUBLE);
    assert_int_equal(KILN_TYPE_OF(grid), KILN_FLOAT);
    assert_null(kiln_array(k, grid, 2));
    assert_failed(k, CL_INVALID_VALUE, "of a 2D array, pass the first row");
    assert_int_equal(KILN_TYPE_OF(pairs), KILN_UNTYPED);
    assert_int_equal(KILN_TYPE_OF(*state), KILN_UNTYPED);
    assert_int_equal(KILN_TYPE_OF(NULL), KILN_UNTYPED);
    assert_int_equal(kiln_svm(numbers).type, KILN_DOUBLE);
    kiln_write(k, kiln_zeros(k, KILN_LONG, 2), numbers, sizeof numbers);
    assert_failed(k, CL_INVALID_VALUE, "double");
}

static void buffers_and_vectors_move_their_elements(void **state)
{
    (void)state;
    const int seven = 7, two[] = {1, 2}, wanted[] = {1, 7, 1, 2};
    int got[4] = {0};
    cl_mem buffer = kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_INT, .count = 4));
    kiln_fill(k, buffer, 0, &seven, sizeof got, KILN_ASYNC());
    kiln_write_at(k, buffer, sizeof two, two, sizeof two, NULL);
    kiln_rectangle_write(k, buffer, two, sizeof two, KILN_RECTANGLE(.extent = {4, 1, 1}), NULL);
    kiln_rectangle_read(k, buffer, got, sizeof got, KILN_RECTANGLE(.extent = {8, 2, 1}), NULL);
    assert_memory_equal(got, wanted, sizeof wanted);

    memset(got, 0, sizeof got);
    kiln_vector *vector = kiln_vector_from(k, two, 2);
    kiln_vector_append(k, vector, two, 2, NULL);
    kiln_vector_write(k, vector, 1, &seven, 1, NULL);
    kiln_vector_read(k, vector, 0, got, 4, NULL);
    assert_memory_equal(got, wanted, sizeof wanted);
}

static void variables_get_their_names_and_types(void **state)
{
    (void)state;
    const float a = 2;
    cl_mem y = kiln_zeros(k, KILN_INT, 2);
    float total = 0;
    kiln_transform(k, "y = b", KILN_VARIABLES(a, y, a), NULL);
    assert_failed(k, CL_INVALID_VALUE, "two variables are called a");
    kiln_transform(k, "y = b", KILN_NAMED("int b, y", a, y), NULL);
    assert_failed(k, CL_INVALID_VALUE, "b holds float, not int");
    kiln_reduce(k, y, &total, NULL);
    assert_failed(k, CL_INVALID_VALUE, "result holds float, but x holds int");
}

static void shared_memory_moves_its_elements(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->svm)
        skip_because("the device has no shared virtual memory");
    const int seven = 7, one = 1, wanted[] = {1, 7};
    int *shared = kiln_svm_alloc(k, int, 2, KILN_SVM_OPTIONS(.alignment = 256));
    kiln_svm_fill(k, shared, &seven, 2, NULL);
    kiln_svm_copy(k, shared, &one, 1, NULL);
    assert_int_equal(kiln_svm_map(k, shared, 2, CL_MAP_READ, NULL), CL_SUCCESS);
    assert_memory_equal(shared, wanted, sizeof wanted);
    kiln_svm_unmap(k, shared, NULL);
}

static void range_that_splits_a_scalar_is_refused(void **state)
{
    (void)state;
    float values[8] = {0};
    cl_mem first = kiln_array(k, values, 8), second = kiln_array(k, values, 8);
    kiln_read(k, first, values, 3);
    assert_failed(k, CL_INVALID_VALUE, "3 bytes at offset 0 would split a float of the buffer");
    kiln_write_at(k, first, 1, values, 4, NULL);
    assert_failed(k, CL_INVALID_VALUE, "count bytes, not elements");
    kiln_copy(k, first, 2, second, 0, 4, NULL);
    assert_failed(k, CL_INVALID_VALUE, "would split a float of the destination");
    kiln_rectangle_read(k, first, values, sizeof values, KILN_RECTANGLE(.extent = {2, 2, 1}), NULL);
    assert_failed(k, CL_INVALID_VALUE, "would split a float");
    kiln_rectangle_copy(k, first, second, KILN_RECTANGLE(.extent = {4, 2, 1}, .from = {{0}, 6, 0}),
                        NULL);
    assert_failed(k, CL_INVALID_VALUE, "4 bytes at offset 6 would split a float of the source");
    assert_int_equal(kiln_read_at(k, first, 1, (char *)values, 3, NULL), CL_SUCCESS);
}

static void shifted_range_starts_at_its_offset(void **state)
{
    (void)state;
    kiln_range range = kiln_shifted(kiln_3d(4, 5, 6), kiln_2d(0, 7));
    const size_t wanted[] = {0, 7, 0};
    assert_memory_equal(range.offset, wanted, sizeof wanted);
    assert_int_equal(range.global[1], 5);
}

static void raw_call_is_checked_and_is_skipped_after_a_failure(void **state)
{
    (void)state;
    int calls = 0;
    assert_int_equal(KILN_TRY(k, calls++), CL_SUCCESS);
    assert_int_equal(KILN_TRY(k, calls++ - 1009), -1008);
    assert_int_equal(KILN_TRY(k, calls++), -1008);
    assert_int_equal(calls, 2);
    assert_failed(k, -1008, "calls++ - 1009: the call failed (code -1008)");
}

#define assert_sized(macro, type) assert_int_equal((macro)->struct_size, sizeof(type))

static void options_know_their_size_and_default_to_zero(void **state)
{
    (void)state;
    assert_sized(KILN_OPTIONS(), kiln_options);
    assert_sized(KILN_BINARY_OPTIONS(), kiln_binary_options);
    assert_sized(KILN_FILTER_OPTIONS(), kiln_filter_options);
    assert_sized(KILN_TRANSFORM_OPTIONS(), kiln_transform_options);
    assert_sized(KILN_REDUCE_OPTIONS(), kiln_reduce_options);
    assert_sized(KILN_SCAN_OPTIONS(), kiln_scan_options);
    assert_sized(KILN_SELECT_OPTIONS(), kiln_select_options);
    assert_sized(KILN_SORT_OPTIONS(), kiln_sort_options);
    assert_sized(KILN_MERGE_OPTIONS(), kiln_merge_options);
    assert_sized(KILN_SEARCH_OPTIONS(), kiln_search_options);
    assert_sized(KILN_HISTOGRAM_OPTIONS(), kiln_histogram_options);
    assert_sized(KILN_RANDOM_OPTIONS(), kiln_random_options);
    assert_sized(KILN_FRAME(), kiln_frame);
    assert_sized(KILN_GL_BUFFER_OPTIONS(), kiln_gl_buffer_options);
    assert_sized(KILN_IMAGE_AREA(), kiln_image_area);
    assert_sized(KILN_IMAGE_OPTIONS(), kiln_image_options);
    assert_sized(KILN_MATRIX_OPTIONS(), kiln_matrix_options);
    assert_sized(KILN_MULTIPLY_OPTIONS(), kiln_multiply_options);
    assert_sized(KILN_VALUES_OPTIONS(), kiln_values_options);
    assert_sized(KILN_QUEUE_OPTIONS(), kiln_queue_options);
    assert_sized(KILN_SOLVE_OPTIONS(), kiln_solve_options);
    assert_sized(KILN_SOLVER_OPTIONS(), kiln_solver_options);
    float floats[1] = {0};
    assert_int_equal(KILN_SOLVE_OPTIONS(.b_array = KILN_INPUT(floats))->b_array.type, KILN_FLOAT);
    assert_ptr_equal(KILN_SOLVE_OPTIONS(.x_array = KILN_OUTPUT(floats))->x_array.elements, floats);
    assert_sized(KILN_TRANSFER_OPTIONS(), kiln_transfer_options);
    assert_sized(KILN_TUNE_OPTIONS(), kiln_tune_options);
    assert_string_equal(KILN_GL_OPTIONS(.options = KILN_OPTIONS(.device = "gpu"))->options->device,
                        "gpu");
    assert_int_equal(KILN_PROGRAM_OPTIONS(KILN_FILES("a", "b", "c"))->file_count, 3);
    assert_string_equal(KILN_PROGRAM_OPTIONS(KILN_DEFINES("A", "B=2"))->defines[1], "B=2");
    assert_int_equal(KILN_PROGRAM_OPTIONS(KILN_INCLUDE_DIRS("lib"))->include_dir_count, 1);
    assert_null(KILN_OPTIONS(.profile = true)->device);
}

static void size_of_zero_stands_for_the_first_release(void **state)
{
    (void)state;
    kiln_options options = *KILN_OPTIONS(.profile = true);
    options.struct_size = 0;
    kiln *other = kiln_open(&options);
    assert_non_null(kiln_profile(other));
    kiln_close(other);
}

#define TESTS_OF_BOTH_LANGUAGES                                                                    \
    GROUP_TEST(arguments_of_each_kind_reach_the_kernel),                                           \
        GROUP_TEST(wrong_arguments_are_refused_and_not_converted),                                 \
        GROUP_TEST(kept_arguments_refer_to_vectors_with_their_type),                               \
        GROUP_TEST(operands_are_evaluated_once), GROUP_TEST(pointers_tell_their_type),             \
        GROUP_TEST(buffers_and_vectors_move_their_elements),                                       \
        GROUP_TEST(variables_get_their_names_and_types),                                           \
        GROUP_TEST(shared_memory_moves_its_elements),                                              \
        GROUP_TEST(range_that_splits_a_scalar_is_refused),                                         \
        GROUP_TEST(shifted_range_starts_at_its_offset),                                            \
        GROUP_TEST(raw_call_is_checked_and_is_skipped_after_a_failure),                            \
        GROUP_TEST(options_know_their_size_and_default_to_zero),                                   \
        GROUP_TEST(size_of_zero_stands_for_the_first_release)

#endif
