/* How each kernel divides its work, unless it has been tuned. */
#include "algo/filter/tiling.h"

#include "algo/common/groups.h"
#include "algo/filter/box.h"

#include <kiln/filter.h>
#include <sys/param.h>

/* A column whose loop is unrolled must fit a GPU's instruction cache, and its window registers. */
#define MOST_UNROLLED 80 /* multiplications for a pixel */
#define LONGEST_IN_COLUMNS 17

/* Smaller boxes are quicker as any other weights. */
#define LEAST_BOX_ON_GPU 17
#define LEAST_RUNNING_BOX_ON_GPU 15
#define LEAST_BOX_ON_CPU 9
#define LEAST_RUNNING_BOX_ON_CPU 3

/* Those for CPUs loop too long for some devices. */
bool tiling_is_for_gpu(const kiln *k, cl_device_type tuned_for, struct error *error)
{
    return uses_gpu_kernels(k, tuned_for, error) ||
           (!kiln_status(k) && kiln_device_describe(k)->limits_loops);
}

bool tiling_uses_ptx(const kiln *k)
{
    return ptx_generation(kiln_device_describe(k)) >= 8; /* for cvt.pack */
}

size_t tiling_lanes(const struct filter_shape *shape)
{
    if (shape_real(shape) == KILN_DOUBLE)
        return shape->for_gpu ? 4 : 8;
    if (!shape->for_gpu)
        return 16;
    return shape->type == KILN_FLOAT ? 4 : 8;
}

static bool fits_columns(const struct filter_shape *shape, enum filter_pass pass)
{
    size_t count = pass == PASS_FUSED ? shape->width + shape->height : shape->width * shape->height;
    return pass <= PASS_FUSED && MAX(shape->width, shape->height) <= LONGEST_IN_COLUMNS &&
           count * kiln_type_size(shape_real(shape)) <= MOST_COLUMN_WEIGHTS_SIZE;
}

/* Whether the registers hold the sums of a column that is so many vectors wide. */
static bool can_loop(const kiln *k, const struct filter_shape *shape, enum filter_pass pass,
                     size_t vectors)
{
    size_t row = vectors * tiling_lanes(shape) * kiln_type_size(shape_real(shape));
    return fits_columns(shape, pass) && shape->height * row <= (tiling_uses_ptx(k) ? 544 : 272);
}

static bool is_needed(const kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    if (pass == PASS_WHOLE)
        return shape->width * shape->height <= KILN_FILTER_MOST_WEIGHTS ||
               shape_real(shape) == KILN_DOUBLE;
    size_t least_on_cpu = shape_has_whole_sums(shape) ? LEAST_RUNNING_BOX_ON_CPU : LEAST_BOX_ON_CPU;
    size_t least_on_gpu =
        shape_has_whole_pixels(shape) ? LEAST_RUNNING_BOX_ON_GPU : LEAST_BOX_ON_GPU;
    if (pass == PASS_BOX)
        return MAX(shape->width, shape->height) >= (shape->for_gpu ? least_on_gpu : least_on_cpu);
    bool can_separate = shape->width > 1 && shape->height > 1;
    return can_separate && (pass == PASS_FUSED || (shape->for_gpu && shape->height > 7 &&
                                                   !can_loop(k, shape, PASS_FUSED, 1)));
}

/* A work-item takes 16 elements of a row, or fewer if the box is narrow. A group must span a box
 * that is as wide as can be. Small groups are quicker for floats, unless they overlap much. Some
 * drivers count local memory twice. */
static struct tiling for_box_on_gpu(const kiln *k, const struct filter_shape *shape)
{
    const size_t elements = 16, row_numbers = (BOX_TALLEST_BAND + 256) * sizeof(cl_int);
    size_t room = kiln_device_describe(k)->local_memory / (tiling_uses_ptx(k) ? 1 : 2);
    size_t each = (elements + 2) * kiln_type_size(shape_real(shape));
    size_t most = shape_has_whole_pixels(shape) || shape->width * shape->channels > 256 ? 256 : 128;
    size_t group = group_size_up_to(k, MIN(most, (MAX(room, row_numbers) - row_numbers) / each));
    size_t vectors = howmany(MIN(elements, shape->width), tiling_lanes(shape));
    return group < 128 ? (struct tiling){0} : (struct tiling){vectors, 1, group, 1, 0, 0};
}

/* A short column of floats is quickest with all its loads under way at once. */
static bool suits_short_columns(const struct filter_shape *shape, enum filter_pass pass)
{
    size_t products = pass == PASS_FUSED ? 2 * shape->width + shape->height
                                         : (size_t)shape->width * shape->height;
    return fits_columns(shape, pass) && shape->height <= 7 && products <= MOST_UNROLLED &&
           !shape_has_whole_pixels(shape);
}

/* Columns are quickest side by side, where a group reads long runs of memory. Those with two
 * vectors are limited by arithmetic, and end more evenly if they are short. */
static struct tiling for_gpu(const kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    size_t lanes = tiling_lanes(shape), group = group_size_up_to(k, 128), group_x = group;
    size_t vector_size = lanes * kiln_type_size(shape_real(shape));
    struct tiling tiling = {.vectors = pass == PASS_ACROSS || pass == PASS_WHOLE ? 8 / lanes : 1};
    if (suits_short_columns(shape, pass)) {
        tiling = (struct tiling){.vectors = 1, .rows = 144 / vector_size, .unrolls = true};
    } else if (can_loop(k, shape, pass, tiling.vectors)) {
        tiling.unrolls = shape->height * tiling.vectors * vector_size <= 256;
        if (tiling.unrolls)
            tiling.rows = shape->height <= 3 ? 4 : 8;
        else
            tiling.rows = tiling.vectors > 1 ? 2 : 4;
        group_x = tiling.vectors > 1 ? 32 : group;
    } else {
        const size_t rows[PASS_COUNT] = {[PASS_WHOLE] = MIN(4, shape->height),
                                         [PASS_FUSED] = 256 / vector_size,
                                         [PASS_ACROSS] = 1,
                                         [PASS_DOWN] = 128 / vector_size};
        tiling.rows = rows[pass];
        group_x = tiling.vectors > 1 && pass == PASS_WHOLE ? 16 : 32;
    }
    tiling.group_x = MIN(group, group_x);
    tiling.group_y = group / tiling.group_x;
    return tiling;
}

/* A column also reads the rows around it, so one with many sums is long. Its edges get low tiles,
 * which need no more registers than it does. */
struct gpu_loop tiling_gpu_loop(const kiln *k, const struct filter_shape *shape,
                                enum filter_pass pass, const struct tiling *tiling)
{
    if (tiling->unrolls && suits_short_columns(shape, pass))
        return (struct gpu_loop){true, false, tiling->rows, tiling->rows, 0};
    if (!can_loop(k, shape, pass, tiling->vectors))
        return (struct gpu_loop){false, false, tiling->rows, tiling->rows, 1};
    bool uses_denormals = tiling_uses_ptx(k) && shape->is_aligned &&
                          shape_has_whole_pixels(shape) && shape_real(shape) == KILN_FLOAT &&
                          !shape->weights_by_alpha;
    return (struct gpu_loop){true, uses_denormals, shape->height > 8 ? 4 : 2,
                             tiling->rows * (tiling->unrolls ? 8 : 32), tiling->unrolls ? 2 : 1};
}

static struct tiling for_cpu(const struct filter_shape *shape)
{
    size_t rows = MIN(2, shape->height);
    return (struct tiling){
        .vectors = 4 / rows, .rows = rows, .span = shape->height > 15 ? 1024 : 4096};
}

struct tiling tiling_default(const kiln *k, const struct filter_shape *shape, enum filter_pass pass)
{
    if (!is_needed(k, shape, pass))
        return (struct tiling){0};
    if (pass == PASS_BOX)
        return shape->for_gpu ? for_box_on_gpu(k, shape) : (struct tiling){1, 1, .span = 4096};
    return shape->for_gpu ? for_gpu(k, shape, pass) : for_cpu(shape);
}
