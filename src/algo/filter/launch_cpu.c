/* Queueing a pass of the filter on a CPU. */
#include "algo/common/groups.h"
#include "algo/filter/launch.h"
#include "algo/filter/ring.h"

#include <sys/param.h>

#define BANDS_PER_COMPUTE_UNIT 4

/* A band also reads the rows around it. So where it would not be much taller than the weights,
 * there are fewer bands, down to one for each compute unit. */
static size_t choose_band_height(size_t rows, size_t across, size_t units, size_t weights_height)
{
    size_t usual = howmany(rows, units * BANDS_PER_COMPUTE_UNIT);
    size_t wanted = MAX(usual, 16 * weights_height);
    return MAX(howmany(rows, kiln_round_up(howmany(rows, wanted), howmany(units, across))),
               2 * weights_height);
}

/* Each work-item filters bands of rows. */
void launch_on_cpu(kiln_filter *filter, const struct filter_launch *launch)
{
    kiln *k = filter->k;
    const struct filter_shape *shape = &launch->variant->shape;
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    size_t units = kiln_device_describe(k)->compute_units, rows = launch->to.rows;
    size_t across = howmany(launch->length, tiling->span);
    size_t band_height =
        kiln_round_up(choose_band_height(rows, across, units, shape->height), tiling->rows);
    size_t items = MIN(units * BANDS_PER_COMPUTE_UNIT, across * howmany(rows, band_height));
    size_t line =
        RING_LINE(tiling->span, (size_t)shape->width, shape->channels, tiling_lanes(shape));
    size_t lines = WORK_ITEM_LINES(launch->pass == PASS_BOX, shape_has_whole_sums(shape),
                                   shape->height, tiling->rows);
    cl_mem rings = scratch_reserve(k, filter, &filter->work_scratch,
                                   items * lines * line * kiln_type_size(shape_real(shape)));
    union balance balance;
    kiln_run(k, variant_kernel(k, filter, launch->variant, launch->pass), range_of_groups(items, 1),
             kiln_untyped(launch->from.buffer), kiln_untyped(launch->to.buffer), launch->weights,
             launch_frame(filter, launch), launch_balance(filter, launch, &balance),
             (cl_uint)band_height, rings, (cl_int)(launch->top % shape->height));
}
