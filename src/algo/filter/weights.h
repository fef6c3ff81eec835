/* A filter's weights on the host: checked, analysed, and laid out for the kernels. */
#ifndef ALGO_FILTER_WEIGHTS_H
#define ALGO_FILTER_WEIGHTS_H

#include "algo/filter/alpha_rule.h"
#include "algo/filter/preset.h"
#include "base/buffer.h"

#include <kiln/filter.h>
#include <kiln/kiln.h>

struct filter_weights {
    kiln_filter_info info;
    struct weight_grid grid;
    ARRAY(float) floats;    /* the grid's values, as `info` shows them */
    struct buffer uploaded; /* as the kernels for floats take them */
    enum alpha_rule alpha_rule;
    bool is_box;           /* all are equal, and may be separated */
    double sum, magnitude; /* of the weights, and of their absolute values */
};

/* Takes the weights or the preset from the options. Free the weights whatever the result. */
cl_int weights_prepare(struct filter_weights *weights, const kiln_filter_options *options,
                       struct error *error);
void weights_free(struct filter_weights *weights);

/* Appends the weights as the kernels for sums of type `real` take them. Returns whether that is as
 * a row and a column. */
bool weights_lay_out(const struct filter_weights *weights, kiln_type real, bool may_separate,
                     struct buffer *laid_out);

#endif
