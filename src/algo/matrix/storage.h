/* The buffers that hold a matrix's arrays. They are its own, or the caller's and only retained. */
#ifndef ALGO_MATRIX_STORAGE_H
#define ALGO_MATRIX_STORAGE_H

#include "algo/matrix/matrix.h"

/* One of a matrix's arrays as the caller gives it: in host memory or in a buffer. */
struct given_array {
    const char *name;
    const void *host;
    cl_mem buffer;
};

/* Exactly one of the two must be given. */
cl_int storage_check_given(const kiln *k, struct given_array array, struct error *error);

/* The bytes of a matrix's values up to the last one, and of all its arrays. */
size_t storage_value_bytes(const kiln_matrix_info *info);
double storage_bytes(const kiln_matrix_info *info);

/* Checks that one buffer, and all together, fit the device. Sizes are bytes. */
cl_int storage_check_fits(const kiln_matrix *matrix, double largest, double all,
                          struct error *error);

/* Makes `*slot`, one of the buffers in the matrix's `info`, hold `count` indexes. */
void storage_take_indexes(kiln_matrix *matrix, cl_mem *slot, struct given_array array, size_t count,
                          struct error *error);

/* Takes the values of a matrix whose sizes are known, in place of any that it has. */
void storage_take_values(kiln_matrix *matrix, struct given_array array, struct error *error);

#endif
