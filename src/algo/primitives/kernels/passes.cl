/* The buffers of a sort. Each pass moves everything between the caller's and the scratch buffers,
 * unless it is skipped. Only the device knows which were, so it also chooses the direction. */

#if NUMBERS_VALUES
#define VALUES permutation
typedef kiln_permutation_type kiln_payload;
#elif HAS_VALUES
#define VALUES values
typedef kiln_values_type kiln_payload;
#else
typedef uchar kiln_payload;
#endif

#if BY_DIGITS
typedef kiln_bits kiln_stored_key;
#else
typedef kiln_key kiln_stored_key;
#endif

typedef struct {
    __global kiln_stored_key *keys;
    __global kiln_payload *values; /* not used without HAS_VALUES */
} kiln_side;

INLINE kiln_side kiln_side_of(const kiln_scope *s, bool is_scratch)
{
    kiln_side side = {(__global kiln_stored_key *)(is_scratch ? s->other_keys : s->keys), 0};
#if HAS_VALUES
    side.values = is_scratch ? (__global kiln_payload *)s->other_values : s->VALUES;
#endif
    return side;
}

INLINE void kiln_move(kiln_side from, long source, kiln_side to, long target)
{
    to.keys[target] = from.keys[source];
    if (HAS_VALUES)
        to.values[target] = from.values[source];
}

INLINE void kiln_number_value(const kiln_scope *s, long i)
{
#if NUMBERS_VALUES
    s->permutation[i] = i;
#endif
}

#if !SINGLE_PASS
#define IS_SKIPPED(pass) s->tables[pass]

/* Before this pass. */
INLINE bool kiln_is_in_scratch(const kiln_scope *s)
{
    bool is_in_scratch = false;
    for (uint pass = 0; pass < s->pass; pass++)
        is_in_scratch ^= !IS_SKIPPED(pass);
    return is_in_scratch;
}

/* Runs as the pass after the last. */
KERNEL kiln_copy_back(PARAMETERS)
{
    SCOPE;
    const long end = kiln_is_in_scratch(s) ? SPAN_END : 0;
    for (long i = SPAN_START + ME; i < end; i += GROUP)
        kiln_move(kiln_side_of(s, true), i, kiln_side_of(s, false), i);
}
#endif
