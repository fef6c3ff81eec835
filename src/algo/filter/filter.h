/* What a filter is made of, and what its files do for each other. */
#ifndef ALGO_FILTER_FILTER_H
#define ALGO_FILTER_FILTER_H

#include "algo/common/support.h"
#include "algo/filter/alpha_rule.h"

#include <kiln/filter.h>

/* The kernels of a program, which kernels/next_pass.cl describes. */
enum pass {
    PASS_WHOLE,
    PASS_FUSED,
    PASS_ACROSS,
    PASS_DOWN,
    PASS_COUNT
};

/* All that a program is built for. It has no padding, so that it can be compared as bytes. */
struct shape {
    uint32_t width, height, anchor_x;
    kiln_type type, to_type;
    uint32_t channels, keeps_alpha, weights_by_alpha, is_absolute, is_aligned, for_gpu;
};

/* The type of the sums, and of the weights on the device. */
static inline kiln_type shape_real(const struct shape *shape)
{
    return shape->type == KILN_DOUBLE || shape->to_type == KILN_DOUBLE ? KILN_DOUBLE : KILN_FLOAT;
}

/* How a kernel divides its work; the kernels explain each field. All zeros if it is not needed. */
struct tiling {
    size_t vectors, rows;
    size_t group_x, group_y, unrolls; /* on a GPU */
    size_t span;                      /* on a CPU */
};

struct variant {
    struct variant *next;
    struct shape shape;
    struct tiling tilings[PASS_COUNT];
    cl_kernel kernels[PASS_COUNT]; /* made when first needed */
};

struct weights {
    kiln_filter_info info;
    struct buffer values;   /* doubles */
    struct buffer floats;   /* the same, as `info` shows them */
    struct buffer uploaded; /* as the kernels for floats take them */
    bool is_edge_preset;
    enum alpha_rule alpha_rule;
    double sum, magnitude; /* of the weights, and of their absolute values */
};

/* A buffer that is kept from frame to frame, and replaced when a larger one is needed. */
struct room {
    cl_mem buffer;
    size_t size;
};

struct kiln_filter {
    kiln *k;
    cl_device_id device;
    cl_command_queue queue; /* the last that used the rooms; only to compare with */
    struct weights weights;
    kiln_border border;
    size_t strip_size;
    bool for_gpu;
    struct variant *variants; /* the latest first */
    cl_mem double_weights;    /* made for the first frame that needs them */
    bool separates_in_double; /* which is known then */
    struct room weights_room, from_room, to_room, work_room;
    const struct tiling *trial_tilings[PASS_COUNT]; /* one is set while the tuner times it */
};

/* filter.c */
cl_int filter_check(kiln *k, const kiln_filter *filter, const char *operation);
cl_int filter_take_queue(kiln_filter *filter, struct error *error);
cl_mem filter_room(kiln_filter *filter, struct room *room, size_t size);
cl_mem filter_double_weights(kiln_filter *filter);

/* weights.c. Free the weights whatever the result. */
cl_int weights_prepare(struct weights *weights, const kiln_filter_options *options,
                       struct error *error);
void weights_free(struct weights *weights);

/* Appends the weights as the kernels for sums of type `real` take them. Returns whether that is as
 * a row and a column. */
bool weights_lay_out(const struct weights *weights, kiln_type real, bool may_separate,
                     struct buffer *laid_out);

/* preset.c: appends the values, and sets the width and height. */
cl_int preset_make(const char *preset, struct weights *weights, struct error *error);

/* tiling.c */
size_t tiling_lanes(const struct shape *shape);
struct tiling tiling_default(const kiln *k, const struct shape *shape, enum pass pass);

/* tuned.c: the stored winner for this class of shapes, or else the default. */
struct tiling tiling_choose(const kiln_filter *filter, const struct shape *shape, enum pass pass);

/* variant.c. Both give NULL on failure. */
struct variant *variant_find(kiln_filter *filter, const struct shape *shape);
cl_kernel variant_kernel(kiln_filter *filter, struct variant *variant, enum pass pass);

/* An image on the device. */
struct plane {
    cl_mem buffer;
    size_t pitch, rows; /* the pitch is in elements */
};

/* pass.c: queues the kernels that fill `to`. Its first row lies over row `own` of `from`. */
struct job {
    const kiln_frame *frame; /* for all but its images, and with no switch left at its default */
    struct plane from, to;
    size_t own;
};
void pass_queue_all(kiln_filter *filter, const struct job *job);

#endif
