/* The order of keys. */

#if HAS_LESS
INLINE bool kiln_before(const kiln_scope *s, kiln_key a, kiln_key b)
{
    return DESCENDS ? kiln_less(s, b, a) : kiln_less(s, a, b);
}

#else
#define ALL_BITS ((kiln_bits) ~(kiln_bits)0)
#define SIGN_BIT ((kiln_bits)((kiln_bits)1 << (8 * KEY_SIZE - 1)))
#define INFINITY_BITS ((kiln_bits)(KEY_SIZE == 4 ? 0x7f800000 : 0x7ff0000000000000))

/* An integer's bits differ in these from its ordinal. */
#define FLIPPED_BITS ((kiln_bits)((IS_SIGNED ? SIGN_BIT : 0) ^ (DESCENDS ? ALL_BITS : 0)))

/* A key whose ordinal has all bits set. */
#define LAST_KEY ((kiln_bits)(IS_REAL ? ALL_BITS : ALL_BITS ^ FLIPPED_BITS))

/* An unsigned number with the key's order. A floating-point number's is its magnitude, counted up
 * or down from the middle. So both zeros have the same one, and low bytes of zero stay zero. */
INLINE kiln_bits kiln_ordinal(kiln_bits key)
{
#if IS_REAL
    kiln_bits magnitude = key & ~SIGN_BIT;
    bool counts_down = (key >= SIGN_BIT) != DESCENDS;
    return magnitude > INFINITY_BITS ? ALL_BITS
           : counts_down             ? SIGN_BIT - magnitude
                                     : SIGN_BIT + magnitude;
#else
    return key ^ FLIPPED_BITS;
#endif
}

#define BINS 256

INLINE uint kiln_digit(kiln_bits key, uint pass)
{
    return (uint)(kiln_ordinal(key) >> 8 * pass) % BINS;
}

INLINE bool kiln_before(const kiln_scope *s, kiln_key a, kiln_key b)
{
    union {
        kiln_key key;
        kiln_bits bits;
    } first = {a}, second = {b};
    return kiln_ordinal(first.bits) < kiln_ordinal(second.bits);
}
#endif
