/* What a filter's kernels are specialised for (a shape), and how each divides its work (a tiling).
 */
#ifndef ALGO_FILTER_TILING_H
#define ALGO_FILTER_TILING_H

#include "base/error.h"

#include <kiln/kiln.h>

/* The kernels of a program, which kernels/next_pass.cl describes. */
enum filter_pass {
    PASS_WHOLE,
    PASS_FUSED,
    PASS_ACROSS,
    PASS_DOWN,
    PASS_BOX,
    PASS_COUNT,

    /* On a GPU, these come before the box's own kernel. */
    KERNEL_BOX_BLOCKS = PASS_COUNT,
    KERNEL_BOX_DOWN,
    KERNEL_BOX_MARGINS,
    KERNEL_COUNT
};

/* The sizes, types and switches that a program is built for. It has no padding, so that it can be
 * compared as bytes. */
struct filter_shape {
    uint32_t width, height, anchor_x;
    kiln_type type, to_type;
    uint32_t channels, keeps_alpha, weights_by_alpha, is_absolute, is_aligned, for_gpu;
};

/* The type of the sums, and of the weights on the device. */
static inline kiln_type shape_real(const struct filter_shape *shape)
{
    return shape->type == KILN_DOUBLE || shape->to_type == KILN_DOUBLE ? KILN_DOUBLE : KILN_FLOAT;
}

static inline bool shape_has_whole_pixels(const struct filter_shape *shape)
{
    return shape->type == KILN_UCHAR || shape->type == KILN_USHORT;
}

/* Whether the whole of any box adds up to a whole number of 32 bits. */
static inline bool shape_has_whole_sums(const struct filter_shape *shape)
{
    return shape_has_whole_pixels(shape) && !shape->weights_by_alpha;
}

/* How a kernel divides its work, as the tuner lists it. All zeros if it is not needed. */
struct tiling {
    size_t vectors, rows;
    size_t group_x, group_y, unrolls; /* on a GPU */
    size_t span;                      /* on a CPU */
};

/* What a tiling comes to on a GPU. Away from the edges a work-item takes a tile, or a column if the
 * weights are small; see kernels/gpu_tile.cl and gpu_column.cl. */
struct gpu_loop {
    bool is_in_columns, uses_denormals;
    size_t tile_rows, most_rows; /* the second is a column's */
    size_t turns;                /* rows of a column in one turn of its loop; 0 for all */
};
struct gpu_loop tiling_gpu_loop(const kiln *k, const struct filter_shape *shape,
                                enum filter_pass pass, const struct tiling *tiling);

/* With the others, weights of this many bytes fit the 1,024 of arguments that every device has. */
#define MOST_COLUMN_WEIGHTS_SIZE 900

/* Whether a filter takes the kernels for GPUs. */
bool tiling_is_for_gpu(const kiln *k, cl_device_type tuned_for, struct error *error);

/* Whether the kernels may use NVIDIA's own instructions. */
bool tiling_uses_ptx(const kiln *k);

/* The elements in one of the kernels' vectors. */
size_t tiling_lanes(const struct filter_shape *shape);

struct tiling tiling_default(const kiln *k, const struct filter_shape *shape,
                             enum filter_pass pass);

#endif
