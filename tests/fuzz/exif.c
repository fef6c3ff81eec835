/* Fuzzes the removal of previews. An input serves as Exif, as XMP and as Photoshop's resources. */
#include "harness/harness.h"

#include "formats/picture.h"
#include "formats/picture/metadata.h"

#include <string.h>

void fuzz_prepare(void)
{
    fuzz_add_seed((struct bytes){"II*\0\x08\0\0\0\x01\0\x12\x01\x03\0\x01\0\0\0\x06\0\0\0", 22});
    fuzz_add_seed((struct bytes){"MM\0*\0\0\0\x08\0\x01\x01\x12\0\x04\0\0\0\x01\0\0\0\x03", 22});
    fuzz_add_seed((struct bytes){"8BIM\4\4\0\0\0\0\0\6\x1c\2\xca\0\1x8BIM\4\14\1a\0\0\0\1x", 31});
    fuzz_add_seed(bytes_of("<x:Thumbnails><![CDATA[0123456789012345678901234567890123456789"
                           "0123456789012345678901234567890123456789]]></x:Thumbnails>"));
}

static void add_segment(struct picture *picture, int marker, const char *signature,
                        struct bytes contents)
{
    struct buffer segment = {0};
    buffer_append(&segment, signature, strlen(signature) + 1);
    buffer_add(&segment, contents);
    struct picture_extra *extra = picture_new_extra(segment.data, segment.size);
    buffer_free(&segment);
    fuzz_require(extra);
    extra->marker = marker;
    extra->next = picture->extras;
    picture->extras = extra;
}

void fuzz_one(struct bytes input)
{
    struct picture picture = {.exif = picture_copy_bytes(input.data, input.size),
                              .exif_size = input.size};
    add_segment(&picture, EXIF_MARKER, XMP_SIGNATURE, input);
    add_segment(&picture, PHOTOSHOP_MARKER, PHOTOSHOP_SIGNATURE, input);
    struct format_error error;
    fuzz_require(metadata_read_orientation(&picture, &error) && picture.orientation <= 8);
    picture.orientation = 0;
    fuzz_require(metadata_drop_previews(&picture, &error));
    fuzz_require(metadata_read_orientation(&picture, &error) && picture.orientation <= 1);
    for (const struct picture_extra *extra = picture.extras; extra; extra = extra->next)
        fuzz_require(extra->size <= sizeof XMP_SIGNATURE + input.size);
    picture_free(&picture);
}
