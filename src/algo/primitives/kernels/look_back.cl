/* Finding what comes before a tile while the earlier tiles are still running: Merrill and Garland's
 * decoupled look-back. A work-group waits only for earlier ones, which have started.
 *
 * Their method combines values in whatever order they turn up, so floating-point sums vary from run
 * to run. Here the order is fixed. Tiles form batches of 32, which a warp scans. The batches are
 * then combined one by one from the left, which gives the same bits from any starting point. */

INLINE kiln_value kiln_value_of_lane(kiln_value value, uint lane)
{
    kiln_value_words pieces = kiln_words_of(value);
    UNROLL
    for (int j = 0; j < VALUE_WORDS; j++)
        pieces.words[j] = kiln_word_of_lane(pieces.words[j], lane);
    return pieces.value;
}

INLINE kiln_value kiln_value_below(kiln_value value, uint distance)
{
    kiln_value_words pieces = kiln_words_of(value);
    UNROLL
    for (int j = 0; j < VALUE_WORDS; j++)
        pieces.words[j] = kiln_word_below(pieces.words[j], distance);
    return pieces.value;
}

/* Returns the combined values of the lanes before this one, and sets `total` to that of all. */
INLINE kiln_value kiln_warp_scan(const kiln_scope *s, kiln_value own, kiln_value *total)
{
    UNROLL
    for (uint distance = 1; distance < 32; distance *= 2) {
        kiln_value below = kiln_value_below(own, distance);
        if (LANE >= distance)
            own = kiln_combine(s, below, own);
    }
    *total = kiln_value_of_lane(own, 31);
    own = kiln_value_below(own, 1);
    return LANE ? own : kiln_identity(s);
}

/* The slots of the batches follow those of the tiles. */
#define BATCH_SLOT(batch) ((uint)get_num_groups(0) + (batch))

/* Each lane looks at one of the 32 batches before `batch`. */
INLINE uint kiln_peek_batches(const kiln_scope *s, uint batch, kiln_value *value)
{
    *value = kiln_identity(s);
    return batch + LANE < 32 ? TAG_INCLUSIVE : kiln_peek(s, BATCH_SLOT(batch + LANE - 32), value);
}

/* For one warp. */
INLINE kiln_value kiln_before_tile(const kiln_scope *s, kiln_value of_tile)
{
    const uint tile = get_group_id(0), batch = tile / 32, place = tile % 32;
    const bool publishes_batch = place == 31 && LANE == 0;
    if (LANE == 0)
        kiln_publish(s, tile, of_tile, TAG_OWN);
    kiln_value earlier, of_batch, own = LANE == place ? of_tile : kiln_identity(s);
    uint tag = kiln_peek_batches(s, batch, &earlier);

    while (kiln_ballot(LANE < place && kiln_peek(s, 32 * batch + LANE, &own) == TAG_NONE))
        continue;
    kiln_value within_batch = kiln_value_of_lane(kiln_warp_scan(s, own, &of_batch), place);
    if (publishes_batch)
        kiln_publish(s, BATCH_SLOT(batch), of_batch, TAG_OWN);

    /* Until some batch is inclusive, and none is missing after it. */
    uint inclusive;
    while ((inclusive = kiln_ballot(tag == TAG_INCLUSIVE)) <= kiln_ballot(tag == TAG_NONE))
        tag = kiln_peek_batches(s, batch, &earlier);
    uint lane = 31 - clz(inclusive);
    kiln_value before = kiln_value_of_lane(earlier, lane);
    while (++lane < 32)
        before = kiln_combine(s, before, kiln_value_of_lane(earlier, lane));
    if (publishes_batch)
        kiln_publish(s, BATCH_SLOT(batch), kiln_combine(s, before, of_batch), TAG_INCLUSIVE);
    return kiln_combine(s, before, within_batch);
}

/* For a work-group, with room for a value for each warp. Returns what comes before this warp. */
INLINE kiln_value kiln_look_back(const kiln_scope *s, __local kiln_value *room, kiln_value of_warp)
{
    if (LANE == 0)
        room[WARP] = of_warp;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (WARP == 0) {
        kiln_value of_tile, own = LANE < WARPS ? room[LANE] : kiln_identity(s);
        kiln_value within_tile = kiln_warp_scan(s, own, &of_tile);
        kiln_value before = kiln_before_tile(s, of_tile);
        if (LANE < WARPS)
            room[LANE] = kiln_combine(s, before, within_tile);
        if (LANE == 0 && IS_LAST_GROUP)
            kiln_finish(s, kiln_combine(s, before, of_tile));
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return room[WARP];
}

/* Each warp has a stretch of the tile, in rows of 32 chunks. */
INLINE kiln_part kiln_warp_part(const kiln_scope *s)
{
    return kiln_part_at(s, (long)get_group_id(0) * TILE + (WARP * 32 * ITEMS + LANE * CHUNK),
                        32 * CHUNK);
}
