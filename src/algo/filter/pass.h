/* Queueing the filter's kernels for an image that is on the device. */
#ifndef ALGO_FILTER_PASS_H
#define ALGO_FILTER_PASS_H

#include "algo/filter/launch.h"

struct filter_job {
    const kiln_frame *frame; /* gives all but the images; no switch is left at its default */
    struct image_plane from, to;
    size_t first_row; /* the row of `from` that corresponds to row 0 of `to` */
    size_t top;       /* the row of the whole result that is row 0 of `to` */
};

/* Queues the kernels that fill `job->to`. */
void pass_queue_all(kiln_filter *filter, const struct filter_job *job);

#endif
