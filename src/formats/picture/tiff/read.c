/* Finds the pages of a TIFF, and reads them one after another. All directories are checked before
 * the first page is decoded, so a file that cannot be finished is refused at once. */
#include "formats/picture/tiff/page.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum {
    MOST_DIRECTORIES = 1000000,
    METAMORPH_PLANES_TAG = 33629
};

struct tiff_reader {
    struct tiff_file file;
    size_t pages_read;
    bool skips_reduced; /* unless the file has nothing else */
    bool has_skipped;
    bool has_wrong_count; /* in ImageJ's description */

    /* Above 4 GiB, ImageJ writes one directory, and all pages behind the first. This is their
     * distance then, and otherwise 0. */
    uint64_t stride;
};

/* What a set of pages adds up to. */
struct page_totals {
    struct picture_contents contents;
    uint64_t least_size;
    struct tiff_page last;
    struct format_error refusal; /* of the first page that Kiln does not read, or "" */
};

static bool has_tag(TIFF *tiff, uint32_t tag)
{
    uint64_t count;
    void *values;
    return libtiff.FindField(tiff, tag, TIFF_ANY) && libtiff.GetField(tiff, tag, &count, &values);
}

/* A thumbnail, a level of a pyramid, or a mask. */
static bool is_reduced(TIFF *tiff)
{
    return tiff_long(tiff, TIFFTAG_SUBFILETYPE, 0) & (FILETYPE_REDUCEDIMAGE | FILETYPE_MASK);
}

static bool next_directory(struct tiff_file *file, struct format_error *error)
{
    tiff_begin(file);
    file->lacks_alpha_tag = false;
    if (libtiff.ReadDirectory(file->tiff))
        return true;
    return *file->failure.text ? TIFF_FAIL(file, error)
                               : FORMAT_FAIL(error, "the TIFF is damaged: its pages form a loop");
}

/* If the user gave a description, tifffile puts its own in a second tag, which libtiff ignores. Its
 * text then lies between the directory and the pixels. */
static bool is_truncated_stack(const struct tiff_file *file)
{
    const char *description = NULL, *mark = "\"truncated\": true";
    if (!libtiff.GetField(file->tiff, TIFFTAG_IMAGEDESCRIPTION, &description))
        return false;
    return (*description == '{' && strstr(description, mark)) ||
           tiff_find_text(file, libtiff.CurrentDirOffset(file->tiff) + strlen(description),
                          libtiff.GetStrileOffset(file->tiff, 0), mark);
}

/* Refuses a page that stands for more than it stores. */
static bool check_complete(const struct tiff_file *file, const struct tiff_page *page,
                           struct format_error *error)
{
    TIFF *tiff = file->tiff;
    if (is_truncated_stack(file))
        return FORMAT_FAIL(error, "it is a stack that describes only its first page; save it "
                                  "without tifffile's truncate");
    /* GDAL leaves out blocks without data if it is asked to, and they then have no place. */
    for (uint32_t i = 0; i < tiff_block_count(page); i++)
        if (!libtiff.GetStrileOffset(tiff, i))
            return FORMAT_FAIL(error,
                               "some of its %s are missing; if it is a sparse file, save "
                               "it with all of them",
                               page->is_tiled ? "tiles" : "strips");
    return true;
}

static void add_page(struct tiff_file *file, struct page_totals *totals)
{
    struct tiff_page *page = &totals->last;
    struct format_error error;
    totals->contents.pages++;
    if (*totals->refusal.text)
        return;
    if (tiff_page_describe(file, page, &error) && check_complete(file, page, &error)) {
        size_t channels = page->samples + (page->photometric == PHOTOMETRIC_PALETTE ? 2U : 0U);
        totals->contents.samples += (uint64_t)page->width * page->height * channels;
        totals->least_size += tiff_page_least_size(page);
    } else if (totals->contents.pages > 1) {
        format_explain(&totals->refusal, "page %zu: %s", totals->contents.pages, error.text);
    } else {
        totals->refusal = error;
    }
}

static bool add_pages(struct tiff_reader *reader, struct page_totals *totals,
                      struct format_error *error)
{
    struct tiff_file *file = &reader->file;
    struct page_totals reduced = {0};
    bool has_children = false;
    size_t count = libtiff.NumberOfDirectories(file->tiff);
    if (count > MOST_DIRECTORIES)
        return FORMAT_FAIL(error, "it has more than %d pages", MOST_DIRECTORIES);
    for (;;) {
        add_page(file, is_reduced(file->tiff) ? &reduced : totals);
        has_children |= has_tag(file->tiff, TIFFTAG_SUBIFD);
        if (*totals->refusal.text || libtiff.LastDirectory(file->tiff))
            break;
        if (!next_directory(file, error))
            return false;
    }
    reader->skips_reduced = totals->contents.pages > 0;
    reader->has_skipped = has_children || (reader->skips_reduced && reduced.contents.pages);
    if (!reader->skips_reduced && has_children)
        return FORMAT_FAIL(error, "its pages are only previews, as in a camera's raw file");
    if (!reader->skips_reduced)
        *totals = reduced;
    return !*totals->refusal.text || FORMAT_FAIL(error, "%s", totals->refusal.text);
}

/* Some programs describe only a stack's first page, which must not pass for the whole. */
static bool add_undescribed_pages(struct tiff_reader *reader, struct page_totals *totals,
                                  struct format_error *error)
{
    TIFF *tiff = reader->file.tiff;
    const char *description = NULL;
    libtiff.GetField(tiff, TIFFTAG_IMAGEDESCRIPTION, &description);
    bool is_single = totals->contents.pages == 1;
    if (has_tag(tiff, METAMORPH_PLANES_TAG) && is_single) {
        uint32_t planes = 0;
        libtiff.GetField(tiff, METAMORPH_PLANES_TAG, &planes, &(void *){0});
        if (planes > 1)
            return FORMAT_FAIL(error, "it is a MetaMorph stack; save it as a stack of pages");
    }
    uint64_t pages = tiff_imagej_pages(description);
    if (pages <= totals->contents.pages)
        return true;
    /* Programs that take a page out of a stack often leave its description as it was. */
    uint64_t stride = tiff_page_size(&totals->last), room = reader->file.source.size / stride;
    reader->has_wrong_count =
        !is_single || totals->last.compression != COMPRESSION_NONE || room < 2;
    if (reader->has_wrong_count)
        return true;
    if (pages > MOST_DIRECTORIES)
        return FORMAT_FAIL(error, "it has more than %d pages", MOST_DIRECTORIES);
    if (pages > room)
        return FORMAT_FAIL(
            error, "the file is cut short: it cannot hold ImageJ's %" PRIu64 " pages", pages);
    reader->stride = stride;
    totals->contents = (struct picture_contents){pages, pages * totals->contents.samples};
    return true;
}

static bool survey(struct tiff_reader *reader, struct picture_contents *contents,
                   struct format_error *error)
{
    struct tiff_file *file = &reader->file;
    struct page_totals totals = {0};
    if (has_tag(file->tiff, TIFFTAG_DNGVERSION))
        return FORMAT_FAIL(error, "it is a camera's raw file, which has to be developed first");
    if (!add_pages(reader, &totals, error))
        return false;
    if (totals.least_size > file->source.size)
        return FORMAT_FAIL(
            error, "the file is cut short: %" PRIu64 " bytes cannot hold %" PRIu64 " samples",
            file->source.size, totals.contents.samples);
    tiff_begin(file);
    file->lacks_alpha_tag = false;
    if (!libtiff.SetDirectory(file->tiff, 0))
        return TIFF_FAIL(file, error);
    if (!add_undescribed_pages(reader, &totals, error))
        return false;
    *contents = totals.contents;
    return true;
}

struct tiff_reader *tiff_reader_open(struct tiff_source source, struct picture_contents *contents,
                                     struct format_error *error)
{
    struct tiff_reader *reader = calloc(1, sizeof *reader);
    if (!reader) {
        format_explain(error, "there is no memory to read it");
        return NULL;
    }
    reader->file.source = source;
    /* "c" keeps libtiff from cutting a strip into more than the file may have bytes. */
    if (tiff_open(&reader->file, "rmc", error) && survey(reader, contents, error))
        return reader;
    tiff_reader_close(reader);
    return NULL;
}

static bool find_next_page(struct tiff_reader *reader, struct format_error *error)
{
    struct tiff_file *file = &reader->file;
    if (reader->pages_read && reader->stride) {
        file->shift += reader->stride;
        return true;
    }
    if (reader->pages_read && !next_directory(file, error))
        return false;
    while (reader->skips_reduced && is_reduced(file->tiff))
        if (!next_directory(file, error))
            return false;
    return true;
}

bool tiff_reader_next(struct tiff_reader *reader, struct picture *picture,
                      struct format_error *error)
{
    struct tiff_file *file = &reader->file;
    struct tiff_page page;
    tiff_begin(file);
    if (!find_next_page(reader, error) || !tiff_page_describe(file, &page, error) ||
        !tiff_read_tags(file->tiff, picture, error) ||
        !tiff_read_pixels(file, &page, picture, error))
        return false;
    if (file->shift)
        picture_free_extras(picture);
    if (reader->has_skipped)
        format_remark(&picture->remark,
                      "its thumbnails, reduced copies, masks or SubIFDs are left out");
    if (reader->has_wrong_count)
        format_remark(&picture->remark, "it has fewer pages than its ImageJ description says");
    reader->pages_read++;
    return true;
}

void tiff_reader_close(struct tiff_reader *reader)
{
    if (reader)
        tiff_close(&reader->file);
    free(reader);
}
