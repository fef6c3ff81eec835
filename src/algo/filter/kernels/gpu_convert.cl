/* Whole vectors of pixels to sums and back, on a GPU. For bytes that is a large part of the work.
 */

#if USES_PTX && IS_ALIGNED && defined(PIXEL_MAX) && !IS_DOUBLE

/* A vector of pixels as it is loaded. In words, it takes the fewest registers. */
#if PIXEL_MAX == 255
#define packed_pixels uint2
#else
#define packed_pixels uint4
#endif

/* NVIDIA converts an integer at an eighth of the rate of its arithmetic, but moves bytes quickly.
 * So an element becomes the low bits of a float, whose others are `high`. */
INLINE uint element_of(uint word, int place, uint high)
{
    uint bytes = PIXEL_MAX == 255 ? 0x7440 + place : 0x7410 + 0x22 * place, bits;
    asm("prmt.b32 %0, %1, %2, %3;" : "=r"(bits) : "r"(word), "r"(high), "r"(bytes));
    return bits;
}

INLINE uint8 unpack_low_bits(packed_pixels packed, uint high)
{
#if PIXEL_MAX == 255
    uint words[] = {packed.x, packed.y};
#else
    uint words[] = {packed.x, packed.y, packed.z, packed.w};
#endif
    const int in_word = 4 / sizeof(PIXEL);
#define ELEMENT(i) element_of(words[i / in_word], i % in_word, high)
    return (uint8)(ELEMENT(0), ELEMENT(1), ELEMENT(2), ELEMENT(3), ELEMENT(4), ELEMENT(5),
                   ELEMENT(6), ELEMENT(7));
}

#define unpack_whole(packed) unpack_low_bits(packed, 0)
#define unpack_pixels(packed) (as_float8(unpack_low_bits(packed, as_uint(0x1p23f))) - 0x1p23f)

/* These are the pixels times 2^-149. NVIDIA multiplies them as quickly as any floats, and with
 * weights that make up for that, as exactly. */
#define unpack_denormals(packed) as_float8(unpack_whole(packed))

#else
#define packed_pixels VECTOR_OF(PIXEL)
#define unpack_whole JOIN(convert_, VECTOR_OF(uint))
#define unpack_pixels to_reals
#endif

#if IS_ALIGNED
#define load_packed(first) (*(__global const packed_pixels *)(first))
#else
#define load_packed(first) load_lanes(0, first)
#endif
#define load_pixels(first) unpack_pixels(load_packed(first))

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
