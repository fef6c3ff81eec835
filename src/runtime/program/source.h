/* Turning a caller's files, text and definitions into one request to the compiler. */
#ifndef RUNTIME_PROGRAM_SOURCE_H
#define RUNTIME_PROGRAM_SOURCE_H

#include "base/array.h"
#include "compile/key/request.h"
#include "driver/driver.h"

#include <kiln/program.h>

/* A stretch of the text that came from one place. */
struct source_piece {
    size_t name; /* an offset into the source's `piece_names` */
    size_t first_line;
    size_t start, size; /* in the text */
    bool is_file;       /* then the name is its path */
};

typedef ARRAY(struct source_piece) source_pieces;

/* Starts as all zeros, and borrows nothing. */
struct source {
    struct request request; /* points into the rest */
    source_pieces pieces;
    struct buffer piece_names, name, text, options, folders, parts;
    size_t file_folder_count;     /* how many of `folders` are those of its files */
    struct buffer listed_folders; /* those that the caller named, which follow them */
    bool is_saved_program;        /* the request's source is that, and not for the compiler */
};

/* `step` is a build or a compile. Free the source whatever the result. */
cl_int source_assemble(struct source *source, const kiln_program_options *options,
                       enum request_step step, const struct driver *driver, struct error *error);

/* Replaces the text of each regular file by a line that includes it. If the files are in several
 * folders, those are then searched last. Returns false, and changes nothing, if a path cannot be
 * written so. */
bool source_include_files(struct source *source);

void source_free(struct source *source);

#endif
