/* PNG through libpng, with no change to the samples but widening them to whole bytes. */
#include "formats/picture/codecs.h"
#include "formats/picture/metadata.h"

#include <math.h>
#include <png.h>
#include <stdlib.h>
#include <string.h>

enum {
    DENSEST_DEFLATE = 1032,
    LARGEST_CHUNK = 64 << 20,
    CHUNK_NAME_SIZE = 5
};

/* Taken as bytes, since libpng would reconcile the colour chunks with each other. */
static const png_byte copied_chunks[] =
    "gAMA\0cHRM\0sRGB\0cICP\0mDCV\0cLLI\0tEXt\0zTXt\0iTXt\0eXIf\0acTL";

struct png_reader {
    struct input_file file;
    size_t offset;
    struct picture *picture;
    struct format_error *error;
};

static void fail_reading(png_structp png, const char *message)
{
    const struct png_reader *reader = png_get_error_ptr(png);
    format_explain(reader->error, "the PNG is damaged: %s", message);
    png_longjmp(png, 1);
}

static void remark_on_reading(png_structp png, const char *message)
{
    const struct png_reader *reader = png_get_error_ptr(png);
    format_explain(&reader->picture->remark, "a part of the PNG is ignored: %s", message);
}

static void take_bytes(png_structp png, png_bytep to, size_t size)
{
    struct png_reader *reader = png_get_io_ptr(png);
    if (size > reader->file.size - reader->offset) {
        format_explain(reader->error, "the file is cut short");
        png_longjmp(png, 1);
    }
    memcpy(to, reader->file.bytes + reader->offset, size);
    reader->offset += size;
}

static void lift_limits(png_structp png)
{
    png_set_user_limits(png, PNG_UINT_31_MAX, PNG_UINT_31_MAX);
    png_set_chunk_malloc_max(png, LARGEST_CHUNK);
    png_set_option(png, PNG_SKIP_sRGB_CHECK_PROFILE, PNG_OPTION_ON);
    png_set_benign_errors(png, true);
}

static void use_host_order(png_structp png)
{
    if (__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__)
        png_set_swap(png);
}

static bool read_pixels(png_structp png, png_infop info, struct png_reader *reader)
{
    struct picture *picture = reader->picture;
    int colour_type = png_get_color_type(png, info);
    bool has_alpha = colour_type & PNG_COLOR_MASK_ALPHA || png_get_valid(png, info, PNG_INFO_tRNS);
    picture->width = png_get_image_width(png, info);
    picture->height = png_get_image_height(png, info);
    picture->channels = (colour_type & PNG_COLOR_MASK_COLOR ? 3U : 1U) + has_alpha;
    picture->type = png_get_bit_depth(png, info) == 16 ? NPY_UINT16 : NPY_UINT8;
    size_t least_size = png_get_rowbytes(png, info) * picture->height / DENSEST_DEFLATE;
    if (!picture_allocate(picture, reader->file.size, least_size, reader->error))
        return false;

    png_set_expand(png);
    use_host_order(png);
    int passes = png_set_interlace_handling(png);
    png_read_update_info(png, info);
    png_set_benign_errors(png, false); /* libpng counts a wrong checksum of the pixels as one */
    size_t row_size = picture_row_size(picture);
    for (int pass = 0; pass < passes; pass++)
        for (size_t y = 0; y < picture->height; y++)
            png_read_row(png, (png_bytep)picture->pixels + y * row_size, NULL);
    png_set_benign_errors(png, true);
    return true;
}

static bool keep_chunks(png_structp png, png_infop info, struct png_reader *reader)
{
    struct picture *picture = reader->picture;
    png_unknown_chunkp chunks;
    for (int i = png_get_unknown_chunks(png, info, &chunks); i-- > 0;) {
        const char *name = (const char *)chunks[i].name;
        if (strcmp(name, "acTL") == 0)
            return FORMAT_FAIL(reader->error, "it is an animated PNG, not a single picture");
        if (strcmp(name, "eXIf") == 0) {
            free(picture->exif);
            picture->exif = picture_copy_bytes(chunks[i].data, chunks[i].size);
            picture->exif_size = chunks[i].size;
            if (!picture->exif)
                return FORMAT_FAIL(reader->error, "there is no memory for the Exif data");
            continue;
        }
        struct picture_extra *extra = picture_new_extra(chunks[i].data, chunks[i].size);
        if (!extra)
            return FORMAT_FAIL(reader->error, "there is no memory for the chunk %s", name);
        memcpy(extra->chunk, name, CHUNK_NAME_SIZE);
        extra->next = picture->extras;
        picture->extras = extra;
    }
    return true;
}

static bool keep_profile_and_density(png_structp png, png_infop info, struct png_reader *reader)
{
    struct picture *picture = reader->picture;
    png_uint_32 x, y, size;
    int unit, compression;
    if (png_get_pHYs(png, info, &x, &y, &unit)) {
        picture->density_x = x;
        picture->density_y = y;
        picture->density_is_ratio = unit != PNG_RESOLUTION_METER;
    }
    png_charp name;
    png_bytep profile;
    if (!png_get_iCCP(png, info, &name, &compression, &profile, &size))
        return true;
    picture->profile = picture_copy_bytes(profile, size);
    picture->profile_size = size;
    return picture->profile || FORMAT_FAIL(reader->error, "there is no memory for the profile");
}

static bool decode(png_structp png, png_infop info, struct png_reader *reader)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_set_read_fn(png, reader, take_bytes);
    lift_limits(png);
    png_set_crc_action(png, PNG_CRC_ERROR_QUIT, PNG_CRC_ERROR_QUIT);
    png_set_keep_unknown_chunks(png, PNG_HANDLE_CHUNK_ALWAYS, copied_chunks,
                                sizeof copied_chunks / CHUNK_NAME_SIZE);
    png_read_info(png, info);
    if (!keep_profile_and_density(png, info, reader) || !read_pixels(png, info, reader))
        return false;
    png_read_end(png, info);
    return keep_chunks(png, info, reader) &&
           metadata_read_orientation(reader->picture, reader->error);
}

bool picture_read_png(struct input_file file, struct picture *picture, struct format_error *error)
{
    struct png_reader reader = {.file = file, .picture = picture, .error = error};
    png_structp png =
        png_create_read_struct(PNG_LIBPNG_VER_STRING, &reader, fail_reading, remark_on_reading);
    png_infop info = png_create_info_struct(png);
    bool is_read = info ? decode(png, info, &reader) : FORMAT_FAIL(error, "libpng cannot start");
    png_destroy_read_struct(&png, &info, NULL);
    return is_read;
}

static void fail_writing(png_structp png, const char *message)
{
    format_explain(png_get_error_ptr(png), "%s", message);
    png_longjmp(png, 1);
}

/* It is about a JPEG's profile that does not fit the pixels, which no viewer would use either. */
static void ignore_warning(png_structp png, const char *message)
{
    (void)png;
    (void)message;
}

static void write_header(png_structp png, png_infop info, const struct picture *picture)
{
    int colour_type = (picture->channels > 2 ? PNG_COLOR_MASK_COLOR : 0) |
                      (picture_has_alpha(picture) ? PNG_COLOR_MASK_ALPHA : 0);
    png_set_IHDR(png, info, (png_uint_32)picture->width, (png_uint_32)picture->height,
                 picture->type == NPY_UINT16 ? 16 : 8, colour_type, PNG_INTERLACE_NONE,
                 PNG_COMPRESSION_TYPE_DEFAULT, PNG_FILTER_TYPE_DEFAULT);
    if (picture->profile)
        png_set_iCCP(png, info, "ICC profile", PNG_COMPRESSION_TYPE_BASE, picture->profile,
                     (png_uint_32)picture->profile_size);
    if (fmin(picture->density_x, picture->density_y) >= 1 &&
        fmax(picture->density_x, picture->density_y) <= PNG_UINT_31_MAX)
        png_set_pHYs(png, info, (png_uint_32)lround(picture->density_x),
                     (png_uint_32)lround(picture->density_y),
                     picture->density_is_ratio ? PNG_RESOLUTION_UNKNOWN : PNG_RESOLUTION_METER);
    png_write_info(png, info);
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        png_write_chunk(png, (png_const_bytep)extra->chunk, extra->data, extra->size);
    if (picture->exif)
        png_write_chunk(png, (png_const_bytep) "eXIf", picture->exif, picture->exif_size);
}

static bool encode(png_structp png, png_infop info, FILE *stream, const struct picture *picture)
{
    if (setjmp(png_jmpbuf(png)))
        return false;
    png_init_io(png, stream);
    lift_limits(png);
    write_header(png, info, picture);
    use_host_order(png);
    for (size_t y = 0; y < picture->height; y++)
        png_write_row(png, (png_const_bytep)picture->pixels + y * picture_row_size(picture));
    png_write_end(png, NULL);
    return true;
}

bool picture_write_png(FILE *stream, struct picture *picture, struct format_error *error)
{
    if (!metadata_drop_previews(picture, error))
        return false;
    png_structp png =
        png_create_write_struct(PNG_LIBPNG_VER_STRING, error, fail_writing, ignore_warning);
    png_infop info = png_create_info_struct(png);
    bool is_written =
        info ? encode(png, info, stream, picture) : FORMAT_FAIL(error, "libpng cannot start");
    png_destroy_write_struct(&png, &info);
    return is_written;
}
