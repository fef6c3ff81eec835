/* Matrices for tests. Their entries are small whole numbers, so that all sums are exact in either
 * type and in any order. Host memory lasts until the test ends. */
#ifndef TESTS_MATRIX_SAMPLES_H
#define TESTS_MATRIX_SAMPLES_H

#include "runtime/group.h"

double *numbers(size_t count);
void *numbers_as(kiln_type type, const double *values, size_t count);
double *numbers_from(kiln_type type, const void *values, size_t count);

/* Whole numbers from -3 to 3. */
double *numbers_random(size_t count, uint64_t *seed);

cl_mem numbers_upload(kiln_type type, const double *values, size_t count);
double *numbers_download(kiln_type type, cl_mem buffer, size_t count);

/* CSR. A row's columns are in no order, and may repeat. */
struct sample {
    size_t row_count, column_count;
    uint32_t *starts, *columns;
    double *values;
};

enum sample_kind {
    SAMPLE_EVEN,         /* each row has `longest` entries */
    SAMPLE_UNEVEN,       /* any number up to that */
    SAMPLE_POWER_LAW,    /* mostly few */
    SAMPLE_ONE_LONG_ROW, /* one has `longest`, and the others up to three */
    SAMPLE_MOSTLY_EMPTY,
    SAMPLE_KIND_COUNT
};

struct sample sample_random(enum sample_kind kind, size_t row_count, size_t column_count,
                            size_t longest, uint64_t *seed);

/* Row after row, `pitch` apart, with NaN in the gaps. */
double *sample_dense(const struct sample *sample, size_t pitch);

/* From host arrays, as CSR or dense. */
kiln_matrix *sample_matrix(const struct sample *sample, kiln_type type, kiln_matrix_layout layout,
                           cl_device_type tuned_for);

/* Checks y = alpha A x + beta y for a random x and y, given that A is `sample`. */
void sample_check_multiply(const struct sample *sample, kiln_matrix *matrix, double alpha,
                           double beta, kiln_multiply_options options, uint64_t *seed);

#endif
