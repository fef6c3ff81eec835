/* Fuzzes the TIFF reader. Whatever it reads must be written and read again with the same pixels. */
#include "harness/harness.h"

#include "base/file.h"
#include "formats/picture.h"

#include <stdlib.h>
#include <string.h>

/* Larger pictures are valid, and only slow. */
enum {
    MOST_SAMPLES = 1 << 18,
    MOST_PAGES = 8
};

static void add_seed(struct picture model, size_t pages)
{
    struct picture_writer writer = {.path = "seed.tif", .contents.pages = pages};
    struct format_error error;
    for (size_t page = 0; page < pages; page++) {
        static const char description[] = "ImageJ=1\nimages=1\n";
        struct picture picture = model;
        fuzz_require(picture_allocate(&picture, 0, 0, &error));
        memset(picture.pixels, 'k', picture_row_size(&picture));
        fuzz_require(picture.extras = picture_new_extra(description, sizeof description));
        picture.extras->tag = PICTURE_DESCRIPTION_TAG;
        picture.extras->tag_type = 2; /* text */
        fuzz_require(picture_write(&writer, &picture, &error));
        picture_free(&picture);
    }
    picture_writer_close(&writer);
    struct buffer file = {0};
    fuzz_require(!file_read("seed.tif", 1 << 20, &file));
    fuzz_add_seed(buffer_bytes(&file));
    buffer_free(&file);
}

/* The writer makes no palette: this is 4 x 2 pixels of 2 bits, whose data is the file's start. */
static void add_palette_seed(void)
{
    static const uint16_t file[] = {0x4949, 42, 8,   0,   7,   256, 3, 1, 0, 4,   0,   257, 3,
                                    1,      0,  2,   0,   258, 3,   1, 0, 2, 0,   262, 3,   1,
                                    0,      3,  0,   273, 3,   1,   0, 1, 0, 279, 3,   1,   0,
                                    2,      0,  320, 3,   12,  0,   8, 0, 0, 0};
    fuzz_add_seed((struct bytes){(const char *)file, sizeof file});
}

void fuzz_prepare(void)
{
    static const uint16_t compressions[] = {1, 5, 8, 1, 32773};
    static const enum npy_type types[] = {NPY_UINT8, NPY_UINT16, NPY_FLOAT32};
    for (uint32_t i = 0; i < 30; i++)
        add_seed((struct picture){.width = 17,
                                  .height = 3,
                                  .channels = 1 + i % 4,
                                  .type = types[i % 3],
                                  .source = PICTURE_TIFF,
                                  .orientation = i % 9,
                                  .density_x = 1000,
                                  .density_y = 2000,
                                  .tiff = {.compression = compressions[i % 5],
                                           .resolution_unit = 2,
                                           .tile_width = i % 7 < 2 ? 16 : 0,
                                           .tile_height = 16,
                                           .has_planes = i % 11 < 4,
                                           .is_big = i > 24,
                                           .is_big_endian = i % 13 < 3}},
                 1 + i / 20);
    add_palette_seed();
}

static void write_and_read_again(struct picture *picture)
{
    size_t size = picture->height * picture_row_size(picture);
    unsigned char *pixels = picture_copy_bytes(picture->pixels, size);
    struct picture_writer writer = {.path = "again.tif", .contents.pages = 1};
    struct picture_reader reader = {0};
    struct picture again;
    struct format_error error;
    picture_free_extras(picture); /* which could claim more pages */
    fuzz_require(pixels && picture_write(&writer, picture, &error));
    fuzz_require(picture_reader_open(&reader, writer.path, &error) &&
                 picture_read(&reader, &again, &error));
    fuzz_require(again.height * picture_row_size(&again) == size &&
                 memcmp(again.pixels, pixels, size) == 0);
    picture_free(&again);
    picture_reader_close(&reader);
    picture_writer_close(&writer);
    remove(writer.path);
    free(pixels);
}

void fuzz_one(struct bytes input)
{
    struct picture_reader reader = {0};
    struct picture picture;
    struct format_error error = {""};
    bool is_read = picture_reader_open_bytes(
        &reader, (struct input_file){(unsigned char *)input.data, input.size}, &error);
    bool is_small = reader.contents.samples <= MOST_SAMPLES && reader.contents.pages <= MOST_PAGES;
    for (size_t page = 0; is_read && reader.tiff && is_small && page < reader.contents.pages;
         page++) {
        is_read = picture_read(&reader, &picture, &error);
        fuzz_require(is_read ? picture.channels >= 1 && picture.channels <= 4 : !picture.pixels);
        if (is_read && (picture_has_levels(&picture) || picture.type == NPY_FLOAT32))
            write_and_read_again(&picture);
        picture_free(&picture);
    }
    fuzz_require(is_read || *error.text);
    picture_reader_close(&reader);
}
