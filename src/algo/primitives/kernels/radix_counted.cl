/* A radix sort whose work-groups never wait for each other. In each pass, kiln_count counts the
 * digits of each span, kiln_place_bins scans those counts, and kiln_scatter moves the keys. The
 * first and the last are in radix_cpu.cl and radix_portable.cl. */

#define BIN_TOTALS (s->tables + BINS)
#define SPANS ((uint)max((s->n + s->span - 1) / s->span, 1L))
#define BIN_ROW(bin) (s->tables + 2 * BINS + (size_t)(bin)*SPANS)

/* A work-group for each bin. It turns the spans' counts into their starts within the bin. */
KERNEL kiln_place_bins(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[GROUP_SCAN_ROOM];
    const uint bin = get_group_id(0), each = (SPANS + GROUP - 1) / GROUP;
    const uint end = min(ME * each + each, SPANS);
    __global kiln_value *row = BIN_ROW(bin);
    kiln_value total = 0;
    for (uint span = ME * each; span < end; span++)
        total += row[span];
    kiln_value start = kiln_group_scan(s, room, total, &total);
    for (uint span = ME * each; span < end; span++) {
        kiln_value count = row[span];
        row[span] = start;
        start += count;
    }
    if (ME == 0) {
        BIN_TOTALS[bin] = total;
        if (bin == (s->n ? kiln_digit(kiln_side_of(s, kiln_is_in_scratch(s)).keys[0], s->pass) : 0))
            IS_SKIPPED(s->pass) = total == s->n;
    }
}

/* Sets where this work-group's first key of each bin goes. */
INLINE void kiln_find_starts(const kiln_scope *s, __local kiln_value *room,
                             __local kiln_value *starts)
{
    const uint first = ME * (BINS / GROUP), end = first + BINS / GROUP;
    kiln_value total = 0;
    for (uint bin = first; bin < end; bin++)
        total += BIN_TOTALS[bin];
    kiln_value start = kiln_group_scan(s, room, total, &total);
    for (uint bin = first; bin < end; bin++) {
        starts[bin] = start + BIN_ROW(bin)[get_group_id(0)];
        start += BIN_TOTALS[bin];
    }
}
