/* Queueing the filter's kernels for an image that is on the device. */
#include "algo/filter/pass.h"

#include "algo/common/arguments.h"
#include "algo/common/groups.h"
#include "algo/filter/ring.h"
#include "algo/filter/tuned.h"

#include <sys/param.h>

#define BANDS_PER_COMPUTE_UNIT 4

struct filter_launch {
    struct filter_variant *variant;
    enum filter_pass pass;
    cl_mem weights;
    struct image_plane image, from, to; /* `from` is the image, or sums that were made of it */
    size_t length;                      /* of a row, in elements */
    size_t first_row;                   /* the row of `from` that corresponds to row 0 of `to` */
    size_t above;                       /* the rows of weights above the anchor */
};

static cl_int8 frame_of(const kiln_filter *filter, const struct filter_launch *launch)
{
    return (cl_int8){{(cl_int)launch->length, (cl_int)launch->from.rows, (cl_int)launch->to.rows,
                      (cl_int)launch->first_row - (cl_int)launch->above, (cl_int)launch->first_row,
                      (cl_int)filter->border, (cl_int)launch->from.pitch,
                      (cl_int)launch->to.pitch}};
}

union balance {
    cl_float4 floats;
    cl_double4 doubles;
};

/* What kernels/alpha.cl needs to know of the weights. The argument points into `storage`. */
static kiln_argument balance_of(const kiln_filter *filter, const struct filter_launch *launch,
                                union balance *storage)
{
    const struct filter_weights *weights = &filter->weights;
    kiln_type real = shape_real(&launch->variant->shape);
    double scale = weights->magnitude > 0 ? 1 / weights->magnitude : 0;
    if (real == KILN_DOUBLE)
        storage->doubles = (cl_double4){{weights->sum, scale, weights->alpha_rule}};
    else
        storage->floats =
            (cl_float4){{(float)weights->sum, (float)scale, (float)weights->alpha_rule}};
    return kiln_argument_make(KILN_ARGUMENT_VALUE, KILN_VECTOR(real, 4), 4 * kiln_type_size(real),
                              storage);
}

static void queue_on_gpu(kiln_filter *filter, const struct filter_launch *launch, cl_kernel kernel)
{
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    size_t width = tiling->group_x * tiling->vectors * tiling_lanes(&launch->variant->shape);
    size_t across = howmany(launch->length, width), group = tiling->group_x * tiling->group_y;
    size_t groups = across * howmany(launch->to.rows, tiling->group_y * tiling->rows);
    union balance balance;
    kiln_run(filter->k, kernel, range_of_groups(groups, group), kiln_untyped(launch->from.buffer),
             kiln_untyped(launch->to.buffer), launch->weights, frame_of(filter, launch),
             balance_of(filter, launch, &balance), (cl_uint)across,
             kiln_untyped(launch->image.buffer), (cl_uint)launch->image.pitch);
}

/* Each work-item filters bands of rows. A band also reads the rows around it, so it is made at
 * least twice as tall as the weights. */
static void queue_on_cpu(kiln_filter *filter, const struct filter_launch *launch, cl_kernel kernel)
{
    const struct filter_shape *shape = &launch->variant->shape;
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    size_t items = (size_t)kiln_device_describe(filter->k)->compute_units * BANDS_PER_COMPUTE_UNIT;
    size_t across = howmany(launch->length, tiling->span), lanes = tiling_lanes(shape);
    size_t band_height = kiln_round_up(
        MAX(howmany(launch->to.rows, items), 2 * (size_t)shape->height), tiling->rows);
    items = MIN(items, across * howmany(launch->to.rows, band_height));
    size_t line = RING_LINE(tiling->span, (size_t)shape->width, shape->channels, lanes);
    size_t ring =
        (RING_LINES(shape->height, tiling->rows) + 1) * line * kiln_type_size(shape_real(shape));
    union balance balance;
    kiln_run(filter->k, kernel, range_of_groups(items, 1), kiln_untyped(launch->from.buffer),
             kiln_untyped(launch->to.buffer), launch->weights, frame_of(filter, launch),
             balance_of(filter, launch, &balance), (cl_uint)band_height,
             scratch_reserve(filter->k, filter, &filter->work_scratch, items * ring));
}

static void queue(kiln_filter *filter, const struct filter_launch *launch)
{
    cl_kernel kernel = variant_kernel(filter->k, filter, launch->variant, launch->pass);
    (filter->for_gpu ? queue_on_gpu : queue_on_cpu)(filter, launch, kernel);
}

/* Runs separable weights as two kernels. Returns false if the sums between them do not fit. */
static bool queue_across_and_down(kiln_filter *filter, struct filter_launch launch)
{
    const struct filter_shape *shape = &launch.variant->shape;
    /* Padding would multiply the size of short rows. */
    size_t step = launch.length >= 128 ? 32 : shape->is_aligned ? tiling_lanes(shape) : 1;
    struct image_plane between = {NULL, kiln_round_up(launch.length, step), launch.from.rows};
    size_t size = between.pitch * between.rows * kiln_type_size(shape_real(shape));
    if (size > kiln_device_describe(filter->k)->max_allocation)
        return false;
    between.buffer = scratch_reserve(filter->k, filter, &filter->work_scratch, size);
    struct filter_launch across = launch;
    across.pass = PASS_ACROSS;
    across.to = between;
    across.first_row = across.above = 0;
    queue(filter, &across);
    launch.pass = PASS_DOWN;
    launch.from = between;
    queue(filter, &launch);
    return true;
}

static bool is_aligned(struct image_plane plane, kiln_type type, size_t lanes)
{
    return plane.pitch % lanes == 0 && algo_is_aligned(plane.buffer, lanes * kiln_type_size(type));
}

/* A filter that the tuner is timing gets only the one kernel that is timed. */
static struct filter_variant *variant_for(kiln_filter *filter, const struct filter_shape *shape)
{
    struct filter_variant *variant = variant_find(&filter->variants, shape);
    if (variant || !(variant = variant_add(filter->k, filter, &filter->variants, shape)))
        return variant;
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++) {
        if (filter->trial_tilings[pass]) {
            variant->tilings[pass] = *filter->trial_tilings[pass];
            return variant;
        }
    }
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++)
        variant->tilings[pass] = tiling_choose(filter->k, shape, pass);
    return variant;
}

void pass_queue_all(kiln_filter *filter, const struct filter_job *job)
{
    const kiln_filter_info *info = &filter->weights.info;
    const kiln_frame *frame = job->frame;
    struct filter_shape shape = {.width = (uint32_t)info->width,
                                 .height = (uint32_t)info->height,
                                 .anchor_x = (uint32_t)info->anchor_x,
                                 .type = frame->type,
                                 .to_type = frame->to_type,
                                 .channels = (uint32_t)frame->channels,
                                 .keeps_alpha = frame->keeps_alpha,
                                 .weights_by_alpha = frame->weight_by_alpha == KILN_ON,
                                 .is_absolute = frame->absolute == KILN_ON,
                                 .for_gpu = filter->for_gpu};
    size_t lanes = tiling_lanes(&shape);
    shape.is_aligned = filter->for_gpu && is_aligned(job->from, shape.type, lanes) &&
                       is_aligned(job->to, shape.to_type, lanes);
    bool is_double = shape_real(&shape) == KILN_DOUBLE;
    cl_mem weights = is_double ? filter_double_weights(filter) : filter->float_weights.buffer;
    bool is_separated = is_double ? filter->separates_in_double : info->is_separable;
    struct filter_launch launch = {.variant = variant_for(filter, &shape),
                                   .pass = is_separated ? PASS_FUSED : PASS_WHOLE,
                                   .weights = weights,
                                   .image = job->from,
                                   .from = job->from,
                                   .to = job->to,
                                   .length = frame->width * frame->channels,
                                   .first_row = job->first_row,
                                   .above = info->anchor_y};
    if (!launch.variant)
        return;
    if (!is_separated || !launch.variant->tilings[PASS_DOWN].rows ||
        !queue_across_and_down(filter, launch))
        queue(filter, &launch);
}
