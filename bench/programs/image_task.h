/* The image and the weights that time-filter gives to every contender. */
#ifndef BENCH_IMAGE_TASK_H
#define BENCH_IMAGE_TASK_H

#include <stdbool.h>
#include <stddef.h>

/* Both are square. The anchor is the middle weight, and the border is replicated. */
typedef struct image_task {
    size_t channels;          /* one float, or three or four bytes */
    size_t side, pitch, size; /* in pixels, in bytes, and the bytes of it all */
    const void *pixels;
    size_t taps; /* of a side of the weights; odd */
    const float *weights;
    const float *line; /* for a Gaussian or a box, the weights' row and column */
    double sigma;      /* for a Gaussian */
} image_task;

#endif
