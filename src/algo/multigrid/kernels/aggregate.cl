/* Gathering rows into aggregates, each of which is one unknown of the next level. This follows
 * rows.cl.
 *
 * The aggregates grow around roots that are at least three strong couplings apart: a maximal
 * independent set of distance two, found as by Bell, Dalton and Olson (2012). Each row has a key,
 * and an undecided row becomes a root when it has the greatest key within two steps. No kernel
 * reads what it writes for another row, so the result does not depend on their order. */

#define NO_ROOT 0
#define ROOT UINT_MAX

/* A coupling is strong if it is at least this share of the strongest of both its rows. */
#define STRONG 0.25f

#define MOST_STEPS_TO_ROOT 32

/* A row's strong neighbours stand where its columns do. */
#define GRAPH_PARAMETERS                                                                           \
    ROW_PARAMETERS, __global uint *neighbours, __global ushort *degrees, __global uint *keys,      \
        __global uint *nearby
#define FOR_EACH_NEIGHBOUR(i) for (size_t i = starts[row], end = i + degrees[row]; i < end; i++)

/* Each step permutes the numbers of 31 bits, so no two rows have the same key. */
INLINE uint key_of(uint row)
{
    row = (row ^ row >> 15) * 0x2c1b3c6d & INT_MAX;
    row = (row ^ row >> 13) * 0x297a2d39 & INT_MAX;
    return (row ^ row >> 16) + 1;
}

__kernel void connect_rows(GRAPH_PARAMETERS)
{
    BEGIN_ROW;
    uint degree = 0;
    real own = strongest[row];
    if (own > 0)
        FOR_EACH_ENTRY(i)
        {
            real coupling = COUPLING(i), other = strongest[columns[i]];
            if (other > 0 && coupling > 0 && coupling >= STRONG * max(own, other))
                neighbours[starts[row] + degree++] = columns[i];
        }
    degrees[row] = degree;
    keys[row] = nearby[row] = degree ? key_of(row) : NO_ROOT;
}

/* `nearby` gets the greatest key within one step. The two that say "decided" stay. */
__kernel void spread_keys(GRAPH_PARAMETERS)
{
    BEGIN_ROW;
    if (nearby[row] == ROOT || nearby[row] == NO_ROOT)
        return;
    uint most = keys[row];
    FOR_EACH_NEIGHBOUR(i)
    most = max(most, keys[neighbours[i]]);
    nearby[row] = most;
}

/* If any row is left undecided, the round's number is written to `unfinished`. */
__kernel void choose_roots(GRAPH_PARAMETERS, __global uint *unfinished, uint round)
{
    BEGIN_ROW;
    uint key = keys[row], most = nearby[row];
    if (key == ROOT || key == NO_ROOT)
        return;
    FOR_EACH_NEIGHBOUR(i)
    most = max(most, nearby[neighbours[i]]);
    if (most == key || most == ROOT)
        keys[row] = most == key ? ROOT : NO_ROOT;
    else if (round)
        *unfinished = round;
}

/* A root is its own parent, and that of its neighbours. Any other row joins the one of those that
 * it is coupled to most, or if it has no strong coupling, any such row. */
__kernel void choose_parents(GRAPH_PARAMETERS, __global uint *parents, __global uint *is_root)
{
    BEGIN_ROW;
    uint parent = keys[row] == ROOT ? row : NONE;
    __global const uint *wanted = nearby[row] == ROOT ? keys : nearby;
    real most = 0;
    if (parent == NONE && strongest[row] > 0)
        FOR_EACH_ENTRY(i)
        {
            real coupling = COUPLING(i);
            if (coupling > most && (wanted[columns[i]] == ROOT || !degrees[row])) {
                most = coupling;
                parent = columns[i];
            }
        }
    parents[row] = parent;
    is_root[row] = parent == row;
}

/* `numbers` counts the roots before each row. */
__kernel void number_aggregates(ROW_PARAMETERS, __global const uint *parents,
                                __global const uint *numbers, __global uint *aggregates,
                                __global uchar *coarse_components)
{
    BEGIN_ROW;
    uint root = row;
    for (uint step = 0; step < MOST_STEPS_TO_ROOT && root != NONE && parents[root] != root; step++)
        root = parents[root];
    aggregates[row] = root != NONE && parents[root] == root ? numbers[root] : NONE;
    if (components && root == row && parents[row] == row)
        coarse_components[numbers[row]] = components[row];
}
