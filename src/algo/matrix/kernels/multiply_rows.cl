/* The rows of y = alpha A x + beta y. Unless HAS_PLAIN_INPUT, a vector's elements are `step` apart.
 */

#define TERM(a, x) ((a) * (x))
#define PLACE(operands, index) (HAS_PLAIN_INPUT ? (index) : (size_t)(index) * (operands)->step)

struct operands {
    __global const real *in;
    __global real *out;
    real alpha, beta;
    uint step;
};

INLINE sum load_input(const struct operands *operands, uint column)
{
    return operands->in[PLACE(operands, column)];
}

struct row {
    real before;
};

INLINE struct row load_row(const struct operands *operands, uint row)
{
    return (struct row){operands->beta != 0 ? operands->out[PLACE(operands, row)] : 0};
}

INLINE void finish_row(struct operands *operands, uint row, struct row loaded, sum product)
{
    operands->out[PLACE(operands, row)] =
        operands->alpha * (operands->alpha != 0 ? product : 0) + operands->beta * loaded.before;
}
