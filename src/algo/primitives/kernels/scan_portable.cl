/* The step of scan.cl for any GPU. It writes a tile's output, and returns the tile's total. */

#define SCAN_STEP TILE

INLINE kiln_value kiln_scan_step(const kiln_scope *s, __local kiln_value *room, long tile, long end,
                                 kiln_value before, kiln_value all)
{
    kiln_part part = kiln_part_at(s, tile + ME * ITEMS, CHUNK);
    kiln_elements e[ITEMS];
    kiln_value values[ITEMS], starts[ROWS], total;
    kiln_read(s, part, tile + TILE <= end, e, values);
    starts[0] =
        kiln_combine(s, before, kiln_group_scan(s, room, kiln_total(s, values, ITEMS), &total));
    kiln_write(s, part, tile + TILE <= end, e, values, starts, all);
    return total;
}
