/* The steps of scan.cl for a CPU. Each writes the output from `tile` on, and returns the total of
 * the elements that it went through. */

#define SCAN_STEP 256

INLINE kiln_value kiln_scan_step(const kiln_scope *s, __local kiln_value *room, long tile, long end,
                                 kiln_value before, kiln_value all)
{
    kiln_value total = kiln_identity(s);
    for (long i = tile; i < min(tile + SCAN_STEP, end); i++) {
        kiln_elements e;
        kiln_load_one(s, i, &e);
        kiln_value own = kiln_input(s, i, &e);
        kiln_emit(s, i, &e, kiln_combine(s, before, total), own, all);
        kiln_store_one(s, i, &e);
        total = kiln_combine(s, total, own);
    }
    return total;
}

/* The commonest scans have a quicker step, of one whole tile. */
#if ADDS_NUMBERS && ITEMS == 16
#define CAN_STEP_QUICKLY(running) true

typedef kiln_value kiln_lanes __attribute__((ext_vector_type(16)));
typedef kiln_lanes kiln_unaligned_lanes __attribute__((aligned(sizeof(kiln_value))));

INLINE kiln_lanes kiln_shift_lanes(kiln_lanes lanes)
{
    return (kiln_lanes)((kiln_value)0, lanes.s01234567, lanes.s89ab, lanes.scde);
}

/* A CPU adds 16 numbers in four steps, where a loop would wait for each sum in turn. */
INLINE kiln_value kiln_quick_step(const kiln_scope *s, long tile, kiln_value before)
{
    const kiln_lanes zero = 0;
    kiln_part part = kiln_part_at(s, tile, CHUNK);
    kiln_elements e[ITEMS];
    kiln_value values[ITEMS];
    kiln_read(s, part, true, e, values);
    kiln_lanes sums;
    UNROLL
    for (int j = 0; j < ITEMS; j++)
        sums[j] = values[j];
    sums += (kiln_lanes)(zero.lo, sums.lo);
    sums += (kiln_lanes)(zero.s0123, sums.s01234567, sums.s89ab);
    sums += (kiln_lanes)(zero.s01, sums.s01234567, sums.s89ab, sums.scd);
    sums += kiln_shift_lanes(sums);
    *(__global kiln_unaligned_lanes *)(s->out + tile) =
        before + (OUTPUT == OUTPUT_EXCLUSIVE ? kiln_shift_lanes(sums) : sums);
    return sums.sf;
}

#elif SELECTS && !(HAS_MAP || PARTITIONS || HAS_REJECTED)
#define CAN_STEP_QUICKLY(running) ((running) + TILE <= kiln_partial(s, get_group_id(0)))

/* A CPU cannot predict the condition. So it writes every element, as long as a kept one of this
 * work-group is still to come and take that place. A map might not be safe for the others. */
INLINE kiln_value kiln_quick_step(const kiln_scope *s, long tile, kiln_value before)
{
    __global kiln_out_type *out = s->out + before;
    size_t kept = 0;
    UNROLL
    for (int j = 0; j < TILE; j++) {
        kiln_elements e;
        kiln_load_one(s, tile + j, &e);
        out[kept] = kiln_map(s, tile + j, &e);
        kept += kiln_input(s, tile + j, &e);
    }
    return kept;
}
#endif
