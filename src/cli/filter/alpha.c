/* Converts between straight alpha and associated alpha, by which the colours are multiplied. */
#include "cli/filter/parts.h"

#include <math.h>

static double load(const struct picture *picture, size_t index)
{
    return npy_element(&(struct npy_array){.type = picture->type, .data = picture->pixels}, index);
}

static void store(struct picture *picture, size_t index, double value)
{
    if (picture->type == NPY_UINT8)
        ((uint8_t *)picture->pixels)[index] = (uint8_t)fmin(value + 0.5, UINT8_MAX);
    else if (picture->type == NPY_UINT16)
        ((uint16_t *)picture->pixels)[index] = (uint16_t)fmin(value + 0.5, UINT16_MAX);
    else if (picture->type == NPY_FLOAT32)
        ((float *)picture->pixels)[index] = (float)value;
    else
        ((double *)picture->pixels)[index] = value;
}

void alpha_convert(const struct filter_task *task, struct picture *picture, enum picture_alpha kind)
{
    bool multiplies = kind == PICTURE_ALPHA_ASSOCIATED;
    bool changes = multiplies != (picture->alpha == PICTURE_ALPHA_ASSOCIATED);
    double opaque = picture->type == NPY_UINT8    ? UINT8_MAX
                    : picture->type == NPY_UINT16 ? UINT16_MAX
                                                  : task->opaque;
    size_t colours = picture->channels - 1, count = picture_sample_count(picture);
    for (size_t pixel = 0; changes && pixel < count; pixel += picture->channels) {
        double alpha = load(picture, pixel + colours) / opaque;
        if (alpha == 1 || (alpha == 0 && !multiplies))
            continue;
        for (size_t i = pixel; i < pixel + colours; i++)
            store(picture, i, multiplies ? load(picture, i) * alpha : load(picture, i) / alpha);
    }
    picture->alpha = kind;
}
