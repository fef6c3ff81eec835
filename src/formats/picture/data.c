/* Allocates and frees the pixels and metadata of a picture. */
#include "formats/picture/data.h"

#include "os/machine.h"

#include <stdlib.h>
#include <string.h>

size_t picture_row_size(const struct picture *picture)
{
    return picture->width * picture->channels * npy_type_size(picture->type);
}

const struct picture_extra *picture_find_tag(const struct picture *picture, uint32_t tag)
{
    const struct picture_extra *extra = picture->extras;
    while (extra && extra->tag != tag)
        extra = extra->next;
    return extra;
}

/* tifffile's description has the shape, and OME's has the type too. */
bool picture_outdates(const struct picture *picture, const struct picture_extra *extra)
{
    const char *text = extra->tag == PICTURE_DESCRIPTION_TAG ? (const char *)extra->data : "";
    if (strstr(text, "<OME"))
        return picture->tiff.had_palette || picture->tiff.had_odd_bits ||
               picture->type != picture->tiff.type;
    return picture->tiff.had_palette && *text == '{' && strstr(text, "\"shape\"");
}

bool picture_check_size(const struct picture *picture, struct format_error *error)
{
    if (!picture->width || !picture->height)
        return FORMAT_FAIL(error, "the picture has no pixels");
    if (picture->width > PICTURE_MOST_PIXELS / picture->height)
        return FORMAT_FAIL(error, "%zu x %zu pixels are more than the limit of %d", picture->width,
                           picture->height, PICTURE_MOST_PIXELS);
    return true;
}

void *picture_new_pixels(const struct picture *picture)
{
    void *pixels = calloc(picture->height, picture_row_size(picture));
    os_prefer_large_pages(pixels, picture->height * picture_row_size(picture));
    return pixels;
}

bool picture_allocate(struct picture *picture, size_t file_size, size_t least_file_size,
                      struct format_error *error)
{
    if (!picture_check_size(picture, error))
        return false;
    if (file_size < least_file_size)
        return FORMAT_FAIL(error, "the file is cut short: %zu bytes cannot hold %zu x %zu pixels",
                           file_size, picture->width, picture->height);
    if (picture->watcher)
        picture->watcher->will_hold(picture->watcher->context,
                                    file_size + picture->height * picture_row_size(picture));
    picture->pixels = picture_new_pixels(picture);
    return picture->pixels || FORMAT_FAIL(error, "there is no memory for %zu x %zu pixels",
                                          picture->width, picture->height);
}

unsigned char *picture_copy_bytes(const void *data, size_t size)
{
    unsigned char *copy = malloc(size + 1);
    if (copy && size)
        memcpy(copy, data, size);
    return copy;
}

struct picture_extra *picture_new_extra(const void *data, size_t size)
{
    struct picture_extra *extra = calloc(1, sizeof *extra + size + 1);
    if (extra && size) {
        extra->size = size;
        memcpy(extra->data, data, size);
    }
    return extra;
}

void picture_free_extras(struct picture *picture)
{
    while (picture->extras) {
        struct picture_extra *next = picture->extras->next;
        free(picture->extras);
        picture->extras = next;
    }
}

void picture_free(struct picture *picture)
{
    picture_free_extras(picture);
    free(picture->pixels);
    free(picture->profile);
    free(picture->exif);
    *picture = (struct picture){0};
}
