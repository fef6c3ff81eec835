/* The statements of kiln_search(), for transform.cl: a binary search without branches. */

INLINE void kiln_statements(const kiln_scope *s, long i, kiln_elements *e)
{
    long low = 0;
    for (long left = s->sorted_count; left > 0; left /= 2) {
        kiln_key probe = s->sorted[low + left / 2];
        bool is_past = UPPER ? !kiln_before(s, e->keys, probe) : kiln_before(s, probe, e->keys);
        low += is_past ? left - left / 2 : 0;
    }
    e->out = low;
}
