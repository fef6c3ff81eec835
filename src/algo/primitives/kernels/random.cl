/* Random numbers from Philox4x32-10, by Salmon, Moraes, Dror and Shaw. Each counter gives four
 * words, which make PER_COUNTER numbers. */

#define DRAW_BITS 0
#define DRAW_WHOLE 1
#define DRAW_UNIFORM 2
#define DRAW_NORMAL 3

INLINE uint4 kiln_philox(ulong counter, ulong stream, ulong seed)
{
    uint a = counter, b = counter >> 32, c = stream, d = stream >> 32;
    uint key_low = seed, key_high = seed >> 32;
    UNROLL
    for (int round = 0; round < 10; round++) {
        ulong first = 0xD2511F53UL * a, second = 0xCD9E8D57UL * c;
        a = (uint)(second >> 32) ^ b ^ key_low;
        b = second;
        c = (uint)(first >> 32) ^ d ^ key_high;
        d = first;
        key_low += 0x9E3779B9U;
        key_high += 0xBB67AE85U;
    }
    return (uint4)(a, b, c, d);
}

/* The numbers from index `i` on. */
INLINE void kiln_draw(const kiln_scope *s, long i, kiln_elements *e)
{
    const uint4 drawn = kiln_philox(s->counter + (ulong)i / PER_COUNTER, s->stream, s->seed);
    const uint words[] = {drawn.x, drawn.y, drawn.z, drawn.w};
    const ulong longs[] = {upsample(drawn.y, drawn.x), upsample(drawn.w, drawn.z)};
    UNROLL
    for (int j = 0; j < PER_COUNTER; j++) {
#if DRAWING == DRAW_BITS
        e[j].out = longs[j * SIZE / 8] >> j * SIZE % 8 * 8;
#elif DRAWING == DRAW_WHOLE && SIZE < 8
        e[j].out = s->low + mul_hi(longs[j], s->last + 1);
#elif DRAWING == DRAW_WHOLE
        ulong size = s->last + 1, middle = longs[1] * size;
        ulong offset = mul_hi(longs[1], size) + (middle + mul_hi(longs[0], size) < middle);
        e[j].out = s->low + (size ? offset : longs[1]);
#elif DRAWING == DRAW_UNIFORM && SIZE == 4
        e[j].out = fmin(s->low + (float)(words[j] >> 8) * 0x1p-24f * s->width, s->last);
#elif DRAWING == DRAW_UNIFORM
        e[j].out = fmin(s->low + (double)(longs[j] >> 11) * 0x1p-53 * s->width, s->last);
#else
        kiln_real pair[2];
        if (SIZE == 4)
            kiln_normal_pair(words[j & 2], words[j | 1], pair);
        else
            kiln_normal_pair(longs[0], longs[1], pair);
        e[j].out = s->mean + s->deviation * pair[j % 2];
#endif
    }
}

KERNEL kiln_random(PARAMETERS)
{
    SCOPE;
    const long end = SPAN_END;
    for (long i = SPAN_START + ME * CHUNK; i < end; i += TILE) {
        kiln_elements e[CHUNK];
        UNROLL
        for (int j = 0; j < CHUNK; j += PER_COUNTER)
            kiln_draw(s, i + j, e + j);
        if (i + CHUNK <= end)
            kiln_store_chunk(s, i, e);
        else
            kiln_store(s, kiln_part_at(s, i, CHUNK), false, e);
    }
}
