/* A selection that reads each element once. A chunk is one element here, so the ballot of a row
 * tells each lane its place, and neighbouring lanes write to neighbouring places. */

INLINE void kiln_scan_tile(const kiln_scope *s, __local kiln_value *room, bool is_whole)
{
    const kiln_part part = kiln_warp_part(s);
    kiln_elements e[ROWS];
    kiln_value values[ROWS], of_warp;
    kiln_read(s, part, is_whole, e, values);
    uint kept = 0;
    UNROLL
    for (int row = 0; row < ROWS; row++)
        kept |= (uint)values[row] << row;
    kept = kiln_word_of_lane(kept, LANE); /* or the compiler keeps a register for each flag */
    kiln_warp_scan(s, popcount(kept), &of_warp);
    kiln_value before = kiln_look_back(s, room, of_warp);
    UNROLL
    for (int row = 0; row < ROWS; row++) {
        uint is_kept = kept & 1U << row, lanes = kiln_ballot(is_kept);
        if (is_whole || !HAS_REJECTED || EXISTS(part, row))
            kiln_emit(s, INDEX(part, row), e + row, before + popcount(lanes & LANES_BELOW), is_kept,
                      0);
        before += popcount(lanes);
    }
}

KERNEL kiln_scan(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[WARPS];
    if (IS_LAST_GROUP)
        kiln_scan_tile(s, room, false);
    else
        kiln_scan_tile(s, room, true);
}
