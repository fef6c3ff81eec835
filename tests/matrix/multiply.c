/* Making matrices, and multiplying vectors by them. */
#include "matrix/samples.h"

#include <math.h>

static const cl_device_type tunings[] = {CL_DEVICE_TYPE_CPU, CL_DEVICE_TYPE_GPU};
static const kiln_multiply_options plainly;

/* Each kind of kernel is tried in one type, since compiling is most of the time. */
static kiln_type type_for(cl_device_type tuned_for, bool is_dense)
{
    bool is_double = (tuned_for == CL_DEVICE_TYPE_GPU) != is_dense;
    return is_double && kiln_device_describe(k)->has_double ? KILN_DOUBLE : KILN_FLOAT;
}

static void check_and_release(const struct sample *sample, kiln_matrix *matrix, uint64_t *seed)
{
    sample_check_multiply(sample, matrix, 1, 0, plainly, seed);
    sample_check_multiply(sample, matrix, -2, 0.5,
                          (kiln_multiply_options){.vector_count = 1 + random_below(seed, 3),
                                                  .interleaved = random_below(seed, 2)},
                          seed);
    kiln_release(k, matrix);
}

/* The lengths lie on both sides of a chunk, of the longest uncut row and of each kind of block. */
static void sparse_products_are_exact_however_uneven_the_rows(void **state)
{
    (void)state;
    const size_t lengths[] = {0, 1, 5, 8, 33, 256, 257, 2046, 2047, 2048, 16384, 70000};
    uint64_t seed = 20;
    for (size_t t = 0; t < COUNT_OF(tunings); t++)
        for (enum sample_kind kind = 0; kind < SAMPLE_KIND_COUNT; kind++)
            for (size_t i = 0; i < COUNT_OF(lengths); i++) {
                size_t most_rows = kind <= SAMPLE_UNEVEN ? 60000 / (lengths[i] + 3) + 2 : 9000;
                struct sample sample =
                    sample_random(kind, 1 + random_below(&seed, most_rows),
                                  1 + random_below(&seed, 3000), lengths[i], &seed);
                check_and_release(&sample,
                                  sample_matrix(&sample, type_for(tunings[t], false),
                                                KILN_LAYOUT_CSR, tunings[t]),
                                  &seed);
            }
}

static void dense_products_are_exact_in_any_shape(void **state)
{
    (void)state;
    const size_t shapes[][2] = {{1, 1}, {1, 61}, {300, 1}, {37, 64}, {130, 35}};
    uint64_t seed = 21;
    for (size_t t = 0; t < COUNT_OF(tunings); t++)
        for (size_t i = 0; i < COUNT_OF(shapes); i++) {
            struct sample sample =
                sample_random(SAMPLE_EVEN, shapes[i][0], shapes[i][1], 70, &seed);
            check_and_release(
                &sample,
                sample_matrix(&sample, type_for(tunings[t], true), KILN_LAYOUT_DENSE, tunings[t]),
                &seed);
        }
}

static void set_values(kiln_matrix *matrix, const double *values, size_t count, cl_mem buffer)
{
    const void *floats = numbers_as(KILN_FLOAT, values, count);
    if (buffer)
        kiln_write(k, buffer, floats, count * sizeof(float));
    kiln_matrix_set_values(
        k, matrix,
        KILN_VALUES_OPTIONS(.values_array = kiln_input_of(KILN_FLOAT, buffer ? NULL : floats),
                            .values_buffer = buffer));
}

/* The values come twice from a buffer, twice from the host, and then from the buffer again. */
static void check_new_values(bool is_dense)
{
    const size_t pitch = 23;
    uint64_t seed = 22;
    struct sample sample = sample_random(SAMPLE_EVEN, 40, 21, 9, &seed);
    size_t entries = sample.starts[40], count = is_dense ? 40 * pitch : entries;
    cl_mem buffer = kiln_zeros(k, KILN_FLOAT, count);
    kiln_matrix *matrix = kiln_matrix_create(
        k, KILN_MATRIX_OPTIONS(.row_count = 40, .column_count = 21, .values_buffer = buffer,
                               .pitch = is_dense ? pitch : 0,
                               .row_starts = is_dense ? NULL : sample.starts,
                               .columns = is_dense ? NULL : sample.columns));
    const double *in_buffer = NULL;
    for (int round = 0; round < 5; round++) {
        bool uses_buffer = round < 2 || round == 4;
        sample.values = numbers_random(entries, &seed);
        const double *values = is_dense ? sample_dense(&sample, pitch) : sample.values;
        in_buffer = uses_buffer ? values : in_buffer;
        set_values(matrix, values, count, uses_buffer ? buffer : NULL);
        sample_check_multiply(&sample, matrix, 1, 0, plainly, &seed);
        assert_memory_equal(numbers_download(KILN_FLOAT, buffer, 21), in_buffer,
                            21 * sizeof(double));
    }
    kiln_release(k, buffer);
    sample_check_multiply(&sample, matrix, 1, 1, plainly, &seed);
}

static void new_values_replace_the_old_and_leave_a_callers_buffer_alone(void **state)
{
    (void)state;
    check_new_values(false);
    check_new_values(true);
}

static void product_waits_for_events_and_runs_on_another_queue(void **state)
{
    (void)state;
    uint64_t seed = 23;
    struct sample sample = sample_random(SAMPLE_ONE_LONG_ROW, 50, 50, 40000, &seed);
    kiln_matrix *matrix = sample_matrix(&sample, KILN_FLOAT, KILN_LAYOUT_CSR, 0);
    cl_command_queue queue = kiln_queue_create(k, NULL);
    cl_event first = NULL, second = NULL;
    sample_check_multiply(&sample, matrix, 1, 0,
                          (kiln_multiply_options){.when = KILN_ASYNC(.event = &first)}, &seed);
    sample_check_multiply(
        &sample, matrix, 3, 1,
        (kiln_multiply_options){
            .when = KILN_ASYNC(KILN_AFTER(first), .event = &second, .queue = queue)},
        &seed);
    cl_command_queue found = NULL;
    clGetEventInfo(second, CL_EVENT_COMMAND_QUEUE, sizeof found, &found, NULL);
    assert_ptr_equal(found, queue);
}

static void factor_of_zero_ignores_nan(void **state)
{
    (void)state;
    const float values[] = {NAN, 1};
    float y[] = {4};
    kiln_matrix *matrix =
        kiln_matrix_create(k, KILN_MATRIX_OPTIONS(.row_count = 1, .column_count = 2,
                                                  .values_array = KILN_INPUT(values)));
    cl_mem y_buffer = kiln_array(k, y, 1);
    kiln_matrix_multiply(k, 0, matrix, kiln_array(k, values, 2), 2, y_buffer, NULL);
    kiln_read(k, y_buffer, y, sizeof y);
    assert_true(y[0] == 8);
}

static void wrong_arguments_are_refused(void **state)
{
    (void)state;
    const uint32_t starts[] = {0, 1, 2}, columns[] = {2, 0};
    cl_mem three = kiln_zeros(k, KILN_FLOAT, 3), two = kiln_zeros(k, KILN_FLOAT, 2);
    kiln_matrix_options options = *KILN_MATRIX_OPTIONS(.row_count = 2, .values_buffer = two,
                                                       .row_starts = starts, .columns = columns);
    assert_null(kiln_matrix_create(k, &options));
    assert_failed(k, CL_INVALID_VALUE, "row_starts[0] on has a column that is not 0 to 1");
    options.column_count = 3;
    kiln_matrix *matrix = kiln_matrix_create(k, &options);
    assert_int_equal(kiln_matrix_describe(k, matrix)->entry_count, 2);

    cl_event event = (cl_event)&event;
    kiln_matrix_multiply(k, 1, matrix, two, 0, three,
                         KILN_MULTIPLY_OPTIONS(.when = KILN_ASYNC(.event = &event)));
    assert_failed(k, CL_INVALID_VALUE, "x has 2 elements, but 3 are needed");
    assert_null(event);
    kiln_matrix_multiply(k, 1, matrix, three, 0, three, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "y overlaps x");
    kiln_matrix_multiply(k, 1, matrix, three, 0, two, NULL);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "y overlaps the matrix");
    kiln_matrix_multiply(k, 1, matrix, three, 0, kiln_zeros(k, KILN_INT, 2), NULL);
    assert_failed(k, CL_INVALID_VALUE, "y holds int, not float");
    kiln_matrix_multiply(k, 1, matrix, three, 0, two,
                         KILN_MULTIPLY_OPTIONS(.vector_count = SIZE_MAX));
    assert_failed(k, CL_INVALID_VALUE, "the limit is 65536");
    kiln_matrix_set_values(k, matrix,
                           KILN_VALUES_OPTIONS(.values_buffer = kiln_zeros(k, KILN_FLOAT, 1)));
    assert_failed(k, CL_INVALID_VALUE, "values_buffer has 1 elements, but 2");
    kiln_matrix_set_values(k, matrix, KILN_VALUES_OPTIONS(.values_array = KILN_INPUT(starts)));
    assert_failed(k, CL_INVALID_VALUE, "points to uint");
    kiln_release(k, matrix);
    kiln_matrix_multiply(k, 1, matrix, three, 0, two, NULL);
    assert_failed(k, CL_INVALID_VALUE, "none of this kiln's");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(sparse_products_are_exact_however_uneven_the_rows),
        GROUP_TEST(dense_products_are_exact_in_any_shape),
        GROUP_TEST(new_values_replace_the_old_and_leave_a_callers_buffer_alone),
        GROUP_TEST(product_waits_for_events_and_runs_on_another_queue),
        GROUP_TEST(factor_of_zero_ignores_nan),
        GROUP_TEST(wrong_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
