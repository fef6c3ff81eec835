/* Rotates and flips pixels by the Exif orientation, in which a camera notes how it was held. */
#ifndef FORMATS_PICTURE_ORIENTATION_H
#define FORMATS_PICTURE_ORIENTATION_H

#include "formats/picture/data.h"

/* From stored to displayed pixels, and back. */
bool orientation_apply(struct picture *picture, struct format_error *error);
bool orientation_undo(struct picture *picture, struct format_error *error);

#endif
