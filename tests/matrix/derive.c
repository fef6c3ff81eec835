/* Triplets, transposes and conversions. */
#include "matrix/algebra.h"

#include <float.h>
#include <math.h>

/* The last four are one row, one column, one place and no entries. */
#define SHAPE_COUNT (SAMPLE_KIND_COUNT + 4)

static struct sample shape(unsigned index, uint64_t *seed)
{
    static const size_t sizes[][3] = {{1, 700, 900}, {700, 1, 2}, {1, 1, 500}, {5, 7, 0}};
    if (index >= SAMPLE_KIND_COUNT) {
        const size_t *size = sizes[index - SAMPLE_KIND_COUNT];
        return sample_random(SAMPLE_EVEN, size[0], size[1], size[2], seed);
    }
    size_t rows = 1 + random_below(seed, 300), columns = 1 + random_below(seed, 300);
    return sample_random(index, rows, columns, 70, seed);
}

static void triplets_are_sorted_and_added_in_their_order(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t v = 0; v < variant_count(); v++) {
        for (unsigned i = 0; i < SHAPE_COUNT; i++)
            check_triplets(variants[v], shape(i, &seed), (i + v) % 2, &seed);
        check_triplets(variants[v], sample_random(SAMPLE_UNEVEN, 900, INT32_MAX, 4, &seed), false,
                       &seed);
    }
}

static void bad_triplets_are_named(void **state)
{
    (void)state;
    const float values[] = {1, 2, 3};
    const uint32_t good[] = {0, 1, 1}, bad[] = {0, 3, 9};
    const kiln_matrix_options base = {
        sizeof base,  .row_count = 2,  .column_count = 3, .values_array = KILN_INPUT(values),
        .rows = good, .columns = good, .entry_count = 3};
    kiln_matrix_options cases[] = {base, base, base, base, base, base, base, base, base};
    const char *const causes[] = {
        "triplet 1 has row 3 and column 1, but the matrix has rows 0 to 1",
        "triplet 1 has row 1 and column 3",
        "triplet 2 has row -1 and column 1",
        "rows_buffer has 2 elements, but 3 are needed",
        "give either columns or columns_buffer",
        "either rows or row_starts",
        "a pitch is for dense",
        "triplets, and the limit is",
        "rows_buffer holds float"};
    cases[0].rows = cases[1].columns = bad;
    cases[2].rows = cases[3].rows = cases[4].columns = cases[8].rows = NULL;
    cases[2].rows_buffer = kiln_array(k, ((const cl_int[]){0, 1, -1}), 3);
    cases[3].rows_buffer = kiln_array(k, good, 2);
    cases[5].row_starts = good;
    cases[6].pitch = 3;
    cases[7].entry_count = UINT32_MAX;
    cases[8].rows_buffer = kiln_array(k, values, 3);
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        assert_null(kiln_matrix_create(k, &cases[i]));
        assert_failed(k, CL_INVALID_VALUE, causes[i]);
    }

    kiln_matrix *a = kiln_matrix_create(k, &base);
    kiln_matrix_set_values(k, a, KILN_VALUES_OPTIONS(.values_buffer = kiln_array(k, values, 2)));
    assert_failed(k, CL_INVALID_VALUE, "values_buffer has 2 elements, but 3 are needed");
    cases[0] = base;
    cases[0].entry_count = 2;
    kiln_matrix *b = kiln_matrix_create(k, &cases[0]);
    kiln_matrix_set_values(
        k, b, KILN_VALUES_OPTIONS(.values_buffer = kiln_matrix_describe(k, b)->values));
    assert_failed(k, CL_MEM_COPY_OVERLAP, "overlap the matrix's own");
    assert_csr_is(
        a, KILN_FLOAT,
        &(struct sample){2, 3, (uint32_t[]){0, 1, 2}, (uint32_t[]){0, 1}, (double[]){1, 5}});
}

static void transposes_are_stable(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t v = 0; v < variant_count(); v++)
        for (unsigned i = 0; i < SHAPE_COUNT; i++)
            check_transpose(variants[v], shape(i, &seed));
}

static void check_transposed_multiply(struct variant variant, kiln_matrix_layout layout,
                                      struct sample a, uint64_t *seed)
{
    kiln_matrix *matrix = sample_matrix(&a, variant.type, layout, variant.tuned_for);
    sample_check_multiply(&a, matrix, 2, 0, (kiln_multiply_options){.transposed = true}, seed);
    size_t count = a.starts[a.row_count];
    a.values = numbers_random(count, seed);
    const void *values = layout == KILN_LAYOUT_CSR
                             ? numbers_as(variant.type, a.values, count)
                             : numbers_as(variant.type, sample_dense(&a, a.column_count),
                                          a.row_count * a.column_count);
    kiln_matrix_set_values(
        k, matrix, KILN_VALUES_OPTIONS(.values_array = kiln_input_of(variant.type, values)));
    sample_check_multiply(&a, matrix, -1, 3,
                          (kiln_multiply_options){.transposed = true,
                                                  .vector_count = 3,
                                                  .interleaved = layout == KILN_LAYOUT_DENSE},
                          seed);
    kiln_release(k, matrix);
}

static void transposed_multiply_follows_new_values(void **state)
{
    (void)state;
    uint64_t seed = 3;
    for (size_t v = 0; v < 2; v++) {
        struct sample a = sample_random(SAMPLE_UNEVEN, 150, 230, 20, &seed);
        check_transposed_multiply(variants[v], KILN_LAYOUT_CSR, a, &seed);
        check_transposed_multiply(variants[v], KILN_LAYOUT_DENSE, a, &seed);
        check_transposed_multiply(variants[v], KILN_LAYOUT_CSR, shape(SHAPE_COUNT - 1, &seed),
                                  &seed);
    }
}

static void transposed_multiply_checks_its_own_lengths(void **state)
{
    (void)state;
    uint64_t seed = 4;
    struct sample sample = sample_random(SAMPLE_EVEN, 2, 3, 2, &seed);
    kiln_matrix *a = sample_matrix(&sample, KILN_FLOAT, KILN_LAYOUT_CSR, 0);
    cl_mem two = kiln_zeros(k, KILN_FLOAT, 2), three = kiln_zeros(k, KILN_FLOAT, 3);
    const kiln_multiply_options *transposed = KILN_MULTIPLY_OPTIONS(.transposed = true);
    kiln_matrix_multiply(k, 1, a, three, 0, two, transposed);
    assert_failed(k, CL_INVALID_VALUE, "y has 2 elements, but 3 are needed");
    kiln_matrix_multiply(k, 1, a, two, 0, kiln_matrix_describe(k, a)->values, transposed);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "y overlaps the matrix");
}

static void conversions_keep_the_matrix(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (size_t v = 0; v < variant_count(); v++)
        for (unsigned i = 0; i < SHAPE_COUNT; i++)
            check_conversions(variants[v], shape(i, &seed));
}

static void value_beyond_the_new_range_is_refused(void **state)
{
    (void)state;
    if (!kiln_device_describe(k)->has_double)
        skip_because("the device has no double precision");
    uint32_t starts[] = {0, 1, 1, 3}, columns[] = {0, 1, 1};
    struct sample beyond = {3, 2, starts, columns, (double[]){INFINITY, 1, -1e39}};
    for (kiln_matrix_layout from = KILN_LAYOUT_DENSE; from <= KILN_LAYOUT_CSR; from++)
        for (kiln_matrix_layout to = KILN_LAYOUT_DENSE; to <= KILN_LAYOUT_CSR; to++) {
            kiln_matrix *a = sample_matrix(&beyond, KILN_DOUBLE, from, 0);
            assert_null(kiln_matrix_convert(k, a, KILN_FLOAT, to));
            assert_failed(k, CL_INVALID_VALUE, "row 2 has a value beyond the range of float");
        }

    struct sample cancels = {3, 2, starts, columns, (double[]){FLT_MAX, 1e39, -1e39}};
    kiln_matrix *a = sample_matrix(&cancels, KILN_DOUBLE, KILN_LAYOUT_CSR, 0);
    assert_dense_is(kiln_matrix_convert(k, a, KILN_FLOAT, KILN_LAYOUT_DENSE), KILN_FLOAT, &cancels);
}

static void bad_arguments_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 6;
    struct sample sample = sample_random(SAMPLE_EVEN, 2, 3, 2, &seed);
    struct sample vast = sample_random(SAMPLE_EVEN, 100000, INT32_MAX, 0, &seed);
    kiln_matrix *a = sample_matrix(&sample, KILN_FLOAT, KILN_LAYOUT_CSR, 0);
    assert_null(kiln_matrix_transpose(k, NULL));
    assert_failed(k, CL_INVALID_VALUE, "none of this kiln's");
    assert_null(kiln_matrix_convert(k, a, KILN_INT, KILN_LAYOUT_SAME));
    assert_failed(k, CL_INVALID_VALUE, "the type must be");
    assert_null(kiln_matrix_convert(k, a, KILN_FLOAT, (kiln_matrix_layout)3));
    assert_failed(k, CL_INVALID_VALUE, "the layout must be");
    assert_null(kiln_matrix_convert(k, sample_matrix(&vast, KILN_FLOAT, KILN_LAYOUT_CSR, 0),
                                    KILN_FLOAT, KILN_LAYOUT_DENSE));
    assert_failed(k, CL_MEM_OBJECT_ALLOCATION_FAILURE, "kiln_matrix_convert: ");

    kiln_matrix_rows(k, a, kiln_zeros(k, KILN_UINT, 3));
    assert_failed(k, CL_INVALID_VALUE, "rows has 3 elements, but 4 are needed");
    kiln_matrix_rows(k, a, kiln_matrix_describe(k, a)->columns);
    assert_failed(k, CL_MEM_COPY_OVERLAP, "rows overlaps the matrix");
    kiln_matrix_rows(k, sample_matrix(&sample, KILN_FLOAT, KILN_LAYOUT_DENSE, 0),
                     kiln_zeros(k, KILN_UINT, 6));
    assert_failed(k, CL_INVALID_VALUE, "the matrix is dense");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(triplets_are_sorted_and_added_in_their_order),
        GROUP_TEST(bad_triplets_are_named),
        GROUP_TEST(transposes_are_stable),
        GROUP_TEST(transposed_multiply_follows_new_values),
        GROUP_TEST(transposed_multiply_checks_its_own_lengths),
        GROUP_TEST(conversions_keep_the_matrix),
        GROUP_TEST(value_beyond_the_new_range_is_refused),
        GROUP_TEST(bad_arguments_are_refused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
