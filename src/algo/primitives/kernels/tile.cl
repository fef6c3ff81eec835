/* Turning a work-item's elements into values, and scanned values into output.
 *
 * One of the files called *_values.cl comes first, and says what is computed:
 *
 *   kiln_value, kiln_identity(), kiln_combine()   an associative operator; COMMUTES if it does
 *   kiln_input()                                  an element's value
 *   kiln_emit()                                   for a scan: writes an element's output
 *   kiln_finish()                                 takes the total of all elements */

INLINE void kiln_read_as(const kiln_scope *s, kiln_part part, bool is_whole, kiln_elements *e,
                         kiln_value *values)
{
    kiln_load(s, part, is_whole, e);
    UNROLL
    for (int j = 0; j < ITEMS; j++)
        values[j] =
            is_whole || EXISTS(part, j) ? kiln_input(s, INDEX(part, j), e + j) : kiln_identity(s);
}

INLINE void kiln_read(const kiln_scope *s, kiln_part part, bool is_whole, kiln_elements *e,
                      kiln_value *values)
{
    if (is_whole)
        kiln_read_as(s, part, true, e, values);
    else
        kiln_read_as(s, part, false, e, values);
}

INLINE kiln_value kiln_total(const kiln_scope *s, const kiln_value *values, int count)
{
    kiln_value total = values[0];
    UNROLL
    for (int j = 1; j < count; j++)
        total = kiln_combine(s, total, values[j]);
    return total;
}

#ifndef REDUCTION
/* `starts` has what comes before each row. Rows that follow one another need only the first.
 * `all` is the total of all elements, which only a partition has. */
INLINE void kiln_write_as(const kiln_scope *s, kiln_part part, bool is_whole, kiln_elements *e,
                          const kiln_value *values, const kiln_value *starts, kiln_value all)
{
    kiln_value before = starts[0];
    UNROLL
    for (int j = 0; j < ITEMS; j++) {
        if (j % CHUNK == 0 && part.stride != CHUNK)
            before = starts[j / CHUNK];
        if (is_whole || EXISTS(part, j))
            kiln_emit(s, INDEX(part, j), e + j, before, values[j], all);
        before = kiln_combine(s, before, values[j]);
    }
    kiln_store(s, part, is_whole, e);
}

INLINE void kiln_write(const kiln_scope *s, kiln_part part, bool is_whole, kiln_elements *e,
                       const kiln_value *values, const kiln_value *starts, kiln_value all)
{
    if (is_whole)
        kiln_write_as(s, part, true, e, values, starts, all);
    else
        kiln_write_as(s, part, false, e, values, starts, all);
}
#endif
