/* Rotates and flips pixels by an Exif orientation. */
#include "formats/picture/orientation.h"

#include <stdlib.h>
#include <string.h>
#include <sys/param.h>

/* A quarter turn reads columns, so it goes in squares whose rows stay in the processor's cache. */
#define SQUARE_SIDE 64

static void swap_axes(struct picture *picture)
{
    struct picture before = *picture;
    picture->width = before.height;
    picture->height = before.width;
    picture->density_x = before.density_y;
    picture->density_y = before.density_x;
}

/* With a constant size, the compiler makes a move or two of each copy. */
static inline void gather_sized(char *to, const char *from, ptrdiff_t step, size_t count,
                                size_t size)
{
    for (size_t i = 0; i < count; i++)
        memcpy(to + i * size, from + (ptrdiff_t)i * step, size);
}

static void gather(char *to, const char *from, ptrdiff_t step, size_t count, size_t size)
{
    if (size == 3)
        gather_sized(to, from, step, count, 3);
    else
        gather_sized(to, from, step, count, size);
}

static bool reorient(struct picture *picture, unsigned orientation, struct format_error *error)
{
    if (orientation <= 1)
        return true;
    bool from_right = orientation == 2 || orientation == 3 || orientation >= 7;
    bool from_bottom = orientation == 3 || orientation == 4 || orientation == 6 || orientation == 7;
    size_t size = picture->channels * npy_type_size(picture->type);
    size_t row_size = picture_row_size(picture);
    char *to = picture_new_pixels(picture);
    if (!to)
        return FORMAT_FAIL(error, "there is no memory to turn the picture");

    /* Where the result's first pixel is now, and how far its neighbours are from it. */
    const char *first = (char *)picture->pixels + (from_right ? row_size - size : 0) +
                        (from_bottom ? (picture->height - 1) * row_size : 0);
    ptrdiff_t along_row = from_right ? -(ptrdiff_t)size : (ptrdiff_t)size;
    ptrdiff_t along_column = from_bottom ? -(ptrdiff_t)row_size : (ptrdiff_t)row_size;
    bool transposes = orientation >= 5;
    ptrdiff_t right = transposes ? along_column : along_row;
    ptrdiff_t down = transposes ? along_row : along_column;
    if (transposes)
        swap_axes(picture);
    size_t width = picture->width, height = picture->height;
    for (size_t top = 0; top < height; top += SQUARE_SIDE)
        for (size_t x = 0; x < width; x += SQUARE_SIDE)
            for (size_t y = top; y < MIN(top + SQUARE_SIDE, height); y++)
                gather(to + (y * width + x) * size,
                       first + ((ptrdiff_t)y * down + (ptrdiff_t)x * right), right,
                       MIN(SQUARE_SIDE, width - x), size);
    free(picture->pixels);
    picture->pixels = to;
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
