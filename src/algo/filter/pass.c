/* Queueing the filter's kernels for an image that is on the device. */
#include "algo/filter/filter.h"
#include "algo/filter/ring.h"

#include <sys/param.h>

#define BANDS_PER_COMPUTE_UNIT 4

struct launch {
    struct variant *variant;
    enum pass pass;
    struct plane from, to;
    size_t length;     /* of a row, in elements */
    size_t own, above; /* the row of `from` under row 0 of `to`, and the weights above the anchor */
};

static cl_int8 frame_of(const kiln_filter *filter, const struct launch *launch)
{
    return (cl_int8){{(cl_int)launch->length, (cl_int)launch->from.rows, (cl_int)launch->to.rows,
                      (cl_int)launch->own - (cl_int)launch->above, (cl_int)launch->own,
                      (cl_int)filter->border, (cl_int)launch->from.pitch,
                      (cl_int)launch->to.pitch}};
}

static void queue_on_gpu(kiln_filter *filter, const struct launch *launch, cl_kernel kernel)
{
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    size_t width = tiling->group_x * tiling->vectors * tiling_lanes(&launch->variant->shape);
    size_t across = howmany(launch->length, width), group = tiling->group_x * tiling->group_y;
    size_t groups = across * howmany(launch->to.rows, tiling->group_y * tiling->rows);
    kiln_run(filter->k, kernel, kiln_grouped(kiln_1d(groups * group), kiln_1d(group)),
             kiln_untyped(launch->from.buffer), kiln_untyped(launch->to.buffer),
             filter->weights_room.buffer, frame_of(filter, launch), (cl_uint)across);
}

/* A band reads the rows around it again, so it is not made much shorter than the weights. */
static void queue_on_cpu(kiln_filter *filter, const struct launch *launch, cl_kernel kernel)
{
    const struct shape *shape = &launch->variant->shape;
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    size_t items = (size_t)kiln_device_describe(filter->k)->compute_units * BANDS_PER_COMPUTE_UNIT;
    size_t across = howmany(launch->length, tiling->span), lanes = tiling_lanes(shape);
    size_t band_height = kiln_round_up(
        MAX(howmany(launch->to.rows, items), 2 * (size_t)shape->height), tiling->rows);
    items = MIN(items, across * howmany(launch->to.rows, band_height));
    size_t line = RING_LINE(tiling->span, (size_t)shape->width, shape->channels, lanes);
    size_t ring = (RING_LINES(shape->height, tiling->rows) + 1) * line * sizeof(float);
    kiln_run(filter->k, kernel, kiln_grouped(kiln_1d(items), kiln_1d(1)),
             kiln_untyped(launch->from.buffer), kiln_untyped(launch->to.buffer),
             filter->weights_room.buffer, frame_of(filter, launch), (cl_uint)band_height,
             filter_room(filter, &filter->work_room, items * ring));
}

static void queue(kiln_filter *filter, const struct launch *launch)
{
    cl_kernel kernel = variant_kernel(filter, launch->variant, launch->pass);
    (filter->for_gpu ? queue_on_gpu : queue_on_cpu)(filter, launch, kernel);
}

/* Returns false if the floats between the two do not fit. */
static bool queue_across_and_down(kiln_filter *filter, struct launch launch)
{
    struct plane between = {NULL, kiln_round_up(launch.length, 32), launch.from.rows};
    size_t size = between.pitch * between.rows * sizeof(float);
    if (size > kiln_device_describe(filter->k)->max_allocation)
        return false;
    between.buffer = filter_room(filter, &filter->work_room, size);
    queue(filter,
          &(struct launch){launch.variant, PASS_ACROSS, launch.from, between, launch.length, 0, 0});
    launch.pass = PASS_DOWN;
    launch.from = between;
    queue(filter, &launch);
    return true;
}

void pass_queue_all(kiln_filter *filter, const struct job *job)
{
    const kiln_filter_info *info = &filter->weights.info;
    const kiln_frame *frame = job->frame;
    struct shape shape = {.width = (uint32_t)info->width,
                          .height = (uint32_t)info->height,
                          .anchor_x = (uint32_t)info->anchor_x,
                          .type = frame->type,
                          .channels = (uint32_t)frame->channels,
                          .keeps_alpha = frame->keeps_alpha,
                          .for_gpu = filter->for_gpu};
    size_t lanes = tiling_lanes(&shape), vector = lanes * kiln_type_size(frame->type);
    shape.is_aligned = filter->for_gpu && job->from.pitch % lanes == 0 &&
                       job->to.pitch % lanes == 0 && support_is_aligned(job->from.buffer, vector) &&
                       support_is_aligned(job->to.buffer, vector);
    struct launch launch = {.variant = variant_find(filter, &shape),
                            .pass = info->is_separable ? PASS_FUSED : PASS_WHOLE,
                            .from = job->from,
                            .to = job->to,
                            .length = frame->width * frame->channels,
                            .own = job->own,
                            .above = info->anchor_y};
    if (!launch.variant)
        return;
    if (!info->is_separable || !launch.variant->tilings[PASS_DOWN].rows ||
        !queue_across_and_down(filter, launch))
        queue(filter, &launch);
}
