/* All that the solver does to vectors alone, and the scalars between those steps. Each step fuses
 * what would be several calls to a BLAS, so that every vector is read once. With IS_FUSED they also
 * apply the diagonal preconditioner. */

#define AT(name) vectors[VECTOR_##name * stride + i]

/* A vector as it counts in a norm or in BiCGSTAB's dot products. */
#if IS_WEIGHTED
#define WEIGHED(v) (AT(WEIGHT) * (v))
#else
#define WEIGHED(v) (v)
#endif

struct scalars {
    real scale, inverse_scale, norm_scale, perturbation, alpha, beta, omega;
};

/* Of WIDTH elements: what becomes each half of the group's pair. */
struct terms {
    reals first, second;
};

/* Zero times a number is zero, unless that is not finite. Unscaling measures what underflows. */
INLINE struct terms prepare(uint step, __global reals *vectors, size_t stride, size_t i,
                            struct scalars scalars)
{
    if (step == STEP_MEASURE)
        return (struct terms){0 * AT(B) + 0 * AT(X), fabs(AT(B))};
    reals before = AT(X), x = before * scalars.scale;
    AT(X) = x;
    if (step == STEP_UNSCALE)
        return (struct terms){0 * x, fabs(x * scalars.inverse_scale - before)};
    reals b = AT(B) *= scalars.scale;
    b *= scalars.norm_scale;
    return (struct terms){b * b, 0};
}

#if IS_FUSED
INLINE struct terms update_cg(uint step, __global reals *vectors, size_t stride, size_t i,
                              struct scalars scalars)
{
    reals r = AT(R), inverse = AT(INVERSE);
    if (step == STEP_CG_START) {
        AT(P) = r * inverse;
    } else if (step == STEP_CG_RESIDUAL) {
        AT(R) = r -= scalars.alpha * AT(Q);
    } else {
        reals p = AT(P), x = AT(X);
        AT(X) = x + scalars.alpha * p;
        AT(P) = r * inverse + scalars.beta * p;
    }
    reals weighed = WEIGHED(r);
    return (struct terms){weighed * weighed, r * (r * inverse)};
}
#else
/* Q holds the preconditioned residual until the product replaces it. */
INLINE struct terms update_cg(uint step, __global reals *vectors, size_t stride, size_t i,
                              struct scalars scalars)
{
    if (step == STEP_CG_RESIDUAL) {
        reals r = AT(R) - scalars.alpha * AT(Q), x = AT(X) + scalars.alpha * AT(P);
        AT(R) = r;
        AT(X) = x;
        r = WEIGHED(r);
        return (struct terms){r * r, 0};
    }
    if (step == STEP_CG_DIRECTION) {
        AT(P) = AT(Q) + scalars.beta * AT(P);
        return (struct terms){0, 0};
    }
    reals preconditioned = AT(Q);
    if (step == STEP_CG_START)
        AT(P) = preconditioned;
    return (struct terms){0, AT(R) * preconditioned};
}
#endif

/* Any positive numbers without a pattern would do. */
__constant real perturbation_pattern[16] = {0.62f, 0.24f, 0.85f, 0.47f, 0.09f, 0.71f, 0.33f, 0.94f,
                                            0.56f, 0.18f, 0.80f, 0.42f, 0.03f, 0.65f, 0.27f, 0.89f};

/* Preconditioned from the right, so R is the residual of the system itself. Q is A Y; T is A Z. */
INLINE struct terms update_bicgstab(uint step, __global reals *vectors, size_t stride, size_t i,
                                    struct scalars scalars)
{
    reals r = AT(R), shadow = WEIGHED(WEIGHED(r));
    if (step == STEP_BICGSTAB_START) {
        AT(SHADOW) = shadow +=
            scalars.perturbation * shadow * load_reals(i % (16 / WIDTH), perturbation_pattern);
        AT(P) = AT(Q) = 0;
    } else if (step == STEP_BICGSTAB_DIRECTION) {
        reals p = r + scalars.beta * (AT(P) - scalars.omega * AT(Q)), inverse = AT(INVERSE);
        AT(P) = p;
        if (IS_FUSED)
            AT(Y) = p * inverse;
    } else if (step == STEP_BICGSTAB_HALF) {
        reals inverse = AT(INVERSE);
        AT(R) = r -= scalars.alpha * AT(Q);
        if (IS_FUSED)
            AT(Z) = r * inverse;
    } else {
        shadow = AT(SHADOW);
        r -= scalars.omega * AT(T);
        AT(X) += scalars.alpha * AT(Y) + scalars.omega * AT(Z);
        AT(R) = r;
    }
    reals weighed = WEIGHED(r);
    return (struct terms){weighed * weighed, r * shadow};
}

/* `step` is a constant here, so that each loop has only its own work in it. */
INLINE pair sweep(uint step, __global reals *vectors, uint4 shape, struct scalars scalars)
{
    struct share share = share_of(shape, get_group_id(0));
    size_t stride = share.stride;
    struct terms total = {0, 0};
    for (size_t i = share.first; i < share.end; i += GROUP) {
        struct terms terms = step < STEP_CG_START ? prepare(step, vectors, stride, i, scalars)
                             : step < STEP_BICGSTAB_START
                                 ? update_cg(step, vectors, stride, i, scalars)
                                 : update_bicgstab(step, vectors, stride, i, scalars);
        total.first += terms.first;
        total.second =
            step < STEP_CG_START ? fmax(total.second, terms.second) : total.second + terms.second;
    }
    if (step == STEP_CG_DIRECTION || step == STEP_BICGSTAB_DIRECTION || step == STEP_BICGSTAB_HALF)
        return 0;
    return (pair)(add_lanes(total.first),
                  step < STEP_CG_START ? largest_lane(total.second) : add_lanes(total.second));
}

__kernel IN_GROUPS void update(__global reals *vectors, __global struct control *control,
                               uint4 shape, uint step)
{
    __local pair scratch[GROUP];
    __global const struct progress *progress = control->progress;
    struct scalars scalars = {progress->scale.value,      progress->inverse_scale.value,
                              progress->norm_scale.value, progress->perturbation.value,
                              progress->alpha.value,      progress->beta.value,
                              progress->omega.value};
    bool adds_to_x = IS_FUSED && step == STEP_CG_DIRECTION;
    if (adds_to_x ? !progress->owes_step : progress->status != STATUS_RUNNING)
        return;
    pair total = 0;
#define CASE(name)                                                                                 \
    if (step == (name))                                                                            \
    total = sweep(name, vectors, shape, scalars)
    CASE(STEP_MEASURE);
    CASE(STEP_SCALE);
    CASE(STEP_UNSCALE);
    CASE(STEP_CG_START);
    CASE(STEP_CG_RESIDUAL);
    CASE(STEP_CG_DIRECTION);
#if !IS_FUSED
    CASE(STEP_CG_PRECONDITIONED);
#endif
    CASE(STEP_BICGSTAB_START);
    CASE(STEP_BICGSTAB_DIRECTION);
    CASE(STEP_BICGSTAB_HALF);
    CASE(STEP_BICGSTAB_RESIDUAL);
    total = combine_in_group(total, GROUP, step < STEP_CG_START, scratch);
    if (get_local_id(0) == 0)
        partials_of(control)[get_group_id(0)] = total;
}

INLINE void update_cg_scalars(__global struct progress *now, __global struct control *control,
                              uint step, pair total)
{
    if (step == STEP_CG_START) {
        now->rho.value = total.y;
    } else if (step == STEP_CG_PRODUCT) {
        /* This is positive for a definite matrix of either sign. */
        now->alpha.value = now->rho.value / total.x;
        if (!(now->alpha.value > 0) || isinf(now->alpha.value))
            now->status = STATUS_BROKE_DOWN;
    }
    if (step == (IS_FUSED ? STEP_CG_RESIDUAL : STEP_CG_PRECONDITIONED)) {
        now->beta.value = total.y / now->rho.value;
        now->rho.value = total.y;
    }
    if (step == STEP_CG_RESIDUAL) {
        now->owes_step = true;
        now->iteration++;
        test_convergence(now, control, total.x, 0);
    }
}

INLINE void update_bicgstab_scalars(__global struct progress *now, __global struct control *control,
                                    uint step, pair total)
{
    if (step == STEP_BICGSTAB_START) {
        now->rho.value = total.y;
        now->beta.value = now->omega.value = 0;
    } else if (step == STEP_BICGSTAB_FIRST_PRODUCT) {
        now->alpha.value = now->rho.value / total.x;
        if (!isfinite(now->alpha.value))
            now->status = STATUS_BROKE_DOWN;
    } else if (step == STEP_BICGSTAB_SECOND_PRODUCT) {
        /* The half step may have solved the system; if not, the next beta tells. */
        real omega = total.x / total.y;
        now->omega.value = isfinite(omega) ? omega : 0;
    } else {
        now->beta.value = total.y / now->rho.value * (now->alpha.value / now->omega.value);
        now->rho.value = total.y;
        now->iteration++;
        test_convergence(now, control, total.x, 0);
        if (now->status == STATUS_RUNNING && (total.y == 0 || !isfinite(now->beta.value)))
            now->status = STATUS_BROKE_DOWN;
    }
}

/* Adds up the pairs of a step that had `groups` groups, and derives the method's scalars from the
 * sums. It runs as one group. */
__kernel IN_GROUPS void update_scalars(__global struct control *control, uint groups, uint step)
{
    __local pair scratch[GROUP];
    pair total =
        combine_in_group(add_partials(partials_of(control), groups, false), GROUP, false, scratch);
    if (get_local_id(0) == 0) {
        __global struct progress *now = control->progress;
        now->owes_step = false;
        if (now->status == STATUS_RUNNING && step < STEP_BICGSTAB_START)
            update_cg_scalars(now, control, step, total);
        else if (now->status == STATUS_RUNNING)
            update_bicgstab_scalars(now, control, step, total);
    }
}
