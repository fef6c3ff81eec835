/* Combines each work-group's span into one value, its partial. A reduction then combines those. */

#if COMMUTES
/* On a CPU, each of these totals becomes a lane of a vector. */
#define TOTALS (GROUP == 1 ? ITEMS : 1)

/* In any order, neighbouring work-items can read neighbouring chunks, and meet only at the end. */
INLINE kiln_value kiln_fold_span(const kiln_scope *s, __local kiln_value *room)
{
    kiln_value totals[TOTALS];
    UNROLL
    for (int j = 0; j < TOTALS; j++)
        totals[j] = kiln_identity(s);
    /* Where no scan needs the spans, a GPU's memory is quicker if work-groups take tiles in turn.
     */
    const long end = SINGLE_PASS ? s->n : SPAN_END,
               step = SINGLE_PASS ? get_num_groups(0) * TILE : TILE;
    long tile = SINGLE_PASS ? get_group_id(0) * TILE : SPAN_START;
    for (; tile + TILE <= end; tile += step) {
        kiln_elements e[ITEMS];
        kiln_value values[ITEMS];
        kiln_read(s, kiln_part_at(s, tile + ME * CHUNK, GROUP * CHUNK), true, e, values);
        UNROLL
        for (int j = 0; j < TOTALS; j++)
            totals[j] = kiln_combine(s, totals[j], kiln_total(s, values + j, ITEMS / TOTALS));
    }
    kiln_value total = kiln_total(s, totals, TOTALS);
    for (long i = tile + ME; i < end; i += GROUP) {
        kiln_elements e;
        kiln_load_one(s, i, &e);
        total = kiln_combine(s, total, kiln_input(s, i, &e));
    }
    kiln_group_scan(s, room, total, &total);
    return total;
}
#else
INLINE kiln_value kiln_fold_span(const kiln_scope *s, __local kiln_value *room)
{
    kiln_value total = kiln_identity(s);
    const long end = SPAN_END;
    for (long tile = SPAN_START; tile < end; tile += TILE) {
        kiln_elements e[ITEMS];
        kiln_value values[ITEMS], of_tile;
        kiln_read(s, kiln_part_at(s, tile + ME * ITEMS, CHUNK), tile + TILE <= end, e, values);
        kiln_group_scan(s, room, kiln_total(s, values, ITEMS), &of_tile);
        total = kiln_combine(s, total, of_tile);
    }
    return total;
}
#endif

#if SINGLE_PASS
INLINE kiln_value kiln_partial(const kiln_scope *s, uint group)
{
    kiln_value value;
    while (kiln_peek(s, group, &value) == TAG_NONE)
        continue;
    return value;
}
#else
#define PARTIALS ((__global kiln_value *)s->partials)

INLINE kiln_value kiln_partial(const kiln_scope *s, uint group)
{
    return PARTIALS[group];
}
#endif

/* The combined partials of the first `count` work-groups. */
INLINE kiln_value kiln_combine_partials(const kiln_scope *s, __local kiln_value *room, uint count)
{
    uint each = (count + GROUP - 1) / GROUP, end = min(ME * each + each, count);
    kiln_value total = kiln_identity(s);
    for (uint group = ME * each; group < end; group++)
        total = kiln_combine(s, total, kiln_partial(s, group));
    kiln_group_scan(s, room, total, &total);
    return total;
}

KERNEL kiln_fold(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[GROUP_SCAN_ROOM];
    kiln_value total = kiln_fold_span(s, room);
#if SINGLE_PASS
    if (!IS_LAST_GROUP) {
        if (ME == 0)
            kiln_publish(s, get_group_id(0), total, TAG_OWN);
        return;
    }
    total = kiln_combine(s, kiln_combine_partials(s, room, get_group_id(0)), total);
    if (ME == 0)
        kiln_finish(s, total);
#else
    if (ME == 0)
        PARTIALS[get_group_id(0)] = total;
#ifdef REDUCTION
    if (ME == 0 && get_num_groups(0) == 1)
        kiln_finish(s, total);
#endif
#endif
}

#if defined(REDUCTION) && !SINGLE_PASS
KERNEL kiln_fold_partials(PARAMETERS)
{
    SCOPE;
    __local kiln_value room[GROUP_SCAN_ROOM];
    kiln_value total = kiln_combine_partials(s, room, (s->n + s->span - 1) / s->span);
    if (ME == 0)
        kiln_finish(s, total);
}
#endif
