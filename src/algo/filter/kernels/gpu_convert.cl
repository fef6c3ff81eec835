/* Whole vectors of pixels to sums and back, on a GPU. For bytes that is a large part of the work.
 */

#if USES_PTX && IS_ALIGNED && defined(PIXEL_MAX) && !IS_DOUBLE

/* NVIDIA converts an integer at an eighth of the rate of its arithmetic, but moves bytes quickly.
 * So an element becomes the low bits of a float, whose others are `high`. */
INLINE float element_of(uint word, int place, uint high)
{
    uint bytes = PIXEL_MAX == 255 ? 0x7440 + place : 0x7410 + 0x22 * place, bits;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bits) : "r"(word), "r"(high), "r"(bytes));
    return as_float(bits);
}

INLINE reals load_low_bits(__global const PIXEL *first, uint high)
{
#if PIXEL_MAX == 255
    uint2 packed = *(__global const uint2 *)first;
    uint words[] = {packed.x, packed.y};
#else
    uint4 packed = *(__global const uint4 *)first;
    uint words[] = {packed.x, packed.y, packed.z, packed.w};
#endif
    const int in_word = 4 / sizeof(PIXEL);
#define ELEMENT(i) element_of(words[i / in_word], i % in_word, high)
    return (reals)(ELEMENT(0), ELEMENT(1), ELEMENT(2), ELEMENT(3), ELEMENT(4), ELEMENT(5),
                   ELEMENT(6), ELEMENT(7));
}

#define load_pixels(first) (load_low_bits(first, as_uint(0x1p23f)) - 0x1p23f)

/* These are the pixels times 2^-149. NVIDIA multiplies them as quickly as any floats, and with
 * weights that make up for that, as exactly. */
#define load_denormals(first) load_low_bits(first, 0)

#elif IS_ALIGNED
#define load_pixels(first) to_reals(*(__global const VECTOR_OF(PIXEL) *)(first))
#else
#define load_pixels(first) to_reals(load_lanes(0, first))
#endif

#if USES_PTX && RESULT_MAX == 255 && !IS_DOUBLE

/* This becomes two instructions, which round, saturate and pack. */
INLINE uint pack_bytes(float4 sums)
{
    uint word;
    sums = IS_ABSOLUTE ? fabs(sums) : sums;
    asm("{ .reg .s32 a, b, c, d; .reg .b32 high;"
        "cvt.rni.s32.f32 a, %1; cvt.rni.s32.f32 b, %2;"
        "cvt.rni.s32.f32 c, %3; cvt.rni.s32.f32 d, %4;"
        "cvt.pack.sat.u8.s32.b32 high, d, c, 0; cvt.pack.sat.u8.s32.b32 %0, b, a, high; }"
        : "=r"(word)
        : "f"(sums.x), "f"(sums.y), "f"(sums.z), "f"(sums.w));
    return word;
}

INLINE void store_results(reals sums, __global RESULT *first)
{
#if LANES == 8
    *(__global uint2 *)first = (uint2)(pack_bytes(sums.lo), pack_bytes(sums.hi));
#else
    *(__global uint *)first = pack_bytes(sums);
#endif
}

#else
#define store_results(sums, first) (*(__global VECTOR_OF(RESULT) *)(first) = to_results(sums))
#endif
