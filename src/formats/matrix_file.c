/* Recognises a file by its first bytes, and finds the matrix among an archive's members. */
#include "formats/matrix_file.h"

#include "formats/grid.h"
#include "formats/input_stream.h"
#include "formats/market.h"
#include "formats/npy.h"
#include "formats/npz.h"

#include <string.h>
#include <sys/param.h>

/* The bytes that even a small file may unpack to. */
enum {
    GZIP_ALLOWANCE = 64 << 20,
    GZIP_ALLOWANCE_PER_ROW = 32, /* a vector of equal numbers shrinks to nearly nothing */

    /* More than gzip gets: a zip archive tells its sizes in advance, and the diagonals of a stencil
     * shrink nearly a thousandfold. Assembling the matrix takes about five times this. */
    ARCHIVE_ALLOWANCE = 256 << 20
};

struct matrix_reader {
    size_t vector_length; /* 0 when a matrix is read */
    bool wants_b;
    uint64_t limit; /* in bytes, for what an archive unpacks to, and for values as f64 */
    struct matrix_file *file;
    struct format_error *error;
};

static struct bytes bytes_of_file(struct input_file file)
{
    return (struct bytes){(const char *)file.bytes, file.size};
}

/* An array of one dimension becomes a column. */
static bool convert_npy(const struct matrix_reader *reader, struct npy_array *array)
{
    struct market_matrix *matrix = &reader->file->matrix;
    const struct npy_shape *shape = &array->shape;
    size_t count = npy_shape_count(shape);
    if (shape->rank != 1 && shape->rank != 2)
        return FORMAT_FAIL(reader->error, "its shape is %s, which is no matrix or vector",
                           npy_shape_describe(shape).text);
    if (count > reader->limit / sizeof(double))
        return FORMAT_FAIL(reader->error, ARCHIVE_TOO_MANY_VALUES, count);
    matrix->rows = shape->lengths[0];
    matrix->columns = shape->rank == 2 ? shape->lengths[1] : 1;
    if (array->type == NPY_FLOAT64) {
        matrix->values = array->data;
        array->data = NULL;
        return true;
    }
    matrix->values = calloc(count + 1, sizeof *matrix->values);
    if (!matrix->values)
        return FORMAT_FAIL(reader->error, "there is no memory for %zu values", count);
    for (size_t i = 0; i < count; i++)
        matrix->values[i] = npy_element(array, i);
    return true;
}

static bool read_npy(const struct matrix_reader *reader, struct bytes file)
{
    struct npy_array array;
    bool is_read =
        npy_parse_real(file.data, file.size, &array, reader->error) && convert_npy(reader, &array);
    free(array.data);
    return is_read;
}

static bool read_npy_member(const struct matrix_reader *reader, const struct archive_member *member)
{
    struct archive_contents contents;
    bool is_read =
        archive_extract(member, &contents, reader->error) && read_npy(reader, contents.bytes);
    free(contents.memory);
    return is_read || archive_blame(member, reader->error);
}

static bool read_market_member(const struct archive_member *member, size_t allowed_rows,
                               struct market_matrix *matrix, struct format_error *error)
{
    struct archive_contents contents;
    bool is_read = archive_extract(member, &contents, error) &&
                   market_parse(contents.bytes, allowed_rows, matrix, error);
    free(contents.memory);
    return is_read || archive_blame(member, error);
}

/* The length of the name without that extension, or 0 if it has another. macOS adds a file of
 * attributes, named ._NAME, for each that it packs. */
static size_t stem_length(const char *name, const char *extension)
{
    const char *slash = strrchr(name, '/'), *base = slash ? slash + 1 : name;
    const char *dot = strrchr(base, '.');
    return dot && strcasecmp(dot, extension) == 0 && strncmp(base, "._", 2) != 0
               ? (size_t)(dot - name)
               : 0;
}

/* The SuiteSparse collection has the matrix in NAME.mtx, and all that belongs to it in NAME_*.mtx.
 * Only the names tell which is which, since some of the others are square too. Asked for vectors,
 * such an archive gives its b. */
static bool read_collection(const struct matrix_reader *reader, const archive_members *members)
{
    const struct archive_member *matrix = NULL, *b = NULL;
    size_t stem = SIZE_MAX;
    for (size_t i = 0; i < members->count; i++) {
        size_t length = stem_length(members->items[i].name, ".mtx");
        if (length && length <= stem) {
            matrix = &members->items[i];
            stem = length;
        }
    }
    if (!matrix)
        return FORMAT_FAIL(reader->error,
                           "the archive holds no .mtx file, no matrix from scipy.sparse.save_npz, "
                           "and no single array from numpy.savez");
    for (size_t i = 0; i < members->count; i++) {
        const char *name = members->items[i].name;
        size_t length = stem_length(name, ".mtx");
        if (!length || strcmp(name, matrix->name) == 0)
            continue;
        if (strncmp(name, matrix->name, stem) != 0 || name[stem] != '_')
            return FORMAT_FAIL(reader->error,
                               "either %.60s or %.60s may be the matrix; unpack the archive, and "
                               "name one",
                               matrix->name, name);
        if (length == stem + 2 && name[stem + 1] == 'b')
            b = &members->items[i];
    }
    if (b && reader->vector_length)
        matrix = b;
    struct matrix_file *file = reader->file;
    if (!read_market_member(matrix, reader->vector_length, &file->matrix, reader->error))
        return false;
    if (!b || !reader->wants_b)
        return true;
    file->b_name = strdup(b->name);
    return file->b_name ? read_market_member(b, file->matrix.rows, &file->b, reader->error)
                        : FORMAT_FAIL(reader->error, "there is no memory for a name");
}

static bool read_members(const struct matrix_reader *reader, const archive_members *members)
{
    if (npz_is_sparse(members))
        return npz_read_sparse(members, reader->limit, reader->vector_length, &reader->file->matrix,
                               reader->error);
    if (members->count == 1 && stem_length(members->items[0].name, ".npy"))
        return read_npy_member(reader, &members->items[0]);
    return read_collection(reader, members);
}

static bool read_archive(const struct matrix_reader *reader, struct bytes file)
{
    archive_members members;
    bool is_read = archive_list(file, reader->limit, &members, reader->error) &&
                   read_members(reader, &members);
    archive_free(&members);
    return is_read;
}

static bool read_table(const struct matrix_reader *reader, struct bytes text)
{
    struct grid grid;
    if (!grid_parse_vectors((struct input_file){(unsigned char *)text.data, text.size},
                            reader->vector_length, &grid, reader->error))
        return false;
    reader->file->matrix = (struct market_matrix){grid.height, grid.width, .values = grid.values};
    reader->file->remark = grid.remark;
    return true;
}

static bool is_archive(struct input_file start)
{
    return archive_is_start(bytes_of_file(start));
}

static bool is_market(struct bytes start)
{
    static const char banner[] = "MatrixMarket";
    start = bytes_skip_byte_order_mark(start);
    while (start.size && *start.data && strchr("% \t\r\n", *start.data))
        start = bytes_after(start, 1);
    return start.size >= strlen(banner) && strncasecmp(start.data, banner, strlen(banner)) == 0;
}

/* The formats that are read from memory. The first that knows the file's start gets it. */
static const struct {
    input_file_filter *is_start;
    bool (*read)(const struct matrix_reader *reader, struct bytes file);
    bool is_table;
} kinds[] = {{npy_is_start, read_npy, false},
             {is_archive, read_archive, false},
             {grid_may_hold_vectors, read_table, true}};

static const struct {
    const char *start, *refusal;
} others[] = {
    {"\x1f\x8b", "it is compressed with gzip twice; pipe it from zcat"},
    {"BZh", "it is compressed with bzip2; pipe it from bzcat"},
    {"\xfd\x37zXZ", "it is compressed with xz; pipe it from xzcat"},
    {"\x28\xb5\x2f\xfd", "it is compressed with zstd; pipe it from zstdcat"},
    {"MATLAB 5.0 MAT", "it is a MATLAB file; get or save the matrix as Matrix Market"},
    {"MATLAB 7.3 MAT", "it is a MATLAB file; get or save the matrix as Matrix Market"},
};

static bool read_contents(struct matrix_reader *reader, struct input_stream *input)
{
    struct bytes start = input_stream_start(input);
    FILE *stream = input_stream_contents(input);
    for (size_t i = 0; i < COUNT_OF(others); i++)
        if (bytes_start_with(start, others[i].start))
            return FORMAT_FAIL(reader->error, "%s", others[i].refusal);
    /* As a matrix, a table could be its rows or a list of its entries. */
    bool may_be_table = reader->vector_length && !is_market(start);
    for (size_t i = 0; i < COUNT_OF(kinds); i++) {
        if ((kinds[i].is_table && !may_be_table) ||
            !kinds[i].is_start((struct input_file){(unsigned char *)start.data, start.size}))
            continue;
        struct input_file file;
        if (!input_file_read_stream(stream, kinds[i].is_start, &file, reader->error))
            return false;
        reader->limit = MAX(ARCHIVE_ALLOWANCE, INPUT_MAX_RATIO * input_stream_packed_size(input));
        bool is_read = kinds[i].read(reader, bytes_of_file(file));
        free(file.bytes);
        return is_read;
    }
    return market_read(stream, reader->vector_length, &reader->file->matrix, reader->error);
}

static bool read_stream(FILE *stream, struct matrix_reader reader)
{
    *reader.file = (struct matrix_file){0};
    uint64_t allowance = GZIP_ALLOWANCE + (uint64_t)reader.vector_length * GZIP_ALLOWANCE_PER_ROW;
    struct input_stream *input = input_stream_open(stream, allowance, reader.error);
    if (!input)
        return false;
    bool is_read = read_contents(&reader, input);
    return input_stream_close(input, reader.error) && is_read;
}

bool matrix_file_read(FILE *stream, bool wants_b, struct matrix_file *file,
                      struct format_error *error)
{
    return read_stream(stream,
                       (struct matrix_reader){.wants_b = wants_b, .file = file, .error = error});
}

bool matrix_file_read_vectors(FILE *stream, size_t length, struct matrix_file *file,
                              struct format_error *error)
{
    return read_stream(
        stream, (struct matrix_reader){.vector_length = length, .file = file, .error = error});
}

void matrix_file_free(struct matrix_file *file)
{
    market_free(&file->matrix);
    market_free(&file->b);
    free(file->b_name);
    file->b_name = NULL;
}
