/* The values of kiln_reduce(); see tile.cl. */

#define REDUCE_ITEMS 0
#define REDUCE_PLACES 1
#define REDUCE_SQUARES 2
#define REDUCE_COUNTS 3

#if REDUCTION == REDUCE_ITEMS
typedef kiln_item kiln_value;
#define kiln_identity kiln_neutral
#define kiln_combine kiln_operator
#define kiln_input kiln_map

INLINE void kiln_finish(const kiln_scope *s, kiln_value total)
{
    *s->result = total;
}

#elif REDUCTION == REDUCE_COUNTS
#define kiln_input kiln_map

INLINE void kiln_finish(const kiln_scope *s, kiln_value total)
{
    *s->result = ANY ? total != 0 : ALL ? total == s->n : total;
}

#elif REDUCTION == REDUCE_PLACES
typedef struct {
    kiln_pair_item item;
#if PAIR_GAP
    uchar gap[PAIR_GAP];
#endif
    ulong place;
} kiln_value;

INLINE kiln_value kiln_identity(const kiln_scope *s)
{
    kiln_value value = {kiln_neutral(s), .place = ULONG_MAX};
    return value;
}

INLINE kiln_value kiln_combine(const kiln_scope *s, kiln_value a, kiln_value b)
{
    bool takes_b = a.item == b.item ? b.place < a.place : (b.item < a.item) == IS_MIN;
    kiln_value value = {takes_b ? b.item : a.item, .place = takes_b ? b.place : a.place};
    return value;
}

INLINE kiln_value kiln_input(const kiln_scope *s, long i, const kiln_elements *e)
{
    kiln_item item = kiln_map(s, i, e);
    kiln_value value = {item == item ? item : kiln_neutral(s),
                        .place = item == item ? i : ULONG_MAX};
    return value;
}

INLINE void kiln_finish(const kiln_scope *s, kiln_value total)
{
    *s->result = total.item;
#if PLACES & 1
    *s->place = total.place;
#endif
#if PLACES & 2
    *s->place_buffer = total.place;
#endif
}

#else
/* Blue's method: large and small numbers are scaled, and have sums of their own. The bounds leave
 * room for 2^40 squares. */
#if IS_DOUBLE
#define LARGE 0x1p480
#define SHRINK 0x1p-540
#define UNSHRINK 0x1p540
#define SMALL 0x1p-480
#define GROW 0x1p570
#define UNGROW 0x1p-570
#else
#define LARGE 0x1p40f
#define SHRINK 0x1p-86f
#define UNSHRINK 0x1p86f
#define SMALL 0x1p-50f
#define GROW 0x1p88f
#define UNGROW 0x1p-88f
#endif

typedef struct {
    kiln_item small, middle, large;
} kiln_value;

INLINE kiln_value kiln_identity(const kiln_scope *s)
{
    kiln_value value = {0, 0, 0};
    return value;
}

INLINE kiln_value kiln_combine(const kiln_scope *s, kiln_value a, kiln_value b)
{
    kiln_value value = {a.small + b.small, a.middle + b.middle, a.large + b.large};
    return value;
}

INLINE kiln_value kiln_input(const kiln_scope *s, long i, const kiln_elements *e)
{
    kiln_item size = fabs(kiln_map(s, i, e));
    bool is_small = size<SMALL, is_large = size> LARGE;
    size *= is_small ? GROW : is_large ? SHRINK : 1;
    size *= size;
    kiln_value value = {is_small ? size : 0, is_small || is_large ? 0 : size, is_large ? size : 0};
    return value;
}

INLINE void kiln_finish(const kiln_scope *s, kiln_value total)
{
    if (total.large != 0)
        *s->result = sqrt(total.large + total.middle * SHRINK * SHRINK) * UNSHRINK;
    else if (total.middle != 0)
        *s->result = sqrt(total.middle + total.small * UNGROW * UNGROW);
    else
        *s->result = sqrt(total.small) * UNGROW;
}
#endif
