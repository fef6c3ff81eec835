/* Products of a matrix and a vector, for code that does more with each row than to store it.
 *
 * A user of this writes two texts in OpenCL C. The first defines what happens to a row:
 *
 *   struct operands                            whatever the following need
 *   sum load_input(operands, column)           an element of the vector
 *   HAS_PLAIN_INPUT                            1 if that is operands->in[column], and `in` aligned
 *   TERM(a, x)                                 what an entry adds to its row
 *   struct row load_row(operands, row)         loads that a GPU can start early
 *   void finish_row(operands, row, loaded, product)
 *
 * The second is the kernel `multiply`, whose parameters begin with MATRIX_PARAMETERS. It calls
 * multiply_units() for its group's units; kernels/multiply.cl is an example. After that call, the
 * local memory's `pairs` are free for it to use. Between the two texts comes that of the matrix's
 * layout. A product may take a second pass, with IS_FIRST_PASS as 0; each row is finished in one.
 */
#ifndef ALGO_MATRIX_PRODUCT_H
#define ALGO_MATRIX_PRODUCT_H

#include "algo/common/kernel.h"
#include "algo/matrix/matrix.h"

/* Builds a kernel that starts with kernels/common.cl, for the matrix's type and constants. */
cl_kernel matrix_kernel(const kiln_matrix *matrix, void *owner, struct embedded_program program,
                        const char *name);

struct product_program {
    const char *name;
    const char *const *row_texts; /* the list ends with NULL */
    const char *kernel_text;
    const char *options;
    kiln_type sum_type; /* what rows are added up in; no narrower than the matrix's type */
};

/* Replaces the product's kernels, which are released with `owner`. They suit the matrix until its
 * version changes, since new values may be aligned differently. */
void product_build(struct product *product, const kiln_matrix *matrix, void *owner,
                   struct product_program program);

static inline bool product_is_current(const struct product *product, const kiln_matrix *matrix)
{
    return product->first_pass && product->version == matrix->version;
}

struct product_launch {
    const kiln_argument *arguments; /* those after MATRIX_PARAMETERS */
    size_t argument_count;
    size_t vectors;        /* each group is launched this many times; by default, once */
    size_t extra_groups;   /* for the first pass */
    const kiln_when *when; /* by default it is queued on the active queue, and not waited for */
};

void product_run(const kiln_matrix *matrix, const struct product *product,
                 struct product_launch launch);

/* The work-groups of both passes, for one vector. */
static inline size_t product_groups(const kiln_matrix *matrix)
{
    return matrix->analysis.partition.groups + matrix->analysis.cut_partition.groups;
}

#endif
