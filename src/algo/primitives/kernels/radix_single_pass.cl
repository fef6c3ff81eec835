/* A radix sort that reads each key once in a pass: Adinets and Merrill's Onesweep. The digits of
 * all passes are counted beforehand, and a tile learns its place in each bin from earlier tiles. */

#define PLAN s->tables
#define BIN_COUNTS(pass) (s->tables + BINS * (1 + (pass)))
#define TILE_COUNTS(tile) (s->tables + BINS * (1 + KEY_SIZE + (size_t)(tile)))
#define TILES ((uint)max((s->n + TILE - 1) / TILE, 1L))

/* A pass's word of the plan. With neither of the first two, the pass does nothing. */
#define PLAN_SORTS 1U
#define PLAN_COPIES 2U
#define PLAN_FROM_SCRATCH 4U

/* A tile's count for a bin. The top bit changes with each pass that sorts, and so tells a new count
 * from an old one. The plan has it too. */
#define COUNT_PHASE 0x80000000U
#define COUNT_INCLUSIVE 0x40000000U /* of all earlier tiles and bins */
#define COUNT_BITS 0x3fffffffU

/* The earlier tiles whose counts are loaded together, to wait for memory once. */
#define LOOK_AHEAD 4

KERNEL kiln_clear(PARAMETERS)
{
    SCOPE;
    for (uint j = ME; j < KEY_SIZE * BINS; j += GROUP)
        BIN_COUNTS(0)[j] = 0;
}

/* Each warp has a stretch of the tile, in rows of 32. */
#define FIRST_IN_TILE (WARP * 32 * ROWS + LANE)

INLINE void kiln_load_keys(__global const kiln_bits *tile, uint size, kiln_bits *keys)
{
    tile += FIRST_IN_TILE;
    if (size == TILE) {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            keys[j] = tile[32 * j];
    } else {
        UNROLL
        for (int j = 0; j < ROWS; j++)
            keys[j] = 32 * j < (int)(size - FIRST_IN_TILE) ? tile[32 * j] : LAST_KEY;
    }
}

/* The keys that fill the last tile up are counted too. They are in each pass's last bin. */
KERNEL kiln_count(PARAMETERS)
{
    SCOPE;
    __local uint counts[KEY_SIZE * BINS];
    for (uint j = ME; j < KEY_SIZE * BINS; j += GROUP)
        counts[j] = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint tile = get_group_id(0); tile < TILES; tile += get_num_groups(0)) {
        const uint start = tile * TILE, size = min((uint)s->n - start, (uint)TILE);
        kiln_bits keys[ROWS];
        kiln_load_keys(kiln_side_of(s, false).keys + start, size, keys);
        UNROLL
        for (int j = 0; j < ROWS; j++) {
            UNROLL
            for (uint pass = 0; pass < KEY_SIZE; pass++)
                atomic_inc(&counts[pass * BINS + kiln_digit(keys[j], pass)]);
        }
        if (ME < BINS)
            TILE_COUNTS(tile)[ME] = 0;
        for (uint j = ME; j < size && NUMBERS_VALUES; j += GROUP)
            kiln_number_value(s, start + j);
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    for (uint j = ME; j < KEY_SIZE * BINS; j += GROUP)
        if (counts[j])
            atomic_add(&BIN_COUNTS(0)[j], counts[j]);
}

INLINE uint kiln_sum_through_lane(uint own)
{
    UNROLL
    for (uint distance = 1; distance < 32; distance *= 2) {
        uint below = kiln_word_below(own, distance);
        own += LANE >= distance ? below : 0;
    }
    return own;
}

/* Turns each pass's counts into the bins' starts, with a warp for each pass. If an odd number of
 * passes sort, then one of the others copies, so that the keys end in the caller's buffer. */
KERNEL kiln_plan(PARAMETERS)
{
    SCOPE;
    __local uint sorts[KEY_SIZE];
    if (WARP < KEY_SIZE) {
        __global uint *own = BIN_COUNTS(WARP) + 8 * LANE;
        uint counts[8], sum = 0, has_all = false;
        UNROLL
        for (int j = 0; j < 8; j++) {
            counts[j] = own[j] - (8 * LANE + j == BINS - 1 ? TILES * TILE - (uint)s->n : 0);
            has_all |= counts[j] == s->n;
            sum += counts[j];
        }
        uint start = kiln_sum_through_lane(sum) - sum;
        UNROLL
        for (int j = 0; j < 8; j++) {
            own[j] = start;
            start += counts[j];
        }
        has_all = kiln_ballot(has_all);
        if (LANE == 0)
            sorts[WARP] = !has_all;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME == 0) {
        uint needs_copy = 0, state = 0;
        for (uint pass = 0; pass < KEY_SIZE; pass++)
            needs_copy ^= sorts[pass];
        for (uint pass = 0; pass < KEY_SIZE; pass++) {
            uint action = sorts[pass] ? PLAN_SORTS : needs_copy ? PLAN_COPIES : 0;
            needs_copy &= sorts[pass];
            state ^= sorts[pass] ? COUNT_PHASE : 0;
            PLAN[pass] = state | action;
            state ^= action ? PLAN_FROM_SCRATCH : 0;
        }
    }
}

/* A pass's local memory. */
typedef struct {
    union {
        kiln_bits keys[TILE];
        kiln_payload values[TILE];
    } staged;
    uint places[WARPS][BINS]; /* each warp's counts, and then its next places in the tile */
    uint shifts[BINS];        /* from a place in the tile to one in the buffer */
} kiln_room;

/* Work-item ME looks after bin ME. This publishes its count, sets `places`, and returns the bin's
 * start in the tile. */
INLINE uint kiln_place_bins(const kiln_scope *s, __local kiln_room *room, uint phase, uint *count)
{
    uint start = 0;
    *count = 0;
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME < BINS) {
        UNROLL
        for (uint warp = 0; warp < WARPS; warp++)
            *count += room->places[warp][ME];
        ((volatile __global uint *)TILE_COUNTS(get_group_id(0)))[ME] = phase | *count;
        start = kiln_sum_through_lane(*count) - *count;
        if (LANE == 31)
            room->shifts[WARP] = start + *count;
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    if (ME < BINS) {
        UNROLL
        for (uint warp = 0; warp < BINS / 32 - 1; warp++)
            start += warp < WARP ? room->shifts[warp] : 0;
        uint place = start;
        UNROLL
        for (uint warp = 0; warp < WARPS; warp++) {
            uint of_warp = room->places[warp][ME];
            room->places[warp][ME] = place;
            place += of_warp;
        }
    }
    barrier(CLK_LOCAL_MEM_FENCE);
    return start;
}

/* Takes the next places for one row of a warp. Lanes with equal digits get theirs in order. */
INLINE uint kiln_take_place(__local uint *places, uint digit, uint ones)
{
    uint peers = kiln_match_byte(digit, ones);
    uint place = places[digit] + popcount(peers & LANES_BELOW);
    kiln_warp_barrier();
    if (!(peers & LANES_ABOVE))
        places[digit] = place + 1;
    kiln_warp_barrier();
    return place;
}

/* Where this tile's first key of bin ME goes. It waits only for earlier tiles. */
INLINE uint kiln_look_back(const kiln_scope *s, uint phase)
{
    uint start = 0;
    for (int tile = get_group_id(0) - 1; tile >= 0;) {
        volatile __global const uint *nearest = TILE_COUNTS(tile) + ME;
        uint words[LOOK_AHEAD];
        UNROLL
        for (int j = 0; j < LOOK_AHEAD; j++)
            words[j] = j <= tile ? nearest[-j * BINS] ^ phase : COUNT_PHASE;
        UNROLL
        for (int j = 0; j < LOOK_AHEAD; j++) {
            if (words[j] & COUNT_PHASE)
                break;
            start += words[j] & COUNT_BITS;
            if (words[j] & COUNT_INCLUSIVE)
                return start;
            tile--;
        }
    }
    return start + BIN_COUNTS(s->pass)[ME];
}

/* `from` starts at the tile. Digits and places are packed, since registers limit how many tiles run
 * at once. */
INLINE void kiln_scatter_tile(const kiln_scope *s, __local kiln_room *room, kiln_side from,
                              kiln_side to, uint size, uint phase)
{
    kiln_bits keys[ROWS];
    uint digits[(ROWS + 3) / 4], own_places[(ROWS + 1) / 2];
    kiln_load_keys(from.keys, size, keys);
    __local uint *places = room->places[WARP];
    UNROLL
    for (uint j = 0; j < BINS; j += 32)
        places[j + LANE] = 0;
    kiln_warp_barrier();
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        uint digit = kiln_digit(keys[j], s->pass);
        atomic_inc(&places[digit]);
        kiln_set_byte(digits, j, digit);
    }
    const uint ones = (uint)(s->n >> 32) - 1;
    uint count, start_in_tile = kiln_place_bins(s, room, phase, &count);
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        uint place = kiln_take_place(places, kiln_get_byte(digits, j), ones);
        room->staged.keys[place] = keys[j];
        if (HAS_VALUES)
            kiln_set_half(own_places, j, place);
    }
#if HAS_VALUES
    kiln_payload values[ROWS];
    UNROLL
    for (int j = 0; j < ROWS; j++)
        if (size == TILE || 32 * j < (int)(size - FIRST_IN_TILE))
            values[j] = (from.values + FIRST_IN_TILE)[32 * j];
#endif
    if (ME < BINS) {
        uint start = kiln_look_back(s, phase);
        ((volatile __global uint *)TILE_COUNTS(get_group_id(0)))[ME] =
            phase | COUNT_INCLUSIVE | ((start + count) & COUNT_BITS);
        room->shifts[ME] = start - start_in_tile;
    }
    barrier(CLK_LOCAL_MEM_FENCE);

    UNROLL
    for (int j = 0; j < ROWS; j++) {
        kiln_bits key = room->staged.keys[j * GROUP + ME];
        uint digit = kiln_digit(key, s->pass);
        int shift = room->shifts[digit] + ME;
        if (HAS_VALUES)
            kiln_set_byte(digits, j, digit);
        if (size == TILE || j * GROUP + ME < size)
            (to.keys + shift)[j * GROUP] = key;
    }
#if HAS_VALUES
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int j = 0; j < ROWS; j++)
        room->staged.values[kiln_get_half(own_places, j)] = values[j];
    barrier(CLK_LOCAL_MEM_FENCE);
    UNROLL
    for (int j = 0; j < ROWS; j++) {
        int shift = room->shifts[kiln_get_byte(digits, j)] + ME;
        if (size == TILE || j * GROUP + ME < size)
            (to.values + shift)[j * GROUP] = room->staged.values[j * GROUP + ME];
    }
#endif
}

KERNEL kiln_scatter(PARAMETERS)
{
    SCOPE;
    __local kiln_room room;
    const uint plan = PLAN[s->pass], phase = plan & COUNT_PHASE;
    const uint first = get_group_id(0) * TILE, size = min((uint)s->n - first, (uint)TILE);
    const kiln_side to = kiln_side_of(s, !(plan & PLAN_FROM_SCRATCH));
    kiln_side from = kiln_side_of(s, plan & PLAN_FROM_SCRATCH);
    from.keys += first;
    from.values += first;
    if (plan & PLAN_SORTS && size == TILE)
        kiln_scatter_tile(s, &room, from, to, TILE, phase);
    else if (plan & PLAN_SORTS)
        kiln_scatter_tile(s, &room, from, to, size, phase);
    for (uint j = ME; j < size && plan & PLAN_COPIES; j += GROUP)
        kiln_move(from, j, to, first + j);
}
