/* Checks of the matrices that Kiln computes, against plain loops on the host. */
#ifndef TESTS_MATRIX_ALGEBRA_H
#define TESTS_MATRIX_ALGEBRA_H

#include "matrix/samples.h"

struct variant {
    kiln_type type;
    cl_device_type tuned_for;
};

/* Both types with both kinds of kernels, as far as the device has them. */
extern const struct variant variants[4];
size_t variant_count(void);

/* Gives a sample values of the type whose sums depend on their order. */
struct sample sample_inexact(struct sample sample, kiln_type type, uint64_t *seed);

struct sample sample_product(const struct sample *a, const struct sample *b, kiln_type type);
struct sample sample_transpose(const struct sample *a);
uint32_t *sample_rows(const struct sample *a);

/* Compares sizes, indexes and values exactly, and releases the matrix. */
void assert_csr_is(kiln_matrix *matrix, kiln_type type, const struct sample *wanted);
void assert_dense_is(kiln_matrix *matrix, kiln_type type, const struct sample *wanted);

void check_product(struct variant variant, struct sample a, struct sample b, uint64_t *seed);

/* A product whose rows have from no entries to about `longest`, and so are of every class. */
void check_product_of_all_lengths(struct variant variant, size_t longest, uint64_t *seed);

void check_transpose(struct variant variant, struct sample a);
void check_conversions(struct variant variant, struct sample a);

/* Makes a matrix of the sample's entries, shuffled, and then gives it new values. */
void check_triplets(struct variant variant, struct sample a, bool in_buffers, uint64_t *seed);

#endif
