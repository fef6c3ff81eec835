/* What all layouts share. Each defines multiply_units(), `struct local_memory`, and OWNERS: only so
 * many of a group's first work-items finish rows. product.h has the rest of the contract. */

/* Only the kernel's own parameters are restricted: Oclgrind 21 cannot run that in an inlined
 * function. */
#define MATRIX_PARAMETERS                                                                          \
    __global const real *restrict values, __global const uint *restrict columns,                   \
        __global const uint *restrict row_starts, __global const uint2 *restrict blocks,           \
        __global const uint *restrict cut_blocks, __global sum *parts, struct matrix_shape shape
#define MATRIX ((struct matrix){values, columns, row_starts, blocks, cut_blocks, parts, shape})

struct matrix {
    __global const real *values;
    __global const uint *columns, *row_starts;
    __global const uint2 *blocks; /* each one's first row and first entry */
    __global const uint *cut_blocks;
    __global sum *parts;
    struct matrix_shape shape;
};

/* A block's share of the cut row that ends in it, and of the one that goes on after it. */
#define HEAD(matrix, block) (matrix).parts[2 * (size_t)(block)]
#define TAIL(matrix, block) (matrix).parts[2 * (size_t)(block) + 1]

/* WIDTH elements of the vector, from element WIDTH * index on. */
INLINE sums load_inputs(const struct operands *operands, size_t index)
{
#if HAS_PLAIN_INPUT && GROUP > 1
    return to_sums(((__global const reals *)operands->in)[index]);
#elif HAS_PLAIN_INPUT
    return to_sums(load_reals(index, operands->in));
#else
    sum inputs[WIDTH];
#pragma unroll
    for (uint i = 0; i < WIDTH; i++)
        inputs[i] = load_input(operands, index * WIDTH + i);
    return load_reals(0, inputs);
#endif
}
