/* A picture in memory: its pixels and metadata, and how they are allocated and freed. */
#ifndef FORMATS_PICTURE_DATA_H
#define FORMATS_PICTURE_DATA_H

#include "formats/error.h"
#include "formats/npy/type.h"

#include <stdint.h>

#define METRES_OF_AN_INCH 0.0254

enum {
    PICTURE_MOST_PIXELS = 1 << 30,
    PICTURE_LONGEST_JPEG_SIDE = 65500,
    PICTURE_DESCRIPTION_TAG = 270,
    PICTURE_GEOTIFF_TAG = 34735
};

enum picture_format {
    PICTURE_UNKNOWN,
    PICTURE_PNG,
    PICTURE_JPEG,
    PICTURE_TIFF,
    PICTURE_NPY
};

/* What the last of 2 or 4 channels is. */
enum picture_alpha {
    PICTURE_ALPHA_STRAIGHT,
    PICTURE_ALPHA_ASSOCIATED, /* the colours have been multiplied by it */
    PICTURE_ALPHA_UNKNOWN     /* it may be any data */
};

/* What a whole file holds. */
struct picture_contents {
    size_t pages;
    uint64_t samples; /* of all pages together; known in advance only for a TIFF */
};

/* Is told how many bytes a reader is about to hold in all, and may make it wait. */
struct picture_watcher {
    void (*will_hold)(void *context, size_t size);
    void *context;
};

/* How a TIFF stored the page, so that another can do the same. All zero for other formats. */
struct tiff_layout {
    enum npy_type type;
    uint16_t compression, resolution_unit;
    uint32_t tile_width, tile_height; /* 0 for strips */
    bool has_planes, had_palette, had_odd_bits, is_big, is_big_endian;
    bool is_grey_with_data; /* 3 or 4 channels that are not colours */
    bool is_white_zero;     /* uint8 and uint16 are inverted in memory, and other types are not */
};

/* A chunk, segment or tag that only a file of the same format can keep. */
struct picture_extra {
    char chunk[5];          /* in PNG */
    int marker;             /* in JPEG */
    uint16_t tag, tag_type; /* in TIFF */
    struct picture_extra *next;
    size_t size;
    unsigned char data[]; /* followed by a NUL */
};

struct picture {
    size_t width, height;
    size_t channels;    /* grey, grey and alpha, RGB or RGBA */
    enum npy_type type; /* from PNG uint8 or uint16, from JPEG uint8, from the others any */
    void *pixels;       /* as they are displayed, row after row, in the host's byte order */
    enum picture_alpha alpha;

    enum picture_format source;
    const struct picture_watcher *watcher; /* or NULL */
    bool has_channel_axis;                 /* even if there is one channel */
    struct format_error remark;            /* what a user should know about the reading, or "" */

    unsigned char *profile; /* ICC */
    size_t profile_size;
    unsigned char *exif; /* from its TIFF header on */
    size_t exif_size;
    unsigned orientation;        /* of the file, as Exif numbers it; 0 or 1 is upright */
    double density_x, density_y; /* pixels a metre, or only their ratio; 0 if unknown */
    bool density_is_ratio;
    struct picture_extra *extras;
    struct tiff_layout tiff;
};

static inline size_t picture_sample_count(const struct picture *picture)
{
    return picture->width * picture->height * picture->channels;
}

static inline bool picture_has_alpha(const struct picture *picture)
{
    return picture->channels % 2 == 0;
}

/* Whether the samples run from black at 0 to white at the top of their type. */
static inline bool picture_has_levels(const struct picture *picture)
{
    return picture->type == NPY_UINT8 || picture->type == NPY_UINT16;
}

size_t picture_row_size(const struct picture *picture);

/* The TIFF's tag among the extras, or NULL. */
const struct picture_extra *picture_find_tag(const struct picture *picture, uint32_t tag);

/* Whether this is a TIFF's description of a shape or type that the pixels no longer have. */
bool picture_outdates(const struct picture *picture, const struct picture_extra *extra);

/* Fails if the picture has no pixels, or more than the limit. */
bool picture_check_size(const struct picture *picture, struct format_error *error);

/* Allocates the pixels, beside a file of `file_size` bytes in memory. `least_file_size` is what
 * they would take at the densest compression, so that a short file cannot claim a huge picture. */
bool picture_allocate(struct picture *picture, size_t file_size, size_t least_file_size,
                      struct format_error *error);

/* NULL if there is no memory. */
void *picture_new_pixels(const struct picture *picture);
unsigned char *picture_copy_bytes(const void *data, size_t size);
struct picture_extra *picture_new_extra(const void *data, size_t size);

void picture_free_extras(struct picture *picture);
void picture_free(struct picture *picture);

#endif
