/* Filtering a random frame, and comparing the result with a loop in double precision. */
#include "filter/trial.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>
#include <sys/param.h>

#define UNTOUCHED 0x4d

/* Multiplications of the reference in one trial, beyond which it takes a sample of the pixels. */
#define MOST_WORK 3000000

struct image {
    kiln_type type;
    size_t length, pitch, size; /* in elements, in elements, and in bytes */
    void *data;
};

static double element_at(const struct image *image, size_t x, size_t y)
{
    size_t i = y * image->pitch + x;
    if (image->type == KILN_DOUBLE)
        return ((const double *)image->data)[i];
    if (image->type == KILN_SHORT)
        return ((const int16_t *)image->data)[i];
    if (image->type == KILN_FLOAT)
        return ((const float *)image->data)[i];
    return image->type == KILN_UCHAR ? ((const uint8_t *)image->data)[i]
                                     : ((const uint16_t *)image->data)[i];
}

static bool is_whole(kiln_type type)
{
    return type != KILN_FLOAT && type != KILN_DOUBLE;
}

static double top_of(kiln_type type)
{
    return type == KILN_UCHAR    ? UINT8_MAX
           : type == KILN_USHORT ? UINT16_MAX
           : type == KILN_SHORT  ? INT16_MAX
                                 : 1;
}

static bool has_doubles(const struct variant *variant)
{
    return variant->type == KILN_DOUBLE || variant->to_type == KILN_DOUBLE;
}

/* It ends with its last row, so that an access beyond that is a stray one. */
static struct image blank_image(const struct trial *trial, kiln_type type, bool is_buffer,
                                uint64_t *seed)
{
    const struct variant *variant = &trial->variant;
    struct image image = {.type = type, .length = trial->width * variant->channels};
    image.pitch = image.length + random_below(seed, 2) * random_below(seed, 12);
    if (is_buffer && variant->tuned_for == CL_DEVICE_TYPE_GPU)
        image.pitch = variant->is_unaligned ? image.pitch | 1 : kiln_round_up(image.pitch, 16);
    image.size = ((trial->height - 1) * image.pitch + image.length) * kiln_type_size(image.type);
    image.data = memset(scratch_keep(malloc(image.size)), UNTOUCHED, image.size);
    return image;
}

/* Of the pixels that are weighted by alpha, a third are invisible and a third opaque. */
static void fill_image(const struct trial *trial, const struct image *image, uint64_t *seed)
{
    size_t area = trial->variant.width * trial->variant.height, channels = trial->variant.channels;
    for (size_t y = 0; y < trial->height; y++)
        for (size_t x = 0; x < image->length; x++) {
            size_t i = y * image->pitch + x;
            uint64_t number = random_below(seed, 65536);
            double real = (double)number / 256 - 64;
            if (trial->variant.weights_by_alpha && x % channels == channels - 1) {
                number = (const uint64_t[]){0, number, 65535}[random_below(seed, 3)];
                real = (double)number / 65535;
            } else if ((trial->content == SOME_NANS || trial->content == EQUAL_WEIGHTS) &&
                       random_below(seed, 4 * area) == 0) {
                real = NAN;
            }
            if (image->type == KILN_UCHAR)
                ((uint8_t *)image->data)[i] = (uint8_t)number;
            else if (image->type == KILN_USHORT)
                ((uint16_t *)image->data)[i] = (uint16_t)number;
            else if (image->type == KILN_FLOAT)
                ((float *)image->data)[i] = (float)real;
            else
                ((double *)image->data)[i] = trial->content == EXACT_SUMS ? real : real / 3;
        }
}

/* A fifth are negative, and `count` of them add up to about 1. */
static double random_weight(uint64_t *seed, size_t count)
{
    return ((double)random_below(seed, 1000) - 199.5) / 300 / (double)count;
}

static double *make_weights(const struct trial *trial, size_t anchor_y, uint64_t *seed)
{
    size_t width = trial->variant.width, height = trial->variant.height, count = width * height;
    double *weights = scratch_keep(calloc(count, sizeof *weights));
    if (trial->content == IDENTITY) {
        weights[anchor_y * width + trial->variant.anchor_x] = 1;
    } else if (trial->content == EXACT_SUMS) {
        size_t first = random_below(seed, count);
        size_t row = trial->variant.is_separable ? first / width : random_below(seed, height);
        weights[row * width + (first + 1) % width] = -0.5;
        weights[first] = 1.5;
    } else if (trial->content == EQUAL_WEIGHTS) {
        weights[0] = random_weight(seed, count);
        for (size_t i = 1; i < count; i++)
            weights[i] = weights[0];
    } else if (trial->variant.is_separable) {
        double row[KILN_FILTER_LONGEST_SIDE], factor = 0;
        for (size_t i = 0; i < count; i++) {
            if (i < width)
                row[i] = random_weight(seed, width);
            if (i % width == 0)
                factor = random_weight(seed, height);
            weights[i] = factor * row[i % width];
        }
    } else {
        for (size_t i = 0; i < count; i++)
            weights[i] = random_weight(seed, count);
    }
    for (size_t i = 0; i < count && trial->content == NO_NEGATIVE_WEIGHTS; i++)
        weights[i] = fabs(weights[i]);
    return weights;
}

/* One step at a time, unlike the filter's own arithmetic. -1 stands for a zero. */
static long fold(long place, long length, kiln_border border)
{
    while (place < 0 || place >= length) {
        bool is_before = place < 0;
        if (border == KILN_BORDER_ZERO)
            return -1;
        if (border == KILN_BORDER_REPLICATE || length == 1)
            place = is_before ? 0 : length - 1;
        else if (border == KILN_BORDER_WRAP)
            place += is_before ? length : -length;
        else if (border == KILN_BORDER_REFLECT)
            place = is_before ? -1 - place : 2 * length - 1 - place;
        else
            place = is_before ? -place : 2 * length - 2 - place;
    }
    return place;
}

struct expectation {
    double value, allowed;
};

/* The input under weight number `tap`. Beyond a zero border all is 0. */
static double neighbour(const struct trial *trial, const kiln_filter_options *options,
                        const struct image *from, size_t x, size_t y, size_t tap)
{
    size_t channels = trial->variant.channels;
    long row = fold((long)(y + tap / options->width) - (long)options->anchor_y, (long)trial->height,
                    trial->border);
    long column = fold((long)(x / channels + tap % options->width) - (long)options->anchor_x,
                       (long)trial->width, trial->border);
    return row < 0 || column < 0
               ? 0
               : element_at(from, (size_t)column * channels + x % channels, (size_t)row);
}

/* These two give the magnitude of the terms as `allowed`. */
static struct expectation plain_sum(const struct trial *trial, const kiln_filter_options *options,
                                    const struct image *from, size_t x, size_t y)
{
    long double sum = 0, terms = 0; /* a large box in double would be less exact than the filter */
    for (size_t tap = 0; tap < options->width * options->height; tap++) {
        double term = options->double_weights[tap] * neighbour(trial, options, from, x, y, tap);
        sum += term;
        terms += fabs(term);
    }
    return (struct expectation){(double)sum, (double)terms};
}

/* As docs/filter.md defines it. The colour of a result that is invisible may be anything. */
static struct expectation weighted_sum(const struct trial *trial,
                                       const kiln_filter_options *options, const struct image *from,
                                       size_t x, size_t y)
{
    size_t alpha_x = x | (trial->variant.channels - 1);
    double own = element_at(from, x, y), own_alpha = element_at(from, alpha_x, y);
    long double total = 0, magnitude = 0, alphas = 0, colours = 0;
    double terms = 0, own_terms = 0;
    bool has_negative = false;
    for (size_t tap = 0; tap < options->width * options->height; tap++) {
        double weight = options->double_weights[tap];
        double alpha = neighbour(trial, options, from, alpha_x, y, tap);
        double colour = alpha > 0 ? neighbour(trial, options, from, x, y, tap) : 0;
        has_negative = has_negative || weight < 0;
        total += weight;
        magnitude += fabs(weight);
        alphas += weight * alpha;
        colours += weight * alpha * colour;
        terms += fabs(weight * alpha * colour);
        own_terms += fabs(weight * alpha * own);
    }
    bool is_copied = has_negative || trial->variant.keeps_alpha;
    double mean = (double)(fabsl(alphas) / magnitude), divisor = fmax(mean, own_alpha);
    if (trial->content == IDENTITY || (x == alpha_x && is_copied))
        return (struct expectation){own, 0};
    if (x == alpha_x)
        return (struct expectation){mean, 2 * mean};
    if ((is_copied ? own_alpha : mean) == 0)
        return (struct expectation){0, INFINITY};
    if (has_negative)
        return (struct expectation){
            (double)(total * own + (colours - own * alphas) / divisor),
            3 * ((double)magnitude * fabs(own) + (terms + own_terms) / divisor)};
    if (mean == 0)
        return (struct expectation){(double)total * own, fabs((double)total * own)};
    return (struct expectation){(double)colours / mean, 3 * terms / mean};
}

static struct expectation expect(const struct trial *trial, const kiln_filter_options *options,
                                 const struct image *from, size_t x, size_t y)
{
    const struct variant *variant = &trial->variant;
    struct expectation sum = {element_at(from, x, y), 0};
    if (variant->weights_by_alpha)
        sum = weighted_sum(trial, options, from, x, y);
    else if (!variant->keeps_alpha || x % variant->channels != variant->channels - 1)
        sum = plain_sum(trial, options, from, x, y);
    if (variant->is_absolute)
        sum.value = fabs(sum.value);
    kiln_type type = variant->to_type;
    if (is_whole(type) && isnan(sum.value))
        return (struct expectation){0, 0};
    if (is_whole(type))
        sum.value = fmin(fmax(sum.value, type == KILN_SHORT ? INT16_MIN : 0), top_of(type));
    bool is_exact = trial->content == EXACT_SUMS && !variant->weights_by_alpha;
    if (is_exact || (trial->content == IDENTITY && type == from->type && !isinf(sum.allowed)))
        return (struct expectation){is_whole(type) ? nearbyint(sum.value) : sum.value, 0};
    double roundings = 4 + sqrt((double)(options->width * options->height));
    sum.allowed *= roundings * (has_doubles(variant) ? 2 * DBL_EPSILON : FLT_EPSILON);
    sum.allowed += is_whole(type) ? 0.5 : type == KILN_FLOAT ? fabs(sum.value) * FLT_EPSILON : 0;
    if (variant->weights_by_alpha && is_whole(from->type))
        sum.allowed += 1e-7 * top_of(from->type); /* what is left of invisible colours */
    return sum;
}

static const char *describe(const struct trial *trial)
{
    const struct variant *v = &trial->variant;
    return text_of("%s tuning, %u of %s, %zux%zu weights, anchor %zu, separable %d, alpha %d, "
                   "unaligned %d, to %s, weighted %d, absolute %d; %zux%zu pixels, border %d, "
                   "route %d, content %d",
                   v->tuned_for == CL_DEVICE_TYPE_GPU ? "GPU" : "CPU", v->channels,
                   kiln_type_name(v->type), v->width, v->height, v->anchor_x, v->is_separable,
                   v->keeps_alpha, v->is_unaligned, kiln_type_name(v->to_type), v->weights_by_alpha,
                   v->is_absolute, trial->width, trial->height, trial->border, trial->route,
                   trial->content);
}

static void compare(const struct trial *trial, const kiln_filter_options *options,
                    const struct image *from, const struct image *to, uint64_t *seed)
{
    size_t element = kiln_type_size(to->type);
    size_t one_in = 1 + to->length * trial->height * options->width * options->height / MOST_WORK;
    for (size_t y = 0; y < trial->height; y++) {
        for (size_t x = 0; x < to->length; x++) {
            if (random_below(seed, one_in))
                continue;
            struct expectation wanted = expect(trial, options, from, x, y);
            double found = element_at(to, x, y);
            if (isinf(wanted.allowed))
                continue;
            if (isnan(wanted.value) ? !isnan(found)
                                    : !(fabs(found - wanted.value) <= wanted.allowed))
                fail_msg("element %zu of row %zu is %.9g, not %.9g (%s)", x, y, found, wanted.value,
                         describe(trial));
        }
        const uint8_t *row = (const uint8_t *)to->data + y * to->pitch * element;
        for (size_t i = to->length * element; y + 1 < trial->height && i < to->pitch * element; i++)
            if (row[i] != UNTOUCHED)
                fail_msg("the gap after row %zu was written (%s)", y, describe(trial));
    }
}

static cl_mem buffer_of(const struct image *image)
{
    size_t element = kiln_type_size(image->type);
    return kiln_buffer_from(k, image->type, element, image->size / element, image->data);
}

static void apply(const struct trial *trial, kiln_filter *filter, const struct image *from,
                  const struct image *to)
{
    kiln_frame *frame =
        KILN_FRAME(.type = from->type, .channels = trial->variant.channels, .width = trial->width,
                   .height = trial->height, .keeps_alpha = trial->variant.keeps_alpha,
                   .to_type = to->type,
                   .weight_by_alpha = trial->variant.weights_by_alpha ? KILN_ON : KILN_OFF,
                   .absolute = trial->variant.is_absolute ? KILN_ON : KILN_OFF);
    frame->from_pitch = from->pitch == from->length ? 0 : from->pitch * kiln_type_size(from->type);
    frame->to_pitch = to->pitch == to->length ? 0 : to->pitch * kiln_type_size(to->type);
    if (trial->route == BUFFER_TO_HOST || trial->route == BUFFER_TO_BUFFER)
        frame->from_buffer = buffer_of(from);
    else
        frame->from = from->data;
    if (trial->route == HOST_TO_BUFFER || trial->route == BUFFER_TO_BUFFER)
        frame->to_buffer = buffer_of(to);
    else
        frame->to = to->data;
    kiln_filter_apply(k, filter, frame, NULL);
    if (frame->to_buffer)
        kiln_read(k, frame->to_buffer, to->data, to->size);
    kiln_release(k, frame->from_buffer);
    kiln_release(k, frame->to_buffer);
    if (kiln_status(k))
        fail_msg("%s (%s)", kiln_error(k), describe(trial));
}

void trial_run(struct trial trial, uint64_t *seed)
{
    const struct variant *variant = &trial.variant;
    if (variant->is_unaligned && trial.route < HOST_TO_BUFFER)
        trial.route = HOST_TO_BUFFER + trial.route % 3;
    trial.variant.to_type = variant->to_type ? variant->to_type : variant->type;
    bool is_in_place = (trial.route == IN_PLACE || trial.route == IN_STRIPS_IN_PLACE) &&
                       variant->to_type == variant->type;
    struct image from = blank_image(&trial, variant->type, trial.route >= BUFFER_TO_HOST, seed);
    struct image to =
        blank_image(&trial, variant->to_type,
                    trial.route == HOST_TO_BUFFER || trial.route == BUFFER_TO_BUFFER, seed);
    fill_image(&trial, &from, seed);
    if (is_in_place) {
        to = from;
        to.data = memcpy(scratch_keep(malloc(from.size)), from.data, from.size);
    }

    kiln_filter_options *options =
        KILN_FILTER_OPTIONS(.width = variant->width, .height = variant->height, .has_anchor = true,
                            .anchor_x = variant->anchor_x, .border = trial.border,
                            .tuned_for = variant->tuned_for);
    options->anchor_y = random_below(seed, variant->height);
    options->double_weights = make_weights(&trial, options->anchor_y, seed);
    bool is_box = trial.content == EQUAL_WEIGHTS;
    options->separate = variant->is_separable || is_box ? KILN_ON : KILN_OFF;
    if (trial.route == IN_STRIPS || trial.route == IN_STRIPS_IN_PLACE)
        options->strip_size =
            kiln_round_up(from.length * MAX(kiln_type_size(from.type), kiln_type_size(to.type)),
                          32) *
            (variant->height + random_below(seed, 1 + trial.height / 2));
    kiln_filter *filter = kiln_filter_create(k, options);
    assert_fine(k);
    assert_int_equal(kiln_filter_describe(k, filter)->is_separable,
                     is_box ? variant->width > 1 && variant->height > 1 : variant->is_separable);
    apply(&trial, filter, is_in_place ? &to : &from, &to);
    kiln_release(k, filter);
    compare(&trial, options, &from, &to, seed);
}
