/* Loading and storing the image's rows on a CPU, for the kernel of one pass. */
#ifdef NAME

/* Each copy of this text has its own functions. */
#define fetch_line JOIN(NAME, _fetch_line)
#define convert_border JOIN(NAME, _convert_border)
#define convert_row JOIN(NAME, _convert_row)
#define load_own JOIN(NAME, _load_own)
#define store_vector JOIN(NAME, _store_vector)
#define filter_band JOIN(NAME, _filter_band) /* in cpu_band.cl, or in a box's file */

#define SPAN TILING(SPAN)
#define HALO ((TAPS_X - 1) * CHANNELS)
#define LINE RING_LINE(SPAN, TAPS_X, CHANNELS, LANES)

/* A vector that need not be aligned. PoCL 3.1's vload() and vstore() move integers in pieces. */
#define VECTOR_AT(type, elements)                                                                  \
    ((__global struct __attribute__((packed)) { VECTOR_OF(type) vector; } *)(elements))->vector

/* Prefetching lets loads overlap with the sums. OpenCL's own prefetch() does nothing on PoCL. */
INLINE void fetch_line(__global const IN *element)
{
#if defined(__x86_64__) || defined(__aarch64__)
    __builtin_prefetch((const void *)(uintptr_t)element, 0, 2);
#endif
}

/* Finds where each pixel folds to only once. */
INLINE void convert_border(__global REAL *line, __global const IN *row, int start, int first,
                           int end, REAL factor, int8 frame)
{
    for (int i = first - (uint)(start + first + 1024 * CHANNELS) % CHANNELS; i < end;
         i += CHANNELS) {
        int position = fold_element(start + i, frame);
#pragma unroll
        for (int c = 0; c < CHANNELS; c++)
            if (i + c >= first && i + c < end)
                line[i + c] = position < 0 ? 0 : factor * weigh_element(row, position + c);
    }
}

INLINE void convert_row(__global REAL *line, __global const IN *row, int start, int count,
                        REAL factor, int8 frame)
{
    int first = clamp(-start, 0, count);
    int end = first + max(min(count, FRAME_LENGTH(frame) - start) - first, 0) / LANES * LANES;
    __global const IN *from = row + start;
    for (long i = first; i < end; i += LANES)
        store_lanes(factor * weigh_vector(to_reals(load_lanes(0, from + i))), 0, line + i);
    convert_border(line, row, start, 0, first, factor, frame);
    convert_border(line, row, start, end, count, factor, frame);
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
        VECTOR_AT(OUT, to) = TO_OUT(sums);
        return;
    }
    OUT elements[LANES];
    store_lanes(TO_OUT(sums), 0, elements);
    for (int i = 0; i < remaining; i++)
        to[i] = elements[i];
}

#endif
