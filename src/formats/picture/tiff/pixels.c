/* Checks what kind of picture a page of a TIFF is, and decodes it to grey or RGB of whole bytes. */
#include "formats/picture/tiff/page.h"

#include <stdlib.h>
#include <sys/param.h>

/* A tile may be larger than its page, but not without bounds. */
#define LARGEST_OVERSIZED_TILE ((uint64_t)1 << 24)

static bool check_colours(const struct tiff_page *page, struct format_error *error)
{
    unsigned colours = 1;
    const char *name = NULL;
    switch (page->photometric) {
    case PHOTOMETRIC_MINISWHITE:
    case PHOTOMETRIC_MINISBLACK:
    case PHOTOMETRIC_PALETTE:
        break;
    case PHOTOMETRIC_RGB:
        colours = 3;
        break;
    case PHOTOMETRIC_YCBCR:
        colours = 3;
        if (page->compression != COMPRESSION_JPEG || page->planes > 1 || page->samples != 3)
            name = "YCbCr outside JPEG compression";
        break;
    case PHOTOMETRIC_SEPARATED:
        name = "CMYK";
        break;
    case PHOTOMETRIC_CIELAB:
    case PHOTOMETRIC_ICCLAB:
    case PHOTOMETRIC_ITULAB:
        name = "Lab";
        break;
    default:
        return FORMAT_FAIL(error, "its colours are of the rare kind %u; save it as RGB or grey",
                           page->photometric);
    }
    if (name)
        return FORMAT_FAIL(error, "its colours are %s; save it as RGB or grey", name);
    unsigned most = page->photometric == PHOTOMETRIC_PALETTE ? 2 : 4;
    if (page->samples < colours || page->samples > most)
        return FORMAT_FAIL(error, "it has %u channels, but only %u to %u can be filtered",
                           page->samples, colours, most);
    return true;
}

static bool find_type(struct tiff_page *page, uint16_t format, struct format_error *error)
{
    bool is_unsigned = format == SAMPLEFORMAT_UINT || format == SAMPLEFORMAT_VOID;
    char kind = (char)(is_unsigned                     ? 'u'
                       : format == SAMPLEFORMAT_INT    ? 'i'
                       : format == SAMPLEFORMAT_IEEEFP ? 'f'
                                                       : 'c');
    size_t bits = is_unsigned && page->bits < 16 ? roundup(page->bits, 8U) : page->bits;
    bool fits_palette = page->photometric != PHOTOMETRIC_PALETTE || (is_unsigned && bits <= 16);
    for (enum npy_type type = 0; fits_palette && type < NPY_TYPE_COUNT; type++)
        if (npy_type_kind(type) == kind && 8 * npy_type_size(type) == bits) {
            page->type = type;
            return true;
        }
    return FORMAT_FAIL(error, "its samples are %u-bit %s, which cannot be filtered", page->bits,
                       kind == 'f'   ? "floats"
                       : kind == 'c' ? "complex numbers"
                                     : "integers");
}

static bool check_compression(uint16_t compression, struct format_error *error)
{
    if (compression == COMPRESSION_OJPEG)
        return FORMAT_FAIL(error, "its compression is the obsolete form of JPEG; save it again");
    if (libtiff.IsCODECConfigured(compression))
        return true;
    const TIFFCodec *codec = libtiff.FindCODEC(compression);
    return FORMAT_FAIL(error, "libtiff cannot decode its compression, which is %s (%u)",
                       codec ? codec->name : "unknown", compression);
}

static bool check_sizes(const struct tiff_page *page, struct format_error *error)
{
    if (!picture_check_size(&(struct picture){.width = page->width, .height = page->height}, error))
        return false;
    uint64_t block = (uint64_t)page->block_width * page->block_height;
    if (!block || block > MAX(LARGEST_OVERSIZED_TILE, 4 * (uint64_t)page->width * page->height))
        return FORMAT_FAIL(error,
                           "the TIFF is damaged: blocks of %u x %u do not suit %u x %u pixels",
                           page->block_width, page->block_height, page->width, page->height);
    return true;
}

bool tiff_page_describe(struct tiff_file *file, struct tiff_page *page, struct format_error *error)
{
    TIFF *tiff = file->tiff;
    *page = (struct tiff_page){
        .width = tiff_long(tiff, TIFFTAG_IMAGEWIDTH, 0),
        .height = tiff_long(tiff, TIFFTAG_IMAGELENGTH, 0),
        .samples = tiff_short(tiff, TIFFTAG_SAMPLESPERPIXEL, 1),
        .bits = tiff_short(tiff, TIFFTAG_BITSPERSAMPLE, 1),
        .compression = tiff_short(tiff, TIFFTAG_COMPRESSION, COMPRESSION_NONE),
        .is_tiled = libtiff.IsTiled(tiff),
    };
    page->photometric = tiff_short(tiff, TIFFTAG_PHOTOMETRIC,
                                   page->samples < 3 ? PHOTOMETRIC_MINISBLACK : PHOTOMETRIC_RGB);
    bool is_planar = tiff_short(tiff, TIFFTAG_PLANARCONFIG, 0) == PLANARCONFIG_SEPARATE;
    page->planes = is_planar ? page->samples : 1;
    page->block_width = page->is_tiled ? tiff_long(tiff, TIFFTAG_TILEWIDTH, 0) : page->width;
    uint32_t rows = tiff_long(tiff, page->is_tiled ? TIFFTAG_TILELENGTH : TIFFTAG_ROWSPERSTRIP, 0);
    page->block_height = page->is_tiled ? rows : MIN(rows, page->height);
    uint32_t depth = tiff_long(tiff, TIFFTAG_IMAGEDEPTH, 1);
    if (depth > 1 || tiff_long(tiff, TIFFTAG_TILEDEPTH, 1) > 1)
        return FORMAT_FAIL(error, "it is a volume of depth %u; save it as a stack of pages", depth);
    return check_compression(page->compression, error) && check_colours(page, error) &&
           find_type(page, tiff_short(tiff, TIFFTAG_SAMPLEFORMAT, SAMPLEFORMAT_UINT), error) &&
           check_sizes(page, error);
}

uint64_t tiff_page_least_size(const struct tiff_page *page)
{
    switch (page->compression) {
    case COMPRESSION_NONE:
        return tiff_page_size(page);
    case COMPRESSION_PACKBITS:
        return tiff_page_size(page) / 64;
    case COMPRESSION_ADOBE_DEFLATE:
    case COMPRESSION_DEFLATE:
    case COMPRESSION_LZW:
    case COMPRESSION_JPEG:
        return tiff_page_size(page) / 4096; /* the longest string of LZW, the densest of these */
    default:
        return tiff_page_size(page) / 65536; /* twice what Zstandard reaches */
    }
}

static void store(void *pixels, enum npy_type type, size_t index, uint32_t value)
{
    if (type == NPY_UINT8)
        ((uint8_t *)pixels)[index] = (uint8_t)value;
    else
        ((uint16_t *)pixels)[index] = (uint16_t)value;
}

static uint32_t fetch(const void *pixels, enum npy_type type, size_t index)
{
    return type == NPY_UINT8 ? ((const uint8_t *)pixels)[index] : ((const uint16_t *)pixels)[index];
}

/* Scales a sample of `bits` bits to the whole range of `type`. */
static uint32_t widen(uint32_t value, unsigned bits, enum npy_type type)
{
    uint32_t top = (1U << bits) - 1;
    return (value * (type == NPY_UINT8 ? UINT8_MAX : UINT16_MAX) + top / 2) / top;
}

/* tiff_block_scatter() for samples that are not whole bytes. They are packed from the top bit down.
 */
static void unpack(const struct tiff_page *page, struct tiff_block block, const uint8_t *from,
                   void *pixels)
{
    size_t count = (size_t)block.width * (page->samples / page->planes);
    for (size_t row = 0; row < block.height; row++) {
        const uint8_t *next = from + row * tiff_block_row_size(page);
        size_t first = ((block.y + row) * page->width + block.x) * page->samples + block.plane;
        uint32_t waiting = 0, waiting_bits = 0;
        for (size_t i = 0; i < count; i++) {
            for (; waiting_bits < page->bits; waiting_bits += 8)
                waiting = (waiting & 0xffff) << 8 | *next++;
            waiting_bits -= page->bits;
            uint32_t value = waiting >> waiting_bits & ((1U << page->bits) - 1);
            if (page->photometric != PHOTOMETRIC_PALETTE)
                value = widen(value, page->bits, page->type);
            store(pixels, page->type, first + i * page->planes, value);
        }
    }
}

static bool read_blocks(struct tiff_file *file, const struct tiff_page *page, void *pixels,
                        struct format_error *error)
{
    void *buffer = calloc(page->block_height, tiff_block_row_size(page));
    if (!buffer)
        return FORMAT_FAIL(error, "there is no memory to decode it");
    tiff_begin(file);
    file->is_decoding = true;
    bool is_read = page->photometric != PHOTOMETRIC_YCBCR ||
                   libtiff.SetField(file->tiff, TIFFTAG_JPEGCOLORMODE, JPEGCOLORMODE_RGB);
    for (uint32_t i = 0; is_read && i < tiff_block_count(page); i++) {
        struct tiff_block block = tiff_block_at(page, i);
        tmsize_t size = (page->is_tiled ? libtiff.ReadEncodedTile : libtiff.ReadEncodedStrip)(
            file->tiff, i, buffer, (tmsize_t)block.size);
        is_read = size == (tmsize_t)block.size && !*file->failure.text;
        if (is_read && page->bits % 8)
            unpack(page, block, buffer, pixels);
        else if (is_read)
            tiff_block_scatter(page, block, buffer, pixels);
    }
    file->is_decoding = false;
    free(buffer);
    return is_read || TIFF_FAIL(file, error);
}

struct tiff_palette {
    uint16_t *entries[3];
    bool is_grey;
    unsigned shift; /* to the right, which makes an entry a sample */
};

/* Entries have 16 bits. Programs store an 8-bit colour in the top byte, in both, or, against the
 * specification, in the bottom one. */
static bool read_palette(TIFF *tiff, const struct tiff_page *page, struct tiff_palette *palette,
                         struct picture *picture)
{
    uint16_t **entries = palette->entries;
    libtiff.GetField(tiff, TIFFTAG_COLORMAP, &entries[0], &entries[1], &entries[2]);
    if (!entries[0] || !entries[1] || !entries[2])
        return false;
    bool is_grey = !picture->profile, is_low = true, is_high = true;
    for (size_t i = 0; i < (size_t)1 << page->bits; i++)
        for (size_t colour = 0; colour < 3; colour++) {
            uint16_t entry = entries[colour][i];
            is_grey &= entry == entries[0][i];
            is_low &= entry <= UINT8_MAX;
            is_high &= entry % 256 == 0 || entry % 257 == 0;
        }
    bool is_narrow = page->type == NPY_UINT8 && (is_low || is_high);
    palette->is_grey = is_grey;
    palette->shift = is_narrow && !is_low ? 8 : 0;
    picture->type = is_narrow ? NPY_UINT8 : NPY_UINT16;
    picture->channels = page->samples + (is_grey ? 0U : 2U);
    return true;
}

/* In place, and so from the end, since pixels grow. */
static void apply_palette(const struct tiff_page *page, const struct tiff_palette *palette,
                          struct picture *picture)
{
    size_t colours = palette->is_grey ? 1 : 3;
    for (size_t i = picture->width * picture->height; i-- > 0;) {
        uint32_t index = fetch(picture->pixels, page->type, i * page->samples);
        if (page->samples > 1)
            store(picture->pixels, picture->type, i * picture->channels + colours,
                  widen(fetch(picture->pixels, page->type, 2 * i + 1), page->bits, picture->type));
        for (size_t colour = 0; colour < colours; colour++)
            store(picture->pixels, picture->type, i * picture->channels + colour,
                  (uint32_t)palette->entries[colour][index] >> palette->shift);
    }
}

/* OpenCV writes alpha without declaring it. */
static enum picture_alpha find_alpha(const struct tiff_file *file, const struct picture *picture)
{
    uint16_t count = 0, *kinds = NULL;
    libtiff.GetField(file->tiff, TIFFTAG_EXTRASAMPLES, &count, &kinds);
    if (!picture_has_alpha(picture) || picture->tiff.is_grey_with_data)
        return PICTURE_ALPHA_UNKNOWN;
    if (!count || file->lacks_alpha_tag || kinds[0] == EXTRASAMPLE_UNASSALPHA)
        return PICTURE_ALPHA_STRAIGHT;
    return kinds[0] == EXTRASAMPLE_ASSOCALPHA ? PICTURE_ALPHA_ASSOCIATED : PICTURE_ALPHA_UNKNOWN;
}

bool tiff_read_pixels(struct tiff_file *file, const struct tiff_page *page, struct picture *picture,
                      struct format_error *error)
{
    picture->width = page->width;
    picture->height = page->height;
    picture->channels = page->samples;
    picture->type = page->type;
    bool has_palette = page->photometric == PHOTOMETRIC_PALETTE;
    struct tiff_palette palette = {0};
    if (has_palette && !read_palette(file->tiff, page, &palette, picture))
        return FORMAT_FAIL(error, "the TIFF is damaged: its palette is missing");
    if (!picture_allocate(picture, 0, 0, error) || !read_blocks(file, page, picture->pixels, error))
        return false;
    if (has_palette)
        apply_palette(page, &palette, picture);
    else if (page->bits > 8 && page->bits < 16)
        format_remark(&picture->remark, "its %u bits are scaled to 16", page->bits);

    picture->tiff = (struct tiff_layout){
        .type = page->type,
        .compression = page->compression,
        .tile_width = page->is_tiled ? page->block_width : 0,
        .tile_height = page->is_tiled ? page->block_height : 0,
        .has_planes = page->planes > 1,
        .had_palette = has_palette,
        .had_odd_bits = page->bits % 8 != 0,
        .is_white_zero = page->photometric == PHOTOMETRIC_MINISWHITE,
        .is_grey_with_data = page->photometric <= PHOTOMETRIC_MINISBLACK && page->samples > 2,
        .is_big = libtiff.IsBigTIFF(file->tiff),
        .is_big_endian = libtiff.IsBigEndian(file->tiff),
        .resolution_unit = tiff_short(file->tiff, TIFFTAG_RESOLUTIONUNIT, RESUNIT_INCH),
    };
    picture->alpha = find_alpha(file, picture);
    tiff_invert(picture);
    return true;
}
