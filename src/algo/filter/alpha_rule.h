/* What weights do to a frame that is weighted by alpha. This is both C and OpenCL C. */
#ifndef ALGO_FILTER_ALPHA_RULE_H
#define ALGO_FILTER_ALPHA_RULE_H

enum alpha_rule {
    ALPHA_AVERAGE,    /* no weight is negative: alpha is averaged, unless the frame keeps it */
    ALPHA_DIFFERENCE, /* some are, or all are zero: alpha is copied */
    ALPHA_IDENTITY    /* the whole pixel is copied, even if it is invisible */
};

#endif
