/* A PNG's or JPEG's metadata: reading its orientation, and making it fit for a changed picture. */
#ifndef FORMATS_PICTURE_METADATA_H
#define FORMATS_PICTURE_METADATA_H

#include "formats/picture/data.h"

/* A JPEG segment holds 65,533 bytes, of which Exif's signature takes six. */
#define LARGEST_JPEG_EXIF 65527

/* How JPEG segments begin, each with the NUL that ends it here. */
#define EXIF_SIGNATURE "Exif\0"
#define XMP_SIGNATURE "http://ns.adobe.com/xap/1.0/"
#define PHOTOSHOP_SIGNATURE "Photoshop 3.0"

enum {
    EXIF_MARKER = 0xe1, /* XMP's too */
    PHOTOSHOP_MARKER = 0xed
};

/* Sets picture->orientation from its Exif data, if it has any. */
bool metadata_read_orientation(struct picture *picture, struct format_error *error);

/* Removes every embedded preview, since it would show the picture as it was before. Metadata that
 * could hide one goes too. If the picture has no orientation any more, Exif is made to say so. */
bool metadata_drop_previews(struct picture *picture, struct format_error *error);

/* Whether this is metadata that could hide a preview, and that Kiln cannot look into. */
bool metadata_is_opaque(const struct picture_extra *extra);

/* metadata_drop_previews()'s part for Exif, which the picture must have. False means no memory. */
bool metadata_rewrite_exif(struct picture *picture);

#endif
