/* What the filter's kernels share.
 *
 * They take a row as one run of elements, whose taps lie CHANNELS apart, and so have no loop over
 * channels. An element's type is PIXEL in the input, REAL in the sums and RESULT in the output.
 * PIXEL_MAX and RESULT_MAX are defined for unsigned whole numbers. The weights are WIDTH by HEIGHT,
 * with ANCHOR_X of them left of the pixel. LANES elements make a vector. */

/* The most weights that a filter may have fit constant memory only as floats. */
#if IS_DOUBLE
#pragma OPENCL EXTENSION cl_khr_fp64 : enable
#define REAL double
#define REAL4 double4
#define REAL_EPSILON DBL_EPSILON
#define REAL_MIN DBL_MIN
#define WEIGHTS_SPACE __global const
#else
#define REAL float
#define REAL4 float4
#define REAL_EPSILON FLT_EPSILON
#define REAL_MIN FLT_MIN
#define WEIGHTS_SPACE __constant
#endif

#define JOIN_(a, b) a##b
#define JOIN(a, b) JOIN_(a, b)
#define INLINE static inline __attribute__((always_inline))
#define VECTOR_OF(type) JOIN(type, LANES)
#define ROUND_UP(count, step) (((count) + (step)-1) / (step) * (step))

typedef VECTOR_OF(REAL) reals;
#define to_reals JOIN(convert_, VECTOR_OF(REAL))
#define load_lanes JOIN(vload, LANES)
#define store_lanes JOIN(vstore, LANES)

/* Rows of weights are padded to this. Separable ones are a row, and then the column as another. */
#define WEIGHTS_PITCH ROUND_UP(WIDTH, 4)

/* The kernels' `frame` argument. Lengths and pitches are in elements. */
#define FRAME_LENGTH(frame) (frame).s0
#define FRAME_IN_ROWS(frame) (frame).s1
#define FRAME_OUT_ROWS(frame) (frame).s2
#define FRAME_TOP(frame) (frame).s3 /* the row of the input under the top weights, for row 0 */
#define FRAME_OWN(frame) (frame).s4 /* and the one under the anchor */
#define FRAME_BORDER(frame) (frame).s5
#define FRAME_IN_PITCH(frame) (size_t)(uint)(frame).s6
#define FRAME_OUT_PITCH(frame) (size_t)(uint)(frame).s7

/* The element of a row that stands for any position in or beyond it, or -1 for a zero. */
INLINE int fold_element(int position, int8 frame)
{
    const int margin = 1024; /* pixels; keeps the division away from negative numbers */
    uint shifted = position + margin * CHANNELS;
    int pixel = border_fold((int)(shifted / CHANNELS) - margin,
                            (uint)FRAME_LENGTH(frame) / CHANNELS, FRAME_BORDER(frame));
    return pixel < 0 ? -1 : pixel * CHANNELS + (int)(shifted % CHANNELS);
}

/* Adding 2^23 rounds to a whole number, which is then the low bits. That spares a conversion with
 * rounding and saturation. */
INLINE VECTOR_OF(RESULT) to_results(reals sums)
{
#if IS_ABSOLUTE
    sums = fabs(sums);
#endif
#if defined(RESULT_MAX) && !IS_DOUBLE
    sums = sums > 0 ? sums : 0;
    VECTOR_OF(int) whole = JOIN(as_, VECTOR_OF(int))(sums + 0x1p23f) - as_int(0x1p23f);
    return JOIN(convert_,
                VECTOR_OF(RESULT))(max(min(whole, (VECTOR_OF(int))RESULT_MAX), (VECTOR_OF(int))0));
#elif IS_WHOLE
    sums = isnan(sums) ? 0 : sums;
    return JOIN(JOIN(convert_, VECTOR_OF(RESULT)), _sat_rte)(sums);
#else
    return JOIN(convert_, VECTOR_OF(RESULT))(sums);
#endif
}
