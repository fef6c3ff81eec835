/* Filtering a random frame, and comparing the result with a loop in double precision. */
#include "filter/trial.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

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
    if (image->type == KILN_FLOAT)
        return ((const float *)image->data)[i];
    return image->type == KILN_UCHAR ? ((const uint8_t *)image->data)[i]
                                     : ((const uint16_t *)image->data)[i];
}

/* It ends with its last row, so that an access beyond that is a stray one. */
static struct image blank_image(const struct trial *trial, bool is_buffer, uint64_t *seed)
{
    const struct variant *variant = &trial->variant;
    struct image image = {.type = variant->type, .length = trial->width * variant->channels};
    image.pitch = image.length + random_below(seed, 2) * random_below(seed, 12);
    if (is_buffer && variant->tuned_for == CL_DEVICE_TYPE_GPU)
        image.pitch = variant->is_unaligned ? image.pitch | 1 : kiln_round_up(image.pitch, 16);
    image.size = ((trial->height - 1) * image.pitch + image.length) * kiln_type_size(image.type);
    image.data = memset(scratch_keep(malloc(image.size)), UNTOUCHED, image.size);
    return image;
}

static void fill_image(const struct trial *trial, const struct image *image, uint64_t *seed)
{
    size_t area = trial->variant.width * trial->variant.height;
    for (size_t y = 0; y < trial->height; y++)
        for (size_t i = y * image->pitch; i < y * image->pitch + image->length; i++) {
            uint64_t number = random_below(seed, 65536);
            if (image->type == KILN_UCHAR)
                ((uint8_t *)image->data)[i] = (uint8_t)number;
            else if (image->type == KILN_USHORT)
                ((uint16_t *)image->data)[i] = (uint16_t)number;
            else if (trial->content == SOME_NANS && random_below(seed, 4 * area) == 0)
                ((float *)image->data)[i] = NAN;
            else
                ((float *)image->data)[i] = (float)number / 256 - 64;
        }
}

/* A fifth are negative, and `count` of them add up to about 1. */
static float random_weight(uint64_t *seed, size_t count)
{
    return ((float)random_below(seed, 1000) - 199.5F) / 300 / (float)count;
}

static float *make_weights(const struct trial *trial, uint64_t *seed)
{
    size_t width = trial->variant.width, height = trial->variant.height, count = width * height;
    float *weights = scratch_keep(calloc(count, sizeof *weights));
    if (trial->content == EXACT_SUMS) {
        size_t first = random_below(seed, count);
        size_t row = trial->variant.is_separable ? first / width : random_below(seed, height);
        weights[row * width + (first + 1) % width] = -0.5F;
        weights[first] = 1.5F;
    } else if (trial->variant.is_separable) {
        float row[KILN_FILTER_LONGEST_SIDE], factor = 0;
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

static struct expectation expect(const struct trial *trial, const kiln_filter_options *options,
                                 const struct image *from, size_t x, size_t y)
{
    size_t channels = trial->variant.channels, channel = x % channels;
    if (trial->variant.keeps_alpha && channel == channels - 1)
        return (struct expectation){element_at(from, x, y), 0};
    long left = (long)(x / channels) - (long)options->anchor_x;
    long top = (long)y - (long)options->anchor_y;
    double sum = 0, magnitude = 0;
    for (size_t j = 0; j < options->height; j++) {
        long row = fold(top + (long)j, (long)trial->height, trial->border);
        for (size_t i = 0; i < options->width && row >= 0; i++) {
            long column = fold(left + (long)i, (long)trial->width, trial->border);
            if (column < 0)
                continue;
            double term = options->weights[j * options->width + i] *
                          element_at(from, (size_t)column * channels + channel, (size_t)row);
            sum += term;
            magnitude += fabs(term);
        }
    }
    bool is_whole = from->type != KILN_FLOAT;
    if (is_whole)
        sum = fmin(fmax(sum, 0), from->type == KILN_UCHAR ? UINT8_MAX : UINT16_MAX);
    if (trial->content == EXACT_SUMS)
        return (struct expectation){is_whole ? nearbyint(sum) : sum, 0};
    double roundings = 4 + sqrt((double)(options->width * options->height));
    return (struct expectation){sum, magnitude * roundings * FLT_EPSILON + (is_whole ? 0.5 : 0)};
}

static const char *describe(const struct trial *trial)
{
    const struct variant *v = &trial->variant;
    return text_of("%s tuning, %u of %s, %zux%zu weights, anchor %zu, separable %d, alpha %d, "
                   "unaligned %d; %zux%zu pixels, border %d, route %d, content %d",
                   v->tuned_for == CL_DEVICE_TYPE_GPU ? "GPU" : "CPU", v->channels,
                   kiln_type_name(v->type), v->width, v->height, v->anchor_x, v->is_separable,
                   v->keeps_alpha, v->is_unaligned, trial->width, trial->height, trial->border,
                   trial->route, trial->content);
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
    size_t element = kiln_type_size(from->type);
    kiln_frame *frame =
        KILN_FRAME(.type = from->type, .channels = trial->variant.channels, .width = trial->width,
                   .height = trial->height, .keeps_alpha = trial->variant.keeps_alpha);
    frame->from_pitch = from->pitch == from->length ? 0 : from->pitch * element;
    frame->to_pitch = to->pitch == to->length ? 0 : to->pitch * element;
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
    bool is_in_place = trial.route == IN_PLACE || trial.route == IN_STRIPS_IN_PLACE;
    struct image from = blank_image(&trial, trial.route >= BUFFER_TO_HOST, seed);
    struct image to =
        blank_image(&trial, trial.route == HOST_TO_BUFFER || trial.route == BUFFER_TO_BUFFER, seed);
    fill_image(&trial, &from, seed);
    if (is_in_place) {
        to = from;
        to.data = memcpy(scratch_keep(malloc(from.size)), from.data, from.size);
    }

    kiln_filter_options *options =
        KILN_FILTER_OPTIONS(.weights = make_weights(&trial, seed), .width = variant->width,
                            .height = variant->height, .has_anchor = true,
                            .anchor_x = variant->anchor_x, .border = trial.border,
                            .tuned_for = variant->tuned_for);
    options->anchor_y = random_below(seed, variant->height);
    options->separate = variant->is_separable ? KILN_ON : KILN_OFF;
    if (trial.route == IN_STRIPS || trial.route == IN_STRIPS_IN_PLACE)
        options->strip_size = kiln_round_up(from.length * kiln_type_size(from.type), 32) *
                              (variant->height + random_below(seed, 1 + trial.height / 2));
    kiln_filter *filter = kiln_filter_create(k, options);
    assert_fine(k);
    assert_int_equal(kiln_filter_describe(k, filter)->is_separable, variant->is_separable);
    apply(&trial, filter, is_in_place ? &to : &from, &to);
    kiln_release(k, filter);
    compare(&trial, options, &from, &to, seed);
}
