/* The named weights. */
#include "algo/filter/preset.h"

#include "base/ascii.h"
#include "base/buffer.h"

#include <kiln/filter.h>
#include <math.h>
#include <stdlib.h>
#include <string.h>

/* Each make_ function returns false if it cannot use its parameter, which may be NULL. */

static double number_or(const char *text, double fallback)
{
    if (!text)
        return fallback;
    char *end;
    double number = strtod_l(text, &end, ascii_locale());
    return end != text && !*end && fabs(number) < 1e6 ? number : NAN;
}

static void add_square(struct weight_grid *grid, size_t side, const double *values)
{
    grid->width = grid->height = side;
    for (size_t i = 0; i < side * side; i++)
        ARRAY_PUSH(&grid->values, values[i]);
}

/* The outer product of `line` with itself, scaled to add up to 1. */
static void add_smoothing(struct weight_grid *grid, size_t side, const double *line)
{
    double total = 0;
    for (size_t i = 0; i < side; i++)
        total += line[i];
    grid->width = grid->height = side;
    for (size_t i = 0; i < side * side; i++)
        ARRAY_PUSH(&grid->values, line[i / side] * line[i % side] / (total * total));
}

static bool make_box(struct weight_grid *grid, const char *parameter)
{
    double side = number_or(parameter, 3), line[KILN_FILTER_LONGEST_SIDE];
    if (!(side >= 1 && side <= KILN_FILTER_LONGEST_SIDE && side == floor(side)))
        return false;
    for (size_t i = 0; i < (size_t)side; i++)
        line[i] = 1;
    add_smoothing(grid, (size_t)side, line);
    return true;
}

static bool make_gaussian(struct weight_grid *grid, const char *parameter)
{
    double sigma = number_or(parameter, 1), line[KILN_FILTER_LONGEST_SIDE];
    if (!(sigma > 0 && sigma <= 42))
        return false;
    size_t radius = (size_t)ceil(3 * sigma);
    for (size_t i = 0; i <= 2 * radius; i++) {
        double distance = ((double)i - (double)radius) / sigma;
        line[i] = exp(-distance * distance / 2);
    }
    add_smoothing(grid, 2 * radius + 1, line);
    return true;
}

static bool make_sharpen(struct weight_grid *grid, const char *parameter)
{
    double a = number_or(parameter, 1);
    add_square(grid, 3, (const double[]){0, -a, 0, -a, 1 + 4 * a, -a, 0, -a, 0});
    return a >= 0;
}

static bool make_sobel(struct weight_grid *grid, const char *parameter)
{
    static const double across[] = {-1, 0, 1, -2, 0, 2, -1, 0, 1};
    static const double down[] = {-1, -2, -1, 0, 0, 0, 1, 2, 1};
    bool is_down = parameter && ascii_same(parameter, "y");
    add_square(grid, 3, is_down ? down : across);
    grid->detects_edges = true;
    return is_down || !parameter || ascii_same(parameter, "x");
}

static bool make_laplacian(struct weight_grid *grid, const char *parameter)
{
    double count = number_or(parameter, 4), corner = count == 8;
    add_square(grid, 3, (const double[]){corner, 1, corner, 1, -count, 1, corner, 1, corner});
    grid->detects_edges = true;
    return count == 4 || count == 8;
}

static bool make_emboss(struct weight_grid *grid, const char *parameter)
{
    double a = number_or(parameter, 1);
    add_square(grid, 3, (const double[]){-2 * a, -a, 0, -a, 1, a, 0, a, 2 * a});
    return !isnan(a);
}

cl_int preset_make(const char *preset, struct weight_grid *grid, struct error *error)
{
    static const struct {
        const char *name, *takes;
        bool (*make)(struct weight_grid *grid, const char *parameter);
    } presets[] = {{"box", "a whole size from 1 to 255", make_box},
                   {"gaussian", "a sigma above 0 and up to 42", make_gaussian},
                   {"sharpen", "an amount from 0", make_sharpen},
                   {"sobel", "x or y", make_sobel},
                   {"laplacian", "4 or 8 neighbours", make_laplacian},
                   {"emboss", "an amount", make_emboss}};
    size_t length = strcspn(preset, ":");
    const char *parameter = preset[length] ? preset + length + 1 : NULL;
    for (size_t i = 0; i < COUNT_OF(presets); i++) {
        if (strlen(presets[i].name) != length || !ascii_same_start(preset, presets[i].name, length))
            continue;
        if (!presets[i].make(grid, parameter))
            error_set(error, CL_INVALID_VALUE, "the preset %s takes %s, not '%s'", presets[i].name,
                      presets[i].takes, parameter);
        return error->code;
    }
    return error_set(error, CL_INVALID_VALUE,
                     "there is no preset '%.*s'; there are box, gaussian, sharpen, sobel, "
                     "laplacian and emboss",
                     (int)length, preset);
}
