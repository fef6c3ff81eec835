/* Filtering images with a rectangle of weights. docs/filter.md has the presets and the limits.
 *
 *   kiln_filter *blur = kiln_filter_create(k, KILN_FILTER_OPTIONS(.preset = "gaussian:2"));
 *   kiln_filter_apply(k, blur, KILN_FRAME(.type = KILN_UCHAR, .channels = 3, .width = w,
 *                                         .height = h, .from_array = KILN_INPUT(pixels),
 *                                         .to_array = KILN_OUTPUT(pixels)), NULL);
 *
 * Weights are applied as written, neither flipped nor normalised, to each channel by itself:
 *
 *   to[y][x] = sum of weights[j][i] * from[y + j - anchor_y][x + i - anchor_x]
 *
 * Sums are in float, or in double if the image or its result is. Whole-number results round to
 * nearest, with ties to even, and saturate. */
#ifndef KILN_FILTER_H
#define KILN_FILTER_H

#include <kiln/options.h>
#include <kiln/type.h>
#include <kiln/when.h>

typedef struct kiln_filter kiln_filter;

/* What lies beyond an edge of the row abcd. */
typedef enum kiln_border {
    KILN_BORDER_REPLICATE, /* aaa|abcd */
    KILN_BORDER_REFLECT,   /* cba|abcd */
    KILN_BORDER_MIRROR,    /* dcb|abcd */
    KILN_BORDER_WRAP,      /* bcd|abcd */
    KILN_BORDER_ZERO       /* 000|abcd */
} kiln_border;

#define KILN_FILTER_LONGEST_SIDE 255
#define KILN_FILTER_MOST_WEIGHTS 16384 /* unless separable; a row counts in whole fours */

typedef struct kiln_filter_options {
    size_t struct_size;
    const float *weights; /* row after row */
    size_t width, height; /* of the weights */

    /* In place of those: "box[:SIZE]", "gaussian[:SIGMA]", "sharpen[:AMOUNT]", "sobel[:x|y]",
     * "laplacian[:4|8]" or "emboss[:AMOUNT]". */
    const char *preset;

    bool has_anchor; /* without one it is width / 2, height / 2, rounded down */
    size_t anchor_x, anchor_y;
    kiln_border border;

    kiln_switch separate;     /* KILN_OFF runs separable weights like any others */
    size_t strip_size;        /* the most bytes of a host image on the device at once; its limit */
    cl_device_type tuned_for; /* CL_DEVICE_TYPE_GPU or _CPU; by default, the device's */

    const double *double_weights; /* in place of `weights`, for images of doubles */
} kiln_filter_options;

#define KILN_FILTER_OPTIONS(...) KILN_SIZED_(kiln_filter_options, __VA_ARGS__)

/* A filter for any number of frames on the active queue's device. It compiles nothing until it
 * meets a frame. Weights that are missing, not finite or too many, an anchor outside them and an
 * unknown preset are CL_INVALID_VALUE. */
KILN_API kiln_filter *kiln_filter_create(kiln *k, const kiln_filter_options *options);

/* Replaces all of a filter's options, for later frames. With the same width, height and anchor this
 * costs one small upload, and nothing is built again. It fails like kiln_filter_create(), and then
 * leaves the filter as it was. A filter of another kiln is CL_INVALID_VALUE, here and below. */
KILN_API cl_int kiln_filter_set(kiln *k, kiln_filter *filter, const kiln_filter_options *options);

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_filter_info {
    const float *weights;
    size_t width, height, anchor_x, anchor_y;
    bool is_separable; /* and so runs as a row of weights and a column */
} kiln_filter_info;

/* Valid until the filter is set again or released. */
KILN_API const kiln_filter_info *kiln_filter_describe(kiln *k, const kiln_filter *filter);

/* An image and the place for its result, each given in one of three ways: `from_array` is host
 * memory whose type is checked, `from_buffer` is a buffer, and `from` is a bare pointer to host
 * memory, which cannot be checked. */
typedef struct kiln_frame {
    size_t struct_size;
    kiln_type type;  /* of a channel: KILN_UCHAR, KILN_USHORT, KILN_FLOAT or KILN_DOUBLE */
    size_t channels; /* 1 to 4, interleaved; 1 */
    size_t width, height;
    bool keeps_alpha; /* the last of 2 or 4 channels is copied, not filtered */

    const void *from;
    cl_mem from_buffer;
    size_t from_pitch; /* bytes from one row to the next, in whole channels; by default, a row's */
    void *to;          /* may be `from`; the bytes between rows are left alone */
    cl_mem to_buffer;
    size_t to_pitch;

    kiln_type to_type; /* of the result: one of those types, or KILN_SHORT; by default, `type` */

    /* Stores each sum without its sign. By default this is on for sobel and laplacian if the result
     * is unsigned, so that both edges show. */
    kiln_switch absolute;

    /* The last of 2 or 4 channels is alpha, and a colour counts as much as it is visible. By
     * default this is on with keeps_alpha. Without that, alpha is blurred too unless a weight is
     * negative. */
    kiln_switch weight_by_alpha;

    /* Here unsigned chars are 8-bit pixels. Only void and char pointers fit any type. */
    kiln_input from_array;
    kiln_output to_array;
} kiln_frame;

#define KILN_FRAME(...) KILN_SIZED_(kiln_frame, __VA_ARGS__)

/* Filters a frame. Host memory is always done with when the call returns, so only a frame between
 * two buffers is wholly asynchronous. A queue in `when` is taken as by kiln_queue_activate(), and a
 * wrong `replace` is noticed only once the work is queued. A host image that is larger than the
 * device's buffers can be goes in strips. An empty frame does nothing. If the filter was last used
 * on another queue, this and kiln_filter_set() begin with kiln_wait().
 *
 * A frame that does not fit its pitches or buffers, or has a row or column of more than 2^28
 * pixels, is CL_INVALID_VALUE. A buffer of another context is CL_INVALID_CONTEXT, and buffers
 * that overlap are CL_MEM_COPY_OVERLAP. A strip with fewer rows than the weights is
 * CL_MEM_OBJECT_ALLOCATION_FAILURE. A queue that is out of order or on another device is
 * CL_INVALID_COMMAND_QUEUE. Doubles on a device without them are CL_INVALID_OPERATION. */
KILN_API cl_int kiln_filter_apply(kiln *k, kiln_filter *filter, const kiln_frame *frame,
                                  const kiln_when *when);

#endif
