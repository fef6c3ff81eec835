/* What the files of this folder share. */
#ifndef FORMATS_PICTURE_PARTS_H
#define FORMATS_PICTURE_PARTS_H

#include "formats/picture.h"

#include <stdio.h>

/* A JPEG segment holds 65,533 bytes, of which Exif's signature takes six. */
#define LARGEST_JPEG_EXIF 65527

/* These take and give the pixels as they are stored. A reader that fails may leave parts behind.
 * A writer drops the previews from the metadata first. */
bool picture_read_png(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_read_jpeg(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_write_png(FILE *stream, struct picture *picture, struct format_error *error);
bool picture_write_jpeg(FILE *stream, struct picture *picture, int quality,
                        struct format_error *error);

/* Makes room for the pixels, unless the file is too short for them at the densest compression. */
bool picture_allocate(struct picture *picture, size_t file_size, size_t least_file_size,
                      struct format_error *error);
size_t picture_row_size(const struct picture *picture);

/* NULL if there is no memory. */
unsigned char *picture_copy_bytes(const void *data, size_t size);
struct picture_extra *picture_new_extra(const void *data, size_t size);

/* From stored to displayed pixels, and back. */
bool orientation_apply(struct picture *picture, struct format_error *error);
bool orientation_undo(struct picture *picture, struct format_error *error);

#endif
