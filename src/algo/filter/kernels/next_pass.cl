/* Sets up the next copy of the kernel's text. A program has each kernel that weights of its shape
 * may need, so that new weights never cost a build:
 *
 *   whole    all the weights
 *   fused    separable weights: each row that is read is filtered across, then added in down
 *   across   the same in two kernels with sums between them, for tall weights on a GPU
 *   down
 *   box      weights that are all equal, and not small */

#undef NAME
#undef IN
#undef OUT
#undef TO_OUT
#undef IS_FIRST
#undef IS_LAST
#undef TAPS_X
#undef TAPS_Y
#undef LEFT
#undef FIRST_WEIGHT
#undef IS_FUSED
#undef IS_BOX
#undef TILING

#if !defined(PAST_WHOLE)
#define PAST_WHOLE
#if HAS_WHOLE
#define NAME whole
#endif
#define IS_FUSED 0
#define TILING(name) WHOLE_##name

#elif !defined(PAST_FUSED)
#define PAST_FUSED
#if HAS_FUSED
#define NAME fused
#endif
#define IS_FUSED 1
#define TILING(name) FUSED_##name

#elif !defined(PAST_ACROSS)
#define PAST_ACROSS
#if HAS_ACROSS
#define NAME across
#endif
#define OUT REAL
#define TO_OUT
#define IS_LAST 0
#define TAPS_Y 1
#define IS_FUSED 0
#define TILING(name) ACROSS_##name

#elif !defined(PAST_DOWN)
#define PAST_DOWN
#if HAS_DOWN
#define NAME down
#endif
#define IN REAL
#define IS_FIRST 0
#define TAPS_X 1
#define LEFT 0
#define FIRST_WEIGHT WEIGHTS_PITCH
#define IS_FUSED 0
#define TILING(name) DOWN_##name

#else
#if HAS_BOX
#define NAME box
#endif
#define IS_BOX 1
#define TILING(name) BOX_##name
#endif

#ifndef IS_BOX
#define IS_BOX 0
#endif

#ifndef IN
#define IN PIXEL
#define IS_FIRST 1 /* it reads the image */
#define TAPS_X WIDTH
#define LEFT ANCHOR_X
#define FIRST_WEIGHT 0
#endif

#ifndef OUT
#define OUT RESULT
#define TO_OUT to_results
#define IS_LAST 1 /* it writes the result */
#define TAPS_Y HEIGHT
#endif
