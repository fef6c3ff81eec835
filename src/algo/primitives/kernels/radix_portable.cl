/* A pass of radix_counted.cl, for any GPU.
 *
 * A tile is put in order in local memory first, so that neighbouring work-items write neighbouring
 * keys. What is put in order is a word for each key, with its digit and its index in the tile. */

#define WORD(digit, index) ((digit) << 12 | (index))
#define DIGIT_OF(word) ((word) >> 12 & 255)
#define INDEX_OF(word) ((word)&0xfff)
#define PLACE_SHIFT 20 /* the bits from here on say where the word goes next */

/* The tile's keys, with neighbours in neighbouring work-items. Missing ones come last in order. */
INLINE void kiln_load_keys(__global const kiln_bits *tile, uint size, uint me, kiln_bits *keys)
{
    if (size == TILE) {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            keys[j] = (tile + me)[j * GROUP];
    } else {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            keys[j] = j * GROUP < (int)(size - me) ? (tile + me)[j * GROUP] : LAST_KEY;
    }
}

KERNEL kiln_count(PARAMETERS)
{
    SCOPE;
    __local uint counts[BINS];
    __global const kiln_bits *from = kiln_side_of(s, kiln_is_in_scratch(s)).keys;
    for (uint bin = ME; bin < BINS; bin += GROUP)
        counts[bin] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    const long end = SPAN_END;
    for (long tile = SPAN_START; tile < end; tile += TILE) {
        const uint size = min(end - tile, (long)TILE);
        kiln_bits keys[ROWS];
        kiln_load_keys(from + tile, size, ME, keys);
        UNROLL
        for (int j = 0; j < ROWS; j++)
            if (j * GROUP < (int)(size - ME))
                atomic_inc(&counts[kiln_digit(keys[j], s->pass)]);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = ME; bin < BINS; bin += GROUP)
        BIN_ROW(bin)[get_group_id(0)] = counts[bin];
    for (long i = SPAN_START + ME; i < end && s->pass == 0; i += GROUP)
        kiln_number_value(s, i);
}

/* The local memory of kiln_scatter. */
typedef struct {
    kiln_bits keys[TILE];
    uint words[TILE];
    kiln_value scan[GROUP_SCAN_ROOM];
    kiln_value starts[BINS]; /* where each bin goes on */
    ushort ends[BINS];       /* of the bins within the tile, or 0 */
} kiln_room;

/* A gap after every eight counters keeps work-items out of each other's memory banks. */
#define COUNTER(pair, me)                                                                          \
    (GROUP < 8 ? ((pair)*GROUP + (me)) * 9 / 8 : (pair) * (GROUP / 8 * 9) + (me) + (me) / 8)

/* Sorts the words by the four bits at `shift`, stably. A work-item has ROWS neighbours, at most 15,
 * and so counts all 16 digits in one ulong. The counts are then scanned two to a uint, in the place
 * of the words: digit d in the low half, and d + 8 in the high one. */
INLINE void kiln_sort_words(const kiln_scope *s, __local kiln_room *room, uint me, uint shift)
{
    __local uint *words = room->words;
    uint own[ROWS];
    ulong counts = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        uint word = (words + me * ROWS)[j] % (1 << PLACE_SHIFT), at = word >> (shift - 2) & 60;
        own[j] = word | ((uint)(counts >> at) & 15) << PLACE_SHIFT;
        counts += 1UL << at;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (uint pair = 0; pair < 8; pair++)
        words[COUNTER(pair, me)] =
            ((uint)counts >> 4 * pair & 15) | ((uint)(counts >> 32) >> 4 * pair & 15) << 16;
    barrier(CLK_LOCAL_MEM_FENCE);

    uint before[8], sum = 0;
    UNROLL
    for (int j = 0; j < 8; j++) {
        before[j] = sum;
        sum += (words + 9 * me)[j];
    }
    kiln_value total;
    uint start = kiln_group_scan(s, room->scan, sum, &total);
    start += (uint)total << 16;
    UNROLL
    for (int j = 0; j < 8; j++)
        (words + 9 * me)[j] = start + before[j];
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL
    for (int j = 0; j < ROWS; j++) {
        uint digit = own[j] >> shift;
        own[j] += words[COUNTER(digit & 7, me)] >> 2 * (digit & 8) << PLACE_SHIFT;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int j = 0; j < ROWS; j++)
        words[own[j] >> PLACE_SHIFT] = own[j];
}

/* Values of the keys' size take their turn in the keys' room. Others are gathered from the buffer.
 */
#define STAGES_VALUES                                                                              \
    (HAS_VALUES && sizeof(kiln_payload) == KEY_SIZE && __alignof__(kiln_payload) == KEY_SIZE)

INLINE void kiln_write_staged(__local kiln_room *room, const uint *own, uint size, uint me,
                              __global kiln_bits *to)
{
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        kiln_value target = room->starts[DIGIT_OF(own[j])] + (own[j] >> PLACE_SHIFT);
        kiln_bits bits = room->keys[INDEX_OF(own[j])];
        if (j * GROUP < (int)(size - me))
            to[target] = bits;
    }
}

/* A key goes to its bin's start, plus its place in the tile, less that of the bin's first key. */
INLINE void kiln_write_tile(__local kiln_room *room, uint size, uint me,
                            __global const kiln_payload *values, kiln_side to)
{
    uint own[ROWS];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        own[j] = (room->words + me)[j * GROUP];
        uint last_digit = DIGIT_OF(j || me ? (room->words + me)[j * GROUP - 1] : own[j]);
        if (last_digit != DIGIT_OF(own[j])) {
            room->starts[DIGIT_OF(own[j])] -= own[j] >> PLACE_SHIFT;
            room->ends[last_digit] = own[j] >> PLACE_SHIFT;
        }
    }
    if (me == GROUP - 1)
        room->ends[DIGIT_OF(own[ROWS - 1])] = TILE;
    barrier(CLK_LOCAL_MEM_FENCE);
    kiln_bits loaded[ROWS];
    if (STAGES_VALUES)
        kiln_load_keys((__global const kiln_bits *)values, size, me, loaded);
    kiln_write_staged(room, own, size, me, to.keys);
    if (STAGES_VALUES) {
        barrier(CLK_LOCAL_MEM_FENCE);
        UNROLL
        for (int j = 0; j < ROWS; j++)
            (room->keys + me)[j * GROUP] = loaded[j];
        barrier(CLK_LOCAL_MEM_FENCE);
        kiln_write_staged(room, own, size, me, (__global kiln_bits *)to.values);
    } else if (HAS_VALUES) {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            if (j * GROUP < (int)(size - me))
                to.values[room->starts[DIGIT_OF(own[j])] + (own[j] >> PLACE_SHIFT)] =
                    values[INDEX_OF(own[j])];
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint bin = me; bin < BINS; bin += GROUP) {
        room->starts[bin] += room->ends[bin];
        room->ends[bin] = 0;
    }
}

KERNEL kiln_scatter(PARAMETERS)
{
    SCOPE;
    __local kiln_room room;
    const bool is_in_scratch = kiln_is_in_scratch(s);
    const kiln_side from = kiln_side_of(s, is_in_scratch), to = kiln_side_of(s, !is_in_scratch);
    for (uint bin = ME; bin < BINS; bin += GROUP)
        room.ends[bin] = 0;
    kiln_find_starts(s, room.scan, room.starts);
    const long end = IS_SKIPPED(s->pass) ? 0 : SPAN_END;
    for (long tile = SPAN_START; tile < end; tile += TILE) {
        /* This only seems to depend on the tile. Otherwise compilers work out every address before
         * the loop, and keep them in so many registers that few work-groups run at once. */
        const uint me = ME + (tile < 0), size = min(end - tile, (long)TILE);
        kiln_bits keys[ROWS];
        kiln_load_keys(from.keys + tile, size, me, keys);
        UNROLL
        for (int j = 0; j < ROWS; j++) {
            (room.keys + me)[j * GROUP] = keys[j];
            (room.words + me)[j * GROUP] = WORD(kiln_digit(keys[j], s->pass), me) + j * GROUP;
        }
        kiln_sort_words(s, &room, me, 12);
        kiln_sort_words(s, &room, me, 16);
        kiln_write_tile(&room, size, me, from.values + tile, to);
    }
}
