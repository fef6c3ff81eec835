/* Chooses a picture's format, and does what is the same for all of them. */
#include "formats/picture.h"

#include "formats/picture/codecs.h"
#include "formats/picture/metadata.h"
#include "formats/picture/orientation.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

enum picture_format picture_format_of_name(const char *path)
{
    const char *dot = strrchr(path, '.');
    if (!dot)
        return PICTURE_UNKNOWN;
    if (strcasecmp(dot, ".jpg") == 0 || strcasecmp(dot, ".jpeg") == 0)
        return PICTURE_JPEG;
    if (strcasecmp(dot, ".png") == 0)
        return PICTURE_PNG;
    if (strcasecmp(dot, ".tif") == 0 || strcasecmp(dot, ".tiff") == 0)
        return PICTURE_TIFF;
    return strcasecmp(dot, ".npy") == 0 ? PICTURE_NPY : PICTURE_UNKNOWN;
}

static enum picture_format format_of_content(struct input_file file)
{
    if (file.size >= 4 && memcmp(file.bytes, "\x89PNG", 4) == 0)
        return PICTURE_PNG;
    if (file.size >= 2 && memcmp(file.bytes, "\xff\xd8", 2) == 0)
        return PICTURE_JPEG;
    static const char tiff_starts[][4] = {"II*", "II+", {'M', 'M', 0, '*'}, {'M', 'M', 0, '+'}};
    for (size_t i = 0; file.size >= 4 && i < COUNT_OF(tiff_starts); i++)
        if (memcmp(file.bytes, tiff_starts[i], 4) == 0)
            return PICTURE_TIFF;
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
    picture->alpha = PICTURE_ALPHA_UNKNOWN;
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

static bool open_tiff(struct picture_reader *reader, struct tiff_source source,
                      struct format_error *error)
{
    reader->format = PICTURE_TIFF;
    reader->tiff = tiff_reader_open(source, &reader->contents, error);
    return reader->tiff != NULL;
}

bool picture_reader_open_bytes(struct picture_reader *reader, struct input_file file,
                               struct format_error *error)
{
    reader->file = file;
    reader->format = format_of_content(file);
    reader->contents.pages = 1;
    if (reader->format == PICTURE_TIFF)
        return open_tiff(reader, (struct tiff_source){.bytes = file.bytes, .size = file.size},
                         error);
    return reader->format != PICTURE_UNKNOWN ||
           FORMAT_FAIL(error, "it is %s", file.size ? "no PNG, JPEG, TIFF or .npy file" : "empty");
}

/* A stack may be larger than the memory, so a TIFF is read in place unless it is in a pipe. */
bool picture_reader_open(struct picture_reader *reader, const char *path,
                         struct format_error *error)
{
    if (!(reader->stream = input_file_open(path, error)))
        return false;
    int descriptor = fileno(reader->stream);
    struct stat status;
    if (!fstat(descriptor, &status) && S_ISREG(status.st_mode) && ftello(reader->stream) == 0) {
        unsigned char start[4] = {0};
        size_t size = (size_t)status.st_size;
        if (pread(descriptor, start, sizeof start, 0) > 0 &&
            format_of_content((struct input_file){start, sizeof start}) == PICTURE_TIFF)
            return open_tiff(reader, (struct tiff_source){.descriptor = descriptor, .size = size},
                             error);
        if (reader->watcher)
            reader->watcher->will_hold(reader->watcher->context, size);
    }
    struct input_file file;
    reader->owns_file = true;
    return input_file_read_stream(reader->stream, is_picture, &file, error) &&
           picture_reader_open_bytes(reader, file, error);
}

static bool read_stored(struct picture_reader *reader, struct picture *picture,
                        struct format_error *error)
{
    switch (reader->format) {
    case PICTURE_PNG:
        return picture_read_png(reader->file, picture, error);
    case PICTURE_JPEG:
        return picture_read_jpeg(reader->file, picture, error);
    case PICTURE_TIFF:
        return tiff_reader_next(reader->tiff, picture, error);
    default:
        return read_npy(reader->file, picture, error);
    }
}

static void free_file(struct picture_reader *reader)
{
    if (reader->owns_file)
        free(reader->file.bytes);
    reader->file = (struct input_file){0};
}

bool picture_read(struct picture_reader *reader, struct picture *picture,
                  struct format_error *error)
{
    *picture = (struct picture){.source = reader->format, .watcher = reader->watcher};
    bool is_read = read_stored(reader, picture, error);
    if (!reader->tiff)
        free_file(reader);
    if (is_read && orientation_apply(picture, error))
        return true;
    picture_free(picture);
    return false;
}

void picture_reader_close(struct picture_reader *reader)
{
    tiff_reader_close(reader->tiff);
    free_file(reader);
    if (reader->stream)
        input_file_close(reader->stream);
    *reader = (struct picture_reader){0};
}

static bool has_chunk(const struct picture *picture, const char *name)
{
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        if (strcmp(extra->chunk, name) == 0)
            return true;
    return false;
}

static void find_lost_extras(const struct picture *picture, enum picture_format format,
                             struct format_error *losses)
{
    bool has_opaque = false;
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next) {
        has_opaque |= format == picture->source && metadata_is_opaque(extra);
        if (format == PICTURE_TIFF && picture_outdates(picture, extra))
            format_remark(losses, "the description, since the pixels' type has changed");
        if (format != PICTURE_TIFF && extra->tag == PICTURE_GEOTIFF_TAG)
            format_remark(losses, "the GeoTIFF's coordinates");
    }
    if (has_opaque)
        format_remark(losses, "the metadata that may hide a preview of the original");
}

/* A microscope's resolution may pass JPEG's 16 bits an inch, and even PNG's 31 bits a metre. */
static bool loses_resolution(const struct picture *picture, enum picture_format format)
{
    double most = format == PICTURE_JPEG ? (UINT16_MAX + 0.5) / METRES_OF_AN_INCH : INT32_MAX;
    return (format == PICTURE_JPEG || format == PICTURE_PNG) && !picture->density_is_ratio &&
           fmax(picture->density_x, picture->density_y) > most;
}

struct format_error picture_losses(const struct picture *picture, enum picture_format format)
{
    struct format_error losses = {0};
    find_lost_extras(picture, format, &losses);
    if (format != PICTURE_TIFF && picture->tiff.is_white_zero && picture->tiff.type != NPY_UINT8 &&
        picture->tiff.type != NPY_UINT16)
        format_remark(&losses, "that zero is white");
    if (format == PICTURE_TIFF && picture->exif)
        format_remark(&losses, "the Exif data");
    else if (format != PICTURE_NPY && picture->exif_size > LARGEST_JPEG_EXIF)
        format_remark(&losses, "this much Exif data");
    if (loses_resolution(picture, format))
        format_remark(&losses, "so fine a resolution");
    bool has_curves = has_chunk(picture, "gAMA") || has_chunk(picture, "cHRM");
    if (format != PICTURE_PNG && (has_chunk(picture, "cICP") ||
                                  (has_curves && !picture->profile && !has_chunk(picture, "sRGB"))))
        format_remark(&losses, "the PNG's colour information");
    if (format == PICTURE_NPY && picture->profile)
        format_remark(&losses, "the colour profile");
    return losses;
}

static bool save_npy(const char *path, const struct picture *picture, struct format_error *error)
{
    size_t rank = picture->channels > 1 || picture->has_channel_axis ? 3 : 2;
    struct npy_shape shape = {rank, {picture->height, picture->width, picture->channels}};
    return npy_save(path, &(struct npy_array){picture->type, shape, picture->pixels}, error);
}

bool picture_writer_check(const struct picture_writer *writer, struct format_error *error)
{
    bool is_tiff = picture_format_of_name(writer->path) == PICTURE_TIFF;
    return is_tiff || writer->contents.pages == 1 ||
           FORMAT_FAIL(error, "its format holds one page, and the input has %zu; write a .tif",
                       writer->contents.pages);
}

/* In its own format a picture is stored as it was, so that the sizes in its metadata stay true.
 * Another format's readers may not look for an orientation. */
static void leave_source_format(struct picture *picture)
{
    picture->orientation = 0;
    picture_free_extras(picture);
    /* A TIFF's ratio may be one of fractions, but the others have whole numbers of 16 bits. */
    double larger = fmax(picture->density_x, picture->density_y);
    if (picture->source == PICTURE_TIFF && picture->density_is_ratio && larger > 0) {
        double scale = picture->density_x == picture->density_y ? 0 : 60000 / larger;
        picture->density_x *= scale;
        picture->density_y *= scale;
    }
}

static bool write_tiff(struct picture_writer *writer, struct picture *picture,
                       struct format_error *error)
{
    if (!writer->file.target[0])
        return FORMAT_FAIL(error, "a TIFF can only be written to a regular file");
    if (!writer->contents.samples)
        writer->contents.samples = picture_sample_count(picture);
    if (!writer->tiff)
        writer->tiff = tiff_writer_open(fileno(writer->file.stream), writer->contents, error);
    return writer->tiff && tiff_writer_add(writer->tiff, picture, error);
}

bool picture_write(struct picture_writer *writer, struct picture *picture,
                   struct format_error *error)
{
    enum picture_format format = picture_format_of_name(writer->path);
    if (!picture_writer_check(writer, error))
        return false;
    if (format == PICTURE_NPY)
        return save_npy(writer->path, picture, error);
    if (format != picture->source)
        leave_source_format(picture);
    struct output_file *file = &writer->file;
    if (!orientation_undo(picture, error) ||
        (!file->stream && !output_file_open(file, writer->path, error)))
        return false;
    bool is_written = format == PICTURE_TIFF ? write_tiff(writer, picture, error)
                      : format == PICTURE_JPEG
                          ? picture_write_jpeg(file->stream, picture, writer->quality, error)
                          : picture_write_png(file->stream, picture, error);
    /* After a failed write, committing discards the file and gives the system's reason. */
    if (!ferror(file->stream) && (!is_written || ++writer->pages_written < writer->contents.pages))
        return is_written;
    tiff_writer_close(writer->tiff);
    writer->tiff = NULL;
    return output_file_commit(file, error);
}

void picture_writer_close(struct picture_writer *writer)
{
    tiff_writer_close(writer->tiff);
    writer->tiff = NULL;
    if (writer->file.stream)
        output_file_discard(&writer->file);
}
