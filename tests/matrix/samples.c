/* Matrices for tests, and their products on the host. */
#include "matrix/samples.h"

#include <math.h>
#include <stdlib.h>

double *numbers(size_t count)
{
    return scratch_keep(calloc(count + 1, sizeof(double)));
}

void *numbers_as(kiln_type type, const double *values, size_t count)
{
    void *copy = numbers(count);
    if (type == KILN_DOUBLE)
        return memcpy(copy, values, count * sizeof *values);
    for (size_t i = 0; i < count; i++)
        ((float *)copy)[i] = (float)values[i];
    return copy;
}

double *numbers_from(kiln_type type, const void *values, size_t count)
{
    double *copy = numbers(count);
    for (size_t i = 0; i < count; i++)
        copy[i] = type == KILN_DOUBLE ? ((const double *)values)[i] : ((const float *)values)[i];
    return copy;
}

double *numbers_random(size_t count, uint64_t *seed)
{
    double *values = numbers(count);
    for (size_t i = 0; i < count; i++)
        values[i] = (double)random_below(seed, 7) - 3;
    return values;
}

cl_mem numbers_upload(kiln_type type, const double *values, size_t count)
{
    return kiln_buffer_from(k, type, 0, count, numbers_as(type, values, count));
}

double *numbers_download(kiln_type type, cl_mem buffer, size_t count)
{
    void *found = numbers(count);
    kiln_read(k, buffer, found, count * kiln_type_size(type));
    assert_fine(k);
    return numbers_from(type, found, count);
}

static size_t row_length(enum sample_kind kind, bool is_chosen, size_t longest, uint64_t *seed)
{
    if (kind == SAMPLE_EVEN || is_chosen)
        return longest;
    if (kind == SAMPLE_POWER_LAW)
        return longest / (1 + random_below(seed, longest / 2 + 1));
    if (kind == SAMPLE_ONE_LONG_ROW)
        return random_below(seed, 4);
    return kind == SAMPLE_UNEVEN || !random_below(seed, 50) ? random_below(seed, longest + 1) : 0;
}

struct sample sample_random(enum sample_kind kind, size_t row_count, size_t column_count,
                            size_t longest, uint64_t *seed)
{
    struct sample sample = {row_count, column_count, .starts = (void *)numbers(row_count)};
    const size_t choices[] = {0, row_count - 1, random_below(seed, row_count)};
    size_t chosen = choices[random_below(seed, 3)];
    for (size_t row = 0; row < row_count; row++)
        sample.starts[row + 1] =
            sample.starts[row] + (uint32_t)row_length(kind, row == chosen, longest, seed);
    size_t count = sample.starts[row_count];
    sample.values = numbers_random(count, seed);
    sample.columns = (void *)numbers(count);
    for (size_t i = 0; i < count; i++)
        sample.columns[i] = (uint32_t)random_below(seed, column_count);
    return sample;
}

double *sample_dense(const struct sample *sample, size_t pitch)
{
    double *rows = numbers(sample->row_count * pitch);
    for (size_t row = 0; row < sample->row_count; row++) {
        for (size_t i = sample->starts[row]; i < sample->starts[row + 1]; i++)
            rows[row * pitch + sample->columns[i]] += sample->values[i];
        for (size_t column = sample->column_count; column < pitch; column++)
            rows[row * pitch + column] = NAN;
    }
    return rows;
}

kiln_matrix *sample_matrix(const struct sample *sample, kiln_type type, kiln_matrix_layout layout,
                           cl_device_type tuned_for)
{
    bool is_dense = layout == KILN_LAYOUT_DENSE;
    const void *values = is_dense
                             ? numbers_as(type, sample_dense(sample, sample->column_count),
                                          sample->row_count * sample->column_count)
                             : numbers_as(type, sample->values, sample->starts[sample->row_count]);
    kiln_matrix *matrix = kiln_matrix_create(
        k,
        KILN_MATRIX_OPTIONS(.row_count = sample->row_count, .column_count = sample->column_count,
                            .values_array = kiln_input_of(type, values),
                            .row_starts = is_dense ? NULL : sample->starts,
                            .columns = is_dense ? NULL : sample->columns, .tuned_for = tuned_for));
    assert_fine(k);
    return matrix;
}

static size_t place_of(kiln_multiply_options options, size_t length, size_t vector, size_t index)
{
    return options.interleaved ? index * options.vector_count + vector : vector * length + index;
}

/* y has one element more, which must not change. With a beta of zero, the others are NaN. */
void sample_check_multiply(const struct sample *sample, kiln_matrix *matrix, double alpha,
                           double beta, kiln_multiply_options options, uint64_t *seed)
{
    kiln_type type = kiln_matrix_describe(k, matrix)->type;
    options.struct_size = sizeof options;
    options.vector_count += !options.vector_count;
    size_t x_length = options.transposed ? sample->row_count : sample->column_count;
    size_t y_length = options.transposed ? sample->column_count : sample->row_count;
    size_t x_count = x_length * options.vector_count, y_count = y_length * options.vector_count;
    double *x = numbers_random(x_count, seed), *y = numbers_random(y_count + 1, seed);
    double *wanted = numbers_from(KILN_DOUBLE, y, y_count + 1);
    for (size_t i = 0; i < y_count; i++) {
        wanted[i] *= beta;
        y[i] = beta == 0 ? NAN : y[i];
    }
    for (size_t vector = 0; vector < options.vector_count; vector++)
        for (size_t row = 0; row < sample->row_count; row++)
            for (size_t i = sample->starts[row]; i < sample->starts[row + 1]; i++) {
                size_t column = sample->columns[i], from = options.transposed ? row : column;
                wanted[place_of(options, y_length, vector, options.transposed ? column : row)] +=
                    alpha * sample->values[i] * x[place_of(options, x_length, vector, from)];
            }
    cl_mem x_buffer = numbers_upload(type, x, x_count);
    cl_mem y_buffer = numbers_upload(type, y, y_count + 1);
    kiln_matrix_multiply(k, alpha, matrix, x_buffer, beta, y_buffer, &options);
    kiln_wait(k);
    const double *found = numbers_download(type, y_buffer, y_count + 1);
    for (size_t i = 0; i <= y_count; i++)
        if (found[i] != wanted[i])
            fail_msg("%zu by %zu with %u entries, %s, %zu vectors: y[%zu] is %g, not %g",
                     sample->row_count, sample->column_count, sample->starts[sample->row_count],
                     kiln_type_name(type), options.vector_count, i, found[i], wanted[i]);
    kiln_release(k, x_buffer);
    kiln_release(k, y_buffer);
}
