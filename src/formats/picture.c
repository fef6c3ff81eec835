/* Chooses a picture's format, and does what is the same for all of them. */
#include "formats/picture.h"

#include "formats/output_file.h"
#include "formats/picture/codecs.h"
#include "formats/picture/metadata.h"
#include "formats/picture/orientation.h"

#include <stdlib.h>
#include <string.h>

enum picture_format picture_format_of_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot)
        return PICTURE_UNKNOWN;
    if (strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0)
        return PICTURE_JPEG;
    if (strcasecmp(dot, ".png") == 0)
        return PICTURE_PNG;
    return strcasecmp(dot, ".npy") == 0 ? PICTURE_NPY : PICTURE_UNKNOWN;
}

static enum picture_format format_of_content(struct input_file file)
{
    if (file.size >= 4 && memcmp(file.bytes, "\x89PNG", 4) == 0)
        return PICTURE_PNG;
    if (file.size >= 2 && memcmp(file.bytes, "\xff\xd8", 2) == 0)
        return PICTURE_JPEG;
    return npy_is_start(file) ? PICTURE_NPY : PICTURE_UNKNOWN;
}

static bool is_picture(struct input_file file)
{
    return format_of_content(file) != PICTURE_UNKNOWN;
}

static bool read_npy(struct input_file file, struct picture *picture, struct format_error *error)
{
    struct npy_array array;
    if (!npy_parse(file.bytes, file.size, &array, error))
        return false;
    picture->pixels = array.data;
    picture->type = array.type;
    picture->height = array.shape.lengths[0];
    picture->width = array.shape.lengths[1];
    picture->has_channel_axis = array.shape.rank == 3;
    picture->channels = picture->has_channel_axis ? array.shape.lengths[2] : 1;
    if (array.shape.rank < 2 || array.shape.rank > 3 || picture->channels < 1 ||
        picture->channels > 4)
        return FORMAT_FAIL(error,
                           "its shape is %.100s, but a picture's is (height, width) or (height, "
                           "width, channels) with 1 to 4 channels",
                           npy_shape_describe(&array.shape).text);
    return picture_check_size(picture, error);
}

static bool read_stored(struct input_file file, struct picture *picture, struct format_error *error)
{
    switch (picture->source) {
    case PICTURE_PNG:
        return picture_read_png(file, picture, error);
    case PICTURE_JPEG:
        return picture_read_jpeg(file, picture, error);
    case PICTURE_NPY:
        return read_npy(file, picture, error);
    default:
        return FORMAT_FAIL(error, "it is %s", file.size ? "no PNG, JPEG or .npy file" : "empty");
    }
}

bool picture_parse(struct input_file file, struct picture *picture, struct format_error *error)
{
    *picture = (struct picture){.source = format_of_content(file)};
    if (read_stored(file, picture, error) && orientation_apply(picture, error))
        return true;
    picture_free(picture);
    return false;
}

bool picture_load(const char *path, struct picture *picture, struct format_error *error)
{
    *picture = (struct picture){0};
    struct input_file file;
    bool is_loaded =
        input_file_read(path, is_picture, &file, error) && picture_parse(file, picture, error);
    free(file.bytes);
    return is_loaded;
}

static bool has_chunk(const struct picture *picture, const char *name)
{
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        if (strcmp(extra->chunk, name) == 0)
            return true;
    return false;
}

const char *picture_loss(const struct picture *picture, enum picture_format format)
{
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        if (format == picture->source && metadata_is_opaque(extra))
            return "the metadata that may hide a preview of the original";
    if (format != PICTURE_NPY && picture->exif_size > LARGEST_JPEG_EXIF)
        return "this much Exif data";
    if (format == PICTURE_PNG)
        return NULL;
    bool has_curves = has_chunk(picture, "gAMA") || has_chunk(picture, "cHRM");
    if (has_chunk(picture, "cICP") ||
        (has_curves && !picture->profile && !has_chunk(picture, "sRGB")))
        return "the PNG's colour information";
    return format == PICTURE_NPY && picture->profile ? "the colour profile" : NULL;
}

static bool save_npy(const char *path, const struct picture *picture, struct format_error *error)
{
    size_t rank = picture->channels > 1 || picture->has_channel_axis ? 3 : 2;
    struct npy_shape shape = {rank, {picture->height, picture->width, picture->channels}};
    return npy_save(path, &(struct npy_array){picture->type, shape, picture->pixels}, error);
}

bool picture_save(const char *path, struct picture *picture, int quality,
                  struct format_error *error)
{
    enum picture_format format = picture_format_of_name(path);
    if (format == PICTURE_NPY)
        return save_npy(path, picture, error);

    /* In its own format a picture is stored as it was, so that the sizes in its
     * metadata stay true. Another format's readers may not look for an orientation. */
    if (format != picture->source) {
        picture->orientation = 0;
        picture_free_extras(picture);
    }
    struct output_file file;
    if (!orientation_undo(picture, error) || !output_file_open(&file, path, error))
        return false;
    bool is_written = format == PICTURE_JPEG
                          ? picture_write_jpeg(file.stream, picture, quality, error)
                          : picture_write_png(file.stream, picture, error);
    /* After a failed write, committing discards the file and gives the system's reason. */
    if (is_written || ferror(file.stream))
        return output_file_commit(&file, error);
    output_file_discard(&file);
    return false;
}
