/* No preview of the original reaches a saved picture, and the metadata around it does. Each
 * preview here has the word SHARP in it, and each thing to keep has KEEP. */
#include "formats/one_page.h"
#include "formats/picture/metadata.h"
#include "support/support.h"

#include <libexif/exif-data.h>
#include <stdlib.h>

#define ENCODED                                                                                    \
    "/9j/4AAQSkZJRgABAgEASABIAAD/7QAsUGhvdG9zaG9wIDMuMAA4QklNA+0AAAAAABAASAAA&#xA;SHARP/AAAQ=="

static struct picture new_picture(enum picture_format source)
{
    return (struct picture){8, 8, 1, NPY_UINT8, .pixels = calloc(8, 8), .source = source};
}

/* `literal` has no NUL at its end. */
#define ADD(picture, marker, chunk, literal)                                                       \
    add((picture), (marker), (chunk), picture_new_extra((literal), sizeof(literal) - 1))

static void add(struct picture *picture, int marker, const char *chunk, struct picture_extra *extra)
{
    extra->marker = marker;
    snprintf(extra->chunk, sizeof extra->chunk, "%s", chunk);
    struct picture_extra **end = &picture->extras;
    while (*end)
        end = &(*end)->next;
    *end = extra;
}

static size_t count_in(const char *path, const char *word)
{
    size_t size, count = 0;
    const char *bytes = read_bytes(path, &size), *end = bytes + size;
    while ((bytes = memmem(bytes, (size_t)(end - bytes), word, strlen(word))))
        bytes++, count++;
    return count;
}

/* Returns the file as it reads back. */
static struct picture save(struct picture *picture, const char *path, size_t kept)
{
    struct format_error error;
    assert_true(picture_save(path, picture, 90, &error));
    picture_free(picture);
    assert_int_equal(count_in(path, "SHARP"), 0);
    assert_int_equal(count_in(path, "KEEP"), kept);
    assert_true(picture_load(path, picture, &error));
    return *picture;
}

static void add_entry(ExifContent *directory, unsigned tag, ExifFormat format, const char *text)
{
    ExifEntry *entry = exif_entry_new();
    entry->tag = (ExifTag)tag;
    entry->format = format;
    entry->components = entry->size = (unsigned)strlen(text) + 1;
    entry->data = (unsigned char *)strdup(text);
    exif_content_add_entry(directory, entry);
    exif_entry_unref(entry);
}

static void give_exif(struct picture *picture)
{
    ExifData *data = exif_data_new();
    add_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_ARTIST, EXIF_FORMAT_ASCII, "KEEP");
    add_entry(data->ifd[EXIF_IFD_GPS], EXIF_TAG_GPS_MAP_DATUM, EXIF_FORMAT_ASCII, "KEEP");
    add_entry(data->ifd[EXIF_IFD_EXIF], 0xfde8, EXIF_FORMAT_ASCII, "KEEP");
    add_entry(data->ifd[EXIF_IFD_EXIF], 0xfde9, EXIF_FORMAT_UNDEFINED, ENCODED);
    add_entry(data->ifd[EXIF_IFD_EXIF], EXIF_TAG_MAKER_NOTE, EXIF_FORMAT_UNDEFINED, "SHARP");
    add_entry(data->ifd[EXIF_IFD_0], EXIF_TAG_XML_PACKET, EXIF_FORMAT_BYTE, "SHARP");
    data->data = (unsigned char *)strdup("\xff\xd8SHARP\xff\xd9");
    data->size = 9;
    unsigned char *segment;
    unsigned size;
    exif_data_save_data(data, &segment, &size);
    exif_data_unref(data);

    static const char stray[] = "SHARP"; /* no entry points to it */
    size -= (unsigned)sizeof EXIF_SIGNATURE;
    picture->exif_size = size + sizeof stray;
    picture->exif = malloc(picture->exif_size);
    memcpy(mempcpy(picture->exif, segment + sizeof EXIF_SIGNATURE, size), stray, sizeof stray);
    free(segment);
}

static void exif_loses_its_thumbnail_in_every_conversion(void **state)
{
    (void)state;
    for (size_t i = 0; i < 4; i++) {
        struct picture picture = new_picture(i % 2 ? PICTURE_PNG : PICTURE_JPEG);
        give_exif(&picture);
        save(&picture, i / 2 ? "out.png" : "out.jpg", 3);
        picture_free(&picture);
    }
}

#define XMP(thumbnails, attribute, cdata)                                                          \
    "<d a='KEEP' G:Data=\"" attribute "\">" thumbnails "<c>KEEP it</c><i><![CDATA[" cdata          \
    "]]></i></d>"
#define FULL_XMP XMP("<xap:Thumbnails><g:image>SHARP</g:image></xap:Thumbnails>", ENCODED, ENCODED)

static void assert_ends_with_clean_xmp(struct picture picture)
{
    static const char clean[] = XMP("", "", "");
    const struct picture_extra *extra = picture.extras;
    assert_true(extra && !extra->next && extra->size > strlen(clean));
    assert_memory_equal(extra->data + extra->size - strlen(clean), clean, strlen(clean));
    picture_free(&picture);
}

static void xmp_loses_its_pictures_however_they_are_written(void **state)
{
    (void)state;
    struct picture picture = new_picture(PICTURE_JPEG);
    ADD(&picture, EXIF_MARKER, "", XMP_SIGNATURE "\0" FULL_XMP);
    assert_string_equal(picture_losses(&picture, PICTURE_JPEG).text, "");
    ADD(&picture, EXIF_MARKER, "", "http://ns.adobe.com/xmp/extension/\0SHARP");
    ADD(&picture, EXIF_MARKER, "", EXIF_SIGNATURE "\0SHARP");
    assert_contains(picture_losses(&picture, PICTURE_JPEG).text, "preview");
    assert_ends_with_clean_xmp(save(&picture, "out.jpg", 2));

    picture = new_picture(PICTURE_PNG);
    ADD(&picture, 0, "iTXt", "XML:com.adobe.xmp\0\0\0\0\0" FULL_XMP);
    ADD(&picture, 0, "iTXt", "XML:com.adobe.xmp\0\1\0\0\0SHARP");
    ADD(&picture, 0, "zTXt", "Raw profile type exif\0\0SHARP");
    assert_ends_with_clean_xmp(save(&picture, "out.png", 2));

    picture = new_picture(PICTURE_JPEG);
    ADD(&picture, EXIF_MARKER, "",
        XMP_SIGNATURE "\0" XMP("", "data:image/jpeg;base64," ENCODED, ""));
    assert_ends_with_clean_xmp(save(&picture, "out.jpg", 2));
}

static void photoshop_s_resources_lose_their_thumbnails_across_segments(void **state)
{
    (void)state;
    struct picture picture = new_picture(PICTURE_JPEG);
    ADD(&picture, PHOTOSHOP_MARKER, "",
        PHOTOSHOP_SIGNATURE "\0"
                            "8BIM\4\11\0\0\0\0\0\5SHARP\0"
                            "8BIM\4\4\2ab\0\0\0\0\23\x1c\2\xca\0\5SHARP\x1c\2\x78\0\4KEEP\0"
                            "8BIM\4\14\0\0\0\0\0\6S");
    ADD(&picture, PHOTOSHOP_MARKER, "",
        PHOTOSHOP_SIGNATURE "\0SHARP"
                            "8BIM\7\xd0\0\0\0\0\0\4KEEP");
    static const char clean[] = PHOTOSHOP_SIGNATURE "\0"
                                                    "8BIM\4\4\2ab\0\0\0\0\11\x1c\2\x78\0\4KEEP\0"
                                                    "8BIM\7\xd0\0\0\0\0\0\4KEEP";
    save(&picture, "out.jpg", 2);
    assert_true(picture.extras && !picture.extras->next);
    assert_int_equal(picture.extras->size, sizeof clean - 1);
    assert_memory_equal(picture.extras->data, clean, sizeof clean - 1);
    picture_free(&picture);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(exif_loses_its_thumbnail_in_every_conversion),
        SCRATCH_TEST(xmp_loses_its_pictures_however_they_are_written),
        SCRATCH_TEST(photoshop_s_resources_lose_their_thumbnails_across_segments),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
