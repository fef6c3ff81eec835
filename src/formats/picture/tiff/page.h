/* One page of a TIFF: how its samples are arranged, its pixels, and its other tags. */
#ifndef FORMATS_PICTURE_TIFF_PAGE_H
#define FORMATS_PICTURE_TIFF_PAGE_H

#include "formats/picture/tiff/file.h"

/* A page is cut into blocks, which are tiles, or strips of its whole width. With separate planes,
 * each channel has blocks of its own. */
struct tiff_page {
    uint32_t width, height, block_width, block_height;
    uint16_t samples, bits, planes;
    uint16_t photometric, compression;
    bool is_tiled;
    enum npy_type type; /* the smallest that holds a sample */
};

/* A block, and the part of it that lies within the page. */
struct tiff_block {
    uint32_t number, x, y, width, height;
    uint16_t plane;
    size_t size; /* in bytes, once decoded */
};

size_t tiff_block_row_size(const struct tiff_page *page);
uint64_t tiff_block_count(const struct tiff_page *page);
struct tiff_block tiff_block_at(const struct tiff_page *page, uint32_t number);

/* Copies samples of whole bytes from a block to the page's interleaved pixels, or back. */
void tiff_block_scatter(const struct tiff_page *page, struct tiff_block block, const void *from,
                        void *pixels);
void tiff_block_gather(const struct tiff_page *page, struct tiff_block block, const void *pixels,
                       void *to);

/* Turns white-is-zero integers into black-is-zero ones, and back. Other pictures stay as they are.
 */
void tiff_invert(struct picture *picture);

/* Describes the current directory. It fails for a kind of picture that Kiln does not read. */
bool tiff_page_describe(struct tiff_file *file, struct tiff_page *page, struct format_error *error);

/* The bytes of all its blocks once they are decoded, and the fewest that a file needs for them. */
uint64_t tiff_page_size(const struct tiff_page *page);
uint64_t tiff_page_least_size(const struct tiff_page *page);

/* Decodes the current directory. Free the picture after a failure too. */
bool tiff_read_pixels(struct tiff_file *file, const struct tiff_page *page, struct picture *picture,
                      struct format_error *error);

/* The profile, resolution and orientation, and the tags that a TIFF passes on to another. */
bool tiff_read_tags(TIFF *tiff, struct picture *picture, struct format_error *error);
bool tiff_write_tags(TIFF *tiff, const struct picture *picture);

/* The number of pages that ImageJ's description declares, or 0 if `text` is no such thing. */
uint64_t tiff_imagej_pages(const char *text);

#endif
