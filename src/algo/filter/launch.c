/* The arguments that the filter's kernels share. */
#include "algo/filter/launch.h"

cl_int8 launch_frame(const kiln_filter *filter, const struct filter_launch *launch)
{
    return (cl_int8){{(cl_int)launch->length, (cl_int)launch->from.rows, (cl_int)launch->to.rows,
                      (cl_int)launch->first_row - (cl_int)launch->above, (cl_int)launch->first_row,
                      (cl_int)filter->border, (cl_int)launch->from.pitch,
                      (cl_int)launch->to.pitch}};
}

kiln_argument launch_balance(const kiln_filter *filter, const struct filter_launch *launch,
                             union balance *storage)
{
    const struct filter_weights *weights = &filter->weights;
    kiln_type real = shape_real(&launch->variant->shape);
    double scale = weights->magnitude > 0 ? 1 / weights->magnitude : 0;
    if (real == KILN_DOUBLE)
        storage->doubles = (cl_double4){{weights->sum, scale, weights->alpha_rule}};
    else
        storage->floats =
            (cl_float4){{(float)weights->sum, (float)scale, (float)weights->alpha_rule}};
    return kiln_argument_make(KILN_ARGUMENT_VALUE, KILN_VECTOR(real, 4), 4 * kiln_type_size(real),
                              storage);
}
