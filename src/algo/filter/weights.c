/* Checking weights, finding whether they are separable, and laying them out for the kernels. */
#include "algo/filter/weights.h"

#include <float.h>
#include <math.h>

static void take_given(struct weight_grid *grid, const kiln_filter_options *options,
                       struct error *error)
{
    size_t width = grid->width = options->width;
    size_t height = grid->height = options->height;
    if (width == 0 || height == 0 || width > KILN_FILTER_LONGEST_SIDE ||
        height > KILN_FILTER_LONGEST_SIDE) {
        error_set(error, CL_INVALID_VALUE, "the weights are %zu by %zu, but a side must be 1 to %d",
                  width, height, KILN_FILTER_LONGEST_SIDE);
        return;
    }
    for (size_t i = 0; i < width * height && !error->code; i++) {
        double weight = options->weights ? options->weights[i] : options->double_weights[i];
        if (!(fabs(weight) <= FLT_MAX))
            error_set(error, CL_INVALID_VALUE, "the weight in row %zu, column %zu is %s",
                      i / width + 1, i % width + 1,
                      isfinite(weight) ? "beyond the range of floats" : "not finite");
        ARRAY_PUSH(&grid->values, weight);
    }
}

static double rounded(double value, kiln_type real)
{
    return real == KILN_FLOAT ? (float)value : value;
}

static void add_padded(struct buffer *laid_out, kiln_type real, const double *row, size_t count)
{
    for (size_t i = 0; i < kiln_round_up(count, 4); i++) {
        double value = i < count ? row[i] : 0;
        if (real == KILN_FLOAT)
            buffer_append(laid_out, &(float){(float)value}, sizeof(float));
        else
            buffer_append(laid_out, &value, sizeof value);
    }
}

/* Appends the weights as a row and a column, if they are such a product to within the rounding of
 * `real`. The row is that of the largest weight, and the column is its column divided by it. */
static bool separate(const struct filter_weights *weights, kiln_type real, struct buffer *laid_out)
{
    const double *values = weights->grid.values.items;
    size_t width = weights->info.width, height = weights->info.height, largest = 0;
    for (size_t i = 1; i < width * height; i++)
        if (fabs(rounded(values[i], real)) > fabs(rounded(values[largest], real)))
            largest = i;
    double pivot = rounded(values[largest], real);
    if (width == 1 || height == 1 || pivot == 0)
        return false;
    const double *row = values + largest / width * width;
    double column[KILN_FILTER_LONGEST_SIDE];
    for (size_t y = 0; y < height; y++)
        column[y] = rounded(rounded(values[y * width + largest % width], real) / pivot, real);
    double epsilon = real == KILN_FLOAT ? FLT_EPSILON : DBL_EPSILON;
    double least = real == KILN_FLOAT ? FLT_TRUE_MIN : DBL_MIN;
    for (size_t i = 0; i < width * height; i++) {
        double weight = rounded(values[i], real);
        double product = column[i / width] * rounded(row[i % width], real);
        if (fabs(product - weight) > 4 * epsilon * fabs(weight) + least)
            return false;
    }
    add_padded(laid_out, real, row, width);
    add_padded(laid_out, real, column, height);
    return true;
}

bool weights_lay_out(const struct filter_weights *weights, kiln_type real, bool may_separate,
                     struct buffer *laid_out)
{
    if (may_separate && separate(weights, real, laid_out))
        return true;
    size_t width = weights->info.width;
    for (size_t y = 0; y < weights->info.height; y++)
        add_padded(laid_out, real, weights->grid.values.items + y * width, width);
    return false;
}

static void summarise(struct filter_weights *weights)
{
    const kiln_filter_info *info = &weights->info;
    const double *values = weights->grid.values.items;
    long double sum = 0, magnitude = 0;
    size_t negatives = 0, positives = 0;
    for (size_t i = 0; i < info->width * info->height; i++) {
        ARRAY_PUSH(&weights->floats, (float)values[i]);
        sum += values[i];
        magnitude += fabs(values[i]);
        negatives += values[i] < 0;
        positives += values[i] > 0;
    }
    weights->sum = (double)sum;
    weights->magnitude = (double)magnitude;
    if (negatives || !positives)
        weights->alpha_rule = ALPHA_DIFFERENCE;
    else if (positives == 1 && values[info->anchor_y * info->width + info->anchor_x] == 1)
        weights->alpha_rule = ALPHA_IDENTITY;
    else
        weights->alpha_rule = ALPHA_AVERAGE;
}

static void place_anchor(kiln_filter_info *info, const kiln_filter_options *options,
                         struct error *error)
{
    info->anchor_x = options->has_anchor ? options->anchor_x : info->width / 2;
    info->anchor_y = options->has_anchor ? options->anchor_y : info->height / 2;
    if (!options->has_anchor && (options->anchor_x || options->anchor_y))
        error_set(error, CL_INVALID_VALUE, "an anchor is given, but has_anchor is not set");
    if (info->anchor_x >= info->width || info->anchor_y >= info->height)
        error_set(error, CL_INVALID_VALUE,
                  "the anchor %zu,%zu is outside the weights, which are %zu by %zu", info->anchor_x,
                  info->anchor_y, info->width, info->height);
}

cl_int weights_prepare(struct filter_weights *weights, const kiln_filter_options *options,
                       struct error *error)
{
    kiln_filter_info *info = &weights->info;
    if (options->weights && options->double_weights)
        return error_set(error, CL_INVALID_VALUE, "give either weights or double_weights");
    if (!(options->weights || options->double_weights) == !options->preset)
        return error_set(error, CL_INVALID_VALUE, "give either weights or a preset");
    if (options->preset)
        preset_make(options->preset, &weights->grid, error);
    else
        take_given(&weights->grid, options, error);
    info->width = weights->grid.width;
    info->height = weights->grid.height;
    if (weights->grid.values.failed)
        error_out_of_memory(error);
    place_anchor(info, options, error);
    if (error->code)
        return error->code;

    summarise(weights);
    info->weights = weights->floats.items;
    weights->is_box = options->separate != KILN_OFF;
    for (size_t i = 1; i < info->width * info->height; i++)
        weights->is_box &= weights->grid.values.items[i] == weights->grid.values.items[0];
    info->is_separable =
        weights_lay_out(weights, KILN_FLOAT, options->separate != KILN_OFF, &weights->uploaded);
    /* Padded, they must fit the 64 KiB of constant memory that every device has. */
    size_t padded = kiln_round_up(info->width, 4) * info->height;
    if (!info->is_separable && padded > KILN_FILTER_MOST_WEIGHTS)
        return error_set(error, CL_INVALID_VALUE,
                         "%zu by %zu weights count as %zu, and the limit is %d unless they are "
                         "separable",
                         info->width, info->height, padded, KILN_FILTER_MOST_WEIGHTS);
    return weights->floats.failed || weights->uploaded.failed ? error_out_of_memory(error)
                                                              : CL_SUCCESS;
}

void weights_free(struct filter_weights *weights)
{
    ARRAY_FREE(&weights->grid.values);
    ARRAY_FREE(&weights->floats);
    buffer_free(&weights->uploaded);
}
