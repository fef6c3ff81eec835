/* Which pixel stands in for a position beyond an image's edge. This is both C and OpenCL C. */
#ifndef ALGO_FILTER_BORDER_H
#define ALGO_FILTER_BORDER_H

/* As kiln_border has them. */
enum {
    BORDER_REPLICATE,
    BORDER_REFLECT,
    BORDER_MIRROR,
    BORDER_WRAP,
    BORDER_ZERO
};

/* Returns 0 to length - 1, or -1 if the value is zero. `position` may be many lengths away. */
static inline int border_fold(int position, int length, int border)
{
    if (position >= 0 && position < length)
        return position;
    if (border == BORDER_ZERO)
        return -1;
    if (border == BORDER_REPLICATE || length == 1)
        return position < 0 ? 0 : length - 1;
    int period = border == BORDER_WRAP ? length : 2 * length - (border == BORDER_MIRROR ? 2 : 0);
    position %= period;
    position += position < 0 ? period : 0;
    return position < length ? position : period - position - (border == BORDER_REFLECT);
}

#endif
