/* Loading and storing the image's rows on a CPU, for the kernel of one pass. */
#ifdef NAME

/* Each copy of this text has its own functions. */
#define fetch_line JOIN(NAME, _fetch_line)
#define convert_row JOIN(NAME, _convert_row)
#define load_own JOIN(NAME, _load_own)
#define store_vector JOIN(NAME, _store_vector)

#define SPAN TILING(SPAN)
#define HALO ((TAPS_X - 1) * CHANNELS)
#define LINE RING_LINE(SPAN, TAPS_X, CHANNELS, LANES)

/* Prefetching lets loads overlap with the sums. OpenCL's own prefetch() does nothing on PoCL. */
INLINE void fetch_line(__global const IN *element)
{
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void *)(uintptr_t)element, 0, 2);
#endif
}

INLINE void convert_row(__global REAL *line, __global const IN *row, int start, int count,
                        REAL factor, int8 frame)
{
    int end = min(count, FRAME_LENGTH(frame) - start);
    for (int i = 0; i < count;) {
        for (; start + i >= 0 && i + LANES <= end; i += LANES)
            store_lanes(factor * weigh_vector(to_reals(load_lanes(0, row + start + i))), 0,
                        line + i);
        if (i < count) {
            int position = fold_element(start + i, frame);
            line[i++] = position < 0 ? 0 : factor * weigh_element(row, position);
        }
    }
}

INLINE reals load_own(__global const IN *own, int remaining)
{
    if (remaining >= LANES)
        return to_reals(load_lanes(0, own));
    IN elements[LANES] = {0};
    for (int i = 0; i < remaining; i++)
        elements[i] = own[i];
    return to_reals(load_lanes(0, elements));
}

INLINE void store_vector(reals sums, __global const IN *own, __global OUT *to, int remaining,
                         REAL4 balance)
{
#if WEIGHTS_BY_ALPHA || KEEPS_ALPHA
    sums = finish(sums, needs_own(balance) ? load_own(own, remaining) : 0, balance);
#endif
    if (remaining >= LANES) {
        store_lanes(TO_OUT(sums), 0, to);
        return;
    }
    OUT elements[LANES];
    store_lanes(TO_OUT(sums), 0, elements);
    for (int i = 0; i < remaining; i++)
        to[i] = elements[i];
}

#endif
