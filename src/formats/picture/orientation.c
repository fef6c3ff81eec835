/* Rotates and flips pixels by an Exif orientation. */
#include "formats/picture/orientation.h"

#include <stdlib.h>
#include <string.h>

static void swap_axes(struct picture *picture)
{
    struct picture before = *picture;
    picture->width = before.height;
    picture->height = before.width;
    picture->density_x = before.density_y;
    picture->density_y = before.density_x;
}

static bool reorient(struct picture *picture, unsigned orientation, struct format_error *error)
{
    if (orientation <= 1)
        return true;
    bool transposes = orientation >= 5;
    bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    size_t width = picture->width, height = picture->height;
    size_t pixel_size = picture->channels * npy_type_size(picture->type);
    unsigned char *from = picture->pixels, *to = calloc(height, width * pixel_size);
    if (!to)
        return FORMAT_FAIL(error, "there is no memory to turn the picture");
    for (size_t y = 0; y < height; y++)
        for (size_t x = 0; x < width; x++) {
            size_t column = from_right ? width - 1 - x : x, row = from_bottom ? height - 1 - y : y;
            size_t index = transposes ? column * height + row : row * width + column;
            memcpy(to + index * pixel_size, from + (y * width + x) * pixel_size, pixel_size);
        }
    free(from);
    picture->pixels = to;
    if (transposes)
        swap_axes(picture);
    return true;
}

bool orientation_apply(struct picture *picture, struct format_error *error)
{
    return reorient(picture, picture->orientation, error);
}

/* The two quarter turns undo each other, and every other orientation undoes itself. */
bool orientation_undo(struct picture *picture, struct format_error *error)
{
    static const unsigned inverses[] = {0, 1, 2, 3, 4, 5, 8, 7, 6};
    return reorient(picture, inverses[picture->orientation], error);
}
