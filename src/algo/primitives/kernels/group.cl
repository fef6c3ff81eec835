/* A scan across a work-group, in standard OpenCL. */

#define GROUP_SCAN_ROOM (2 * GROUP)

/* Returns the combined values of the work-items before this one, and sets `total` to that of all.
 * It is Hillis and Steele's scan, four ways at a time, alternating between the halves of `room`. */
INLINE kiln_value kiln_group_scan(const kiln_scope *s, __local kiln_value *room, kiln_value own,
                                  kiln_value *total)
{
#if GROUP == 1
    *total = own;
    return kiln_identity(s);
#else
    kiln_value through = own; /* Rusticl 22.3 would pass a change to `own` on to the caller */
    uint side = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    room[ME] = own;
    UNROLL
    for (uint distance = 1; distance < GROUP; distance *= 4) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (uint back = distance; back < 4 * distance && back < GROUP; back += distance)
            if (ME >= back)
                through = kiln_combine(s, room[side + ME - back], through);
        side = GROUP - side;
        room[side + ME] = through;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    *total = room[side + GROUP - 1];
    return ME ? room[side + ME - 1] : kiln_identity(s);
#endif
}
