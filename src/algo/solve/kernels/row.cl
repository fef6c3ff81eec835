/* What each mode does with a row's product. See matrix/product.h. */

/* One term of a row's product. This is a macro, so that a * x can be fused with the addition. */
#if MODE == MODE_SIZES
#define TERM(a, x) fabs((a) * (x))
#else
#define TERM(a, x) ((a) * (x))
#endif

#define HAS_PLAIN_INPUT 1

struct operands {
    __global const real *in;
    __global real *out;
    __global const real *other; /* b, or what the product is multiplied with */
    __global const real *inverse;
    __global const real *weights;
    real factor; /* Jacobi's damping, or the residual's norm_scale */
    pair total;
};

INLINE struct operands operands_for(__global real *vectors, uint n, uint step, real factor)
{
    uint in = VECTOR_X, out = VECTOR_R, other = VECTOR_B;
    if (MODE == MODE_JACOBI) {
        in = VECTOR_X + step % 3;
        out = VECTOR_X + (step + 1) % 3;
    } else if (MODE == MODE_SIZES) {
        in = step;
        out = VECTOR_WEIGHT;
    } else if (MODE == MODE_PRODUCT && step == STEP_CG_PRODUCT) {
        in = other = VECTOR_P;
        out = VECTOR_Q;
    } else if (MODE == MODE_PRODUCT) {
        bool is_first = step == STEP_BICGSTAB_FIRST_PRODUCT;
        in = is_first ? VECTOR_Y : VECTOR_Z;
        out = is_first ? VECTOR_Q : VECTOR_T;
        other = is_first ? VECTOR_SHADOW : VECTOR_R;
    }
    size_t stride = padded(n);
    return (struct operands){vectors + in * stride,
                             vectors + out * stride,
                             vectors + other * stride,
                             vectors + VECTOR_INVERSE * stride,
                             vectors + VECTOR_WEIGHT * stride,
                             factor};
}

INLINE sum load_input(const struct operands *operands, uint column)
{
    return operands->in[column];
}

struct row {
    real other, inverse, in, weight;
};

INLINE struct row load_row(const struct operands *operands, uint row)
{
    real weight = IS_WEIGHTED ? operands->weights[row] : 1;
    if (MODE == MODE_SIZES)
        return (struct row){0, 0, 0, 0};
    if (MODE == MODE_PRODUCT)
        return (struct row){operands->other[row], 0, 0, weight};
    return (struct row){operands->other[row], operands->inverse[row], operands->in[row], weight};
}

/* Adds this row's share to the total:
 *   Jacobi    the squared residual, and the largest step
 *   product   its dot products with `other` and with itself
 *   residual  the squared residual, and the squared size of the terms that were rounded in it
 *   sizes     nothing */
INLINE void finish_row(struct operands *operands, uint row, struct row loaded, sum product)
{
    if (MODE == MODE_SIZES) {
        operands->out[row] = (real)product;
        return;
    }
    if (MODE == MODE_PRODUCT) {
        real value = (real)product;
        operands->out[row] = value;
        value *= loaded.weight;
        operands->total += value * (pair)(loaded.other * loaded.weight, value);
        return;
    }
    real residual = (real)(loaded.other - product);
    if (MODE == MODE_RESIDUAL) {
        operands->out[row] = residual;
        pair sizes = operands->factor * (pair)(residual, loaded.in / loaded.inverse);
        operands->total += sizes * sizes;
        return;
    }
    real moved = loaded.in + operands->factor * (residual * loaded.inverse);
    operands->out[row] = moved;
    real step = fabs(moved - loaded.in);
    residual *= loaded.weight;
    pair total = operands->total;
    operands->total = (pair)(total.x + residual * residual, step > total.y ? step : total.y);
}
