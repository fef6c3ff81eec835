/* The readers and writers of PNG and JPEG. absent.c replaces them in a build without images. */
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

/* Fails if this build lacks the library for a known format. */
bool picture_check_format(enum picture_format format, struct format_error *error);

#endif
