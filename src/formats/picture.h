/* Reads and writes pictures in PNG, JPEG, TIFF and .npy files. docs/commands.md says what is kept.
 * A file is a row of pages, of which only a TIFF has more than one. Different files may be used on
 * different threads. */
#ifndef FORMATS_PICTURE_H
#define FORMATS_PICTURE_H

#include "formats/npy.h"
#include "formats/output_file.h"
#include "formats/picture/codecs.h"

enum picture_format picture_format_of_name(const char *path);

/* Starts as zeros, or with a watcher. */
struct picture_reader {
    const struct picture_watcher *watcher;
    struct picture_contents contents;

    enum picture_format format;
    FILE *stream;
    struct input_file file;
    bool owns_file;
    struct tiff_reader *tiff;
};

/* These accept any bytes, and tell the format by the content. Close the reader after a failure too.
 * The second borrows the bytes until then. */
bool picture_reader_open(struct picture_reader *reader, const char *path,
                         struct format_error *error);
bool picture_reader_open_bytes(struct picture_reader *reader, struct input_file file,
                               struct format_error *error);

/* Call it once for each page. On failure the picture is empty. */
bool picture_read(struct picture_reader *reader, struct picture *picture,
                  struct format_error *error);
void picture_reader_close(struct picture_reader *reader);

/* The caller sets the first three fields, and leaves the others zero. */
struct picture_writer {
    const char *path; /* whose extension gives the format */
    int quality;      /* of a JPEG, from 1 to 100 */
    struct picture_contents contents;

    size_t pages_written;
    struct output_file file;
    struct tiff_writer *tiff;
};

/* Whether the writer's format holds all of its pages. */
bool picture_writer_check(const struct picture_writer *writer, struct format_error *error);

/* Adds a page. The file appears with the last one, through formats/output_file.h. PNG needs uint8
 * or uint16, JPEG uint8 and no alpha, and TIFF those types, float32 or float64. Only TIFF takes
 * associated alpha. Afterwards the picture is only good for picture_free(). */
bool picture_write(struct picture_writer *writer, struct picture *picture,
                   struct format_error *error);

/* Discards a file that is not complete. */
void picture_writer_close(struct picture_writer *writer);

/* What saving in `format` would leave out that matters, or "". Previews are always left out. */
struct format_error picture_losses(const struct picture *picture, enum picture_format format);

#endif
