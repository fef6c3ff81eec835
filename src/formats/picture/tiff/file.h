/* libtiff, which is loaded at first need, and a file that is open in it.
 *
 * Debian's libtiff brings the system's libstdc++ with it, after which a driver that needs a newer
 * one cannot load. So open the device before the first TIFF. */
#ifndef FORMATS_PICTURE_TIFF_FILE_H
#define FORMATS_PICTURE_TIFF_FILE_H

#include "formats/picture/codecs.h"

#include <tiffio.h>

/* clang-format off */
#define LIBTIFF_FUNCTIONS(X)                                                                       \
    X(Cleanup) X(ClientOpen) X(CurrentDirOffset) X(DataWidth) X(FieldDataType) X(FieldPassCount)   \
    X(FieldReadCount) X(FindCODEC) X(FindField) X(GetField) X(GetFieldDefaulted)                   \
    X(GetStrileOffset) X(GetTagListCount) X(GetTagListEntry) X(IsBigEndian) X(IsBigTIFF)           \
    X(IsCODECConfigured) X(IsTiled) X(LastDirectory) X(MergeFieldInfo) X(NumberOfDirectories)      \
    X(ReadDirectory) X(ReadEncodedStrip) X(ReadEncodedTile) X(SetDirectory) X(SetErrorHandler)     \
    X(SetField) X(SetWarningHandler) X(WriteDirectory) X(WriteEncodedStrip) X(WriteEncodedTile)
/* clang-format on */

/* libtiff.GetField is TIFFGetField, and so on, once a file has been opened. */
extern struct libtiff_functions {
#define DECLARE(name) __typeof__(TIFF##name) *name; /* NOLINT(bugprone-macro-parentheses) */
    LIBTIFF_FUNCTIONS(DECLARE)
#undef DECLARE
} libtiff;

struct tiff_file {
    TIFF *tiff;
    struct tiff_source source;
    uint64_t position;
    uint64_t shift;       /* is added to the position of each read */
    uint64_t bytes_read;  /* in all, repeats included */
    bool is_decoding;     /* pixels, where most warnings mean damage */
    bool lacks_alpha_tag; /* the last directory had extra samples, but did not declare them */
    bool is_writing;
    struct format_error failure; /* the first since tiff_begin(), or "" */
};

/* `file->source` must be set, and `mode` is TIFFOpen()'s. Close the file after a failure too. */
bool tiff_open(struct tiff_file *file, const char *mode, struct format_error *error);
void tiff_close(struct tiff_file *file);

/* Sends the failures of this thread's next calls of libtiff to `file`. */
void tiff_begin(struct tiff_file *file);

/* Fills `error` with the reason why a call of libtiff has failed, and is false. */
#define TIFF_FAIL(file, error) (tiff_explain((file), (error)), false)
void tiff_explain(const struct tiff_file *file, struct format_error *error);

/* Whether `text` lies between two positions. It is false if they are more than 64 KiB apart. */
bool tiff_find_text(const struct tiff_file *file, uint64_t start, uint64_t end, const char *text);

/* A tag's value, or the specification's default, or else `otherwise`. */
uint16_t tiff_short(TIFF *tiff, uint32_t tag, uint16_t otherwise);
uint32_t tiff_long(TIFF *tiff, uint32_t tag, uint32_t otherwise);

#endif
