/* The rows of a sparse product that are too long for a GPU's local memory. */
#ifndef ALGO_MATRIX_SPARSE_PRODUCT_LONG_H
#define ALGO_MATRIX_SPARSE_PRODUCT_LONG_H

#include "algo/matrix/sparse_product.h"

/* The buffers go with the product's job. */
struct long_rows {
    cl_mem list;
    size_t count;
    cl_mem first_entries; /* for each row, how many entries the rows before it have in A */

    /* For each of those entries, and for each row, how many products come before it. */
    cl_mem entry_products, row_products;
};

/* Counts the `count` rows from list[first] on, and adds them to the host's copy of the counters. */
struct long_rows long_rows_count(struct sparse_product *product, cl_mem list, size_t first,
                                 size_t count);

void long_rows_fill(struct sparse_product *product, const struct long_rows *rows);

#endif
