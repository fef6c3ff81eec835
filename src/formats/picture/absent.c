/* For a build without the libraries of picture formats, in which only .npy files are pictures. */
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

struct tiff_reader *tiff_reader_open(struct tiff_source source, struct picture_contents *contents,
                                     struct format_error *error)
{
    (void)source, (void)contents;
    refuse("TIFF", error);
    return NULL;
}

bool tiff_reader_next(struct tiff_reader *reader, struct picture *picture,
                      struct format_error *error)
{
    (void)reader, (void)picture;
    return refuse("TIFF", error);
}

void tiff_reader_close(struct tiff_reader *reader)
{
    (void)reader;
}

struct tiff_writer *tiff_writer_open(int descriptor, struct picture_contents contents,
                                     struct format_error *error)
{
    (void)descriptor, (void)contents;
    refuse("TIFF", error);
    return NULL;
}

bool tiff_writer_add(struct tiff_writer *writer, struct picture *picture,
                     struct format_error *error)
{
    (void)writer, (void)picture;
    return refuse("TIFF", error);
}

void tiff_writer_close(struct tiff_writer *writer)
{
    (void)writer;
}

/* A .npy file has no metadata. */
bool metadata_is_opaque(const struct picture_extra *extra)
{
    (void)extra;
    return false;
}

bool picture_check_format(enum picture_format format, struct format_error *error)
{
    static const char *const names[] = {
        [PICTURE_PNG] = "PNG", [PICTURE_JPEG] = "JPEG", [PICTURE_TIFF] = "TIFF"};
    return format == PICTURE_NPY || refuse(names[format], error);
}
