/* JPEG through libjpeg-turbo, whose warnings about damage become errors. */
#include "formats/picture/codecs.h"
#include "formats/picture/metadata.h"

#include <jpeglib.h>

#include <jerror.h>
#include <math.h>
#include <setjmp.h>
#include <stdlib.h>
#include <string.h>

enum {
    PROFILE_MARKER = JPEG_APP0 + 2,
    PIXELS_A_BYTE = 8 * DCTSIZE2, /* a block takes at least one bit of Huffman code */
    MOST_SCANS = 500,             /* each costs a pass over the picture, and encoders make ten */
    FULL_COLOUR_QUALITY = 90
};

static const double metres_of_unit[] = {1, 0.0254, 0.01}; /* none, inch, centimetre */

struct failure {
    struct jpeg_error_mgr manager;
    jmp_buf jump;
    struct format_error *error;
    bool is_in_header;
    const unsigned char *file; /* that is being read */
};

static void fail(j_common_ptr codec)
{
    struct failure *failure = (struct failure *)codec->err;
    char message[JMSG_LENGTH_MAX];
    failure->manager.format_message(codec, message);
    if (failure->manager.msg_code == JWRN_JPEG_EOF)
        format_explain(failure->error, "the file is cut short");
    else
        format_explain(failure->error, "%s%s",
                       codec->is_decompressor ? "the JPEG is damaged or of a rare kind: " : "",
                       message);
    longjmp(failure->jump, 1);
}

/* Whether the bytes that were skipped before a marker are padding: one value repeated, or text.
 * Other bytes are most likely the rest of a scan that was damaged, and so ended too early. */
static bool skipped_only_padding(j_decompress_ptr codec)
{
    const struct failure *failure = (struct failure *)codec->err;
    const unsigned char *at = codec->src->next_input_byte; /* the marker */
    size_t count = (unsigned)failure->manager.msg_parm.i[0];
    bool is_repeated = true, is_text = true;
    for (size_t i = 1; i <= count && i <= (size_t)(at - failure->file); i++) {
        unsigned char byte = *(at - i);
        is_repeated &= byte == at[-1] || byte == 0 || byte == 0xff;
        is_text &= byte < 0x7f && (byte >= ' ' || byte == 0 || byte == '\n' || byte == '\r');
    }
    return is_repeated || is_text;
}

/* After most warnings the library would go on with made-up pixels. */
static void handle_message(j_common_ptr codec, int level)
{
    const struct failure *failure = (struct failure *)codec->err;
    int code = failure->manager.msg_code;
    bool is_harmless = code == JWRN_JFIF_MAJOR || code == JWRN_NOT_SEQUENTIAL ||
                       code == JWRN_BOGUS_ICC ||
                       (code == JWRN_EXTRANEOUS_DATA &&
                        (failure->is_in_header || skipped_only_padding((j_decompress_ptr)codec)));
    if (level < 0 && !is_harmless)
        fail(codec);
}

static void limit_scans(j_common_ptr codec)
{
    struct failure *failure = (struct failure *)codec->err;
    if (((j_decompress_ptr)codec)->input_scan_number > MOST_SCANS) {
        format_explain(failure->error, "the JPEG has more than %d scans", MOST_SCANS);
        longjmp(failure->jump, 1);
    }
}

static struct jpeg_error_mgr *catch_failures(struct failure *failure)
{
    jpeg_std_error(&failure->manager);
    failure->manager.error_exit = fail;
    failure->manager.emit_message = handle_message;
    return &failure->manager;
}

static bool keep_segments(j_decompress_ptr codec, struct picture *picture)
{
    struct picture_extra **end = &picture->extras;
    for (jpeg_saved_marker_ptr segment = codec->marker_list; segment; segment = segment->next) {
        if (segment->marker == EXIF_MARKER && !picture->exif &&
            segment->data_length > sizeof EXIF_SIGNATURE &&
            memcmp(segment->data, EXIF_SIGNATURE, sizeof EXIF_SIGNATURE) == 0) {
            picture->exif_size = segment->data_length - sizeof EXIF_SIGNATURE;
            picture->exif =
                picture_copy_bytes(segment->data + sizeof EXIF_SIGNATURE, picture->exif_size);
            if (!picture->exif)
                return false;
        } else if (segment->marker != PROFILE_MARKER) {
            *end = picture_new_extra(segment->data, segment->data_length);
            if (!*end)
                return false;
            (*end)->marker = segment->marker;
            end = &(*end)->next;
        }
    }
    return true;
}

static void keep_profile_and_density(j_decompress_ptr codec, struct picture *picture)
{
    unsigned size;
    if (codec->out_color_space == JCS_CMYK)
        format_remark(&picture->remark, "CMYK becomes RGB without a colour profile, so the "
                                        "colours are approximate");
    else if (jpeg_read_icc_profile(codec, &picture->profile, &size))
        picture->profile_size = size;
    picture->density_is_ratio = codec->density_unit == 0;
    if (codec->density_unit > 2 ||
        (picture->density_is_ratio && codec->X_density == codec->Y_density))
        return;
    picture->density_x = codec->X_density / metres_of_unit[codec->density_unit];
    picture->density_y = codec->Y_density / metres_of_unit[codec->density_unit];
}

/* Files hold the inks inverted, as Adobe's programs write them: 255 is none. */
static void convert_inks(const JSAMPLE *inks, JSAMPLE *rgb, size_t width)
{
    for (size_t x = 0; x < width; x++)
        for (size_t channel = 0; channel < 3; channel++)
            rgb[3 * x + channel] = (JSAMPLE)((inks[4 * x + channel] * inks[4 * x + 3] + 127) / 255);
}

static void read_rows(j_decompress_ptr codec, struct picture *picture)
{
    JSAMPARRAY inks = NULL;
    if (codec->out_color_space == JCS_CMYK)
        inks =
            codec->mem->alloc_sarray((j_common_ptr)codec, JPOOL_IMAGE, 4 * codec->image_width, 1);
    jpeg_start_decompress(codec);
    for (size_t y = 0; y < picture->height; y++) {
        JSAMPROW row = (JSAMPROW)picture->pixels + y * picture_row_size(picture);
        jpeg_read_scanlines(codec, inks ? inks : &row, 1);
        if (inks)
            convert_inks(*inks, row, picture->width);
    }
    jpeg_finish_decompress(codec);
}

static void read_header(j_decompress_ptr codec, struct input_file file)
{
    static const int saved[] = {EXIF_MARKER, PROFILE_MARKER, PHOTOSHOP_MARKER, JPEG_COM};
    jpeg_create_decompress(codec);
    jpeg_mem_src(codec, file.bytes, file.size);
    for (size_t i = 0; i < sizeof saved / sizeof *saved; i++)
        jpeg_save_markers(codec, saved[i], 0xffff);
    jpeg_read_header(codec, TRUE);
}

static bool decode(j_decompress_ptr codec, struct input_file file, struct picture *picture,
                   struct jpeg_progress_mgr *progress)
{
    struct failure *failure = (struct failure *)codec->err;
    if (setjmp(failure->jump))
        return false;
    read_header(codec, file);
    failure->is_in_header = false;
    codec->progress = progress;
    if (codec->out_color_space == JCS_UNKNOWN)
        return FORMAT_FAIL(failure->error, "the JPEG's %d channels are not grey, colour or CMYK",
                           codec->num_components);
    picture->width = codec->image_width;
    picture->height = codec->image_height;
    picture->channels = codec->out_color_space == JCS_GRAYSCALE ? 1 : 3;
    picture->type = NPY_UINT8;
    size_t least_size = codec->arith_code ? 0 : picture->width * picture->height / PIXELS_A_BYTE;
    if (!picture_allocate(picture, file.size, least_size, failure->error))
        return false;
    if (!keep_segments(codec, picture))
        return FORMAT_FAIL(failure->error, "there is no memory for the metadata");
    keep_profile_and_density(codec, picture);
    read_rows(codec, picture);
    return metadata_read_orientation(picture, failure->error);
}

bool picture_read_jpeg(struct input_file file, struct picture *picture, struct format_error *error)
{
    struct failure failure = {.error = error, .is_in_header = true, .file = file.bytes};
    struct jpeg_progress_mgr progress = {.progress_monitor = limit_scans};
    struct jpeg_decompress_struct codec = {.err = catch_failures(&failure)};
    bool is_read = decode(&codec, file, picture, &progress);
    jpeg_destroy_decompress(&codec);
    return is_read;
}

static void set_density(j_compress_ptr codec, const struct picture *picture)
{
    UINT8 unit = picture->density_is_ratio ? 0 : 1;
    long x = lround(picture->density_x * metres_of_unit[unit]);
    long y = lround(picture->density_y * metres_of_unit[unit]);
    if (x < 1 || y < 1 || x > 0xffff || y > 0xffff)
        return;
    codec->density_unit = unit;
    codec->X_density = (UINT16)x;
    codec->Y_density = (UINT16)y;
}

static void write_segments(j_compress_ptr codec, const struct picture *picture)
{
    if (picture->exif && picture->exif_size <= LARGEST_JPEG_EXIF) {
        unsigned char segment[sizeof EXIF_SIGNATURE + LARGEST_JPEG_EXIF];
        memcpy(segment, EXIF_SIGNATURE, sizeof EXIF_SIGNATURE);
        memcpy(segment + sizeof EXIF_SIGNATURE, picture->exif, picture->exif_size);
        jpeg_write_marker(codec, EXIF_MARKER, segment,
                          (unsigned)(sizeof EXIF_SIGNATURE + picture->exif_size));
    }
    if (picture->profile)
        jpeg_write_icc_profile(codec, picture->profile, (unsigned)picture->profile_size);
    for (const struct picture_extra *extra = picture->extras; extra; extra = extra->next)
        jpeg_write_marker(codec, extra->marker, extra->data, (unsigned)extra->size);
}

static bool encode(j_compress_ptr codec, FILE *stream, const struct picture *picture, int quality)
{
    if (setjmp(((struct failure *)codec->err)->jump))
        return false;
    jpeg_create_compress(codec);
    jpeg_stdio_dest(codec, stream);
    codec->image_width = (JDIMENSION)picture->width;
    codec->image_height = (JDIMENSION)picture->height;
    codec->input_components = (int)picture->channels;
    codec->in_color_space = picture->channels == 1 ? JCS_GRAYSCALE : JCS_RGB;
    jpeg_set_defaults(codec);
    jpeg_set_quality(codec, quality, TRUE);
    if (quality >= FULL_COLOUR_QUALITY)
        codec->comp_info[0].h_samp_factor = codec->comp_info[0].v_samp_factor = 1;
    set_density(codec, picture);
    jpeg_start_compress(codec, TRUE);
    write_segments(codec, picture);
    for (size_t y = 0; y < picture->height; y++) {
        JSAMPROW row = (JSAMPROW)picture->pixels + y * picture_row_size(picture);
        jpeg_write_scanlines(codec, &row, 1);
    }
    jpeg_finish_compress(codec);
    return true;
}

bool picture_write_jpeg(FILE *stream, struct picture *picture, int quality,
                        struct format_error *error)
{
    if (!metadata_drop_previews(picture, error))
        return false;
    struct failure failure = {.error = error};
    struct jpeg_compress_struct codec = {.err = catch_failures(&failure)};
    bool is_written = encode(&codec, stream, picture, quality);
    jpeg_destroy_compress(&codec);
    return is_written;
}
