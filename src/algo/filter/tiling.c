/* How each kernel divides its work, unless it has been tuned. */
#include "algo/filter/tiling.h"

#include "algo/common/groups.h"

#include <kiln/filter.h>
#include <sys/param.h>

/* Multiplications in a tile, up to which its whole loop fits a GPU's instruction cache. */
#define MOST_UNROLLED 2600
#define TALLEST_UNROLLED 17

size_t tiling_lanes(const struct filter_shape *shape)
{
    if (shape_real(shape) == KILN_DOUBLE)
        return shape->for_gpu ? 4 : 8;
    if (!shape->for_gpu)
        return 16;
    return shape->type == KILN_FLOAT ? 4 : 8;
}

/* Above this a fused kernel filters each row across too many times. More channels widen the window
 * that it must load for that. */
static size_t tallest_fused(const struct filter_shape *shape)
{
    return shape->channels == 1 ? 17 : 7;
}

static bool is_needed(const struct filter_shape *shape, enum filter_pass pass)
{
    if (pass == PASS_WHOLE)
        return shape->width * shape->height <= KILN_FILTER_MOST_WEIGHTS ||
               shape_real(shape) == KILN_DOUBLE;
    bool can_separate = shape->width > 1 && shape->height > 1;
    return can_separate &&
           (pass == PASS_FUSED || (shape->for_gpu && shape->height > tallest_fused(shape)));
}

static struct tiling for_gpu(const kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    const size_t sums = 128 / kiln_type_size(shape_real(shape));
    size_t lanes = tiling_lanes(shape), group = group_size_up_to(k, 128);
    size_t width = pass == PASS_DOWN ? 1 : shape->width;
    size_t height = pass == PASS_ACROSS ? 1 : shape->height;
    size_t rows = sums / lanes;
    size_t products = pass == PASS_FUSED ? ((height + rows - 1) * width + rows * height) * lanes
                                         : width * height * sums;
    struct tiling tiling = {.vectors = 1,
                            .rows = rows,
                            .unrolls = products <= MOST_UNROLLED && height <= TALLEST_UNROLLED};
    if (pass == PASS_ACROSS || (pass == PASS_WHOLE && !tiling.unrolls)) {
        tiling.vectors = 8 / lanes;
        tiling.rows = MIN(4, height);
    } else if (pass == PASS_FUSED && !tiling.unrolls) {
        tiling.rows *= 2;
    }
    /* Narrower groups are less often at an edge, which counts where arithmetic sets the pace. */
    tiling.group_x = MIN(group, tiling.unrolls ? 32 : 16);
    tiling.group_y = group / tiling.group_x;
    return tiling;
}

static struct tiling for_cpu(const struct filter_shape *shape)
{
    size_t rows = MIN(2, shape->height);
    return (struct tiling){
        .vectors = 4 / rows, .rows = rows, .span = shape->height > 15 ? 1024 : 4096};
}

struct tiling tiling_default(const kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    if (!is_needed(shape, pass))
        return (struct tiling){0};
    return shape->for_gpu ? for_gpu(k, shape, pass) : for_cpu(shape);
}
