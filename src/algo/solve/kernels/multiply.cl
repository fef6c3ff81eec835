/* One pass over the matrix, in any layout and mode.
 *
 * A whole Jacobi iteration is one launch. Its group 0, the tester, multiplies nothing: it tests the
 * last launch's iterate for convergence, while the others already make the next. With three
 * iterates in rotation, the one that is tested is still there when the answer is known. */

/* These modes work whatever the status is. */
#define IS_BETWEEN_RUNS (MODE == MODE_RESIDUAL || MODE == MODE_SIZES)

#ifndef HAS_OWN_LOOP
INLINE pair multiply_units(MATRIX_PARAMETERS(const), struct operands operands, uint4 shape,
                           uint first, uint end, pair total, __local struct local_memory *scratch)
{
    for (uint unit = first; unit < end; unit++)
        total = multiply_unit(MATRIX_ARGUMENTS, operands, shape, unit, total, scratch);
    return total;
}
#endif

/* Only what changes is carried over, because this group's registers count against all. */
INLINE void test_jacobi(__global struct control *control, uint step, pair total)
{
    __global const struct progress *last = &control->progress[step % 2];
    __global struct progress *now = &control->progress[(step + 1) % 2];
    now->status = last->status;
    now->iteration = last->iteration;
    now->best_iteration = last->best_iteration;
    now->best = last->best;
    if (step > 0 && now->status == STATUS_RUNNING) {
        now->iteration = now->first + step - 1;
        test_convergence(now, control, total.x, total.y);
    }
}

INLINE __global const struct progress *progress_for(__global struct control *control, uint step)
{
    return &control->progress[MODE == MODE_JACOBI ? step % 2 : 0];
}

/* Only here is the matrix restricted: Oclgrind 21 cannot run that in an inlined function. */
__kernel IN_GROUPS void multiply(MATRIX_PARAMETERS(restrict), __global real *vectors,
                                 __global struct control *control, uint4 shape, uint step)
{
    __local struct local_memory scratch;
    const uint has_tester = MODE == MODE_JACOBI;
    __global const struct progress *progress = progress_for(control, step);
    struct operands operands =
        operands_for(vectors, SHAPE_N(shape), step,
                     MODE == MODE_RESIDUAL ? progress->norm_scale.value : progress->damping.value);
    bool is_tester = has_tester && get_group_id(0) == 0;
    bool multiplies = !is_tester && (IS_BETWEEN_RUNS || progress->status == STATUS_RUNNING);

    /* Every other iteration goes backwards, and so starts with what is still in the cache. */
    uint groups = get_num_groups(0) - has_tester, group = get_group_id(0) - has_tester,
         parity = has_tester * step % 2;
    if (parity)
        group = groups - 1 - group;
    uint first = group * SHAPE_UNITS_PER_GROUP(shape);
    uint end = multiplies ? min(first + SHAPE_UNITS_PER_GROUP(shape), SHAPE_UNITS(shape)) : first;

    /* No group returns early: PoCL miscompiles barriers that only some groups reach. */
    pair total =
        add_partials(partials_of(control) + !parity * groups, is_tester && step ? groups : 0, true);
    total = multiply_units(MATRIX_ARGUMENTS, operands, shape, first, end, total, &scratch);
    total = combine_in_group(total, is_tester ? GROUP : OWNERS, has_tester, scratch.pairs);
    if (get_local_id(0) == 0 && is_tester)
        test_jacobi(control, step, total);
    else if (get_local_id(0) == 0 && multiplies)
        partials_of(control)[parity * groups + group] = total;
}

#ifdef HAS_LONG_ROWS
/* Before `multiply`: a group for each piece, which is a start and a length among the entries. */
__kernel IN_GROUPS void add_pieces(__global const real *values, __global const uint *columns,
                                   __global const uint2 *pieces, __global sum *piece_sums,
                                   __global real *vectors, __global struct control *control,
                                   uint4 shape, uint step)
{
    __local sum scratch[GROUP];
    if (!IS_BETWEEN_RUNS && progress_for(control, step)->status != STATUS_RUNNING)
        return;
    uint2 piece = pieces[get_group_id(0)];
    sum own = add_entries(values + piece.x, columns + piece.x,
                          operands_for(vectors, SHAPE_N(shape), step, 0).in, piece.y);
    own = add_neighbours(own, GROUP, scratch);
    if (get_local_id(0) == 0)
        piece_sums[get_group_id(0)] = own;
}
#endif
