/* Runs kiln_statements() for each index. */

KERNEL kiln_transform(PARAMETERS)
{
    SCOPE;
    const long end = SPAN_END;
    long tile = SPAN_START;
    for (; tile + TILE <= end; tile += TILE) {
        kiln_part part = kiln_part_at(s, tile + ME * CHUNK, GROUP * CHUNK);
        kiln_elements e[ITEMS];
        kiln_load(s, part, true, e);
        UNROLL
        for (int j = 0; j < ITEMS; j++)
            kiln_statements(s, INDEX(part, j), e + j);
        kiln_store(s, part, true, e);
    }
    for (long i = tile + ME; i < end; i += GROUP) {
        kiln_elements e;
        kiln_load_one(s, i, &e);
        kiln_statements(s, i, &e);
        kiln_store_one(s, i, &e);
    }
}
