/* Reads and writes the tags of a TIFF's page that do not describe its samples. */
#include "formats/picture/tiff/page.h"

#include "base/buffer.h"

#include <math.h>
#include <stdlib.h>
#include <string.h>

enum {
    FIRST_PRIVATE_TAG = 32768,
    NO_DATA_TAG = 42113,
    LERC_TAG = 50674 /* only describes the compression */
};

/* These stay true when the pixels are filtered, and none is a preview. */
static const uint16_t copied_tags[] = {
    TIFFTAG_DOCUMENTNAME, TIFFTAG_IMAGEDESCRIPTION, TIFFTAG_MAKE, TIFFTAG_MODEL, TIFFTAG_PAGENAME,
    TIFFTAG_DATETIME, TIFFTAG_ARTIST, TIFFTAG_COPYRIGHT, TIFFTAG_HOSTCOMPUTER,
    /* GeoTIFF's scale, tie points, transformation, keys and their values, and camera model */
    33550, 33922, 34264, PICTURE_GEOTIFF_TAG, 34736, 34737, 50844,
    /* GDAL's metadata and its value for no data; ImageJ's labels, colours and selections */
    42112, NO_DATA_TAG, 50838, 50839};

/* So do these fractions, which libtiff gives as floats: one by value, and more in an array. */
static const struct {
    uint16_t tag, count;
} copied_fractions[] = {{TIFFTAG_XPOSITION, 1},
                        {TIFFTAG_YPOSITION, 1},
                        {TIFFTAG_WHITEPOINT, 2},
                        {TIFFTAG_PRIMARYCHROMATICITIES, 6}};

static const uint16_t unread_tags[] = {TIFFTAG_EXIFIFD, TIFFTAG_GPSIFD, TIFFTAG_XMLPACKET,
                                       TIFFTAG_RICHTIFFIPTC, TIFFTAG_PHOTOSHOP};

uint64_t tiff_imagej_pages(const char *text)
{
    const char *line = text && !strncmp(text, "ImageJ=", 7) ? strstr(text, "\nimages=") : NULL;
    return line ? strtoull(line + strlen("\nimages="), NULL, 10) : 0;
}

/* The tag's values and their count, or NULL. How libtiff passes them depends on whether its release
 * knows the tag. */
static const void *get_values(TIFF *tiff, const TIFFField *field, uint16_t tag, size_t *count)
{
    void *values = NULL;
    uint32_t wide = 0;
    uint16_t narrow = 0;
    if (libtiff.FieldPassCount(field) && libtiff.FieldReadCount(field) == TIFF_VARIABLE2)
        libtiff.GetField(tiff, tag, &wide, &values);
    else if (libtiff.FieldPassCount(field))
        libtiff.GetField(tiff, tag, &narrow, &values);
    else if (libtiff.FieldDataType(field) == TIFF_ASCII && libtiff.GetField(tiff, tag, &values) &&
             values)
        wide = (uint32_t)strlen(values) + 1;
    *count = wide + narrow;
    return *count ? values : NULL;
}

static bool is_plain_type(TIFFDataType type)
{
    return type == TIFF_ASCII || type == TIFF_BYTE || type == TIFF_UNDEFINED ||
           type == TIFF_SHORT || type == TIFF_LONG || type == TIFF_DOUBLE;
}

static bool keep_tag(struct picture *picture, uint16_t tag, TIFFDataType type, const void *values,
                     size_t size)
{
    struct picture_extra *extra = picture_new_extra(values, size);
    if (!extra)
        return false;
    extra->tag = tag;
    extra->tag_type = (uint16_t)type;
    extra->next = picture->extras;
    picture->extras = extra;
    return true;
}

static bool read_copied_tags(TIFF *tiff, struct picture *picture)
{
    for (size_t i = 0; i < COUNT_OF(copied_tags); i++) {
        const TIFFField *field = libtiff.FindField(tiff, copied_tags[i], TIFF_ANY);
        size_t count;
        const void *values = field ? get_values(tiff, field, copied_tags[i], &count) : NULL;
        if (!values || !is_plain_type(libtiff.FieldDataType(field)))
            continue;
        TIFFDataType type = libtiff.FieldDataType(field);
        if (!keep_tag(picture, copied_tags[i], type, values,
                      count * (size_t)libtiff.DataWidth(type)))
            return false;
    }
    for (size_t i = 0; i < COUNT_OF(copied_fractions); i++) {
        uint16_t tag = copied_fractions[i].tag, count = copied_fractions[i].count;
        float value, *values = &value;
        if (libtiff.GetField(tiff, tag, count == 1 ? (void *)&value : (void *)&values) &&
            !keep_tag(picture, tag, TIFF_RATIONAL, values, count * sizeof value))
            return false;
    }
    return true;
}

static bool is_unread(uint32_t tag)
{
    for (size_t i = 0; i < COUNT_OF(unread_tags); i++)
        if (unread_tags[i] == tag)
            return true;
    return false;
}

/* Instruments keep their scale and settings in private tags. Those are not copied, since they may
 * hold previews, or places in the file. */
static void remark_on_tags(TIFF *tiff, struct picture *picture)
{
    bool has_unread = false;
    uint32_t lost = 0;
    for (int i = 0; i < libtiff.GetTagListCount(tiff); i++) {
        uint32_t tag = libtiff.GetTagListEntry(tiff, i);
        if (is_unread(tag))
            has_unread = true;
        else if (tag >= FIRST_PRIVATE_TAG && tag != TIFFTAG_ICCPROFILE && tag != LERC_TAG &&
                 !picture_find_tag(picture, tag))
            lost = tag;
    }
    if (has_unread)
        format_remark(&picture->remark, "its Exif, XMP, IPTC or Photoshop data is left out");
    if (lost)
        format_remark(&picture->remark, "its private tags, such as %u, are left out", lost);
    if (picture_find_tag(picture, NO_DATA_TAG))
        format_remark(&picture->remark,
                      "pixels that stand for no data are filtered like any other");
}

static double metres_of_unit(uint16_t unit)
{
    return unit == RESUNIT_INCH ? METRES_OF_AN_INCH : unit == RESUNIT_CENTIMETER ? 0.01 : 1;
}

static void read_resolution(TIFF *tiff, struct picture *picture)
{
    float x, y;
    if (!libtiff.GetField(tiff, TIFFTAG_XRESOLUTION, &x) ||
        !libtiff.GetField(tiff, TIFFTAG_YRESOLUTION, &y) || !(x > 0 && y > 0 && isfinite(x + y)))
        return;
    uint16_t unit = tiff_short(tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH);
    picture->density_is_ratio = unit == RESUNIT_NONE;
    picture->density_x = x / metres_of_unit(unit);
    picture->density_y = y / metres_of_unit(unit);
}

bool tiff_read_tags(TIFF *tiff, struct picture *picture, struct format_error *error)
{
    uint16_t orientation = tiff_short(tiff, TIFFTAG_ORIENTATION, 0);
    picture->orientation = orientation <= 8 ? orientation : 0;
    read_resolution(tiff, picture);
    uint32_t size = 0;
    void *profile = NULL;
    if (libtiff.GetField(tiff, TIFFTAG_ICCPROFILE, &size, &profile) && size) {
        picture->profile = picture_copy_bytes(profile, size);
        picture->profile_size = size;
    }
    if ((size && !picture->profile) || !read_copied_tags(tiff, picture))
        return FORMAT_FAIL(error, "there is no memory for the metadata");
    remark_on_tags(tiff, picture);
    return true;
}

/* A PNG has whole pixels a metre, so its 300 an inch arrive here as 299.9994. */
static bool is_whole_in_inches(double density)
{
    return fabs(round(density * METRES_OF_AN_INCH) / METRES_OF_AN_INCH - density) <= 0.5;
}

static bool write_resolution(TIFF *tiff, const struct picture *picture)
{
    double x = picture->density_x, y = picture->density_y;
    if (x <= 0 || y <= 0)
        return true;
    bool is_rounded = picture->source != PICTURE_TIFF && !picture->density_is_ratio &&
                      is_whole_in_inches(x) && is_whole_in_inches(y);
    uint16_t unit = picture->source == PICTURE_TIFF ? picture->tiff.resolution_unit
                    : picture->density_is_ratio     ? RESUNIT_NONE
                    : is_rounded                    ? RESUNIT_INCH
                                                    : RESUNIT_CENTIMETER;
    x *= metres_of_unit(unit);
    y *= metres_of_unit(unit);
    return libtiff.SetField(tiff, TIFFTAG_RESOLUTIONUNIT, unit) &&
           libtiff.SetField(tiff, TIFFTAG_XRESOLUTION, is_rounded ? round(x) : x) &&
           libtiff.SetField(tiff, TIFFTAG_YRESOLUTION, is_rounded ? round(y) : y);
}

static bool write_fractions(TIFF *tiff, const struct picture_extra *extra)
{
    float values[6];
    memcpy(values, extra->data, extra->size);
    return extra->size == sizeof *values ? libtiff.SetField(tiff, extra->tag, (double)*values)
                                         : libtiff.SetField(tiff, extra->tag, values);
}

static bool write_copied_tag(TIFF *tiff, const struct picture_extra *extra)
{
    static char name[] = "copied tag";
    TIFFDataType type = extra->tag_type;
    if (type == TIFF_RATIONAL)
        return write_fractions(tiff, extra);
    const TIFFFieldInfo unknown = {extra->tag,   TIFF_VARIABLE2, TIFF_VARIABLE2, type,
                                   FIELD_CUSTOM, true,           true,           name};
    if (!libtiff.FindField(tiff, extra->tag, TIFF_ANY) && libtiff.MergeFieldInfo(tiff, &unknown, 1))
        return false;
    const TIFFField *field = libtiff.FindField(tiff, extra->tag, TIFF_ANY);
    uint32_t count = (uint32_t)(extra->size / (size_t)libtiff.DataWidth(type));
    return libtiff.FieldPassCount(field) ? libtiff.SetField(tiff, extra->tag, count, extra->data)
                                         : libtiff.SetField(tiff, extra->tag, extra->data);
}

bool tiff_write_tags(TIFF *tiff, const struct picture *picture)
{
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        if (!picture_outdates(picture, extra) && !write_copied_tag(tiff, extra))
            return false;
    return (!picture->profile ||
            libtiff.SetField(tiff, TIFFTAG_ICCPROFILE, (uint32_t)picture->profile_size,
                             picture->profile)) &&
           (picture->orientation <= 1 ||
            libtiff.SetField(tiff, TIFFTAG_ORIENTATION, picture->orientation)) &&
           write_resolution(tiff, picture);
}
