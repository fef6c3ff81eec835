/* The launches of one pass of the filter. */
#ifndef ALGO_FILTER_LAUNCH_H
#define ALGO_FILTER_LAUNCH_H

#include "algo/filter/filter.h"

/* An image on the device. */
struct image_plane {
    cl_mem buffer;
    size_t pitch, rows; /* the pitch is in elements */
};

struct filter_launch {
    struct filter_variant *variant;
    enum filter_pass pass;
    cl_mem weights;
    const uint8_t *host_weights;        /* the same bytes */
    struct image_plane image, from, to; /* `from` is the image, or sums that were made of it */
    size_t length;                      /* of a row, in elements */
    size_t first_row;                   /* the row of `from` that corresponds to row 0 of `to` */
    size_t above;                       /* the rows of weights above the anchor */
    size_t top;                         /* the row of the whole image that is row 0 of `to` */
};

/* The kernels' `frame` argument; see kernels/common.cl. */
cl_int8 launch_frame(const kiln_filter *filter, const struct filter_launch *launch);

union balance {
    cl_float4 floats;
    cl_double4 doubles;
};

/* What kernels/alpha.cl needs to know of the weights. The argument points into `storage`. */
kiln_argument launch_balance(const kiln_filter *filter, const struct filter_launch *launch,
                             union balance *storage);

/* These queue the pass. */
void launch_on_cpu(kiln_filter *filter, const struct filter_launch *launch);
void launch_on_gpu(kiln_filter *filter, const struct filter_launch *launch);

/* Returns false, and queues nothing, if what it keeps between its kernels does not fit the device,
 * or would be many times the size of a narrow image. */
bool launch_box_on_gpu(kiln_filter *filter, const struct filter_launch *launch);

#endif
