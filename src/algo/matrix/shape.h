/* What the host code and the kernels of a matrix agree on. This is both C and OpenCL C. */
#ifndef ALGO_MATRIX_SHAPE_H
#define ALGO_MATRIX_SHAPE_H

/* A unit of work is a block of CSR rows, a few dense rows, or a few cut rows. */
struct matrix_shape {
    unsigned row_count, column_count, pitch;
    unsigned units, units_per_group;

    /* The work-groups of both passes are numbered together. These are the number of this pass's
     * first, and the count of all. */
    unsigned first_group, group_count;

    unsigned block_size, block_count, cut_count; /* see analysis.c */
    unsigned has_long_rows;
};

/* The work-items of a GPU that share a cut row, at most. */
#define CUT_ROW_LANES 32

#define NO_ROW 0xffffffffu

/* What the analysis finds in CSR. */
struct row_survey {
    unsigned first_start, last_start, longest_row;
    unsigned falling_row, bad_column_row; /* the first of each, or NO_ROW */
};

#endif
