/* The values of kiln_scan() and kiln_reduce_by_key(); see tile.cl. */

#define OUTPUT_INCLUSIVE 0
#define OUTPUT_EXCLUSIVE 1
#define OUTPUT_RUNS 2

#if !HAS_KEYS
typedef kiln_item kiln_value;
#define kiln_identity kiln_neutral
#define kiln_combine kiln_operator
#define kiln_input kiln_map

INLINE void kiln_emit(const kiln_scope *s, long i, kiln_elements *e, kiln_value before,
                      kiln_value own, kiln_value all)
{
    e->out = OUTPUT == OUTPUT_EXCLUSIVE ? before : kiln_operator(s, before, own);
}

#else
/* Of a range of elements: how many runs start in it, and its items since the last such start. */
typedef struct {
    kiln_pair_item item;
#if PAIR_GAP
    uchar gap[PAIR_GAP];
#endif
    kiln_count runs;
} kiln_value;

INLINE kiln_value kiln_identity(const kiln_scope *s)
{
    kiln_value value = {kiln_neutral(s), .runs = 0};
    return value;
}

INLINE kiln_value kiln_combine(const kiln_scope *s, kiln_value a, kiln_value b)
{
    kiln_value value = {b.runs ? b.item : kiln_operator(s, a.item, b.item),
                        .runs = a.runs + b.runs};
    return value;
}

/* The operator is applied even to the first of a run, so that KILN_MIN passes over a NaN there. */
INLINE kiln_value kiln_input(const kiln_scope *s, long i, const kiln_elements *e)
{
    kiln_value value = {kiln_operator(s, kiln_neutral(s), kiln_map(s, i, e)),
                        .runs = i == 0 || e->keys != s->keys[i - 1]};
    return value;
}

INLINE void kiln_emit(const kiln_scope *s, long i, kiln_elements *e, kiln_value before,
                      kiln_value own, kiln_value all)
{
    kiln_value through = kiln_combine(s, before, own);
#if OUTPUT == OUTPUT_INCLUSIVE
    e->out = through.item;
#elif OUTPUT == OUTPUT_EXCLUSIVE
    e->out = own.runs ? kiln_neutral(s) : before.item;
#else
    if (i == s->n - 1 || e->keys != s->keys[i + 1])
        s->out[through.runs - 1] = through.item;
#if WRITES_KEYS
    if (own.runs)
        s->out_keys[before.runs] = e->keys;
#endif
#endif
}
#endif

INLINE void kiln_finish(const kiln_scope *s, kiln_value total)
{
#if OUTPUT == OUTPUT_RUNS
    kiln_report_count(s, total.runs);
#endif
}
