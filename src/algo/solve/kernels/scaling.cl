/* The passes over vectors that weigh the rows. scaling.c says what the weights are. None of this
 * runs inside an iteration. */

#define AT(name) vectors[VECTOR_##name * stride + i]

/* Sizes are kept where both they and their inverses are normal numbers. */
#define LARGEST_SIZE (sizeof(real) == 8 ? ldexp((real)1, 1020) : ldexp((real)1, 124))

/* A row is a source if b makes up more than one part in so many of its size. */
#define SOURCE_SHARE 256

/* Of WIDTH rows: what goes into each of the three results. */
struct measures {
    reals first, second, third;
};

/* WEIGHT holds |A||x| here. What is left of it without the diagonal's term is the row's coupling.
 * If that term is huge, what is left is rounding error, and must not count. */
INLINE struct measures measure_coupling(reals size, reals x, reals inverse)
{
    real rounding = sizeof(real) == 8 ? 0x1p-48f : 0x1p-19f;
    reals coupling = fmax(size - fabs(x) / inverse - rounding * size, (reals)0);
    return (struct measures){coupling, coupling * sqrt(inverse), coupling * inverse};
}

/* `least` is the smallest size that a row is given, in each of measure_coupling()'s units. */
INLINE reals floor_of(reals inverse, struct measures least)
{
    return fmin(least.first, fmin(least.second / sqrt(inverse), least.third / inverse));
}

INLINE reals weight_of(reals size)
{
    return 1 / fmin(fmax(size, 1 / LARGEST_SIZE), LARGEST_SIZE);
}

/* In the padding, zero is divided by zero. fmax() and fmin() drop the NaN. */
INLINE struct measures visit(uint pass, __global reals *vectors, size_t stride, size_t i,
                             struct measures least)
{
    reals inverse = fabs(AT(INVERSE));
    if (pass == PASS_ENERGY)
        return (struct measures){2 * logb(AT(B)) + logb(inverse) + ENERGY_BIAS, 0, 0};
    if (pass == PASS_ESTIMATE) {
        AT(P) = fmax(fabs(AT(X)), fabs(AT(B)) * inverse);
        return (struct measures){0, 0, 0};
    }
    if (pass == PASS_COUPLING || pass == PASS_ESTIMATED_COUPLING)
        return measure_coupling(AT(WEIGHT), pass == PASS_COUPLING ? AT(X) : AT(P), inverse);
    reals weight = AT(WEIGHT), b = AT(B);
    reals size = weight + fabs(b), floor = floor_of(inverse, least);
    if (pass == PASS_SOURCES) {
        reals depth = fabs(b) > size / SOURCE_SHARE ? floor / size : (reals)0;
        return (struct measures){depth, depth <= 1 ? depth : (reals)0,
                                 size > 0 && inverse > 0 ? floor / size : (reals)0};
    }
    if (pass == PASS_LARGE) {
        AT(Q) = size >= floor ? AT(X) : (reals)0;
        return (struct measures){0, 0, 0};
    }
    if (pass == PASS_DRIVEN) { /* WEIGHT holds |A||Q| here */
        size += fabs(AT(X)) / inverse;
        reals depth = weight > size / SOURCE_SHARE ? floor / size : (reals)0;
        return (struct measures){AT(Q) == 0 ? depth : (reals)0, 0, 0};
    }
    if (pass == PASS_WEIGH)
        AT(WEIGHT) = weight = weight_of(fmax(size, floor));
    reals r = weight * AT(R), term = weight * fmax(fabs(AT(X)) / inverse, (reals)0);
    b *= weight;
    return (struct measures){r * r, b * b, term * term};
}

INLINE reals gather(reals total, reals more, bool keeps_largest)
{
    return keeps_largest ? fmax(total, more) : total + more;
}

INLINE real gather_in_group(reals total, bool keeps_largest, __local pair *scratch)
{
    real own = keeps_largest ? largest_lane(total) : add_lanes(total);
    return combine_in_group((pair)(0, own), GROUP, keeps_largest, scratch).y;
}

/* Each group leaves three results where the other kernels leave their pairs. */
__kernel IN_GROUPS void scale_rows(__global reals *vectors, __global struct control *control,
                                   uint4 shape, uint pass, real first, real second, real third)
{
    __local pair scratch[3][GROUP];
    struct share share = share_of(shape, get_group_id(0));
    bool keeps_largest = pass < PASS_WEIGH;
    struct measures least = {(reals)first, (reals)second, (reals)third}, total = {0, 0, 0};
    for (size_t i = share.first; i < share.end; i += GROUP) {
        struct measures own = visit(pass, vectors, share.stride, i, least);
        total.first = gather(total.first, own.first, keeps_largest);
        total.second = gather(total.second, own.second, keeps_largest);
        total.third = gather(total.third, own.third, keeps_largest);
    }
    first = gather_in_group(total.first, keeps_largest, scratch[0]);
    second = gather_in_group(total.second, keeps_largest, scratch[1]);
    third = gather_in_group(total.third, keeps_largest, scratch[2]);
    if (get_local_id(0) == 0) {
        __global real *results = (__global real *)partials_of(control) + 3 * get_group_id(0);
        results[0] = first;
        results[1] = second;
        results[2] = third;
    }
}
