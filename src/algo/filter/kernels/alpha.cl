/* Keeping alpha, and weighting colours by it as docs/filter.md defines. Colours are multiplied by
 * their opacity as they are loaded, and divided by the summed opacity as they are stored, so this
 * takes no pass of its own. Vectors hold whole pixels. */

/* The kernels' `balance` argument, which describes the weights. */
#define BALANCE_SUM(balance) (balance).s0
#define BALANCE_SCALE(balance) (balance).s1 /* 1 over the sum of their magnitudes */
#define BALANCE_RULE(balance) (balance).s2
#define BALANCE_RESTORE(balance) (balance).s3 /* the factor for a sum of denormals */

/* Each pixel's alpha in all of its lanes. */
#if CHANNELS == 2
#define ALPHAS_4(pixels) (pixels).s1133
#define ALPHAS_8(pixels) (pixels).s11335577
#define ALPHAS_16(pixels) (pixels).s1133557799bbddff
#define MARKS_4 0, 1, 0, 1
#else
#define ALPHAS_4(pixels) (pixels).s3333
#define ALPHAS_8(pixels) (pixels).s33337777
#define ALPHAS_16(pixels) (pixels).s33337777bbbbffff
#define MARKS_4 0, 0, 0, 1
#endif
#define MARKS_8 MARKS_4, MARKS_4
#define MARKS_16 MARKS_8, MARKS_8
#define ALPHAS JOIN(ALPHAS_, LANES)
#define IS_ALPHA ((reals)(JOIN(MARKS_, LANES)) > 0)

#if WEIGHTS_BY_ALPHA

/* An opaque pixel's opacity rounds to exactly 1. Invisible whole numbers keep an opacity that is
 * too faint to move a visible colour, so where nothing is visible, they are filtered like any other
 * channels. Floats cannot have that: an invisible one may be huge, or NaN. */
#ifdef PIXEL_MAX
#define OPAQUE ((REAL)PIXEL_MAX)
#define FAINTEST 0x1p-50f
#define OPACITY(alpha) ((alpha) * (1 / OPAQUE) + FAINTEST)
#define WEIGH(value, alpha, is_alpha) ((is_alpha) ? (value) : OPACITY(alpha) * (value))
#define OVER_OPACITY(alpha) (1 / OPACITY(alpha))
#else
#define OPAQUE ((REAL)1)
#define WEIGH(value, alpha, is_alpha) ((alpha) <= 0 ? 0 : (is_alpha) ? (value) : (alpha) * (value))
#define OVER_OPACITY(alpha) ((alpha) < REAL_MIN ? 0 : 1 / (alpha))
#endif

INLINE reals weigh_vector(reals pixels)
{
    return WEIGH(pixels, ALPHAS(pixels), IS_ALPHA);
}

INLINE REAL weigh_element(__global const PIXEL *row, int position)
{
    REAL value = row[position], alpha = row[position | (CHANNELS - 1)];
    return WEIGH(value, alpha, position % CHANNELS == CHANNELS - 1);
}

/* Whether finish() looks at `own`, the input's pixels at the positions of the sums. */
INLINE bool needs_own(REAL4 balance)
{
    return KEEPS_ALPHA || BALANCE_RULE(balance) != ALPHA_AVERAGE;
}

INLINE reals finish(reals sums, reals own, REAL4 balance)
{
    if (BALANCE_RULE(balance) == ALPHA_IDENTITY)
        return own;
    /* Where all is opaque, the rounding of the weights must not show. */
    reals alpha = fabs(ALPHAS(sums)) * BALANCE_SCALE(balance);
    alpha = fabs(alpha - OPAQUE) <= 4 * REAL_EPSILON * OPAQUE ? OPAQUE : alpha;
    if (!needs_own(balance))
        return IS_ALPHA ? alpha : sums * OVER_OPACITY(alpha);

    /* The pixel's own colour stands in for what the neighbours lack in opacity. An average needs
     * that only where none of them is visible. */
    if (BALANCE_RULE(balance) == ALPHA_DIFFERENCE) {
        alpha = fmax(alpha, ALPHAS(own));
        sums += own * ((BALANCE_SUM(balance) * alpha - ALPHAS(sums)) * (1 / OPAQUE));
        return IS_ALPHA ? own : sums * OVER_OPACITY(alpha);
    }
    reals colours =
        alpha == 0 && ALPHAS(own) > 0 ? own * BALANCE_SUM(balance) : sums * OVER_OPACITY(alpha);
    return IS_ALPHA ? own : colours;
}

#else
#define weigh_vector(pixels) (pixels)
#define weigh_element(row, position) (row)[position]
#define needs_own(balance) true
#define finish(sums, own, balance) (IS_ALPHA ? (own) : (sums))
#endif
