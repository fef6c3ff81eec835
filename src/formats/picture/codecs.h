/* The readers and writers of PNG, JPEG and TIFF. absent.c replaces them in a build without images.
 */
#ifndef FORMATS_PICTURE_CODECS_H
#define FORMATS_PICTURE_CODECS_H

#include "formats/input_file.h"
#include "formats/picture/data.h"

/* These take and give the pixels as they are stored. Free the picture after a failed read too.
 * A writer drops the previews from the metadata first. */
bool picture_read_png(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_read_jpeg(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_write_png(FILE *stream, struct picture *picture, struct format_error *error);
bool picture_write_jpeg(FILE *stream, struct picture *picture, int quality,
                        struct format_error *error);

/* A file in memory if `bytes` is set, and otherwise a regular file. */
struct tiff_source {
    const unsigned char *bytes;
    int descriptor;
    uint64_t size;
};

/* Opening returns NULL on failure, and closing takes NULL. */
struct tiff_reader *tiff_reader_open(struct tiff_source source, struct picture_contents *contents,
                                     struct format_error *error);
bool tiff_reader_next(struct tiff_reader *reader, struct picture *picture,
                      struct format_error *error);
void tiff_reader_close(struct tiff_reader *reader);

/* The descriptor is that of an empty regular file, which is complete after each page. */
struct tiff_writer *tiff_writer_open(int descriptor, struct picture_contents contents,
                                     struct format_error *error);
bool tiff_writer_add(struct tiff_writer *writer, struct picture *picture,
                     struct format_error *error);
void tiff_writer_close(struct tiff_writer *writer);

/* Fails if this build lacks the library for a known format. */
bool picture_check_format(enum picture_format format, struct format_error *error);

#endif
