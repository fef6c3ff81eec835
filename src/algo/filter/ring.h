/* The size of the ring of lines in which a CPU's work-item keeps its rows. This is both C and
 * OpenCL C. */
#ifndef ALGO_FILTER_RING_H
#define ALGO_FILTER_RING_H

/* Numbers in a line: a span with its halo in whole vectors, and one vector more. */
#define RING_LINE(span, taps_x, channels, lanes)                                                   \
    (((span) + ((taps_x)-1) * (channels) + (lanes)-1) / (lanes) * (lanes) + (lanes))

/* Lines in the ring. One more follows them, for a row that has yet to be filtered across. */
#define RING_LINES(taps_y, rows) ((taps_y) + (rows)-1)

/* A box has one for the start of a block, and two each for a row and for its sums across.
 * Running sums need a line of positions, one of columns, and one and a vector of prefix sums. */
#define BOX_LINES(taps_y, sums_are_whole) ((sums_are_whole) ? 4 : (taps_y) + 5)

/* All the lines of one work-item. */
#define WORK_ITEM_LINES(is_box, sums_are_whole, taps_y, rows)                                      \
    ((is_box) ? BOX_LINES(taps_y, sums_are_whole) : RING_LINES(taps_y, rows) + 1)

#endif
