/* kiln_matrix_product(). Its results are those of a plain loop, bit for bit. */
#include "matrix/algebra.h"

static void random_matrices_of_every_kind(void **state)
{
    (void)state;
    uint64_t seed = 1;
    for (size_t v = 0; v < variant_count(); v++)
        for (unsigned i = 0; i < SAMPLE_KIND_COUNT * SAMPLE_KIND_COUNT; i++) {
            size_t rows = 1 + random_below(&seed, 300), inner = 1 + random_below(&seed, 300);
            size_t columns = 1 + random_below(&seed, i % 2 ? 50 : 5000);
            enum sample_kind left = i % SAMPLE_KIND_COUNT, right = i / SAMPLE_KIND_COUNT;
            struct sample a =
                sample_random(left, rows, inner, left > SAMPLE_UNEVEN ? 300 : 9, &seed);
            struct sample b =
                sample_random(right, inner, columns, right > SAMPLE_UNEVEN ? 150 : 7, &seed);
            check_product(variants[v], a, b, &seed);
        }
}

static void rows_of_every_length(void **state)
{
    (void)state;
    uint64_t seed = 2;
    for (size_t v = 0; v < variant_count(); v++)
        check_product_of_all_lengths(variants[v], 15000, &seed);
}

/* Row i of B has i different columns, so that each class's limit is met and passed by one. */
static void rows_at_each_limit(void **state)
{
    (void)state;
    enum {
        LONGEST = 1600
    };
    uint64_t seed = 3;
    struct sample a = sample_random(SAMPLE_EVEN, LONGEST, LONGEST, 1, &seed);
    struct sample b = sample_random(SAMPLE_EVEN, LONGEST, 3 * (size_t)LONGEST, LONGEST / 8, &seed);
    for (uint32_t row = 0; row < LONGEST; row++) {
        uint32_t length = row < 50 || row % 16 < 2 ? row : 0;
        a.columns[row] = row;
        b.starts[row + 1] = b.starts[row] + length;
        for (uint32_t i = 0; i < length; i++)
            b.columns[b.starts[row] + i] = 3 * (length - i);
    }
    check_product(variants[0], a, b, &seed);
    check_product(variants[1], a, b, &seed);
}

static void many_long_rows(void **state)
{
    (void)state;
    uint64_t seed = 4;
    for (size_t v = 0; v < variant_count(); v++) {
        struct sample a = sample_random(SAMPLE_EVEN, 30, 200, 100, &seed);
        check_product(variants[v], a, sample_random(SAMPLE_UNEVEN, 200, 300000, 60, &seed), &seed);
    }
}

/* A GPU sorts 2^22 products at a time. The first row has more, and the others are 2,000 each. */
static void long_rows_in_several_batches(void **state)
{
    (void)state;
    uint64_t seed = 9;
    struct sample a = sample_random(SAMPLE_EVEN, 2200, 40, 1, &seed);
    a.row_count = 1 + 2200 - 2110;
    for (uint32_t row = 1; row <= a.row_count; row++)
        a.starts[row] = 2109 + row;
    check_product(variants[0], a, sample_random(SAMPLE_EVEN, 40, 9000, 2000, &seed), &seed);
}

static void entry_of_very_many_terms_is_right_or_refused(void **state)
{
    (void)state;
    uint64_t seed = 10;
    struct sample row = sample_random(SAMPLE_EVEN, 1, 200, 70000, &seed);
    struct sample column = sample_random(SAMPLE_EVEN, 200, 1, 1, &seed);
    check_product(variants[0], row, sample_random(SAMPLE_EVEN, 200, 1, 0, &seed), &seed);
    if (!kiln_device_describe(k)->limits_loops) {
        check_product(variants[0], row, column, &seed);
        return;
    }
    assert_null(kiln_matrix_product(k, sample_matrix(&row, KILN_FLOAT, KILN_LAYOUT_CSR, 0),
                                    sample_matrix(&column, KILN_FLOAT, KILN_LAYOUT_CSR, 0)));
    assert_failed(k, CL_INVALID_OPERATION, "an entry in row 0 of the product has more than the");
}

static void single_rows_and_columns_and_no_entries(void **state)
{
    (void)state;
    uint64_t seed = 5;
    for (size_t v = 0; v < variant_count(); v++) {
        struct sample row = sample_random(SAMPLE_EVEN, 1, 200, 300, &seed);
        struct sample long_row = sample_random(SAMPLE_EVEN, 1, 200, 20000, &seed);
        struct sample column = sample_random(SAMPLE_EVEN, 200, 1, 1, &seed);
        struct sample empty = sample_random(SAMPLE_EVEN, 200, 200, 0, &seed);
        check_product(variants[v], long_row, column, &seed);
        check_product(variants[v], column, row, &seed);
        check_product(variants[v], empty, column, &seed);
        check_product(variants[v], long_row, empty, &seed);
        check_product(variants[v], empty, empty, &seed);
    }
}

static void memory_does_not_grow_with_unused_columns(void **state)
{
    (void)state;
    uint64_t seed = 6;
    uint64_t before = kiln_scratch_size(k);
    for (size_t v = 0; v < variant_count(); v++)
        for (size_t longest = 0; longest <= 40; longest += 40) {
            struct sample a = sample_random(SAMPLE_ONE_LONG_ROW, 20, 200, 300, &seed);
            check_product(variants[v], a,
                          sample_random(SAMPLE_UNEVEN, 200, INT32_MAX, longest, &seed), &seed);
        }
    assert_in_range(kiln_scratch_size(k), 1, before + (4 << 20));
}

static void sum_that_cancels_is_a_stored_zero(void **state)
{
    (void)state;
    struct sample a = {1, 2, (uint32_t[]){0, 2}, (uint32_t[]){1, 0}, (double[]){1, -1}};
    struct sample b = {2, 3, (uint32_t[]){0, 1, 3}, (uint32_t[]){2, 2, 0}, (double[]){5, 5, 7}};
    struct sample wanted = {1, 3, (uint32_t[]){0, 2}, (uint32_t[]){0, 2}, (double[]){7, 0}};
    for (size_t v = 0; v < variant_count(); v++) {
        kiln_matrix *left =
            sample_matrix(&a, variants[v].type, KILN_LAYOUT_CSR, variants[v].tuned_for);
        kiln_matrix *right =
            sample_matrix(&b, variants[v].type, KILN_LAYOUT_CSR, variants[v].tuned_for);
        assert_csr_is(kiln_matrix_product(k, left, right), variants[v].type, &wanted);
    }
}

static void result_past_the_limit_is_refused(void **state)
{
    (void)state;
    const size_t n = 1000000;
    uint64_t seed = 7;
    if (kiln_device_describe(k)->limits_loops)
        skip_because("this driver takes minutes to count up to the limit");
    struct sample column = sample_random(SAMPLE_EVEN, n, 1, 1, &seed);
    struct sample row = sample_random(SAMPLE_EVEN, 1, n, n, &seed);
    assert_null(kiln_matrix_product(k, sample_matrix(&column, KILN_FLOAT, KILN_LAYOUT_CSR, 0),
                                    sample_matrix(&row, KILN_FLOAT, KILN_LAYOUT_CSR, 0)));
    assert_failed(k, CL_MEM_OBJECT_ALLOCATION_FAILURE,
                  "kiln_matrix_product: the product has more than the");
}

static void factors_that_do_not_fit_are_refused(void **state)
{
    (void)state;
    uint64_t seed = 8;
    struct sample sample = sample_random(SAMPLE_EVEN, 3, 4, 2, &seed);
    struct sample square = sample_random(SAMPLE_EVEN, 4, 4, 2, &seed);
    kiln_matrix *a = sample_matrix(&sample, KILN_FLOAT, KILN_LAYOUT_CSR, 0);
    assert_null(kiln_matrix_product(k, a, a));
    assert_failed(k, CL_INVALID_VALUE, "A has 4 columns, but B has 3 rows");
    assert_null(kiln_matrix_product(k, a, NULL));
    assert_failed(k, CL_INVALID_VALUE, "none of this kiln's");
    assert_null(
        kiln_matrix_product(k, a, sample_matrix(&square, KILN_FLOAT, KILN_LAYOUT_DENSE, 0)));
    assert_failed(k, CL_INVALID_VALUE, "B is dense");
    if (!kiln_device_describe(k)->has_double)
        return;
    assert_null(kiln_matrix_product(k, a, sample_matrix(&square, KILN_DOUBLE, KILN_LAYOUT_CSR, 0)));
    assert_failed(k, CL_INVALID_VALUE, "A holds float, but B holds double");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GROUP_TEST(random_matrices_of_every_kind),
        GROUP_TEST(rows_of_every_length),
        GROUP_TEST(rows_at_each_limit),
        GROUP_TEST(many_long_rows),
        GROUP_TEST(long_rows_in_several_batches),
        GROUP_TEST(entry_of_very_many_terms_is_right_or_refused),
        GROUP_TEST(single_rows_and_columns_and_no_entries),
        GROUP_TEST(memory_does_not_grow_with_unused_columns),
        GROUP_TEST(sum_that_cancels_is_a_stored_zero),
        GROUP_TEST(result_past_the_limit_is_refused),
        GROUP_TEST(factors_that_do_not_fit_are_refused),
    };
    return cmocka_run_group_tests(tests, group_open, fixture_close);
}
