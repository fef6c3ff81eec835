/* Matrices on the device, sparse or dense, and their products. docs/matrices.md is their manual.
 *
 *   kiln_matrix *a = kiln_matrix_load(k, "system.mtx", KILN_DOUBLE);
 *   kiln_matrix_multiply(k, 1, a, x, 0, y, NULL);
 *
 * A matrix belongs to its kiln, and lasts until kiln_release(). All work runs on the active queue,
 * which must be in order and on the device that the matrix was made for, or the call fails with
 * CL_INVALID_COMMAND_QUEUE. Only kiln_matrix_multiply() can return before its work is done. On one
 * device, equal inputs give equal bits, until that is tuned (kiln/tune.h).
 *
 * Sizes or types that do not fit together, an index outside the matrix, options that conflict and a
 * matrix of another kiln are CL_INVALID_VALUE. A matrix too large for the device is
 * CL_MEM_OBJECT_ALLOCATION_FAILURE, and KILN_DOUBLE on a device without it is
 * CL_INVALID_OPERATION. */
#ifndef KILN_MATRIX_H
#define KILN_MATRIX_H

#include <kiln/type.h>
#include <kiln/when.h>

typedef struct kiln_matrix kiln_matrix;

typedef enum kiln_matrix_layout {
    KILN_LAYOUT_SAME, /* in kiln_matrix_convert(): that of the original */
    KILN_LAYOUT_DENSE,
    KILN_LAYOUT_CSR
} kiln_matrix_layout;

/* Each array is given in host memory or as a buffer. Indexes count from 0, and their buffers hold
 * uint or int. Which indexes are given decides what the values mean:
 *
 *   none                     dense, row after row
 *   row_starts and columns   compressed rows (CSR)
 *   rows and columns         `entry_count` triplets, which become CSR
 *
 * Triplets, and the entries of a row, may come in any order. Those of one place add up. */
typedef struct kiln_matrix_options {
    size_t struct_size;
    kiln_type type;      /* KILN_FLOAT or KILN_DOUBLE; by default, that of the values */
    size_t row_count;    /* 1 to 2^31 - 1 */
    size_t column_count; /* likewise; by default, row_count */

    kiln_input values_array;
    cl_mem values_buffer;
    size_t pitch; /* elements from one dense row to the next; by default, column_count */

    const uint32_t *row_starts; /* row_count + 1 places among the values, from 0 */
    cl_mem row_starts_buffer;
    const uint32_t *columns;
    cl_mem columns_buffer;
    const uint32_t *rows;
    cl_mem rows_buffer;
    size_t entry_count; /* of triplets */

    cl_device_type tuned_for; /* CL_DEVICE_TYPE_GPU or _CPU; by default, the device's */
} kiln_matrix_options;

#define KILN_MATRIX_OPTIONS(...) KILN_SIZED_(kiln_matrix_options, __VA_ARGS__)

/* Checks a matrix, and divides its rows among the device's work-groups. Host arrays and triplets
 * are copied. The buffers of a dense or CSR matrix are retained and never written. The indexes in
 * them must not change, and after a change to the values, call kiln_matrix_set_values(). */
KILN_API kiln_matrix *kiln_matrix_create(kiln *k, const kiln_matrix_options *options);

/* Reads a Matrix Market file of real numbers: one of coordinates as CSR, and an array as a dense
 * matrix. A file that cannot be read, or whose largest value is beyond the type's range, is
 * CL_INVALID_VALUE. So is one of over 2^26 rows, unless it has an entry for every other row. */
KILN_API kiln_matrix *kiln_matrix_load(kiln *k, const char *path, kiln_type type);

/* Writes a Matrix Market file whose numbers read back bit for bit, except for a NaN's payload.
 * Loading sorts each row by column, and adds up entries of one place. If writing fails, with
 * CL_INVALID_VALUE, an existing file is left as it was. */
KILN_API cl_int kiln_matrix_save(kiln *k, const kiln_matrix *matrix, const char *path);

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_matrix_info {
    kiln_type type;
    kiln_matrix_layout layout;
    size_t row_count, column_count;
    size_t entry_count; /* those that are stored */
    size_t pitch;       /* of dense rows */

    /* For reading, by kiln_read() or by kernels. They belong to the matrix. The last two are NULL
     * for a dense one. */
    cl_mem values, row_starts, columns;
} kiln_matrix_info;

/* The answer is valid while the matrix is, and kept current; NULL on failure. */
KILN_API const kiln_matrix_info *kiln_matrix_describe(kiln *k, const kiln_matrix *matrix);

typedef struct kiln_values_options {
    size_t struct_size;
    kiln_input values_array;
    cl_mem values_buffer;
} kiln_values_options;

#define KILN_VALUES_OPTIONS(...) KILN_SIZED_(kiln_values_options, __VA_ARGS__)

/* Gives the matrix new values, as many and in the same order as when it was made, without a new
 * analysis. They are taken as kiln_matrix_create() takes them, and may be in the same buffer as
 * before. The matrix's solvers use them from their next solve on. */
KILN_API cl_int kiln_matrix_set_values(kiln *k, kiln_matrix *matrix,
                                       const kiln_values_options *options);

typedef struct kiln_multiply_options {
    size_t struct_size;
    bool transposed; /* A's transpose takes its place; the matrix keeps a copy of that */

    /* x and y each hold this many vectors, by default one. They follow each other, unless they are
     * interleaved: then all first elements come first, as in a dense matrix of so many columns. */
    size_t vector_count;
    bool interleaved;

    const kiln_when *when;
} kiln_multiply_options;

#define KILN_MULTIPLY_OPTIONS(...) KILN_SIZED_(kiln_multiply_options, __VA_ARGS__)

/* y = alpha A x + beta y. If beta is zero, y is not read, and may hold NaN. The buffers have the
 * matrix's type, and may be longer than needed. A y that overlaps x or the matrix is
 * CL_MEM_COPY_OVERLAP. Options may be NULL. */
KILN_API cl_int kiln_matrix_multiply(kiln *k, double alpha, kiln_matrix *a, cl_mem x, double beta,
                                     cl_mem y, const kiln_multiply_options *options);

/* The new matrix AB, of two in CSR. Each of its rows has rising columns without repeats. A sum that
 * cancels is stored as a zero. */
KILN_API kiln_matrix *kiln_matrix_product(kiln *k, const kiln_matrix *a, const kiln_matrix *b);

/* A new matrix in the same layout. In CSR, each row has its entries in the order of their columns.
 */
KILN_API kiln_matrix *kiln_matrix_transpose(kiln *k, const kiln_matrix *matrix);

/* A new matrix of another type or layout; KILN_UNTYPED keeps the type. CSR from a dense matrix
 * leaves the zeros out. A value beyond the new type's range is CL_INVALID_VALUE. */
KILN_API kiln_matrix *kiln_matrix_convert(kiln *k, const kiln_matrix *matrix, kiln_type type,
                                          kiln_matrix_layout layout);

/* Writes the row of each entry of a CSR matrix to a buffer of uint or int. With its `columns` and
 * `values`, that gives the matrix as triplets. */
KILN_API cl_int kiln_matrix_rows(kiln *k, const kiln_matrix *matrix, cl_mem rows);

#endif
