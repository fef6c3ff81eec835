/* Moves samples between a page's pixels and its strips or tiles. */
#include "formats/picture/tiff/page.h"

#include <string.h>
#include <sys/param.h>

static uint64_t blocks_across(const struct tiff_page *page)
{
    return howmany((uint64_t)page->width, page->block_width);
}

static uint64_t blocks_down(const struct tiff_page *page)
{
    return howmany((uint64_t)page->height, page->block_height);
}

size_t tiff_block_row_size(const struct tiff_page *page)
{
    return howmany((size_t)page->block_width * (page->samples / page->planes) * page->bits, 8);
}

uint64_t tiff_block_count(const struct tiff_page *page)
{
    return blocks_across(page) * blocks_down(page) * page->planes;
}

/* Tiles are padded to their full size, but the last strip is not. */
struct tiff_block tiff_block_at(const struct tiff_page *page, uint32_t number)
{
    uint64_t across = blocks_across(page), down = blocks_down(page);
    struct tiff_block block = {.number = number,
                               .x = (uint32_t)(number % across) * page->block_width,
                               .y = (uint32_t)(number / across % down) * page->block_height,
                               .plane = (uint16_t)(number / across / down)};
    block.width = MIN(page->block_width, page->width - block.x);
    block.height = MIN(page->block_height, page->height - block.y);
    block.size = tiff_block_row_size(page) * (page->is_tiled ? page->block_height : block.height);
    return block;
}

uint64_t tiff_page_size(const struct tiff_page *page)
{
    uint64_t rows = page->is_tiled ? blocks_down(page) * page->block_height : page->height;
    return tiff_block_row_size(page) * rows * blocks_across(page) * page->planes;
}

static void copy_samples(char *to, size_t to_step, const char *from, size_t from_step, size_t count,
                         size_t size)
{
    if (to_step == from_step)
        memcpy(to, from, count * to_step);
    else
        for (size_t i = 0; i < count; i++)
            memcpy(to + i * to_step, from + i * from_step, size);
}

/* Where a row of the block starts among the pixels, in bytes. */
static size_t place_of(const struct tiff_page *page, struct tiff_block block, size_t row)
{
    size_t pixel = (block.y + row) * page->width + block.x;
    return (pixel * page->samples + block.plane) * (page->bits / 8);
}

void tiff_block_scatter(const struct tiff_page *page, struct tiff_block block, const void *from,
                        void *pixels)
{
    size_t size = page->bits / 8, step = size * page->samples;
    for (size_t row = 0; row < block.height; row++)
        copy_samples((char *)pixels + place_of(page, block, row), step,
                     (const char *)from + row * tiff_block_row_size(page), step / page->planes,
                     block.width, size);
}

void tiff_block_gather(const struct tiff_page *page, struct tiff_block block, const void *pixels,
                       void *to)
{
    size_t size = page->bits / 8, step = size * page->samples;
    if (block.width < page->block_width || block.height < page->block_height)
        memset(to, 0, block.size);
    for (size_t row = 0; row < block.height; row++)
        copy_samples((char *)to + row * tiff_block_row_size(page), step / page->planes,
                     (const char *)pixels + place_of(page, block, row), step, block.width, size);
}

void tiff_invert(struct picture *picture)
{
    if (!picture->tiff.is_white_zero || !picture_has_levels(picture))
        return;
    size_t size = npy_type_size(picture->type);
    unsigned char *bytes = picture->pixels;
    for (size_t i = 0; i < picture_sample_count(picture); i += picture->channels)
        for (size_t byte = 0; byte < size; byte++)
            bytes[i * size + byte] ^= 0xff;
}
