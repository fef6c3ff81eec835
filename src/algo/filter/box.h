/* How the kernels add up a box, whose weights are all equal. This is both C and OpenCL C.
 *
 * Along each axis the pixels are cut into blocks. A window is then the end of one block, some whole
 * blocks, and the start of another, and each of those sums serves many windows (van Herk, 1992).
 * Nothing is subtracted, as it is in a running sum, so a huge pixel or a NaN leaves no trace beyond
 * the box. Blocks of rows count from the image's top, so that strips give the same result.
 * Only whole numbers on a CPU are added up otherwise, in cpu_running_box.cl. */
#ifndef ALGO_FILTER_BOX_H
#define ALGO_FILTER_BOX_H

/* On a CPU a block is as long as the window. On a GPU it must fit a work-item's registers, and an
 * odd width spreads the work-items over the banks of local memory. */
#define BOX_TALLEST_BLOCK 12
#define BOX_WIDEST_BLOCK 15
#define BOX_BLOCK(taps, most) ((taps) > (most) ? (most) : (taps) - ((taps) > 1))

/* The elements of a row that a GPU's group finishes. Its last blocks are only read. */
#define BOX_SEGMENT(width, channels, lanes, group)                                                 \
    (((group) / (channels) - ((width)-1) / BOX_BLOCK(width, BOX_WIDEST_BLOCK) - 1) *               \
     BOX_BLOCK(width, BOX_WIDEST_BLOCK) * (channels) / (lanes) * (lanes))

/* Sums of whole numbers are exact for longer without the weight. Those of floats could overflow. */
#ifdef PIXEL_MAX
#define BOX_WEIGH_FIRST(pixels, weight) (pixels)
#define BOX_WEIGH_LAST(sums, weight) ((sums) * (weight))
#else
#define BOX_WEIGH_FIRST(pixels, weight) ((pixels) * (weight))
#define BOX_WEIGH_LAST(sums, weight) (sums)
#endif

#endif
