/* Choosing the passes that filter an image on the device. */
#include "algo/filter/pass.h"

#include "algo/common/arguments.h"
#include "algo/filter/tuned.h"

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
    launch_on_gpu(filter, &across);
    launch.pass = PASS_DOWN;
    launch.from = between;
    launch_on_gpu(filter, &launch);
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
    bool is_trial = false;
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++)
        is_trial |= filter->trial_tilings[pass] != NULL;
    for (enum filter_pass pass = 0; pass < PASS_COUNT; pass++) {
        struct tiling *tiling = &variant->tilings[pass];
        if (filter->trial_tilings[pass])
            *tiling = *filter->trial_tilings[pass];
        else if (!is_trial)
            *tiling = tiling_choose(filter->k, shape, pass);
        if (shape->for_gpu && tiling->rows)
            variant->loops[pass] = tiling_gpu_loop(filter->k, shape, pass, tiling);
    }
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
    struct filter_launch launch = {
        .variant = variant_for(filter, &shape),
        .pass = is_separated ? PASS_FUSED : PASS_WHOLE,
        .weights = weights,
        .host_weights =
            (const uint8_t *)(is_double ? filter->laid_out_doubles : filter->weights.uploaded).data,
        .image = job->from,
        .from = job->from,
        .to = job->to,
        .length = frame->width * frame->channels,
        .first_row = job->first_row,
        .above = info->anchor_y,
        .top = job->top};
    if (!launch.variant || kiln_status(filter->k))
        return;
    struct filter_launch box = launch;
    box.pass = PASS_BOX;
    bool is_box = filter->weights.is_box && launch.variant->tilings[PASS_BOX].rows;
    if (!filter->for_gpu) {
        launch_on_cpu(filter, is_box ? &box : &launch);
        return;
    }
    if (is_box && launch_box_on_gpu(filter, &box))
        return;
    if (!is_separated || !launch.variant->tilings[PASS_DOWN].rows ||
        !queue_across_and_down(filter, launch))
        launch_on_gpu(filter, &launch);
}
