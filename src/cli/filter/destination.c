/* Fits a picture to the output's format. */
#include "cli/filter/parts.h"
#include "cli/memory.h"

#include <float.h>
#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

/* Weights that were typed with a few digits add up to zero only this nearly. */
#define NEARLY_ZERO 0.01

/* Resampling makes alpha overshoot 1, but by less than this. */
#define LARGEST_UNIT_ALPHA 1.5

/* A sum is at most the greatest input times the weights' sum, and is then rounded. */
enum npy_type destination_type(const struct filter_task *task, enum npy_type input,
                               struct weights_summary weights)
{
    if (task->format != PICTURE_NPY || npy_type_kind(input) == 'f')
        return input;
    double top = input == NPY_UINT8 ? UINT8_MAX : UINT16_MAX;
    return weights.has_negative || weights.sum * top >= top + 0.5 ? NPY_FLOAT32 : input;
}

bool destination_is_absolute(const struct filter_task *task, enum npy_type type,
                             struct weights_summary weights)
{
    bool keeps_sign = format_holds_floats(task->format) && npy_type_kind(type) == 'f';
    return !keeps_sign && weights.has_negative &&
           fabs(weights.sum) <= NEARLY_ZERO * fmin(weights.magnitude, 1);
}

static bool has_floats(const struct picture *picture)
{
    return npy_type_kind(picture->type) == 'f';
}

static double float_at(const struct picture *picture, size_t index)
{
    union {
        float narrow;
        double wide;
    } sample;
    const char *bytes = picture->pixels;
    if (picture->type == NPY_FLOAT64) {
        memcpy(&sample.wide, bytes + index * sizeof sample.wide, sizeof sample.wide);
        return sample.wide;
    }
    memcpy(&sample.narrow, bytes + index * sizeof sample.narrow, sizeof sample.narrow);
    return sample.narrow;
}

/* Only the two usual scales, 1 and 255, are recognised. The input decides, since filtering changes
 * the range. */
static enum status find_white(struct filter_task *task, const struct picture *picture)
{
    double largest = 0;
    bool are_whole = true;
    for (size_t i = 0; i < picture_sample_count(picture); i++) {
        double sample = float_at(picture, i);
        if (!isfinite(sample))
            continue;
        largest = fmax(largest, fabs(sample));
        are_whole = are_whole && sample == floor(sample);
    }
    bool is_unit = largest <= 1 + FLT_EPSILON / 2; /* doubles may pass 1 by their rounding */
    if (!is_unit && !(are_whole && largest <= UINT8_MAX))
        return FAIL("the input's values reach %g, so it is not clear which is white in %s; give "
                    "--white, or write .tif or .npy",
                    largest, task->output);
    task->white = is_unit ? 1 : UINT8_MAX;
    return STATUS_DONE;
}

/* Renderers keep alpha within 1 however bright the colours are. Other alpha shares their scale. */
static double find_opaque(const struct picture *picture, double white)
{
    size_t count = picture_has_alpha(picture) ? picture_sample_count(picture) : 0;
    for (size_t i = picture->channels - 1; i < count; i += picture->channels)
        if (float_at(picture, i) > LARGEST_UNIT_ALPHA)
            return white;
    return 1;
}

enum status destination_prepare(struct filter_task *task, const struct picture *picture)
{
    if (task->format == PICTURE_JPEG &&
        (picture->width > PICTURE_LONGEST_JPEG_SIDE || picture->height > PICTURE_LONGEST_JPEG_SIDE))
        return FAIL("cannot write %s: a JPEG's sides end at %d pixels, and this is %zu x %zu",
                    task->output, PICTURE_LONGEST_JPEG_SIDE, picture->width, picture->height);
    if (task->white > 0 && !has_floats(picture))
        return FAIL_USAGE("--white is for floats, but %s is %s", task->input,
                          npy_type_name(picture->type));
    task->opaque = 1;
    if (!has_floats(picture) || format_holds_floats(task->format))
        return STATUS_DONE;
    if (task->white == 0 && find_white(task, picture))
        return STATUS_FAILED;
    task->opaque = find_opaque(picture, task->white);
    return STATUS_DONE;
}

/* This and the next two functions work in place, since no sample grows. */
static void quantise(struct filter_task *task, struct picture *picture)
{
    bool is_deep = task->format == PICTURE_PNG && task->white != UINT8_MAX;
    double top = is_deep ? UINT16_MAX : UINT8_MAX;
    unsigned char *bytes = picture->pixels;
    size_t clipped = 0;
    for (size_t i = 0; i < picture_sample_count(picture); i++) {
        bool is_alpha = picture_has_alpha(picture) && (i + 1) % picture->channels == 0;
        double wanted = rint(float_at(picture, i) * top / (is_alpha ? task->opaque : task->white));
        uint16_t level = (uint16_t)fmin(fmax(wanted, 0), top); /* NaN gives 0 */
        clipped += level != wanted;
        if (is_deep)
            memcpy(bytes + i * sizeof level, &level, sizeof level);
        else
            bytes[i] = (uint8_t)level;
    }
    picture->type = is_deep ? NPY_UINT16 : NPY_UINT8;
    task_note(task, "%s: floats from 0 to %g become %d bits%s", task->output, task->white,
              is_deep ? 16 : 8, clipped ? ", and those outside are clipped" : "");
}

static void narrow(struct filter_task *task, struct picture *picture)
{
    const uint16_t *from = picture->pixels;
    unsigned char *to = picture->pixels;
    for (size_t i = 0; i < picture_sample_count(picture); i++)
        to[i] = (unsigned char)((from[i] + 128) / 257);
    picture->type = NPY_UINT8;
    task_note(task, "%s: JPEG has 8 bits, so the 16 are rounded", task->output);
}

static void lay_on_white(struct filter_task *task, struct picture *picture)
{
    unsigned char *to = picture->pixels;
    const unsigned char *from = to, *end = to + picture_sample_count(picture);
    size_t colours = picture->channels - 1;
    bool is_opaque = true;
    for (; from < end; from += picture->channels) {
        int alpha = from[colours];
        is_opaque = is_opaque && alpha == 255;
        for (size_t channel = 0; channel < colours; channel++)
            *to++ = (unsigned char)((from[channel] * alpha + 255 * (255 - alpha) + 127) / 255);
    }
    picture->channels = colours;
    if (!is_opaque)
        task_note(task, "%s: JPEG has no alpha, so the picture is laid on white", task->output);
}

/* An OME description may name the files that hold its pages, its own among them. */
static bool names_only_other_files(const struct picture *picture, const char *output)
{
    const struct picture_extra *extra = picture_find_tag(picture, PICTURE_DESCRIPTION_TAG);
    const char *text = extra && !picture_outdates(picture, extra) ? (const char *)extra->data : "";
    char *own = format_text("FileName=\"%s\"", basename(output));
    bool is_so = strstr(text, "<OME") && strstr(text, "<UUID FileName=") && !strstr(text, own);
    free(own);
    return is_so;
}

void destination_convert(struct filter_task *task, struct picture *picture)
{
    if (!format_holds_floats(task->format) && has_floats(picture))
        quantise(task, picture);
    if (task->format == PICTURE_JPEG && picture->type == NPY_UINT16)
        narrow(task, picture);
    if (task->format == PICTURE_JPEG && picture_has_alpha(picture))
        lay_on_white(task, picture);
    struct format_error losses = picture_losses(picture, task->format);
    if (*losses.text)
        task_note(task, "%s cannot hold %s", task->output, losses.text);
    if (task->format == PICTURE_TIFF && names_only_other_files(picture, task->output))
        task_note(task,
                  "%s: its OME description names other files, whose unfiltered pixels a reader may "
                  "show; --output-dir keeps the names",
                  task->output);
}
