/* Writes the pages of a TIFF, arranged as the input's were where that loses nothing. */
#include "formats/picture/tiff/page.h"

#include <stdlib.h>
#include <sys/param.h>

enum {
    STRIP_SIZE = 256 << 10,
    TILE_STEP = 16, /* the specification's */
    PAGE_OVERHEAD = 4096
};

struct tiff_writer {
    struct tiff_file file;
    struct picture_contents contents;
    bool must_compress;
};

struct tiff_writer *tiff_writer_open(int descriptor, struct picture_contents contents,
                                     struct format_error *error)
{
    struct tiff_writer *writer = calloc(1, sizeof *writer);
    if (writer)
        *writer = (struct tiff_writer){.file.source.descriptor = descriptor, .contents = contents};
    else
        format_explain(error, "there is no memory to write it");
    return writer;
}

static uint16_t choose_compression(const struct tiff_writer *writer, const struct picture *picture)
{
    switch (picture->tiff.compression) {
    case COMPRESSION_NONE:
        return writer->must_compress ? COMPRESSION_ADOBE_DEFLATE : COMPRESSION_NONE;
    case COMPRESSION_LZW:
    case COMPRESSION_PACKBITS:
    case COMPRESSION_LZMA:
    case COMPRESSION_ZSTD:
        return picture->tiff.compression;
    default:
        return COMPRESSION_ADOBE_DEFLATE;
    }
}

static struct tiff_page plan_page(const struct tiff_writer *writer, const struct picture *picture)
{
    const struct tiff_layout *layout = &picture->tiff;
    bool is_rgb = picture->channels > 2 && !layout->is_grey_with_data;
    struct tiff_page page = {
        .width = (uint32_t)picture->width,
        .height = (uint32_t)picture->height,
        .samples = (uint16_t)picture->channels,
        .bits = (uint16_t)(8 * npy_type_size(picture->type)),
        .planes = (uint16_t)(layout->has_planes ? picture->channels : 1),
        .photometric = is_rgb                  ? PHOTOMETRIC_RGB
                       : layout->is_white_zero ? PHOTOMETRIC_MINISWHITE
                                               : PHOTOMETRIC_MINISBLACK,
        .compression = choose_compression(writer, picture),
        .is_tiled =
            layout->tile_width && (layout->tile_width | layout->tile_height) % TILE_STEP == 0,
        .type = picture->type,
    };
    page.block_width = page.is_tiled ? layout->tile_width : page.width;
    size_t rows = MIN(MAX(STRIP_SIZE / tiff_block_row_size(&page), 1), page.height);
    page.block_height = page.is_tiled ? layout->tile_height : (uint32_t)rows;
    return page;
}

/* The first page decides what holds for the whole file. */
static bool start(struct tiff_writer *writer, const struct picture *picture,
                  struct format_error *error)
{
    /* ImageJ expects the pages of its uncompressed stacks to follow each other without a gap, but
     * libtiff puts a directory after each. */
    const struct picture_extra *description = picture_find_tag(picture, TIFFTAG_IMAGEDESCRIPTION);
    writer->must_compress = description && tiff_imagej_pages((const char *)description->data) > 1;

    struct tiff_page page = plan_page(writer, picture);
    double sample_size = (double)tiff_page_size(&page) / (double)picture_sample_count(picture);
    double growth = page.compression == COMPRESSION_LZW ? 1.5 : 1.02; /* of noise */
    double size = (double)writer->contents.samples * sample_size * growth +
                  (double)(writer->contents.pages * (PAGE_OVERHEAD + picture->profile_size));
    char mode[] = {'w', picture->tiff.is_big_endian ? 'b' : 'l',
                   picture->tiff.is_big || size > UINT32_MAX ? '8' : '\0', '\0'};
    return tiff_open(&writer->file, mode, error);
}

static bool write_arrangement(TIFF *tiff, const struct tiff_page *page)
{
    return libtiff.SetField(tiff, TIFFTAG_IMAGEWIDTH, page->width) &&
           libtiff.SetField(tiff, TIFFTAG_IMAGELENGTH, page->height) &&
           libtiff.SetField(tiff, TIFFTAG_PLANARCONFIG,
                            page->planes > 1 ? PLANARCONFIG_SEPARATE : PLANARCONFIG_CONTIG) &&
           (page->is_tiled ? libtiff.SetField(tiff, TIFFTAG_TILEWIDTH, page->block_width) &&
                                 libtiff.SetField(tiff, TIFFTAG_TILELENGTH, page->block_height)
                           : libtiff.SetField(tiff, TIFFTAG_ROWSPERSTRIP, page->block_height));
}

static bool write_meaning(TIFF *tiff, const struct tiff_page *page, enum picture_alpha alpha)
{
    static const uint16_t kinds[] = {[PICTURE_ALPHA_STRAIGHT] = EXTRASAMPLE_UNASSALPHA,
                                     [PICTURE_ALPHA_ASSOCIATED] = EXTRASAMPLE_ASSOCALPHA,
                                     [PICTURE_ALPHA_UNKNOWN] = EXTRASAMPLE_UNSPECIFIED};
    int extra_count = page->samples - (page->photometric == PHOTOMETRIC_RGB ? 3 : 1);
    uint16_t extras[3] = {extra_count == 1 ? kinds[alpha] : EXTRASAMPLE_UNSPECIFIED};
    bool is_float = npy_type_kind(page->type) == 'f';
    bool has_predictor = !is_float && page->compression != COMPRESSION_NONE &&
                         page->compression != COMPRESSION_PACKBITS;
    return libtiff.SetField(tiff, TIFFTAG_SAMPLESPERPIXEL, page->samples) &&
           libtiff.SetField(tiff, TIFFTAG_BITSPERSAMPLE, page->bits) &&
           (!is_float || libtiff.SetField(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_IEEEFP)) &&
           libtiff.SetField(tiff, TIFFTAG_PHOTOMETRIC, page->photometric) &&
           (!extra_count || libtiff.SetField(tiff, TIFFTAG_EXTRASAMPLES, extra_count, extras)) &&
           libtiff.SetField(tiff, TIFFTAG_COMPRESSION, page->compression) &&
           (!has_predictor || libtiff.SetField(tiff, TIFFTAG_PREDICTOR, PREDICTOR_HORIZONTAL));
}

static bool write_blocks(TIFF *tiff, const struct tiff_page *page, const void *pixels, void *buffer)
{
    for (uint32_t i = 0; i < tiff_block_count(page); i++) {
        struct tiff_block block = tiff_block_at(page, i);
        tiff_block_gather(page, block, pixels, buffer);
        if ((page->is_tiled ? libtiff.WriteEncodedTile
                            : libtiff.WriteEncodedStrip)(tiff, i, buffer, (tmsize_t)block.size) < 0)
            return false;
    }
    return true;
}

bool tiff_writer_add(struct tiff_writer *writer, struct picture *picture,
                     struct format_error *error)
{
    struct tiff_file *file = &writer->file;
    if (!file->tiff && !start(writer, picture, error))
        return false;
    struct tiff_page page = plan_page(writer, picture);
    void *buffer = malloc(page.block_height * tiff_block_row_size(&page));
    if (!buffer)
        return FORMAT_FAIL(error, "there is no memory to encode it");
    tiff_invert(picture);
    tiff_begin(file);
    bool is_written = write_meaning(file->tiff, &page, picture->alpha) &&
                      write_arrangement(file->tiff, &page) &&
                      tiff_write_tags(file->tiff, picture) &&
                      write_blocks(file->tiff, &page, picture->pixels, buffer) &&
                      libtiff.WriteDirectory(file->tiff) && !*file->failure.text;
    free(buffer);
    return is_written || TIFF_FAIL(file, error);
}

void tiff_writer_close(struct tiff_writer *writer)
{
    if (writer)
        tiff_close(&writer->file);
    free(writer);
}
