/* Pictures in PNG, JPEG and .npy files. docs/commands.md says what is kept. */
#ifndef FORMATS_PICTURE_H
#define FORMATS_PICTURE_H

#include "formats/npy.h"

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

/* A chunk or segment that only a file of the same format can take over. */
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

enum picture_format picture_format_of_name(const char *path);

/* Fails if this build lacks the library for a known format. */
bool picture_check_format(enum picture_format format, struct format_error *error);

/* These read anything, and tell the format by the content. On failure the picture is empty. */
bool picture_parse(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_load(const char *path, struct picture *picture, struct format_error *error);

void picture_free(struct picture *picture);

/* Writes in the format that the name asks for, in the way of formats/output_file.h. PNG needs uint8
 * or uint16. JPEG needs uint8 and no alpha, and has a `quality` from 1 to 100. Afterwards the
 * picture is only good for picture_free(). */
bool picture_save(const char *path, struct picture *picture, int quality,
                  struct format_error *error);

/* What saving in `format` would leave out that matters, or NULL. Previews are always left out. */
const char *picture_loss(const struct picture *picture, enum picture_format format);

static inline size_t picture_sample_count(const struct picture *picture)
{
    return picture->width * picture->height * picture->channels;
}

static inline bool picture_has_alpha(const struct picture *picture)
{
    return picture->channels % 2 == 0;
}

#endif
