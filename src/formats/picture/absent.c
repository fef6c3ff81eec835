/* For a build without libpng, libjpeg and libexif, in which only .npy files are pictures. */
#include "formats/picture/codecs.h"
#include "formats/picture/metadata.h"

static bool refuse(const char *format, struct format_error *error)
{
    return FORMAT_FAIL(error, "Kiln was built with KILN_IMAGES off, so it takes .npy but not %s",
                       format);
}

bool picture_read_png(struct input_file file, struct picture *picture, struct format_error *error)
{
    (void)file, (void)picture;
    return refuse("PNG", error);
}

bool picture_read_jpeg(struct input_file file, struct picture *picture, struct format_error *error)
{
    (void)file, (void)picture;
    return refuse("JPEG", error);
}

bool picture_write_png(FILE *stream, struct picture *picture, struct format_error *error)
{
    (void)stream, (void)picture;
    return refuse("PNG", error);
}

bool picture_write_jpeg(FILE *stream, struct picture *picture, int quality,
                        struct format_error *error)
{
    (void)stream, (void)picture, (void)quality;
    return refuse("JPEG", error);
}

/* A .npy file has no metadata. */
bool metadata_is_opaque(const struct picture_extra *extra)
{
    (void)extra;
    return false;
}

bool picture_check_format(enum picture_format format, struct format_error *error)
{
    return format == PICTURE_NPY || refuse(format == PICTURE_PNG ? "PNG" : "JPEG", error);
}
