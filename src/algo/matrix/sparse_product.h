/* A sparse product C = AB that is under way. kernels/sparse_product.cl describes the method. */
#ifndef ALGO_MATRIX_SPARSE_PRODUCT_H
#define ALGO_MATRIX_SPARSE_PRODUCT_H

#include "algo/matrix/job.h"
#include "algo/matrix/sparse_product_progress.h"

struct sparse_product {
    struct matrix_job *job;
    kiln_matrix_info a, b, c;
    cl_mem progress;
    cl_uint counters[PRODUCT_COUNTERS]; /* as last read */
};

/* The kernels' MATRIX_PARAMETERS. */
#define PRODUCT_ARGUMENTS 12

/* Queues a kernel. The first PRODUCT_ARGUMENTS of `arguments` are filled in here. */
void sparse_product_launch(struct sparse_product *product, cl_kernel kernel, kiln_range range,
                           kiln_argument *arguments, size_t count);

/* Readies the counters for another kernel. */
void sparse_product_restart_rows(struct sparse_product *product);

/* Waits for the counters. */
void sparse_product_read_counters(struct sparse_product *product);

/* Once all rows are counted and the counters read, makes C's arrays. Returns whether it has. */
bool sparse_product_allocate(struct sparse_product *product);

/* These count, allocate and fill C. */
void sparse_product_on_cpu(struct sparse_product *product);
void sparse_product_on_gpu(struct sparse_product *product);

#endif
