/* The interpolation P from the aggregates to their rows. This follows aggregate.cl.
 *
 * Plain interpolation copies an aggregate's value to its rows. Smoothed interpolation follows that
 * by a damped Jacobi step, with a matrix whose small and positive entries are moved onto the
 * diagonal. A first pass counts the entries of each row of P, and a second fills them in. */

#define KEPT 0.1f /* of the row's strongest coupling */
#define DAMPING 1.5f

/* A row's further aggregates count as its first. */
#define MOST_AGGREGATES 8

/* The arrays have constant indexes only, so that they stay in registers. */
struct interpolated_row {
    uint length, aggregates[MOST_AGGREGATES];
    real weights[MOST_AGGREGATES];
};

INLINE void add_weight(struct interpolated_row *p, uint aggregate, real weight)
{
    uint place = p->length;
#pragma unroll
    for (uint i = 0; i < MOST_AGGREGATES; i++)
        place = i < p->length && p->aggregates[i] == aggregate ? i : place;
    if (place == MOST_AGGREGATES) {
        p->weights[0] += weight;
        return;
    }
    p->length += place == p->length;
#pragma unroll
    for (uint i = 0; i < MOST_AGGREGATES; i++) {
        p->aggregates[i] = i == place ? aggregate : p->aggregates[i];
        p->weights[i] += i == place ? weight : 0;
    }
}

/* While rows are counted, p_starts gets their lengths, and P's other arrays are null. */
__kernel void interpolate(ROW_PARAMETERS, __global const uint *aggregates, uint is_smoothed,
                          __global uint *p_starts, __global uint *p_columns,
                          __global real *p_values)
{
    BEGIN_ROW;
    struct interpolated_row p = {aggregates[row] != NONE, {aggregates[row]}, {0}};
    real kept = 0, lumped = 0, least = is_smoothed ? KEPT * strongest[row] : 0;
    if (p.length && is_smoothed)
        FOR_EACH_ENTRY(i)
        {
            real coupling = COUPLING(i);
            uint aggregate = aggregates[columns[i]];
            if (coupling > 0 && coupling >= least) {
                kept += coupling;
                if (aggregate != NONE)
                    add_weight(&p, aggregate, coupling);
            } else if (!components || components[columns[i]] == components[row]) {
                lumped += sign * values[i];
            }
        }
    if (!p_columns) {
        p_starts[row] = p.length;
        return;
    }
    /* Next to a boundary the lumped diagonal is above the kept couplings, and the weights add up to
     * less than 1. They never add up to more. */
    lumped = max(lumped, kept);
    real step = kept > 0 ? DAMPING / (lumped + kept) : 0;
#pragma unroll
    for (uint i = 0; i < MOST_AGGREGATES; i++)
        if (i < p.length) {
            p_columns[p_starts[row] + i] = p.aggregates[i];
            p_values[p_starts[row] + i] = step * p.weights[i] + (i ? 0 : 1 - step * lumped);
        }
}
