/* A picture in memory: its pixels and metadata, and how they are allocated and freed. */
#ifndef FORMATS_PICTURE_DATA_H
#define FORMATS_PICTURE_DATA_H

#include "formats/error.h"
#include "formats/npy/type.h"

enum {
    PICTURE_MOST_PIXELS = 1 << 30,
    PICTURE_LONGEST_JPEG_SIDE = 65500
};

enum picture_format {
    PICTURE_UNKNOWN,
    PICTURE_PNG,
    PICTURE_JPEG,
    PICTURE_NPY
};

/* A chunk or segment that only a file of the same format can keep. */
struct picture_extra {
    char chunk[5]; /* in PNG */
    int marker;    /* in JPEG */
    struct picture_extra *next;
    size_t size;
    unsigned char data[];
};

struct picture {
    size_t width, height;
    size_t channels;    /* grey, grey and alpha, RGB or RGBA */
    enum npy_type type; /* from PNG uint8 or uint16, from JPEG uint8, from .npy any */
    void *pixels;       /* as they are displayed, row after row, in the host's byte order */

    enum picture_format source;
    bool has_channel_axis;      /* even if there is one channel */
    struct format_error remark; /* what a user should know about the reading, or "" */

    unsigned char *profile; /* ICC */
    size_t profile_size;
    unsigned char *exif; /* from its TIFF header on */
    size_t exif_size;
    unsigned orientation;        /* of the file, as Exif numbers it; 0 or 1 is upright */
    double density_x, density_y; /* pixels a metre, or only their ratio; 0 if unknown */
    bool density_is_ratio;
    struct picture_extra *extras;
};

static inline size_t picture_sample_count(const struct picture *picture)
{
    return picture->width * picture->height * picture->channels;
}

static inline bool picture_has_alpha(const struct picture *picture)
{
    return picture->channels % 2 == 0;
}

size_t picture_row_size(const struct picture *picture);

/* Fails if the picture has no pixels, or more than the limit. */
bool picture_check_size(const struct picture *picture, struct format_error *error);

/* Allocates the pixels. `least_file_size` is what they would take at the densest compression, so
 * that a short file cannot claim a huge picture. */
bool picture_allocate(struct picture *picture, size_t file_size, size_t least_file_size,
                      struct format_error *error);

/* NULL if there is no memory. */
unsigned char *picture_copy_bytes(const void *data, size_t size);
struct picture_extra *picture_new_extra(const void *data, size_t size);

void picture_free_extras(struct picture *picture);
void picture_free(struct picture *picture);

#endif
