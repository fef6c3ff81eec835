/* A histogram. A work-group counts in local memory if the bins fit, and adds its counts at the
 * end. */

#define BIN_BY_EDGES 0
#define BIN_REAL 1
#define BIN_NARROW 2
#define BIN_WIDE 3
#define BIN_SHIFTED 4

/* Returns `bins` for an item that lies in none. */
INLINE uint kiln_bin(const kiln_scope *s, kiln_item item)
{
#if BINNING == BIN_BY_EDGES
    uint next = 0;
    for (uint left = s->bins + 1; left > 0; left /= 2)
        next += s->edges[next + left / 2] <= item ? left - left / 2 : 0;
    return min(next - 1, s->bins);
#elif BINNING == BIN_REAL
    /* `scale` is rounded, so the products of the exact quotient's two sides correct the guess. */
    kiln_item offset = (item - s->low) * s->unit, product = offset * (kiln_item)s->bins;
    kiln_item guess = floor(offset * s->scale);
    guess += product < guess * s->width ? -1 : product >= (guess + 1) * s->width ? 1 : 0;
    return item >= s->low && item < s->high ? min((uint)guess, s->bins - 1) : s->bins;
#else
    /* `whole` and `fraction` make bins / (last + 1) in fixed point, rounded down. */
    ulong offset = (ulong)item - s->low;
#if BINNING == BIN_SHIFTED
    uint bin = offset >> s->shift;
#elif BINNING == BIN_NARROW
    ulong narrow = (uint)offset, fraction = s->fraction + 1;
    uint bin =
        narrow * s->whole + ((narrow * (fraction >> 32) + (narrow * (uint)fraction >> 32)) >> 32);
#else
    /* The guess may be one short: compare next * (last + 1) with offset * bins, in 128 bits. */
    ulong next = mul_hi(offset, s->fraction) + 1, edge = next * s->last + next;
    ulong edge_high = mul_hi(next, s->last) + (edge < next), high = mul_hi(offset, (ulong)s->bins);
    uint bin = next - (high == edge_high ? offset * s->bins < edge : high < edge_high);
#endif
    return offset <= s->last ? bin : s->bins;
#endif
}

/* 64-bit atomics are optional, so a carry goes to the high half by itself. */
INLINE void kiln_add_count(const kiln_scope *s, uint bin, uint count)
{
    if (!count || bin == s->bins)
        return;
    volatile __global uint *halves = (volatile __global uint *)(s->counts + bin);
    if (atomic_add(halves, count) + count < count && sizeof *s->counts == 8)
        atomic_inc(halves + 1);
}

/* Without a local table, a work-item adds a run of equal bins at once. */
typedef struct {
    __local uint *table;
    uint bin, count;
} kiln_tally;

INLINE void kiln_count_one(const kiln_scope *s, kiln_tally *tally, uint bin)
{
#if LOCAL_BINS && GROUP == 1
    tally->table[bin]++;
#elif LOCAL_BINS
    atomic_inc(&tally->table[bin]);
#else
    if (bin != tally->bin) {
        kiln_add_count(s, tally->bin, tally->count);
        tally->bin = bin;
        tally->count = 0;
    }
    tally->count++;
#endif
}

KERNEL kiln_clear(PARAMETERS)
{
    SCOPE;
    const uint start = get_group_id(0) * CLEARED_BINS, end = min(start + CLEARED_BINS, s->bins);
    for (uint bin = start + ME; bin < end; bin += GROUP)
        s->counts[bin] = 0;
}

KERNEL kiln_histogram(PARAMETERS)
{
    SCOPE;
    __local uint table[LOCAL_BINS + 1];
    const uint local_bins = LOCAL_BINS ? s->bins : 0;
    kiln_tally tally = {table, 0, 0};
    for (uint bin = ME; bin <= local_bins; bin += GROUP)
        table[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long end = SPAN_END;
    long tile = SPAN_START;
    for (; tile + TILE <= end; tile += TILE) {
        kiln_part part = kiln_part_at(s, tile + ME * CHUNK, GROUP * CHUNK);
        kiln_elements e[ITEMS];
        uint bins[ITEMS];
        kiln_load(s, part, true, e);
        UNROLL
        for (int j = 0; j < ITEMS; j++)
            bins[j] = kiln_bin(s, kiln_map(s, INDEX(part, j), e + j));
        UNROLL
        for (int j = 0; j < ITEMS; j++)
            kiln_count_one(s, &tally, bins[j]);
    }
    for (long i = tile + ME; i < end; i += GROUP) {
        kiln_elements e;
        kiln_load_one(s, i, &e);
        kiln_count_one(s, &tally, kiln_bin(s, kiln_map(s, i, &e)));
    }
    kiln_add_count(s, tally.bin, tally.count);
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = ME; bin < local_bins; bin += GROUP)
        kiln_add_count(s, bin, table[bin]);
}
