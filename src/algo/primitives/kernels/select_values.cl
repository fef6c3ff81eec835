/* The values of kiln_select(), which count the kept elements; see tile.cl. */

#define SELECTS 1
#define kiln_input kiln_condition
#define kiln_finish kiln_report_count

INLINE void kiln_emit(const kiln_scope *s, long i, kiln_elements *e, kiln_value before,
                      kiln_value is_kept, kiln_value all)
{
#if PARTITIONS
    s->out[is_kept ? before : all + (i - before)] = kiln_map(s, i, e);
#elif HAS_REJECTED
    *(is_kept ? s->out + before : s->rejected + (i - before)) = kiln_map(s, i, e);
#else
    if (is_kept)
        s->out[before] = kiln_map(s, i, e);
#endif
}
