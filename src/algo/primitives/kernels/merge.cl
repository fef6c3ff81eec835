/* Merging. Each work-item makes a stretch of the output. It finds the parts of the two inputs that
 * belong there by a binary search at each end: the merge path of Odeh, Green and others. */

#define ITEM_SPAN (s->span / GROUP)
#define ITEM_START ((long)get_global_id(0) * ITEM_SPAN)

#if !SORTS
#if HAS_VALUES
typedef kiln_first_values_type kiln_payload;
#endif

typedef struct {
    __global const kiln_key *keys;
#if HAS_VALUES
    __global const kiln_payload *values;
#endif
} kiln_input_side;
#else
typedef kiln_side kiln_input_side;
#endif

/* Sorted keys, from `start` up to `end`. */
typedef struct {
    kiln_input_side side;
    long start, end;
} kiln_run;

/* How many of the first `count` outputs come from `a`. */
INLINE long kiln_split(const kiln_scope *s, kiln_run a, kiln_run b, long count)
{
    long low = max(count - (b.end - b.start), 0L), high = min(count, a.end - a.start);
    while (low < high) {
        long middle = (low + high) / 2;
        bool is_past = !kiln_before(s, b.side.keys[b.start + count - 1 - middle],
                                    a.side.keys[a.start + middle]);
        low = is_past ? middle + 1 : low;
        high = is_past ? high : middle;
    }
    return low;
}

/* Makes the outputs from `start` up to `end`, of a merge whose first goes to `keys[origin]`.
 * Returns false, and writes nothing, if the keys are not in a consistent order. */
INLINE bool kiln_merge_stretch(const kiln_scope *s, kiln_run a, kiln_run b, long origin, long start,
                               long end, __global kiln_key *keys, __global void *values)
{
    long skipped = kiln_split(s, a, b, start - origin), taken = kiln_split(s, a, b, end - origin);
    long at_a = a.start + skipped, at_b = b.start + start - origin - skipped;
    const long end_a = a.start + taken, end_b = b.start + end - origin - taken;
    if (at_a > end_a || at_b > end_b)
        return false;
    for (long i = start; i < end; i++) {
        bool takes_b = at_a == end_a;
        if (at_a < end_a && at_b < end_b)
            takes_b = kiln_before(s, b.side.keys[at_b], a.side.keys[at_a]);
        keys[i] = *(takes_b ? b.side.keys + at_b : a.side.keys + at_a);
#if HAS_VALUES
        ((__global kiln_payload *)values)[i] =
            *(takes_b ? b.side.values + at_b : a.side.values + at_a);
#endif
        at_a += !takes_b;
        at_b += takes_b;
    }
    return true;
}

#if !SORTS
KERNEL kiln_merge(PARAMETERS)
{
    SCOPE;
    kiln_run a = {{s->first}, 0, s->first_count}, b = {{s->second}, 0, s->n - s->first_count};
    __global void *values = 0;
#if HAS_VALUES
    a.side.values = s->first_values;
    b.side.values = (__global const kiln_payload *)s->second_values;
    values = s->out_values;
#endif
    if (ITEM_START < s->n)
        kiln_merge_stretch(s, a, b, 0, ITEM_START, min(ITEM_START + ITEM_SPAN, s->n), s->out,
                           values);
}

#else
KERNEL kiln_prepare(PARAMETERS)
{
    SCOPE;
    for (uint pass = ME; pass < MOST_PASSES && get_group_id(0) == 0; pass += GROUP)
        IS_SKIPPED(pass) = false;
    for (long i = SPAN_START + ME; i < SPAN_END; i += GROUP)
        kiln_number_value(s, i);
}

/* Of two neighbouring runs, only the segment that lies in both needs merging. */
INLINE void kiln_narrow_to_segment(const kiln_scope *s, kiln_run *a, kiln_run *b)
{
#if HAS_SEGMENTS
    long next = 0;
    for (long left = s->segment_count; left > 0; left /= 2)
        next += (long)s->segments[next + left / 2] < b->start ? left - left / 2 : 0;
    bool is_inside = next > 0 && next < s->segment_count;
    a->start = is_inside ? clamp((long)s->segments[next - 1], a->start, a->end) : a->end;
    b->end = is_inside ? clamp((long)s->segments[next], b->start, b->end) : b->start;
#endif
}

/* Merges runs of 2^pass keys in pairs. An inconsistent order, as of NaN under a plain <, could lose
 * keys and repeat others. A pass where that would happen counts as skipped. */
KERNEL kiln_merge_runs(PARAMETERS)
{
    SCOPE;
    const bool is_in_scratch = kiln_is_in_scratch(s);
    const kiln_side from = kiln_side_of(s, is_in_scratch), to = kiln_side_of(s, !is_in_scratch);
    const long width = 1L << s->pass, item_end = min(ITEM_START + ITEM_SPAN, s->n);
    for (long i = ITEM_START; i < item_end;) {
        long pair = i & -2 * width, middle = min(pair + width, s->n);
        kiln_run a = {from, pair, middle}, b = {from, middle, min(middle + width, s->n)};
        const long end = min(b.end, item_end);
        kiln_narrow_to_segment(s, &a, &b);
        for (; i < min(a.start, end); i++)
            kiln_move(from, i, to, i);
        long merged_end = min(b.end, end);
        if (i < merged_end &&
            !kiln_merge_stretch(s, a, b, a.start, i, merged_end, to.keys, to.values))
            atomic_or(&IS_SKIPPED(s->pass), 1);
        for (i = max(i, merged_end); i < end; i++)
            kiln_move(from, i, to, i);
    }
}
#endif
