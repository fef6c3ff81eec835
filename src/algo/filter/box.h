/* How the kernels add up a box, whose weights are all equal. This is both C and OpenCL C.
 *
 * Along each axis the pixels are cut into blocks. A window is then the end of one block, some whole
 * blocks, and the start of another, and each of those sums serves many windows (van Herk, 1992).
 * Nothing is subtracted, as it is in a running sum, so a huge pixel or a NaN leaves no trace beyond
 * the box. Blocks of rows count from the image's top, so that strips give the same result.
 * Whole numbers have exact running sums instead: on a GPU down the columns, and on a CPU both ways
 * unless they are weighted by alpha. */
#ifndef ALGO_FILTER_BOX_H
#define ALGO_FILTER_BOX_H

/* On a CPU a block is as long as the window. On a GPU it must fit a work-item's registers, and be
 * shorter than the window. An odd width spreads the work-items over the banks of local memory. */
#define BOX_TALLEST_BLOCK 12
#define BOX_TALLEST_BAND 256
#define BOX_BLOCK(taps, most) ((taps) > (most) ? (most) : (taps) - ((taps) > 1))
#define BOX_WIDTH_OF_BLOCK(width, elements) ((BOX_BLOCK(width, elements) - 1) | 1)

/* The elements of a row that a GPU's group finishes. Its last blocks are only read. */
#define BOX_SEGMENT_(width, channels, lanes, group, block)                                         \
    (((group) / (channels) - ((width)-1) / (block)-1) * (block) * (channels) / (lanes) * (lanes))
#define BOX_SEGMENT(width, channels, lanes, group, vectors)                                        \
    BOX_SEGMENT_(width, channels, lanes, group, BOX_WIDTH_OF_BLOCK(width, (vectors) * (lanes)))

/* The elements that a box reaches beyond a row, in whole vectors. One more may straddle its end. */
#define BOX_MARGINS(width, anchor, channels, lanes)                                                \
    ((((anchor) * (channels) + (lanes)-1) / (lanes) +                                              \
      (((width)-1 - (anchor)) * (channels) + (lanes)-1) / (lanes) + 1) *                           \
     (lanes))
#define BOX_MARGIN_ROWS 8 /* that a work-item writes */

/* Sums of whole numbers are exact for longer without the weight. Those of floats could overflow. */
#ifdef PIXEL_MAX
#define BOX_WEIGH_FIRST(pixels, weight) (pixels)
#define BOX_WEIGH_LAST(sums, weight) ((sums) * (weight))
#else
#define BOX_WEIGH_FIRST(pixels, weight) ((pixels) * (weight))
#define BOX_WEIGH_LAST(sums, weight) (sums)
#endif

#endif
