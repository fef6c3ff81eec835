/* Checks of the matrices that Kiln computes, against plain loops on the host. */
#include "matrix/algebra.h"

#include <math.h>
#include <stdlib.h>

const struct variant variants[4] = {{KILN_FLOAT, CL_DEVICE_TYPE_GPU},
                                    {KILN_FLOAT, CL_DEVICE_TYPE_CPU},
                                    {KILN_DOUBLE, CL_DEVICE_TYPE_GPU},
                                    {KILN_DOUBLE, CL_DEVICE_TYPE_CPU}};

size_t variant_count(void)
{
    return kiln_device_describe(k)->has_double ? 4 : 2;
}

static uint32_t *indexes(size_t count)
{
    return (void *)numbers(count);
}

static size_t entries_of(const struct sample *a)
{
    return a->starts[a->row_count];
}

/* A double has room enough that rounding twice changes no sum or product of floats. */
static double rounded(kiln_type type, double value)
{
    volatile double unfused = value;
    return type == KILN_FLOAT ? (float)unfused : unfused;
}

struct sample sample_inexact(struct sample sample, kiln_type type, uint64_t *seed)
{
    sample.values = numbers(entries_of(&sample));
    for (size_t i = 0; i < entries_of(&sample); i++)
        sample.values[i] = rounded(type, ((double)random_below(seed, 2001) - 1000) / 77);
    return sample;
}

uint32_t *sample_rows(const struct sample *a)
{
    uint32_t *rows = indexes(entries_of(a));
    for (uint32_t row = 0; row < a->row_count; row++)
        for (size_t i = a->starts[row]; i < a->starts[row + 1]; i++)
            rows[i] = row;
    return rows;
}

struct triplet {
    uint64_t place; /* the row above the column */
    size_t index;
    double value;
};

static struct triplet triplet_at(uint64_t row, uint32_t column, size_t index, double value)
{
    return (struct triplet){row << 32 | column, index, value};
}

static int compare_triplets(const void *first, const void *second)
{
    const struct triplet *a = first, *b = second;
    if (a->place != b->place)
        return a->place < b->place ? -1 : 1;
    return a->index < b->index ? -1 : a->index > b->index;
}

/* Sorts stably. Repeats are added up in `sum_type`, or kept if there is none. */
static struct sample compress(size_t row_count, size_t column_count, struct triplet *triplets,
                              size_t count, kiln_type sum_type)
{
    struct sample a = {row_count, column_count, indexes(row_count), indexes(count), numbers(count)};
    qsort(triplets, count, sizeof *triplets, compare_triplets);
    for (size_t i = 0, length = 0; i < count; i++) {
        if (!sum_type || i == 0 || triplets[i].place != triplets[i - 1].place) {
            a.starts[(triplets[i].place >> 32) + 1]++;
            a.columns[length++] = (uint32_t)triplets[i].place;
        }
        a.values[length - 1] = rounded(sum_type, a.values[length - 1] + triplets[i].value);
    }
    for (size_t row = 0; row < row_count; row++)
        a.starts[row + 1] += a.starts[row];
    return a;
}

static struct triplet *room_for(size_t count)
{
    return scratch_keep(calloc(count + 1, sizeof(struct triplet)));
}

struct sample sample_product(const struct sample *a, const struct sample *b, kiln_type type)
{
    const uint32_t *rows = sample_rows(a);
    size_t count = 0;
    for (size_t i = 0; i < entries_of(a); i++)
        count += b->starts[a->columns[i] + 1] - b->starts[a->columns[i]];
    struct triplet *products = room_for(count);
    for (size_t i = 0, n = 0; i < entries_of(a); i++)
        for (size_t j = b->starts[a->columns[i]]; j < b->starts[a->columns[i] + 1]; j++, n++)
            products[n] =
                triplet_at(rows[i], b->columns[j], n, rounded(type, a->values[i] * b->values[j]));
    return compress(a->row_count, b->column_count, products, count, type);
}

struct sample sample_transpose(const struct sample *a)
{
    const uint32_t *rows = sample_rows(a);
    struct triplet *triplets = room_for(entries_of(a));
    for (size_t i = 0; i < entries_of(a); i++)
        triplets[i] = triplet_at(a->columns[i], rows[i], i, a->values[i]);
    return compress(a->column_count, a->row_count, triplets, entries_of(a), KILN_UNTYPED);
}

static void assert_indexes(const char *name, cl_mem buffer, const uint32_t *wanted, size_t count)
{
    uint32_t *found = indexes(count);
    kiln_read(k, buffer, found, count * sizeof *found);
    for (size_t i = 0; i < count; i++)
        if (found[i] != wanted[i])
            fail_msg("%s[%zu] is %u, not %u", name, i, found[i], wanted[i]);
}

static const kiln_matrix_info *described(kiln_matrix *matrix, kiln_type type,
                                         kiln_matrix_layout layout, const struct sample *wanted)
{
    const kiln_matrix_info *info = kiln_matrix_describe(k, matrix);
    assert_fine(k);
    assert_int_equal(info->type, type);
    assert_int_equal(info->layout, layout);
    assert_int_equal(info->row_count, wanted->row_count);
    assert_int_equal(info->column_count, wanted->column_count);
    return info;
}

static void compare_csr(kiln_matrix *matrix, kiln_type type, const struct sample *wanted)
{
    const kiln_matrix_info *info = described(matrix, type, KILN_LAYOUT_CSR, wanted);
    size_t count = entries_of(wanted);
    assert_indexes("row_starts", info->row_starts, wanted->starts, wanted->row_count + 1);
    assert_int_equal(info->entry_count, count);
    assert_indexes("columns", info->columns, wanted->columns, count);
    const double *found = numbers_download(type, info->values, count);
    for (size_t i = 0; i < count; i++)
        if (found[i] != wanted->values[i])
            fail_msg("values[%zu] is %a, not %a", i, found[i], wanted->values[i]);
}

void assert_csr_is(kiln_matrix *matrix, kiln_type type, const struct sample *wanted)
{
    compare_csr(matrix, type, wanted);
    kiln_release(k, matrix);
}

void assert_dense_is(kiln_matrix *matrix, kiln_type type, const struct sample *wanted)
{
    const kiln_matrix_info *info = described(matrix, type, KILN_LAYOUT_DENSE, wanted);
    size_t count = (info->row_count - 1) * info->pitch + info->column_count;
    assert_int_equal(info->entry_count, info->row_count * info->column_count);
    const double *found = numbers_download(type, info->values, count);
    const double *values = sample_dense(wanted, info->pitch);
    for (size_t i = 0; i < count; i++)
        if (i % info->pitch < info->column_count && found[i] != values[i])
            fail_msg("values[%zu] is %g, not %g", i, found[i], values[i]);
    kiln_release(k, matrix);
}

static kiln_matrix *csr_of(struct variant variant, const struct sample *a)
{
    return sample_matrix(a, variant.type, KILN_LAYOUT_CSR, variant.tuned_for);
}

static kiln_matrix *dense_of(struct variant variant, const struct sample *a)
{
    return sample_matrix(a, variant.type, KILN_LAYOUT_DENSE, variant.tuned_for);
}

void check_product(struct variant variant, struct sample a, struct sample b, uint64_t *seed)
{
    a = sample_inexact(a, variant.type, seed);
    b = sample_inexact(b, variant.type, seed);
    struct sample wanted = sample_product(&a, &b, variant.type);
    kiln_matrix *left = csr_of(variant, &a), *right = csr_of(variant, &b);
    assert_csr_is(kiln_matrix_product(k, left, right), variant.type, &wanted);
    kiln_release(k, left);
    kiln_release(k, right);
}

void check_product_of_all_lengths(struct variant variant, size_t longest, uint64_t *seed)
{
    struct sample b = sample_random(SAMPLE_UNEVEN, longest, 2 * longest, 6, seed);
    struct sample a = sample_random(SAMPLE_EVEN, 100, longest, longest / 25, seed);
    a.row_count = 0;
    for (uint32_t length = 0; length < longest / 2; length += length / 2 + 1, a.row_count++)
        a.starts[a.row_count + 1] = a.starts[a.row_count] + length;
    check_product(variant, a, b, seed);
}

void check_transpose(struct variant variant, struct sample a)
{
    struct sample wanted = sample_transpose(&a);
    kiln_matrix *sparse = csr_of(variant, &a), *dense = dense_of(variant, &a);
    assert_csr_is(kiln_matrix_transpose(k, sparse), variant.type, &wanted);
    assert_dense_is(kiln_matrix_transpose(k, dense), variant.type, &wanted);
    kiln_release(k, sparse);
    kiln_release(k, dense);
}

static struct sample without_zeros(const struct sample *a)
{
    const double *dense = sample_dense(a, a->column_count);
    struct triplet *triplets = room_for(entries_of(a));
    size_t count = 0;
    for (size_t i = 0; i < a->row_count * a->column_count; i++)
        if (dense[i] != 0)
            triplets[count++] =
                triplet_at(i / a->column_count, (uint32_t)(i % a->column_count), i, dense[i]);
    return compress(a->row_count, a->column_count, triplets, count, KILN_UNTYPED);
}

void check_conversions(struct variant variant, struct sample a)
{
    struct sample compressed = without_zeros(&a);
    kiln_matrix *sparse = csr_of(variant, &a), *dense = dense_of(variant, &a);
    const kiln_type types[] = {KILN_UNTYPED, KILN_FLOAT, KILN_DOUBLE};
    for (size_t i = 0; i < 2U + kiln_device_describe(k)->has_double; i++) {
        kiln_type asked = types[i], type = asked ? asked : variant.type;
        assert_csr_is(kiln_matrix_convert(k, sparse, asked, KILN_LAYOUT_SAME), type, &a);
        assert_dense_is(kiln_matrix_convert(k, sparse, asked, KILN_LAYOUT_DENSE), type, &a);
        assert_dense_is(kiln_matrix_convert(k, dense, asked, KILN_LAYOUT_SAME), type, &a);
        assert_csr_is(kiln_matrix_convert(k, dense, asked, KILN_LAYOUT_CSR), type, &compressed);
    }

    size_t count = entries_of(&a);
    uint32_t *wanted = sample_rows(&a);
    cl_mem rows = kiln_zeros(k, KILN_UINT, count + 1);
    kiln_matrix_rows(k, sparse, rows);
    assert_indexes("rows", rows, wanted, count + 1);
    kiln_release(k, rows);
    kiln_release(k, sparse);
    kiln_release(k, dense);
}

static void shuffle(uint32_t *rows, uint32_t *columns, size_t count, uint64_t *seed)
{
    for (size_t i = 1; i < count; i++) {
        size_t other = random_below(seed, i + 1);
        uint32_t row = rows[i], column = columns[i];
        rows[i] = rows[other];
        columns[i] = columns[other];
        rows[other] = row;
        columns[other] = column;
    }
}

void check_triplets(struct variant variant, struct sample a, bool in_buffers, uint64_t *seed)
{
    kiln_type type = variant.type;
    size_t count = entries_of(&a);
    uint32_t *rows = sample_rows(&a), *columns = indexes(count);
    memcpy(columns, a.columns, count * sizeof *columns);
    shuffle(rows, columns, count, seed);
    const double *values = sample_inexact(a, type, seed).values;
    kiln_matrix_options options = {sizeof options,       type,
                                   a.row_count,          a.column_count,
                                   .entry_count = count, .tuned_for = variant.tuned_for};
    if (in_buffers) {
        options.values_buffer = numbers_upload(type, values, count + 1);
        options.rows_buffer = kiln_array(k, (const cl_int *)rows, count + 1);
        options.columns_buffer = kiln_array(k, columns, count + 1);
    } else {
        options.values_array = kiln_input_of(type, numbers_as(type, values, count));
        options.rows = rows;
        options.columns = columns;
    }
    kiln_matrix *matrix = kiln_matrix_create(k, &options);
    kiln_release(k, options.values_buffer);
    kiln_release(k, options.rows_buffer);
    kiln_release(k, options.columns_buffer);

    for (int turn = 0; turn < 3; turn++) {
        struct triplet *triplets = room_for(count);
        for (size_t i = 0; i < count; i++)
            triplets[i] = triplet_at(rows[i], columns[i], i, values[i]);
        struct sample wanted = compress(a.row_count, a.column_count, triplets, count, type);
        compare_csr(matrix, type, &wanted);
        values = sample_inexact(a, type, seed).values;
        kiln_values_options next = {.struct_size = sizeof next};
        if (turn)
            next.values_buffer = numbers_upload(type, values, count);
        else
            next.values_array = kiln_input_of(type, numbers_as(type, values, count));
        kiln_matrix_set_values(k, matrix, &next);
        kiln_release(k, next.values_buffer);
    }
    kiln_release(k, matrix);
}
