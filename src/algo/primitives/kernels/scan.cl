/* The second of a scan's two passes. kiln_fold has left each work-group's partial. The steps are in
 * scan_cpu.cl and scan_portable.cl. */

KERNEL kiln_scan(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[GROUP_SCAN_ROOM];
    const kiln_value base = kiln_combine_partials(s, room, get_group_id(0));
#if PARTITIONS
    const kiln_value all = kiln_combine_partials(s, room, get_num_groups(0));
#else
    const kiln_value all = kiln_identity(s);
#endif

    /* This starts from nothing, so that a large base does not swallow floating-point numbers. */
    kiln_value running = kiln_identity(s);
    const long end = SPAN_END;
    long tile = SPAN_START;
#ifdef CAN_STEP_QUICKLY
    for (; tile + TILE <= end && CAN_STEP_QUICKLY(running); tile += TILE)
        running += kiln_quick_step(s, tile, base + running);
#endif
    for (; tile < end; tile += SCAN_STEP) {
        kiln_value before = kiln_combine(s, base, running);
        running = kiln_combine(s, running, kiln_scan_step(s, room, tile, end, before, all));
    }
    if (IS_LAST_GROUP && ME == 0)
        kiln_finish(s, kiln_combine(s, base, running));
}
