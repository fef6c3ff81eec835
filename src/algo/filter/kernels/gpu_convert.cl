/* Whole vectors of pixels to sums and back, on a GPU. For bytes that is a large part of the work.
 */

#if USES_PTX && IS_ALIGNED && defined(PIXEL_MAX) && !IS_DOUBLE

/* NVIDIA converts an integer at an eighth of the rate of its arithmetic, but in a unit of its own.
 * So only some go that way. The others become the low bits of 2^23, which is then subtracted. */
#ifndef CONVERTED
#define CONVERTED 2
#endif
INLINE float element_of(uint word, int place, bool is_converted)
{
    float value;
#ifdef DENORMAL
    asm("prmt.b32 %0, %1, 0, %2;" : "=f"(value) : "r"(word), "r"(0x7440 + place));
    return value;
#endif
    if (!is_converted) {
        uint bytes = PIXEL_MAX == 255 ? 0x7440 + place : 0x7410 + 0x22 * place, bits;
        asm("prmt.b32 %0, %1, 0x4b000000, %2;" : "=r"(bits) : "r"(word), "r"(bytes));
        return as_float(bits) - 0x1p23f;
    }
#if PIXEL_MAX == 255
    asm("cvt.rn.f32.u8 %0, %1;" : "=f"(value) : "r"(word >> 8 * place));
#else
    asm("cvt.rn.f32.u16 %0, %1;" : "=f"(value) : "r"(word >> 16 * place));
#endif
    return value;
}

INLINE reals load_pixels(__global const PIXEL *first)
{
#if PIXEL_MAX == 255
    uint2 packed = *(__global const uint2 *)first;
    uint words[] = {packed.x, packed.y};
#else
    uint4 packed = *(__global const uint4 *)first;
    uint words[] = {packed.x, packed.y, packed.z, packed.w};
#endif
    const int in_word = 4 / sizeof(PIXEL);
#define ELEMENT(i) element_of(words[i / in_word], i % in_word, i % 4 < CONVERTED)
    return (reals)(ELEMENT(0), ELEMENT(1), ELEMENT(2), ELEMENT(3), ELEMENT(4), ELEMENT(5),
                   ELEMENT(6), ELEMENT(7));
}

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
