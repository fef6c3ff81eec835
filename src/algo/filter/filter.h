/* The filter object. A frame goes from apply.c, which moves it to the device and back, to pass.c,
 * which queues the kernels. */
#ifndef ALGO_FILTER_FILTER_H
#define ALGO_FILTER_FILTER_H

#include "algo/common/scratch.h"
#include "algo/filter/variant.h"
#include "algo/filter/weights.h"

struct kiln_filter {
    kiln *k;
    cl_device_id device;
    cl_command_queue queue; /* the last that used the scratch buffers; only to compare with */
    struct filter_weights weights;
    kiln_border border;
    size_t strip_size;
    bool for_gpu;
    struct filter_variant *variants; /* the most recently used first */
    cl_mem double_weights;           /* made for the first frame that needs them */
    struct buffer laid_out_doubles;  /* what it holds */
    bool separates_in_double;        /* set together with `double_weights` */
    struct scratch float_weights, from_scratch, to_scratch, work_scratch, block_scratch,
        margin_scratch;
    const struct tiling *trial_tilings[PASS_COUNT]; /* one is set while the tuner times it */
};

/* Fails `operation` unless the filter is one of this kiln's. */
cl_int filter_check(kiln *k, const kiln_filter *filter, const char *operation);

/* Checks the active queue. If it is another than last time, waits for the earlier work, since
 * nothing else orders two queues' use of the scratch buffers. */
cl_int filter_take_queue(kiln_filter *filter, struct error *error);

/* The weights on the device for sums in double precision. NULL on failure. */
cl_mem filter_double_weights(kiln_filter *filter);

#endif
