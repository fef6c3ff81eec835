/* Queueing a box on a GPU. */
#include "algo/common/groups.h"
#include "algo/filter/box.h"
#include "algo/filter/launch.h"

#include <sys/param.h>

/* Queues the sums of a box's columns, for floats. Returns NULL if they do not fit. */
static cl_mem queue_box_columns(kiln_filter *filter, const struct filter_launch *launch)
{
    kiln *k = filter->k;
    struct filter_variant *variant = launch->variant;
    const struct filter_shape *shape = &variant->shape;
    size_t lanes = tiling_lanes(shape), group = variant->tilings[PASS_BOX].group_x;
    size_t block = BOX_BLOCK(shape->height, BOX_TALLEST_BLOCK), phase = launch->top % block;
    size_t down = howmany(launch->to.rows + phase, block), between = (shape->height - 1) / block;
    size_t block_rows = between > 1 ? down + between - 1 : 0;
    size_t vectors = howmany(launch->length, lanes), across = howmany(vectors, group);
    size_t row_size = vectors * lanes * kiln_type_size(shape_real(shape));
    if (row_size * MAX(launch->to.rows, block_rows) > kiln_device_describe(k)->max_allocation)
        return NULL;
    cl_mem columns = scratch_reserve(k, filter, &filter->work_scratch, row_size * launch->to.rows);
    cl_mem blocks =
        scratch_reserve(k, filter, &filter->block_scratch, row_size * MAX(block_rows, 1));
    cl_int8 frame = launch_frame(filter, launch);
    if (block_rows)
        kiln_run(k, variant_kernel(k, filter, variant, KERNEL_BOX_BLOCKS),
                 range_of_groups(across * block_rows, group), kiln_untyped(launch->from.buffer),
                 blocks, launch->weights, frame, (cl_int)phase);
    kiln_run(k, variant_kernel(k, filter, variant, KERNEL_BOX_DOWN),
             range_of_groups(across * down, group), kiln_untyped(launch->from.buffer), blocks,
             columns, launch->weights, frame, (cl_int)phase);
    return columns;
}

/* A band of running sums starts by adding up a whole box's rows. So there are only enough bands to
 * fill the device, and none is very much lower than the box. A compute unit of an H200 holds three
 * groups at once, or two if they weight by alpha, which then run in two rounds. */
static size_t count_band_rows(const kiln *k, const struct filter_launch *launch, size_t segments)
{
    size_t each = launch->variant->shape.weights_by_alpha ? 4 : 3;
    size_t groups = kiln_device_describe(k)->compute_units * each;
    size_t rows = howmany(launch->to.rows, MAX(groups / segments, 1));
    return MIN(MAX(rows, launch->variant->shape.height / 16), BOX_TALLEST_BAND);
}

bool launch_box_on_gpu(kiln_filter *filter, const struct filter_launch *launch)
{
    kiln *k = filter->k;
    const struct filter_shape *shape = &launch->variant->shape;
    const struct tiling *tiling = &launch->variant->tilings[PASS_BOX];
    bool is_whole = shape_has_whole_pixels(shape);
    size_t lanes = tiling_lanes(shape), group = tiling->group_x;
    size_t source_rows = is_whole ? launch->from.rows : launch->to.rows;
    size_t margin = BOX_MARGINS(shape->width, shape->anchor_x, (size_t)shape->channels, lanes);
    size_t size = source_rows * margin * kiln_type_size(is_whole ? shape->type : shape_real(shape));
    if (margin > 4 * launch->length || size > kiln_device_describe(k)->max_allocation)
        return false;
    cl_mem source = is_whole ? launch->from.buffer : queue_box_columns(filter, launch);
    if (!source)
        return false;

    cl_mem margins = scratch_reserve(k, filter, &filter->margin_scratch, size);
    cl_int8 frame = launch_frame(filter, launch);
    size_t items = howmany(source_rows, BOX_MARGIN_ROWS) * margin;
    kiln_run(k, variant_kernel(k, filter, launch->variant, KERNEL_BOX_MARGINS),
             range_of_groups(howmany(items, group), group), kiln_untyped(source), margins, frame,
             (cl_int)source_rows);

    size_t segment = BOX_SEGMENT(shape->width, shape->channels, lanes, group, tiling->vectors);
    size_t segments = howmany(launch->length, segment);
    size_t rows = is_whole ? count_band_rows(k, launch, segments) : tiling->rows;
    union balance balance;
    kiln_run(k, variant_kernel(k, filter, launch->variant, PASS_BOX),
             range_of_groups(segments * howmany(launch->to.rows, rows), group),
             kiln_untyped(source), kiln_untyped(launch->to.buffer), launch->weights, frame,
             launch_balance(filter, launch, &balance), kiln_untyped(launch->from.buffer), margins,
             (cl_int)rows);
    return true;
}
