/* Turning a caller's files, text and definitions into one request to the compiler. */
#include "runtime/program/source.h"

#include "base/file.h"
#include "cache/scan/option_list.h"
#include "cache/scan/scan.h"
#include "compile/native/spirv.h"
#include "runtime/program/definitions.h"
#include "runtime/program/saved.h"

#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* Two line ends, in case a piece's last line ends with a backslash. */
#define PIECE_SEPARATOR "\n\n"

static size_t count_line_ends(struct bytes text)
{
    size_t count = 0;
    for (size_t i = 0; i < text.size; i++)
        count += text.data[i] == '\n' ||
                 (text.data[i] == '\r' && (i + 1 == text.size || text.data[i + 1] != '\n'));
    return count;
}

static void append_piece(source_pieces *pieces, struct buffer *all, struct source_piece piece,
                         struct bytes text)
{
    size_t count = pieces->count;
    piece.first_line = 1;
    if (count) {
        const struct source_piece *last = &pieces->items[count - 1];
        buffer_add_text(all, PIECE_SEPARATOR);
        piece.first_line =
            last->first_line + count_line_ends(bytes_after(buffer_bytes(all), last->start));
    }
    piece.start = all->size;
    piece.size = text.size;
    buffer_add(all, text);
    ARRAY_PUSH(pieces, piece);
}

static void add_piece(struct source *source, const char *name, bool is_file, struct bytes text,
                      struct error *error)
{
    struct source_piece piece = {.name = source->piece_names.size, .is_file = is_file};
    buffer_append(&source->piece_names, name, strlen(name) + 1);
    if (text.size > SOURCE_SIZE_LIMIT || source->text.size + text.size > SOURCE_SIZE_LIMIT)
        error_set(error, CL_INVALID_VALUE, "with %s the source passes the limit of %zu MiB", name,
                  SOURCE_SIZE_LIMIT >> 20);
    else if (memchr(text.data, '\0', text.size)) /* some drivers stop reading at a NUL */
        error_set(error, CL_INVALID_VALUE,
                  "%s has NUL bytes, so it is not OpenCL C; if it is UTF-16, save it as UTF-8",
                  name);
    else
        append_piece(&source->pieces, &source->text, piece, bytes_skip_byte_order_mark(text));
}

static cl_int read_file(const char *path, struct buffer *contents, struct error *error)
{
    int failure = file_read(path, SOURCE_SIZE_LIMIT, contents);
    if (failure == EFBIG)
        error_set(error, CL_INVALID_VALUE, "%s passes the limit of %zu MiB", path,
                  SOURCE_SIZE_LIMIT >> 20);
    else if (failure)
        error_set(error, KILN_FILE_ERROR, "cannot read %s: %s", path, strerror(failure));
    return error->code;
}

static void take_whole(struct source *source, const kiln_program_options *options, const char *name,
                       struct bytes contents, struct error *error)
{
    source->is_saved_program = saved_is_recognised(contents);
    source->request.is_il = !source->is_saved_program;
    if (options->define_count || source->request.definitions_size ||
        (options->source != NULL) + options->file_count + (options->spirv != NULL) > 1)
        error_set(error, CL_INVALID_VALUE,
                  "%s is compiled already, so it goes with no other source and no definition",
                  name);
    else if (source->request.is_il)
        spirv_check(contents, name, error);
    buffer_add(&source->text, contents);
}

static void add_file(struct source *source, const kiln_program_options *options, const char *path,
                     struct error *error)
{
    struct buffer file = {0};
    if (!read_file(path, &file, error)) {
        struct bytes contents = buffer_bytes(&file);
        if (spirv_is_recognised(contents) || saved_is_recognised(contents))
            take_whole(source, options, path, contents, error);
        else
            add_piece(source, path, true, contents, error);
    }
    buffer_free(&file);
}

/* Returns false if the list has it already. */
static bool add_folder(struct buffer *folders, struct bytes folder)
{
    struct bytes rest = buffer_bytes(folders);
    for (struct bytes known; bytes_split(&rest, '\0', &known);)
        if (bytes_equal(known, folder))
            return false;
    buffer_add(folders, folder.size ? folder : bytes_of("."));
    buffer_append(folders, "", 1);
    return true;
}

static void add_folders(struct buffer *folders, const struct buffer *more)
{
    for (struct bytes rest = buffer_bytes(more), folder; bytes_split(&rest, '\0', &folder);)
        add_folder(folders, folder);
    folders->failed |= more->failed;
}

/* Adds the folders of the -I options, whose paths may be in double quotes. */
static void add_option_folders(struct source *source, const char *options)
{
    struct bytes rest = bytes_of(options);
    for (struct build_option option; option_next(&rest, &option);) {
        if (option.kind != OPTION_INCLUDE)
            continue;
        struct buffer folder = {0};
        for (struct bytes piece; bytes_split(&option.value, '"', &piece);)
            buffer_add(&folder, piece);
        add_folder(&source->listed_folders, buffer_bytes(&folder));
        source->listed_folders.failed |= folder.failed;
        buffer_free(&folder);
    }
}

static cl_int check_list(const char *const *list, size_t count, const char *name,
                         struct error *error)
{
    for (size_t i = 0; i < count; i++)
        if (!list || !list[i])
            return error_set(error, CL_INVALID_VALUE, "%s[%zu] is NULL", name, i);
    return CL_SUCCESS;
}

static void add_texts(struct source *source, const kiln_program_options *options,
                      struct error *error)
{
    struct buffer lines = {0};
    definitions_distribute(options, &source->options, &lines, error);
    if (lines.size) {
        add_piece(source, "<definitions>", false, buffer_bytes(&lines), error);
        source->request.definitions_size = source->text.size + strlen(PIECE_SEPARATOR);
    }
    source->text.failed |= lines.failed;
    buffer_free(&lines);

    const char *name = options->name ? options->name : options->spirv ? "<SPIR-V>" : "<source>";
    if (options->spirv)
        take_whole(source, options, name, (struct bytes){options->spirv, options->spirv_size},
                   error);
    if (options->source)
        add_piece(source, name, false, bytes_of(options->source), error);
    for (size_t i = 0; i < options->file_count && !error->code; i++)
        add_file(source, options, options->files[i], error);

    buffer_add_text(&source->name,
                    options->name || !options->file_count ? name : options->files[0]);
    if (!options->name && options->file_count > 1)
        buffer_format(&source->name, " (and %zu more)", options->file_count - 1);
}

static bool is_text(const struct source *source)
{
    return !source->request.is_il && !source->is_saved_program;
}

static void add_header(struct source *source, const kiln_header *header, struct error *error)
{
    struct buffer name = {0};
    if (!request_tidy_path(bytes_of(header->name), &name) || !name.size)
        error_set(error, CL_INVALID_VALUE,
                  "the header name '%s' is empty, absolute or goes up a folder", header->name);
    else if (strpbrk(name.data, "\"\r\n") || strcmp(name.data, TREE_SOURCE_NAME) == 0)
        error_set(error, CL_INVALID_VALUE, "a header cannot be called '%s'", header->name);
    else
        request_add_header(&source->parts, buffer_bytes(&name), bytes_of(header->text));
    source->request.has_tree = true;
    source->parts.failed |= name.failed;
    buffer_free(&name);
}

static void add_headers(struct source *source, const kiln_program_options *options,
                        struct error *error)
{
    if (options->header_count && !is_text(source))
        error_set(error, CL_INVALID_VALUE, "headers go with OpenCL C only");
    for (size_t i = 0; i < options->header_count && !error->code; i++) {
        const kiln_header *header = options->headers ? &options->headers[i] : NULL;
        if (!header || !header->name || !header->text)
            error_set(error, CL_INVALID_VALUE, "headers[%zu] lacks its name or its text", i);
        else
            add_header(source, header, error);
    }
}

static void add_constants(struct source *source, const kiln_program_options *options,
                          struct error *error)
{
    if (options->constant_count && !source->request.is_il)
        error_set(error, CL_INVALID_VALUE, "specialization constants need SPIR-V");
    for (size_t i = 0; i < options->constant_count && !error->code; i++) {
        const kiln_constant *constant = options->constants ? &options->constants[i] : NULL;
        if (!constant || !constant->value || !constant->size)
            error_set(error, CL_INVALID_VALUE, "constants[%zu] has no value", i);
        else
            request_add_constant(&source->parts, constant->id,
                                 (struct bytes){constant->value, constant->size});
    }
}

static bool takes_argument_info(const struct source *source, const kiln_program_options *options,
                                const struct driver *driver)
{
    if (source->request.step == STEP_BUILD || !is_text(source) || !driver->links_with_argument_info)
        return true;
    for (size_t i = 0; i < options->header_count; i++)
        if (!driver->links_with_argument_info(bytes_of(options->headers[i].text)))
            return false;
    return driver->links_with_argument_info(buffer_bytes(&source->text));
}

cl_int source_assemble(struct source *source, const kiln_program_options *options,
                       enum request_step step, const struct driver *driver, struct error *error)
{
    if (check_list(options->files, options->file_count, "files", error) ||
        check_list(options->defines, options->define_count, "defines", error) ||
        check_list(options->include_dirs, options->include_dir_count, "include_dirs", error))
        return error->code;
    if (!options->source && !options->file_count && !options->spirv)
        return error_set(error, CL_INVALID_VALUE, "there is no source and no file");

    source->request.step = step;
    add_texts(source, options, error);
    add_headers(source, options, error);
    add_constants(source, options, error);
    if (!error->code && takes_argument_info(source, options, driver))
        buffer_add_text(&source->options, " -cl-kernel-arg-info");

    /* Folders are left out if the source includes nothing, so that the driver's own cache sees the
     * same options from every checkout. */
    if (is_text(source) && scan_source_looks_for_files(buffer_bytes(&source->text))) {
        for (size_t i = 0; i < options->file_count; i++)
            source->file_folder_count +=
                add_folder(&source->folders, file_folder_of(bytes_of(options->files[i])));
        for (size_t i = 0; i < options->include_dir_count; i++)
            add_folder(&source->listed_folders, bytes_of(options->include_dirs[i]));
        add_option_folders(source, options->options);
        add_folders(&source->folders, &source->listed_folders);
    }
    source->request.name = buffer_bytes(&source->name);
    source->request.source = buffer_bytes(&source->text);
    source->request.options = bytes_after(buffer_bytes(&source->options), source->options.size > 0);
    source->request.folders = buffer_bytes(&source->folders);
    source->request.parts = buffer_bytes(&source->parts);
    bool failed = source->text.failed || source->options.failed || source->folders.failed ||
                  source->parts.failed || source->piece_names.failed;
    return failed ? error_out_of_memory(error) : error->code;
}

/* The path of a piece that is a file, or NULL. */
static const char *source_file_path(const struct source *source, size_t piece)
{
    const struct source_piece *own = &source->pieces.items[piece];
    return own->is_file ? buffer_text(&source->piece_names) + own->name : NULL;
}

/* Writes an #include line for a file. Only the folder is resolved, so that a symbolic link finds
 * the headers beside the link. */
static bool write_include(const char *path, struct buffer *line)
{
    char *folder = bytes_copy(file_folder_of(bytes_of(path)));
    char *real = folder ? realpath(folder, NULL) : NULL;
    buffer_format(line, "%s/%s", real ? real : "", basename(path));
    bool can_be_quoted =
        real && !strpbrk(buffer_text(line), "\"\\\r\n") && !strstr(buffer_text(line), "??");
    buffer_truncate(line, 0);
    if (can_be_quoted)
        buffer_format(line, "#include \"%s/%s\"\n", real, basename(path));
    free(folder);
    free(real);
    return can_be_quoted && !line->failed;
}

bool source_include_files(struct source *source)
{
    source_pieces pieces = {0};
    struct buffer text = {0}, line = {0};
    bool is_possible = true;
    for (size_t i = 0; i < source->pieces.count; i++) {
        struct source_piece piece = source->pieces.items[i];
        const char *path = source_file_path(source, i);
        struct stat status;
        bool is_regular = path && !stat(path, &status) && S_ISREG(status.st_mode);
        buffer_truncate(&line, 0);
        is_possible &= !is_regular || write_include(path, &line);
        append_piece(&pieces, &text, piece,
                     is_regular
                         ? buffer_bytes(&line)
                         : (struct bytes){buffer_text(&source->text) + piece.start, piece.size});
    }
    struct buffer folders = {0};
    if (source->file_folder_count > 1)
        add_folders(&folders, &source->listed_folders);
    add_folders(&folders, &source->folders);
    is_possible &= !pieces.failed && !text.failed && !folders.failed;
    buffer_free(is_possible ? &source->folders : &folders);
    ARRAY_FREE(is_possible ? &source->pieces : &pieces);
    buffer_free(is_possible ? &source->text : &text);
    buffer_free(&line);
    if (is_possible) {
        source->pieces = pieces;
        source->text = text;
        source->folders = folders;
        source->request.folders = buffer_bytes(&folders);
        source->request.source = buffer_bytes(&text);
    }
    return is_possible;
}

void source_free(struct source *source)
{
    ARRAY_FREE(&source->pieces);
    buffer_free(&source->piece_names);
    buffer_free(&source->parts);
    buffer_free(&source->name);
    buffer_free(&source->text);
    buffer_free(&source->options);
    buffer_free(&source->folders);
    buffer_free(&source->listed_folders);
}
