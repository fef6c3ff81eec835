/* Reads and writes pictures in PNG, JPEG and .npy files. docs/commands.md says what is kept. */
#ifndef FORMATS_PICTURE_H
#define FORMATS_PICTURE_H

#include "formats/npy.h"
#include "formats/picture/codecs.h"

enum picture_format picture_format_of_name(const char *path);

/* These accept any bytes, and tell the format by the content. On failure the picture is empty. */
bool picture_parse(struct input_file file, struct picture *picture, struct format_error *error);
bool picture_load(const char *path, struct picture *picture, struct format_error *error);

/* Writes in the format that the name asks for, through formats/output_file.h. PNG needs uint8
 * or uint16. JPEG needs uint8 and no alpha, and has a `quality` from 1 to 100. Afterwards the
 * picture is only good for picture_free(). */
bool picture_save(const char *path, struct picture *picture, int quality,
                  struct format_error *error);

/* What saving in `format` would leave out that matters, or NULL. Previews are always left out. */
const char *picture_loss(const struct picture *picture, enum picture_format format);

#endif
