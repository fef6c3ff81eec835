/* PNG and JPEG files, which the tests make with the codecs' own calls. */
#include "formats/one_page.h"
#include "formats/picture/orientation.h"
#include "support/support.h"

#include <jpeglib.h>
#include <png.h>
#include <stdlib.h>
#include <unistd.h>

enum {
    WIDTH = 24,
    HEIGHT = 16,
    PROFILE_SIZE = 400
};

#define EXIF(orientation)                                                                          \
    {                                                                                              \
        'E', 'x', 'i', 'f', 0, 0, 'M', 'M', 0, 42, 0, 0, 0, 8, 0, 1, 1, 0x12, 0, 3, 0, 0, 0, 1, 0, \
            orientation, 0, 0                                                                      \
    }

struct png_kind {
    int colour_type, depth, interlace;
    bool has_key; /* tRNS */
};

static struct picture load(const char *path)
{
    struct picture picture;
    struct format_error error;
    if (!picture_load(path, &picture, &error))
        fail_msg("%s: %s", path, error.text);
    return picture;
}

static void convert(const char *from, const char *to)
{
    struct picture picture = load(from);
    struct format_error error;
    assert_true(picture_save(to, &picture, 100, &error));
    picture_free(&picture);
}

static const char *refusal_of(const void *bytes, size_t size)
{
    struct picture picture;
    struct format_error error;
    assert_false(picture_parse((struct input_file){(void *)bytes, size}, &picture, &error));
    assert_null(picture.pixels);
    return text_of("%s", error.text);
}

static bool file_has(const char *path, const void *part, size_t part_size)
{
    size_t size;
    const char *bytes = read_bytes(path, &size);
    return memmem(bytes, size, part, part_size) != NULL;
}

/* With no tags, and noise after them so that it does not compress to less than libpng accepts. */
static unsigned char *make_profile(void)
{
    unsigned char *profile = scratch_keep(calloc(1, PROFILE_SIZE));
    png_save_uint_32(profile, PROFILE_SIZE);
    const char *const words[] = {"mntr", "RGB ", "XYZ ", [6] = "acsp"};
    for (size_t i = 0; i < 7; i++)
        if (words[i])
            memcpy(profile + 12 + 4 * i, words[i], 4);
    const png_uint_32 white[] = {0xf6d6, 0x10000, 0xd32d};
    for (size_t i = 0; i < 3; i++)
        png_save_uint_32(profile + 68 + 4 * i, white[i]);
    uint64_t seed = 1;
    for (size_t i = 132; i < PROFILE_SIZE; i++)
        profile[i] = (unsigned char)random_below(&seed, 256);
    return profile;
}

static unsigned sample_at(struct png_kind kind, size_t pixel, size_t channel)
{
    return (unsigned)(pixel * 1237 + channel * 77) % (1U << kind.depth);
}

static void add_metadata(png_structp png, png_infop info)
{
    png_set_iCCP(png, info, "test", 0, make_profile(), PROFILE_SIZE);
    png_set_gAMA_fixed(png, info, 50000);
    png_set_pHYs(png, info, 11811, 3937, PNG_RESOLUTION_METER);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "cICP", (png_byte[]){9, 16, 0, 1}, 4);
    png_write_chunk(png, (png_const_bytep) "eXIf", (png_byte[])EXIF(1) + 6, 22);
}

/* The colour key is that of the first pixel. Palette entry i is i, 255 - i, 7. */
static void make_png(const char *path, struct png_kind kind)
{
    FILE *stream = fopen(path, "wbe");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, WIDTH, HEIGHT, kind.depth, kind.colour_type, kind.interlace, 0, 0);
    png_color palette[256];
    for (int i = 0; i < 256; i++)
        palette[i] = (png_color){(png_byte)i, (png_byte)(255 - i), 7};
    if (kind.colour_type == PNG_COLOR_TYPE_PALETTE)
        png_set_PLTE(png, info, palette, 1 << kind.depth);
    if (kind.has_key)
        png_set_tRNS(png, info, (png_byte[]){0}, 1, &(png_color_16){.green = 77, .blue = 154});
    if (kind.colour_type & PNG_COLOR_MASK_COLOR)
        add_metadata(png, info);
    else
        png_write_info(png, info);
    png_set_packing(png);

    png_byte samples[HEIGHT * WIDTH * 8], *rows[HEIGHT], *at = samples;
    for (size_t pixel = 0; pixel < (size_t)WIDTH * HEIGHT; pixel++) {
        if (pixel % WIDTH == 0)
            rows[pixel / WIDTH] = at;
        for (size_t channel = 0; channel < png_get_channels(png, info); channel++) {
            if (kind.depth == 16)
                *at++ = (png_byte)(sample_at(kind, pixel, channel) >> 8);
            *at++ = (png_byte)sample_at(kind, pixel, channel);
        }
    }
    png_write_image(png, rows);
    png_write_end(png, NULL);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
}

static unsigned expected_at(struct png_kind kind, size_t pixel, size_t channel, size_t channels)
{
    unsigned top = kind.depth == 16 ? 65535 : 255, first = sample_at(kind, pixel, 0);
    if (kind.has_key && channel == channels - 1)
        return first ? top : 0;
    if (kind.colour_type == PNG_COLOR_TYPE_PALETTE)
        return (unsigned[]){first, 255 - first, 7}[channel];
    return sample_at(kind, pixel, channel) * (top / ((1U << kind.depth) - 1));
}

static void assert_png(const char *path, struct png_kind kind)
{
    struct picture picture = load(path);
    size_t channels = (size_t[]){1, 0, 3, 3, 2, 0, 4}[kind.colour_type] + kind.has_key;
    assert_int_equal(picture.channels, channels);
    assert_int_equal(picture.type, kind.depth == 16 ? NPY_UINT16 : NPY_UINT8);
    for (size_t i = 0; i < channels * WIDTH * HEIGHT; i++)
        assert_int_equal(kind.depth == 16 ? ((uint16_t *)picture.pixels)[i]
                                          : ((uint8_t *)picture.pixels)[i],
                         expected_at(kind, i / channels, i % channels, channels));
    picture_free(&picture);
}

static void png_of_every_kind_keeps_its_samples(void **state)
{
    (void)state;
    static const int types[][3] = {{0, 1, 16}, {2, 8, 16}, {3, 1, 8}, {4, 8, 16}, {6, 8, 16}};
    for (size_t i = 0; i < 5; i++)
        for (int depth = types[i][1]; depth <= types[i][2]; depth *= 2)
            for (int variant = 0; variant < (types[i][0] & PNG_COLOR_MASK_ALPHA ? 2 : 4);
                 variant++) {
                struct png_kind kind = {types[i][0], depth, variant % 2, variant >= 2};
                make_png("in.png", kind);
                assert_png("in.png", kind);
                convert("in.png", "out.PNG");
                assert_png("out.PNG", kind);
            }
}

static void assert_metadata(const char *path)
{
    struct picture picture = load(path);
    assert_int_equal(picture.profile_size, PROFILE_SIZE);
    assert_memory_equal(picture.profile, make_profile(), PROFILE_SIZE);
    assert_int_equal(picture.orientation, 1);
    assert_int_equal((int)picture.density_x, 11811);
    assert_int_equal((int)picture.density_y, 3937);
    picture_free(&picture);
}

static void colour_information_and_density_are_kept(void **state)
{
    (void)state;
    make_png("in.png", (struct png_kind){.colour_type = PNG_COLOR_TYPE_RGB, .depth = 8});
    convert("in.png", "out.png");
    assert_metadata("out.png");
    assert_true(file_has("out.png", "gAMA\0\0\xc3\x50", 8));
    assert_true(file_has("out.png", "cICP\x09\x10\0\x01", 8));
    convert("in.png", "out.jpeg");
    convert("out.jpeg", "back.png");
    assert_metadata("back.png");
}

/* Each sample is 200 in the stored picture's first block, and 100 elsewhere. */
static void make_jpeg(J_COLOR_SPACE space, bool is_progressive, unsigned char orientation)
{
    struct jpeg_error_mgr manager;
    struct jpeg_compress_struct codec = {.err = jpeg_std_error(&manager)};
    FILE *stream = fopen("in.jpg", "wbe");
    jpeg_create_compress(&codec);
    jpeg_stdio_dest(&codec, stream);
    codec.image_width = WIDTH;
    codec.image_height = HEIGHT;
    codec.input_components = space == JCS_CMYK ? 4 : space == JCS_RGB ? 3 : 1;
    codec.in_color_space = space;
    jpeg_set_defaults(&codec);
    if (is_progressive)
        jpeg_simple_progression(&codec);
    jpeg_start_compress(&codec, TRUE);
    jpeg_write_marker(&codec, JPEG_APP0 + 1, (JOCTET[])EXIF(orientation), 28);
    jpeg_write_marker(&codec, JPEG_COM, (const JOCTET *)"a comment", 9);
    for (size_t y = 0; y < HEIGHT; y++) {
        JSAMPLE row[4 * WIDTH];
        memset(row, 100, sizeof row);
        memset(row, y < 8 ? 200 : 100, 8 * (size_t)codec.input_components);
        jpeg_write_scanlines(&codec, (JSAMPROW[]){row}, 1);
    }
    jpeg_finish_compress(&codec);
    jpeg_destroy_compress(&codec);
    fclose(stream);
}

static void jpeg_of_every_kind_is_read(void **state)
{
    (void)state;
    for (size_t i = 0; i < 6; i++) {
        J_COLOR_SPACE space = (J_COLOR_SPACE[]){JCS_GRAYSCALE, JCS_RGB, JCS_CMYK}[i / 2];
        make_jpeg(space, i % 2, 1);
        struct picture picture = load("in.jpg");
        assert_int_equal(picture.channels, space == JCS_GRAYSCALE ? 1 : 3);
        assert_int_equal(*(uint8_t *)picture.pixels, space == JCS_CMYK ? 157 : 200);
        assert_int_equal(strstr(picture.remark.text, "CMYK") != NULL, space == JCS_CMYK);
        picture_free(&picture);
    }
}

static void picture_looks_the_same_in_every_orientation_and_format(void **state)
{
    (void)state;
    /* Where the first stored pixel is shown: 1 is added for the right, and 2 for the bottom. */
    static const size_t corners[] = {0, 0, 1, 3, 2, 0, 1, 3, 2};
    static const char *const paths[] = {"out.jpg", "out.png", "out.npy"};
    for (unsigned char orientation = 1; orientation <= 8; orientation++)
        for (size_t i = 0; i < 3; i++) {
            make_jpeg(JCS_GRAYSCALE, false, orientation);
            convert("in.jpg", paths[i]);
            struct picture picture = load(paths[i]);
            assert_int_equal(picture.orientation, ((unsigned[]){orientation, 1, 0})[i]);
            assert_int_equal(picture.width, orientation < 5 ? WIDTH : HEIGHT);
            size_t x = corners[orientation] % 2 * (picture.width - 1);
            size_t y = corners[orientation] / 2 * (picture.height - 1);
            assert_int_equal(((uint8_t *)picture.pixels)[y * picture.width + x], 200);
            picture_free(&picture);
        }
    assert_true(file_has("out.jpg", "a comment", 9));
}

static void file_cut_anywhere_is_refused(void **state)
{
    (void)state;
    make_png("in.png", (struct png_kind){.depth = 8, .interlace = 1});
    for (size_t i = 0, size; i < 3; i++) {
        make_jpeg(JCS_RGB, i % 2, 1);
        const char *bytes = read_bytes(i < 2 ? "in.jpg" : "in.png", &size);
        while (--size >= 4)
            assert_contains(refusal_of(bytes, size), "cut short");
    }
}

static void damage_gives_no_filler(void **state)
{
    (void)state;
    size_t size;
    make_png("in.png", (struct png_kind){.depth = 8, .has_key = true});
    char *bytes = read_bytes("in.png", &size);
    for (size_t i = 0; i < size; i++) {
        bytes[i] ^= 1;
        assert_true(*refusal_of(bytes, size));
        bytes[i] ^= 1;
    }
    make_jpeg(JCS_RGB, false, 1);
    bytes = read_bytes("in.jpg", &size);
    memmove(bytes + size - 12, bytes + size - 2, 2);
    assert_contains(refusal_of(bytes, size - 10), "premature end of data");
}

/* in.jpg with bytes before its end marker. */
static struct input_file padded_with(const char *padding, size_t count)
{
    size_t size;
    const char *bytes = read_bytes("in.jpg", &size);
    unsigned char *padded = scratch_keep(malloc(size + count));
    memcpy(mempcpy(mempcpy(padded, bytes, size - 2), padding, count), bytes + size - 2, 2);
    return (struct input_file){padded, size + count};
}

static void padding_before_the_end_marker_changes_nothing(void **state)
{
    (void)state;
    static const char paddings[][33] = {"", "UUUUUUUUUUUUUUUUUUUUUUUUUUUUUUUU",
                                        "written by a careless camera.\r\n"};
    for (size_t i = 0; i < 18; i++) {
        make_jpeg(JCS_RGB, i % 2, 1);
        struct picture clean = load("in.jpg"), picture;
        struct format_error error;
        if (!picture_parse(padded_with(paddings[i / 2 % 3], (size_t[]){1, 9, 32}[i / 6]), &picture,
                           &error))
            fail_msg("%s", error.text);
        assert_memory_equal(picture.pixels, clean.pixels, picture_sample_count(&clean));
        picture_free(&picture);
        picture_free(&clean);
    }
    struct input_file rest_of_a_scan = padded_with((const char *)make_profile() + 200, 32);
    assert_contains(refusal_of(rest_of_a_scan.bytes, rest_of_a_scan.size), "damaged");
}

static const char *refusal_of_png_header(png_uint_32 side)
{
    FILE *stream = fopen("huge.png", "wbe");
    png_structp png = png_create_write_struct(PNG_LIBPNG_VER_STRING, NULL, NULL, NULL);
    png_infop info = png_create_info_struct(png);
    png_init_io(png, stream);
    png_set_IHDR(png, info, side, side, 8, PNG_COLOR_TYPE_GRAY, 0, 0, 0);
    png_write_info(png, info);
    png_write_chunk(png, (png_const_bytep) "IDAT", (png_byte[]){0}, 1);
    png_destroy_write_struct(&png, &info);
    fclose(stream);
    size_t size;
    const char *bytes = read_bytes("huge.png", &size);
    return refusal_of(bytes, size);
}

static void huge_picture_is_refused_from_its_header(void **state)
{
    (void)state;
    assert_contains(refusal_of_png_header(32769), "more than the limit of 1073741824");
    assert_contains(refusal_of_png_header(32768), "cannot hold 32768 x 32768");
    size_t size;
    make_jpeg(JCS_RGB, true, 1);
    char *bytes = read_bytes("in.jpg", &size), *frame = memmem(bytes, size, "\xff\xc2", 2);
    memset(frame + 5, 0xf0, 4);
    assert_contains(refusal_of(bytes, size), "more than the limit");
    memset(frame + 5, 0x70, 4);
    assert_contains(refusal_of(bytes, size), "cannot hold");
}

static void failed_write_leaves_the_old_file_and_names_the_cause(void **state)
{
    (void)state;
    struct format_error error;
    struct picture wide = {70000, 1, 1, NPY_UINT8, .pixels = calloc(1, 70000)};
    write_text("out.jpg", "old");
    assert_false(picture_save("out.jpg", &wide, 90, &error));
    assert_contains(error.text, "65500");
    assert_string_equal(read_bytes("out.jpg", NULL), "old");
    assert_int_equal(symlink("/dev/full", "full.png"), 0);
    assert_false(picture_save("full.png", &wide, 90, &error));
    assert_contains(error.text, "No space");
    picture_free(&wide);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(png_of_every_kind_keeps_its_samples),
        SCRATCH_TEST(colour_information_and_density_are_kept),
        SCRATCH_TEST(jpeg_of_every_kind_is_read),
        SCRATCH_TEST(picture_looks_the_same_in_every_orientation_and_format),
        SCRATCH_TEST(file_cut_anywhere_is_refused),
        SCRATCH_TEST(damage_gives_no_filler),
        SCRATCH_TEST(padding_before_the_end_marker_changes_nothing),
        SCRATCH_TEST(huge_picture_is_refused_from_its_header),
        SCRATCH_TEST(failed_write_leaves_the_old_file_and_names_the_cause),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
