/* One pass over the matrix, in any layout and mode.
 *
 * A whole Jacobi iteration is one launch. Its group 0, the tester, multiplies nothing: it tests the
 * last launch's iterate for convergence, while the others already make the next. With three
 * iterates in rotation, the one that is tested is still there when the answer is known. */

/* These modes work whatever the status is. */
#define IS_BETWEEN_RUNS (MODE == MODE_RESIDUAL || MODE == MODE_SIZES)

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

__kernel IN_GROUPS void multiply(MATRIX_PARAMETERS, __global real *vectors,
                                 __global struct control *control, uint step)
{
    __local struct local_memory scratch;
    const uint is_jacobi = MODE == MODE_JACOBI, has_tester = is_jacobi && IS_FIRST_PASS;
    __global const struct progress *progress = progress_for(control, step);
    struct operands operands =
        operands_for(vectors, shape.row_count, step,
                     MODE == MODE_RESIDUAL ? progress->norm_scale.value : progress->damping.value);
    bool is_tester = has_tester && get_group_id(0) == 0;
    bool multiplies = !is_tester && (IS_BETWEEN_RUNS || progress->status == STATUS_RUNNING);

    /* Every other iteration goes backwards, and so starts with what is still in the cache. */
    uint group = get_group_id(0) - has_tester, parity = is_jacobi * step % 2;
    if (parity)
        group = get_num_groups(0) - has_tester - 1 - group;
    uint first = group * shape.units_per_group, groups = shape.group_count;
    uint end = multiplies ? min(first + shape.units_per_group, shape.units) : first;

    /* No group returns early: PoCL miscompiles barriers that only some groups reach. */
    operands.total =
        add_partials(partials_of(control) + !parity * groups, is_tester && step ? groups : 0, true);
    multiply_units(MATRIX, &operands, first, end, &scratch);
    pair total =
        combine_in_group(operands.total, is_tester ? GROUP : OWNERS, is_jacobi, scratch.pairs);
    if (get_local_id(0) == 0 && is_tester)
        test_jacobi(control, step, total);
    else if (get_local_id(0) == 0 && multiplies)
        partials_of(control)[parity * groups + shape.first_group + group] = total;
}
