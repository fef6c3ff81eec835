/* Queueing a pass of the filter on a GPU. */
#include "algo/common/groups.h"
#include "algo/filter/launch.h"

#include <float.h>
#include <math.h>
#include <string.h>
#include <sys/param.h>

/* Columns are made shorter until a compute unit has this many. */
#define COLUMNS_PER_COMPUTE_UNIT 384

/* The tiles that meet no edge; see kernels/gpu.cl. */
struct inner_tiles {
    size_t left, right, top, bottom;
};

static size_t less(size_t from, size_t taken)
{
    return from > taken ? from - taken : 0;
}

static struct inner_tiles find_inner(const struct filter_launch *launch, size_t tile, size_t rows)
{
    const struct filter_shape *shape = &launch->variant->shape;
    size_t lanes = tiling_lanes(shape), channels = launch->pass == PASS_DOWN ? 0 : shape->channels;
    size_t right = kiln_round_up((shape->width - 1 - shape->anchor_x) * channels, lanes);
    size_t below = launch->pass == PASS_ACROSS ? 0 : shape->height - 1 - launch->above;
    struct inner_tiles inner = {
        howmany(shape->anchor_x * channels, tile), less(launch->length, right) / tile,
        howmany(less(launch->above, launch->first_row), rows),
        MIN(launch->to.rows, less(launch->from.rows, launch->first_row + below)) / rows};
    return inner.left < inner.right && inner.top < inner.bottom ? inner : (struct inner_tiles){0};
}

union column_weights {
    char bytes[MOST_COLUMN_WEIGHTS_SIZE];
    float floats[MOST_COLUMN_WEIGHTS_SIZE / sizeof(float)];
};

/* Copies the weights that the kernel takes as an argument, and returns their size. */
static size_t pack_weights(const struct filter_launch *launch, union column_weights *packed)
{
    const struct filter_shape *shape = &launch->variant->shape;
    size_t element = kiln_type_size(shape_real(shape)), size = 0;
    if (!launch->variant->loops[launch->pass].is_in_columns)
        return element;
    bool is_fused = launch->pass == PASS_FUSED;
    for (size_t row = 0; row < (is_fused ? 2 : shape->height); row++) {
        size_t length = (is_fused && row ? shape->height : shape->width) * element;
        memcpy(packed->bytes + size,
               launch->host_weights + row * kiln_round_up(shape->width, 4) * element, length);
        size += length;
    }
    return size;
}

/* Makes the weights that meet the pixels as large as floats can be. Returns the factor that then
 * restores the sums, which a separable filter's column takes on. */
static float scale_for_denormals(const kiln_filter *filter, const struct filter_launch *launch,
                                 float *weights, size_t count)
{
    int exponent;
    frexp(filter->weights.magnitude, &exponent);
    int raised = FLT_MAX_EXP - 1 - exponent, restored = -ilogbf(FLT_TRUE_MIN) - raised;
    for (size_t i = 0; i < count; i++) {
        bool is_column = launch->pass == PASS_FUSED && i >= launch->variant->shape.width;
        weights[i] = ldexpf(weights[i], is_column ? restored : raised);
    }
    return ldexpf(1, restored);
}

void launch_on_gpu(kiln_filter *filter, const struct filter_launch *launch)
{
    kiln *k = filter->k;
    const struct tiling *tiling = &launch->variant->tilings[launch->pass];
    const struct gpu_loop *loop = &launch->variant->loops[launch->pass];
    size_t tile = tiling->vectors * tiling_lanes(&launch->variant->shape), rows = loop->tile_rows;
    struct inner_tiles inner = find_inner(launch, tile, rows);
    union balance balance;
    kiln_argument balance_argument = launch_balance(filter, launch, &balance);
    union column_weights packed = {0};
    size_t packed_size = pack_weights(launch, &packed);
    if (loop->uses_denormals) {
        balance.floats.s[3] =
            scale_for_denormals(filter, launch, packed.floats, packed_size / sizeof(float));
        /* Tiles take weights that are too large for that. */
        if (!isnormal(balance.floats.s[3]))
            inner = (struct inner_tiles){0};
    }

    size_t inner_across = inner.right - inner.left, inner_down = inner.bottom - inner.top;
    size_t tiles = howmany(launch->length, tile) * howmany(launch->to.rows, rows);
    size_t group = tiling->group_x * tiling->group_y;
    size_t edge_groups = howmany(tiles - inner_across * inner_down, group);

    size_t wanted = (size_t)kiln_device_describe(k)->compute_units * COLUMNS_PER_COMPUTE_UNIT;
    size_t span = MAX(rows, MIN(loop->most_rows, inner_across * inner_down * rows / wanted));
    size_t across = howmany(inner.right, tiling->group_x);
    size_t groups = across * howmany(inner_down * rows, span * tiling->group_y);
    kiln_run(k, variant_kernel(k, filter, launch->variant, launch->pass),
             range_of_groups(edge_groups + groups, group), kiln_untyped(launch->from.buffer),
             kiln_untyped(launch->to.buffer), launch->weights, launch_frame(filter, launch),
             balance_argument,
             ((cl_int4){{(cl_int)inner.left, (cl_int)inner.right, (cl_int)inner.top,
                         (cl_int)inner.bottom}}),
             ((cl_uint4){{(cl_uint)edge_groups, (cl_uint)across, (cl_uint)span}}),
             kiln_untyped(launch->image.buffer), (cl_uint)launch->image.pitch,
             kiln_argument_make(KILN_ARGUMENT_VALUE, KILN_UNTYPED, packed_size, &packed));
}
