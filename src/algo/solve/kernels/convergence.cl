/* The convergence test, which one work-item makes for each iteration. */

/* `squares` is the sum of the residual's, and `change` the largest step from this x to the next. */
INLINE void test_convergence(__global struct progress *now, __global struct control *control,
                             real squares, real change)
{
    real residual = sqrt(squares) / now->b_norm.value;
    real measure = now->by_change ? change : residual;
    control->history[now->iteration % HISTORY_LENGTH].value = residual;
    if (measure < now->best.value) {
        now->best.value = measure;
        now->best_iteration = now->iteration;
    }
    if (!(residual <= now->ceiling.value))
        now->status = STATUS_DIVERGED;
    else if (measure <= now->target.value && !(now->by_change && now->iteration >= now->limit))
        now->status = STATUS_REACHED;
    else if (now->iteration >= now->limit)
        now->status = STATUS_LIMIT;
    else if (now->patience && now->iteration - now->best_iteration >= now->patience)
        now->status = STATUS_STALLED;
}
