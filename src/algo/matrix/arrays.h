/* Making the arrays of one matrix from those of others, on the device. A kiln_matrix_info is such a
 * set of arrays. The inputs are valid, though a row's entries may be in any order and may repeat.
 *
 * The work is queued on the active queue. The caller holds the buffers of the result, and gives
 * them to matrix_adopt() or arrays_release(). After a failure, which sticks on the kiln under the
 * name `call`, they are NULL. Temporary buffers have been released on return. */
#ifndef ALGO_MATRIX_ARRAYS_H
#define ALGO_MATRIX_ARRAYS_H

#include "algo/matrix/matrix.h"

struct matrix_work {
    kiln *k;
    const char *call;
    bool for_gpu; /* which kernels are used */

    /* Results come from the kiln's pool, which is quicker. They may then be used on the active
     * queue only; see kiln/scratch.h. */
    bool is_temporary;

    /* If not zero, a product with more entries is not made, and has no buffers. That is no failure.
     */
    size_t wanted_entries;
};

static inline struct matrix_work work_on(const kiln_matrix *matrix, const char *call)
{
    return (struct matrix_work){matrix->k, call, .for_gpu = matrix->tuning.for_gpu};
}

/* AB, of two in CSR. Rows come out with rising columns and no repeats. The host waits for the rows
 * to be counted. */
kiln_matrix_info arrays_product(struct matrix_work work, const kiln_matrix_info *a,
                                const kiln_matrix_info *b);

/* Dense or CSR. If `order` is not NULL, for CSR it gets a buffer with the index that each entry had
 * before. */
kiln_matrix_info arrays_transpose(struct matrix_work work, const kiln_matrix_info *a,
                                  cl_mem *order);

/* Writes the `values` of that transpose again, from those that `a` has now, and waits. */
void arrays_transpose_values(struct matrix_work work, const kiln_matrix_info *a, cl_mem order,
                             cl_mem values);

/* As kiln_matrix_convert(), but the type and the layout are both given. */
kiln_matrix_info arrays_convert(struct matrix_work work, const kiln_matrix_info *a, kiln_type type,
                                kiln_matrix_layout layout);

void arrays_release(kiln *k, kiln_matrix_info *arrays);

#endif
