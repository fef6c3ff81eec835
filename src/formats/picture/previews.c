/* Removing the previews from XMP, Photoshop's resources and PNG's texts. Everything here only
 * shortens what it is given, in place, and returns the new size. */
#include "formats/picture/metadata.h"

#include <stdint.h>
#include <stdlib.h>
#include <string.h>

enum {
    SHORTEST_ENCODED_LINE = 60,
    SHORTEST_ENCODED_VALUE = 80 /* longer than a digest, and shorter than any PNG or JPEG */
};

static bool starts_with(const unsigned char *data, size_t size, const char *start,
                        size_t start_size)
{
    return size >= start_size && memcmp(data, start, start_size) == 0;
}

/* `text` is a literal, and its last NUL counts. */
#define HAS_SIGNATURE(extra, text) starts_with((extra)->data, (extra)->size, text, sizeof(text))

static size_t cut(unsigned char *data, size_t size, size_t start, size_t end)
{
    memmove(data + start, data + end, size - end);
    return size - (end - start);
}

static bool is_among(unsigned char c, const char *set)
{
    return c && strchr(set, c);
}

/* Whether an XML value is base64, with any line ends spelled as "&#xA;" or the like, or is a
 * data URL that holds base64. */
static bool is_encoded(const unsigned char *value, size_t size)
{
    static const char url_mark[] = ";base64,";
    if (size >= SHORTEST_ENCODED_VALUE && memmem(value, size, url_mark, strlen(url_mark)))
        return true;
    size_t line = 0, longest_line = 0;
    for (size_t i = 0; i < size; i++) {
        bool is_digit =
            is_among(value[i], "ABCDEFGHIJKLMNOPQRSTUVWXYZabcdefghijklmnopqrstuvwxyz0123456789+/=");
        if (!is_digit && !is_among(value[i], " \t\r\n&#;![]"))
            return false;
        line = is_digit ? line + 1 : 0;
        longest_line = line > longest_line ? line : longest_line;
    }
    return size >= SHORTEST_ENCODED_VALUE && longest_line >= SHORTEST_ENCODED_LINE;
}

/* XMP holds a picture as base64, under names that differ from one program to the next. So this
 * empties every such value, be it an attribute, an element's text or a CDATA section. */
static size_t empty_encoded_values(unsigned char *xmp, size_t size)
{
    static const char cdata[] = "![CDATA[";
    size_t kept = 0;
    for (size_t start = 0, end = 0; start < size; start = ++end) {
        while (end < size && !is_among(xmp[end], "<>\"'"))
            end++;
        size_t length = end - start;
        if (is_encoded(xmp + start, length)) {
            bool is_cdata = starts_with(xmp + start, length, cdata, strlen(cdata));
            length = is_cdata ? strlen(cdata) + 2 : 0;
            memset(xmp + start + strlen(cdata), ']', 2);
        }
        memmove(xmp + kept, xmp + start, length);
        kept += length;
        if (end < size)
            xmp[kept++] = xmp[end];
    }
    return kept;
}

/* Removes the standard's own list of previews, which would otherwise stay behind as empty ones. */
static size_t drop_thumbnail_list(unsigned char *xmp, size_t size)
{
    static const char name[] = ":Thumbnails>";
    const size_t length = strlen(name);
    const unsigned char *opening = memmem(xmp, size, name, length);
    size_t after = opening ? (size_t)(opening - xmp) + length : size;
    const unsigned char *closing = memmem(xmp + after, size - after, name, length);
    const unsigned char *start = closing ? memrchr(xmp, '<', after) : NULL;
    if (!start || start[1] == '/')
        return size;
    return cut(xmp, size, (size_t)(start - xmp), (size_t)(closing - xmp) + length);
}

static void clean_xmp(struct picture_extra *extra, size_t start)
{
    unsigned char *xmp = extra->data + start;
    extra->size = start + drop_thumbnail_list(xmp, empty_encoded_values(xmp, extra->size - start));
}

static size_t big_endian(const unsigned char *data, size_t size)
{
    size_t number = 0;
    for (size_t i = 0; i < size; i++)
        number = number << 8 | data[i];
    return number;
}

/* An IPTC dataset is 0x1c, a record, a number, a size in two bytes, and a value. A larger size has
 * its top bit set, and only previews and whole objects need one. */
static size_t clean_iptc(unsigned char *iptc, size_t size)
{
    size_t kept = 0;
    for (size_t at = 0, length; size - at >= 5 && iptc[at] == 0x1c; at += length) {
        length = 5 + big_endian(iptc + at + 3, 2);
        if (iptc[at + 3] & 0x80 || length > size - at)
            break;
        bool is_preview = iptc[at + 1] == 2 && iptc[at + 2] >= 200 && iptc[at + 2] <= 202;
        if (!is_preview && iptc[at + 1] < 7) { /* records 7 to 9 are the object itself */
            memmove(iptc + kept, iptc + at, length);
            kept += length;
        }
    }
    return kept;
}

/* Photoshop's two kinds of thumbnail, and its copies of Exif and XMP. */
static bool may_hold_preview(size_t resource)
{
    return resource == 0x409 || resource == 0x40c || (resource >= 0x422 && resource <= 0x424);
}

/* A resource is four letters, a number in two bytes, a name after its length, a size in four bytes,
 * and a value. The name and the value are each padded to an even length. */
static size_t clean_resources(unsigned char *data, size_t size)
{
    const size_t iptc = 0x404;
    size_t kept = 0;
    for (size_t at = 0; at + 12 <= size;) {
        size_t number = big_endian(data + at + 4, 2), head = 6 + (data[at + 6] | 1U) + 1 + 4;
        size_t length = head <= size - at ? big_endian(data + at + head - 4, 4) : SIZE_MAX;
        if (head > size - at || length > size - at - head)
            break;
        unsigned char *resource = memmove(data + kept, data + at, head + length);
        at += head + length + length % 2;
        if (number == iptc)
            length = clean_iptc(resource + head, length);
        for (size_t i = 0; i < 4; i++)
            resource[head - 1 - i] = (unsigned char)(length >> 8 * i);
        if (length % 2 && kept + head + length < size)
            resource[head + length++] = 0;
        kept += may_hold_preview(number) ? 0 : head + length;
    }
    return kept;
}

static bool is_photoshop(const struct picture_extra *extra)
{
    return extra->marker == PHOTOSHOP_MARKER && HAS_SIGNATURE(extra, PHOTOSHOP_SIGNATURE);
}

/* The resources run on from one segment to the next. What is left of them fills the first ones. */
static bool clean_photoshop(struct picture_extra *extras)
{
    const size_t head = sizeof PHOTOSHOP_SIGNATURE;
    size_t size = 0, done = 0;
    for (const struct picture_extra *extra = extras; extra; extra = extra->next)
        size += is_photoshop(extra) ? extra->size - head : 0;
    unsigned char *all = calloc(size + 1, 1), *end = all;
    if (!all)
        return false;
    for (const struct picture_extra *extra = extras; extra; extra = extra->next)
        if (is_photoshop(extra))
            end = mempcpy(end, extra->data + head, extra->size - head);
    size = clean_resources(all, size);
    for (struct picture_extra *extra = extras; extra; extra = extra->next) {
        if (!is_photoshop(extra))
            continue;
        size_t part = size - done < extra->size - head ? size - done : extra->size - head;
        memcpy(extra->data + head, all + done, part);
        extra->size = part ? head + part : 0;
        done += part;
    }
    free(all);
    return true;
}

#define XMP_KEYWORD "XML:com.adobe.xmp"

/* Where the XMP starts in a chunk or a segment, or zero if it has none in plain text. */
static size_t start_of_xmp(const struct picture_extra *extra)
{
    if (extra->marker == EXIF_MARKER && HAS_SIGNATURE(extra, XMP_SIGNATURE))
        return sizeof XMP_SIGNATURE;
    bool is_plain = (strcmp(extra->chunk, "iTXt") == 0 && HAS_SIGNATURE(extra, XMP_KEYWORD "\0")) ||
                    (strcmp(extra->chunk, "tEXt") == 0 && HAS_SIGNATURE(extra, XMP_KEYWORD));
    return is_plain ? sizeof XMP_KEYWORD : 0;
}

bool metadata_is_opaque(const struct picture_extra *extra)
{
    static const char raw[] = "Raw profile type "; /* ImageMagick's and GIMP's, in hexadecimal */
    if (start_of_xmp(extra) || is_photoshop(extra))
        return false;
    if (extra->marker)
        return extra->marker == EXIF_MARKER || extra->marker == PHOTOSHOP_MARKER;
    return HAS_SIGNATURE(extra, XMP_KEYWORD) ||
           (starts_with(extra->data, extra->size, raw, strlen(raw)) &&
            !HAS_SIGNATURE(extra, "Raw profile type icc") &&
            !HAS_SIGNATURE(extra, "Raw profile type icm"));
}

bool metadata_drop_previews(struct picture *picture, struct format_error *error)
{
    if ((picture->exif && !metadata_rewrite_exif(picture)) || !clean_photoshop(picture->extras))
        return FORMAT_FAIL(error, "there is no memory for the metadata");
    for (struct picture_extra **link = &picture->extras, *extra; (extra = *link);) {
        if (start_of_xmp(extra))
            clean_xmp(extra, start_of_xmp(extra));
        if (metadata_is_opaque(extra)) {
            *link = extra->next;
            free(extra);
        } else {
            link = &extra->next;
        }
    }
    return true;
}
