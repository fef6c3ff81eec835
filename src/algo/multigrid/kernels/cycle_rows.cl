/* The rows of every product in a cycle; see matrix/product.h. With W for the smoother's `inverse`,
 * a level keeps its right-hand side b as y = Wb. The result is
 *
 *     own_factor * own + y_factor * y + product_factor * W * product
 *
 * where a null vector is left out. The residual is that, divided by W. */

#define TERM(a, x) ((a) * (x))
#define HAS_PLAIN_INPUT 1

struct operands {
    __global const real *in, *own, *y, *inverse;
    __global real *out;
    real own_factor, y_factor, product_factor;
    bool is_residual;
};

INLINE sum load_input(const struct operands *operands, uint column)
{
    return operands->in[column];
}

struct row {
    real own, y, inverse;
};

INLINE struct row load_row(const struct operands *operands, uint row)
{
    return (struct row){operands->own ? operands->own[row] : 0, operands->y ? operands->y[row] : 0,
                        operands->inverse ? operands->inverse[row] : 1};
}

INLINE void finish_row(struct operands *operands, uint row, struct row loaded, sum product)
{
    if (operands->is_residual)
        operands->out[row] = loaded.inverse != 0 ? loaded.y / loaded.inverse - product : 0;
    else
        operands->out[row] = operands->own_factor * loaded.own + operands->y_factor * loaded.y +
                             operands->product_factor * loaded.inverse * product;
}
