/* The matrix object. Failures stick on the kiln, so the code runs straight on after one. */
#ifndef ALGO_MATRIX_MATRIX_H
#define ALGO_MATRIX_MATRIX_H

#include "algo/common/groups.h"
#include "algo/matrix/shape.h"
#include "base/report.h"

#define MATRIX_MOST_ROWS ((size_t)INT32_MAX)

/* Leaves room for an index that has gone one stride past the end. */
#define MATRIX_MOST_ENTRIES ((size_t)UINT32_MAX - (1 << 20))

#define LEAST_GPU_GROUP 8

/* The constants that the kernels are built with; they explain each. */
struct matrix_tuning {
    bool for_gpu;
    size_t group, width, lanes, rows, unroll, items;
    size_t groups_per_compute_unit;
};

/* How the rows are divided among work-groups; see analysis.c. */
struct matrix_analysis {
    struct partition partition, cut_partition;
    size_t longest_row, block_size, block_count, cut_count;
    cl_mem blocks, cut_blocks;
};

/* The kernels of one use of a matrix; see product.h. */
struct product {
    cl_kernel first_pass, cut_pass;
    uint64_t version;
};

struct kiln_matrix {
    kiln *k;
    cl_device_id device;
    kiln_matrix_info info;
    struct matrix_tuning tuning;
    struct matrix_analysis analysis;

    /* No two matrices of a process share an identity. The version counts changes of the values. */
    uint64_t identity, version;

    /* How the caller lays values out: the pitch of dense rows, or for triplets, their number and
     * where each entry's values are (see triplets.h). */
    size_t given_pitch, triplet_count;
    cl_mem triplet_order, triplet_starts;

    /* For products with the transpose: a copy, and for CSR, the index here of each of its entries.
     */
    kiln_matrix *transposed;
    cl_mem transposed_order;

    cl_mem retained[3]; /* the caller's buffers among values, row_starts and columns */

    struct product multiply[2]; /* for a plain x, and for any; built when first needed */
};

extern const kiln_object_kind matrix_kind;

/* Whether a public call can go on with this matrix: the kiln has not failed, the matrix is one of
 * its own, and the active queue suits. If not, the failure is reported under the name `call`. */
bool matrix_is_usable(kiln *k, const char *call, const kiln_matrix *matrix);

/* The value of the option `tuned_for` that gives another matrix the same kind of kernels. */
static inline cl_device_type matrix_tuned_for(const kiln_matrix *matrix)
{
    return matrix->tuning.for_gpu ? CL_DEVICE_TYPE_GPU : CL_DEVICE_TYPE_CPU;
}

/* Makes a matrix of arrays that Kiln has computed, and so need no check. It takes over the caller's
 * hold on the buffers, also if it fails and returns NULL. */
kiln_matrix *matrix_adopt(kiln *k, kiln_matrix_info arrays, cl_device_type tuned_for);

#endif
