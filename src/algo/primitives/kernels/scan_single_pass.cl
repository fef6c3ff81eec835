/* A scan that reads each element once. A work-group has one tile, which waits in its registers. */

INLINE void kiln_scan_tile(const kiln_scope *s, __local kiln_value *room, bool is_whole)
{
    const kiln_part part = kiln_warp_part(s);
    kiln_elements e[ITEMS];
    kiln_value values[ITEMS], starts[ROWS], of_warp = kiln_identity(s);
    kiln_read(s, part, is_whole, e, values);
    UNROLL
    for (int row = 0; row < ROWS; row++) {
        kiln_value of_row, own = kiln_total(s, values + row * CHUNK, CHUNK);
        starts[row] = kiln_combine(s, of_warp, kiln_warp_scan(s, own, &of_row));
        of_warp = kiln_combine(s, of_warp, of_row);
    }
    kiln_value before = kiln_look_back(s, room, of_warp);
    UNROLL
    for (int row = 0; row < ROWS; row++)
        starts[row] = kiln_combine(s, before, starts[row]);
    kiln_write(s, part, is_whole, e, values, starts, kiln_identity(s));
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
