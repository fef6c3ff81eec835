/* GMRES, preconditioned from the right. Each new vector is made orthogonal to the basis by
 * classical Gram-Schmidt, twice, which needs no wait between one basis vector and the next.
 *
 * The basis is of residuals times their weights, so its dot products are plain ones. Q goes into
 * the preconditioner, P comes out, and Q becomes A P. `count` is the number of basis vectors so
 * far. */

#define AT(name) vectors[VECTOR_##name * share.stride + i]
#define BASIS(index) vectors[(VECTOR_BASIS + (index)) * share.stride + i]

INLINE __global pair *projections_of(__global struct least_squares *problem)
{
    return (__global pair *)(problem + 1);
}

/* No group returns early: PoCL miscompiles some barriers that come after a return. */
INLINE struct share share_while_running(__global const struct control *control, uint4 shape,
                                        uint group)
{
    struct share share = share_of(shape, group);
    share.end = control->progress->status == STATUS_RUNNING ? share.end : 0;
    return share;
}

/* Without weights, dividing by b's norm keeps the vectors as far within the type's range. */
#define WEIGHT (is_weighted ? AT(WEIGHT) : (reals)(1 / control->progress->b_norm.value))

/* Each group leaves the squared norm of its part of Q. `is_first` says that Q is still A P. */
__kernel IN_GROUPS void update_basis(__global reals *vectors, __global struct control *control,
                                     __global const struct least_squares *problem, uint4 shape,
                                     uint step, uint count, uint is_weighted, uint is_fused,
                                     uint is_first)
{
    __local pair scratch[GROUP];
    struct share share = share_while_running(control, shape, get_group_id(0));
    reals squares = 0;
    for (size_t i = share.first; i < share.end; i += GROUP) {
        if (step == BASIS_ADD_TO_X) {
            AT(X) += AT(P);
            continue;
        }
        reals q = step == BASIS_START ? AT(R) : step == BASIS_COMBINE ? (reals)0 : AT(Q);
        if (is_first)
            q *= WEIGHT;
        if (step == BASIS_EXTEND)
            BASIS(count) = q /= problem->norm.value;
        else
            for (uint j = 0; j < count; j++)
                q += problem->factors[j].value * BASIS(j);
        squares += q * q;
        if (step == BASIS_START || step == BASIS_SUBTRACT)
            AT(Q) = q;
        else if (is_fused)
            AT(P) = q / WEIGHT * AT(INVERSE);
        else
            AT(Q) = q / WEIGHT;
    }
    pair total = combine_in_group((pair)(add_lanes(squares), 0), GROUP, false, scratch);
    if (get_local_id(0) == 0)
        partials_of(control)[get_group_id(0)] = total;
}

/* Q's dot products with the basis. Each part of the vectors has a group for every GMRES_BLOCK basis
 * vectors, and these are neighbours, so that they find Q in the cache. */
__kernel IN_GROUPS void project(__global const reals *vectors,
                                __global const struct control *control,
                                __global struct least_squares *problem, uint4 shape, uint count,
                                uint is_weighted, uint is_first)
{
    __local pair scratch[2][GROUP];
    uint blocks = (count + GMRES_BLOCK - 1) / GMRES_BLOCK, parts = get_num_groups(0) / blocks;
    uint part = get_group_id(0) / blocks, block = get_group_id(0) - part * blocks;
    uint first = block * GMRES_BLOCK, last = count - 1;
    struct share share = share_while_running(control, shape, part);
    reals a = 0, b = 0, c = 0, d = 0;
    for (size_t i = share.first; i < share.end; i += GROUP) {
        reals q = is_first ? AT(Q) * WEIGHT : AT(Q);
        a += q * BASIS(first);
        b += q * BASIS(min(first + 1, last));
        c += q * BASIS(min(first + 2, last));
        d += q * BASIS(min(first + 3, last));
    }
    pair low = combine_in_group((pair)(add_lanes(a), add_lanes(b)), GROUP, false, scratch[0]);
    pair high = combine_in_group((pair)(add_lanes(c), add_lanes(d)), GROUP, false, scratch[1]);
    if (get_local_id(0) == 0) {
        projections_of(problem)[2 * block * parts + part] = low;
        projections_of(problem)[(2 * block + 1) * parts + part] = high;
    }
}

INLINE void record_projection(__global struct least_squares *problem, uint count, uint row,
                              real projection, bool is_first)
{
    __global cell *entry = &problem->columns[count - 1][row];
    problem->factors[row].value = -projection;
    entry->value = is_first ? projection : entry->value + projection;
}

/* Each group adds up the parts of two dot products, which go into the last column. */
__kernel IN_GROUPS void add_projections(__global const struct control *control,
                                        __global struct least_squares *problem, uint parts,
                                        uint count, uint is_first)
{
    __local pair scratch[GROUP];
    uint group = get_group_id(0);
    pair total = combine_in_group(
        add_partials(projections_of(problem) + group * parts, parts, false), GROUP, false, scratch);
    if (get_local_id(0) == 0 && control->progress->status == STATUS_RUNNING) {
        record_projection(problem, count, 2 * group, total.x, is_first);
        if (2 * group + 1 < count)
            record_projection(problem, count, 2 * group + 1, total.y, is_first);
    }
}

/* Returns false if the column adds nothing to the others, as happens for a singular matrix. */
INLINE bool rotate_column(__global struct least_squares *problem, uint last, real norm)
{
    __global cell *column = problem->columns[last];
    real size = norm;
    for (uint j = 0; j < last; j++) {
        real cosine = problem->cosines[j].value, sine = problem->sines[j].value;
        real upper = column[j].value, lower = column[j + 1].value;
        column[j].value = cosine * upper + sine * lower;
        column[j + 1].value = cosine * lower - sine * upper;
        size += fabs(column[j].value);
    }
    real length = hypot(column[last].value, norm), right = problem->right_side[last].value;
    real rounding = sizeof(real) == 8 ? 0x1p-52f : 0x1p-23f;
    if (!(length > rounding * size) || isinf(length))
        return false;
    real cosine = column[last].value / length, sine = norm / length;
    problem->cosines[last].value = cosine;
    problem->sines[last].value = sine;
    column[last].value = length;
    problem->right_side[last].value = cosine * right;
    problem->right_side[last + 1].value = -sine * right;
    return true;
}

/* Finishes the last column with Q's norm, and tests for convergence. It runs as one group. */
__kernel IN_GROUPS void rotate_and_test(__global struct control *control,
                                        __global struct least_squares *problem, uint parts,
                                        uint count, uint is_weighted)
{
    __local pair scratch[GROUP];
    __global struct progress *now = control->progress;
    pair total =
        combine_in_group(add_partials(partials_of(control), parts, false), GROUP, false, scratch);
    if (get_local_id(0) != 0 || now->status != STATUS_RUNNING)
        return;
    real norm = problem->norm.value = sqrt(total.x);
    if (count == 0) {
        problem->right_side[0].value = norm;
    } else if (rotate_column(problem, count - 1, norm)) {
        real residual = problem->right_side[count].value * (is_weighted ? 1 : now->b_norm.value);
        now->iteration++;
        test_convergence(now, control, residual * residual, 0);
    } else {
        now->status = STATUS_BROKE_DOWN;
    }
}

/* Solves the triangular system when a run has ended, and lets the launches after it work again. */
__kernel void substitute(__global struct control *control, __global struct least_squares *problem,
                         uint count)
{
    for (uint row = count; row-- > 0;) {
        real rest = problem->right_side[row].value;
        for (uint j = row + 1; j < count; j++)
            rest -= problem->columns[j][row].value * problem->factors[j].value;
        problem->factors[row].value = rest / problem->columns[row][row].value;
    }
    control->progress->status = STATUS_RUNNING;
}
