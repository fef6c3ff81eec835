/* The counters that the kernels of a sparse product share with the host. This is C and OpenCL C. */
#ifndef ALGO_MATRIX_SPARSE_PRODUCT_PROGRESS_H
#define ALGO_MATRIX_SPARSE_PRODUCT_PROGRESS_H

enum product_counter {
    COUNTED_ENTRIES, /* of the result, so far */
    IS_TOO_LARGE,    /* set once those are past the limit, after which they may wrap */

    /* These start at zero for each launch. */
    ROWS_TAKEN,
    ROWS_COUNTED,
    ROWS_PASSED_ON,

    PRODUCT_COUNTERS
};

#endif
