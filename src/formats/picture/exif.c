/* Exif data, through libexif. */
#include "formats/picture/metadata.h"

#include <libexif/exif-data.h>
#include <stdlib.h>
#include <string.h>

enum {
    DNG_PRIVATE_DATA = 0xc634,
    LONGEST_UNKNOWN_BYTES = 64
};

/* Returns NULL if there is no memory. Damaged data gives what can be read of it. */
static ExifData *load(const struct picture *picture)
{
    size_t size = picture->exif_size < LARGEST_JPEG_EXIF ? picture->exif_size : LARGEST_JPEG_EXIF;
    unsigned char segment[sizeof EXIF_SIGNATURE + LARGEST_JPEG_EXIF] = EXIF_SIGNATURE;
    memcpy(segment + sizeof EXIF_SIGNATURE, picture->exif, size);
    ExifData *data = exif_data_new();
    exif_data_unset_option(data, EXIF_DATA_OPTION_FOLLOW_SPECIFICATION);
    exif_data_unset_option(data, EXIF_DATA_OPTION_IGNORE_UNKNOWN_TAGS);
    exif_data_load_data(data, segment, (unsigned)(sizeof EXIF_SIGNATURE + size));
    return data;
}

/* The entry, if it has a value of a type that programs write. */
static ExifEntry *find_orientation(const ExifData *data)
{
    ExifEntry *entry = exif_content_get_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ORIENTATION);
    bool is_number =
        entry && (entry->format == EXIF_FORMAT_SHORT || entry->format == EXIF_FORMAT_LONG);
    return is_number && entry->size >= exif_format_get_size(entry->format) ? entry : NULL;
}

bool metadata_read_orientation(struct picture *picture, struct format_error *error)
{
    if (!picture->exif)
        return true;
    ExifData *data = load(picture);
    if (!data)
        return FORMAT_FAIL(error, "there is no memory for the Exif data");
    const ExifEntry *entry = find_orientation(data);
    ExifByteOrder order = exif_data_get_byte_order(data);
    ExifLong value = !entry                               ? 0
                     : entry->format == EXIF_FORMAT_SHORT ? exif_get_short(entry->data, order)
                                                          : exif_get_long(entry->data, order);
    picture->orientation = value <= 8 ? value : 0;
    exif_data_unref(data);
    return true;
}

/* A maker's note has a layout of that maker's own, and many have a preview somewhere in it. */
static bool may_hold_preview(const ExifEntry *entry, ExifIfd directory)
{
    static const unsigned containers[] = {
        EXIF_TAG_MAKER_NOTE, EXIF_TAG_XML_PACKET,    EXIF_TAG_IMAGE_RESOURCES, EXIF_TAG_IPTC_NAA,
        EXIF_TAG_SUB_IFDS,   EXIF_TAG_STRIP_OFFSETS, DNG_PRIVATE_DATA};
    for (size_t i = 0; i < sizeof containers / sizeof *containers; i++)
        if (entry->tag == containers[i])
            return true;
    return directory == EXIF_IFD_1 ||
           (!exif_tag_get_name_in_ifd(entry->tag, directory) &&
            entry->format != EXIF_FORMAT_ASCII && entry->size > LONGEST_UNKNOWN_BYTES);
}

static void drop_previews(ExifData *data)
{
    for (int directory = 0; directory < EXIF_IFD_COUNT; directory++) {
        ExifContent *content = data->ifd[directory];
        for (unsigned i = content->count; i-- > 0;)
            if (may_hold_preview(content->entries[i], (ExifIfd)directory))
                exif_content_remove_entry(content, content->entries[i]);
    }
    free(data->data); /* the thumbnail */
    data->data = NULL;
    data->size = 0;
}

static void mark_upright(ExifData *data)
{
    ExifEntry *entry = find_orientation(data);
    if (entry && entry->format == EXIF_FORMAT_SHORT)
        exif_set_short(entry->data, exif_data_get_byte_order(data), 1);
    else if (entry)
        exif_set_long(entry->data, exif_data_get_byte_order(data), 1);
}

/* Only the remaining entries are written, so bytes that none of them points to go as well. */
bool metadata_rewrite_exif(struct picture *picture)
{
    ExifData *data = load(picture);
    if (!data)
        return false;
    drop_previews(data);
    if (picture->orientation <= 1)
        mark_upright(data);
    unsigned char *segment = NULL;
    unsigned size = 0;
    exif_data_save_data(data, &segment, &size);
    exif_data_unref(data);
    if (size <= sizeof EXIF_SIGNATURE) {
        free(segment);
        return false;
    }
    free(picture->exif);
    picture->exif_size = size - sizeof EXIF_SIGNATURE;
    picture->exif = memmove(segment, segment + sizeof EXIF_SIGNATURE, picture->exif_size);
    return true;
}
