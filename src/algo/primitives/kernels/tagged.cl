/* Passing values from one work-group to later ones, within a launch.
 *
 * A value travels in 32-bit pieces. Each shares a 64-bit word, which is written at once, with a tag
 * that has the launch's number. So a reader needs no fence, and nothing is cleared beforehand. */

#define VALUE_WORDS ((sizeof(kiln_value) + 3) / 4)

#define TAG_OWN 0       /* the value of one part of the elements */
#define TAG_INCLUSIVE 1 /* with that of everything before it */
#define TAG_NONE 2

typedef union {
    uint words[VALUE_WORDS];
    kiln_value value;
} kiln_value_words;

INLINE kiln_value_words kiln_words_of(kiln_value value)
{
    kiln_value_words pieces = {{0}};
    pieces.value = value;
    return pieces;
}

INLINE void kiln_publish(const kiln_scope *s, uint slot, kiln_value value, uint tag)
{
    volatile __global ulong *words = s->tagged + slot * VALUE_WORDS;
    kiln_value_words pieces = kiln_words_of(value);
    UNROLL
    for (int j = 0; j < VALUE_WORDS; j++)
        words[j] = upsample(2 * s->launch + tag, pieces.words[j]);
}

/* Returns the tag. It is TAG_NONE until all pieces are of this launch, and of the same value. */
INLINE uint kiln_peek(const kiln_scope *s, uint slot, kiln_value *value)
{
    volatile __global ulong *words = s->tagged + slot * VALUE_WORDS;
    kiln_value_words pieces;
    uint tags[VALUE_WORDS];
    bool agree = true;
    UNROLL
    for (int j = 0; j < VALUE_WORDS; j++) {
        ulong word = words[j];
        pieces.words[j] = (uint)word;
        tags[j] = (uint)(word >> 32) - 2 * s->launch;
        agree &= tags[j] == tags[0];
    }
    *value = pieces.value;
    return agree ? min(tags[0], (uint)TAG_NONE) : TAG_NONE;
}
