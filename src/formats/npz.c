/* Turns each of SciPy's sparse formats into a list of entries, and checks every index. */
#include "formats/npz.h"

#include "formats/market/assemble.h"
#include "formats/npy.h"

#include <math.h>
#include <string.h>

struct npz_reader {
    const archive_members *members;
    struct format_error *error;
    size_t rows, columns;
    bool is_vector;
    struct npy_array data;
    struct npy_array first, second; /* the format's arrays of indexes */
    market_entries entries;         /* with room for all of the data */
};

bool npz_is_sparse(const archive_members *members)
{
    return archive_find(members, "format.npy") && archive_find(members, "shape.npy");
}

static bool load(struct npz_reader *reader, const char *name, size_t rank, struct npy_array *array)
{
    struct format_error *error = reader->error;
    const struct archive_member *member = archive_find(reader->members, name);
    if (!member)
        return FORMAT_FAIL(error, "it lacks %s, which scipy.sparse.save_npz writes", name);
    struct archive_contents contents;
    bool is_read = archive_extract(member, &contents, error) &&
                   npy_parse_real(contents.bytes.data, contents.bytes.size, array, error);
    free(contents.memory);
    if (is_read && array->shape.rank != rank)
        is_read =
            FORMAT_FAIL(error, "it has %zu dimensions, but needs %zu", array->shape.rank, rank);
    return is_read || archive_blame(member, error);
}

/* The length of the last dimension. */
static size_t length_of(const struct npy_array *array)
{
    return array->shape.lengths[array->shape.rank - 1];
}

static bool check_length(struct npz_reader *reader, const char *name, size_t length, size_t needed)
{
    return length == needed ||
           FORMAT_FAIL(reader->error, "%s has %zu elements, but needs %zu", name, length, needed);
}

/* Takes a whole number from 0 to below `bound`. */
static bool take_index(struct npz_reader *reader, const char *name, const struct npy_array *array,
                       size_t at, size_t bound, size_t *index)
{
    double value = npy_element(array, at);
    if (!(value >= 0 && value < (double)bound && value == floor(value)))
        return FORMAT_FAIL(reader->error, "%s[%zu] is %.17g, but must be from 0 to %.0f", name, at,
                           value, (double)bound - 1);
    *index = (size_t)value;
    return true;
}

static void add_entry(struct npz_reader *reader, size_t row, size_t column, size_t at)
{
    reader->entries.items[reader->entries.count++] =
        (struct market_entry){(uint32_t)row, (uint32_t)column, npy_element(&reader->data, at)};
}

/* Reads rows of blocks. CSR has blocks of 1 x 1, and CSC is that with rows and columns swapped. */
static bool read_compressed(struct npz_reader *reader, size_t height, size_t width, bool is_swapped)
{
    size_t line_count = is_swapped ? reader->columns : reader->rows / height;
    size_t line_length = is_swapped ? reader->rows : reader->columns / width;
    size_t block_count = reader->data.shape.lengths[0], block_size = height * width, block, end;
    struct npy_array *starts = &reader->first, *indices = &reader->second;
    if (!load(reader, "indptr.npy", 1, starts) || !load(reader, "indices.npy", 1, indices) ||
        !check_length(reader, "indptr", length_of(starts), line_count + 1) ||
        !check_length(reader, "indices", length_of(indices), block_count) ||
        !take_index(reader, "indptr", starts, 0, 1, &block))
        return false;
    for (size_t line = 0; line < line_count; line++) {
        if (!take_index(reader, "indptr", starts, line + 1, block_count + 1, &end))
            return false;
        if (end < block)
            return FORMAT_FAIL(reader->error, "indptr[%zu] is less than the one before", line + 1);
        for (size_t index; block < end; block++) {
            if (!take_index(reader, "indices", indices, block, line_length, &index))
                return false;
            size_t row = is_swapped ? index : line * height;
            size_t column = is_swapped ? line : index * width;
            for (size_t i = 0; i < block_size; i++)
                add_entry(reader, row + i / width, column + i % width, block * block_size + i);
        }
    }
    return true;
}

static bool read_csr(struct npz_reader *reader)
{
    return read_compressed(reader, 1, 1, false);
}

static bool read_csc(struct npz_reader *reader)
{
    return read_compressed(reader, 1, 1, true);
}

static bool read_bsr(struct npz_reader *reader)
{
    size_t height = reader->data.shape.lengths[1], width = reader->data.shape.lengths[2];
    if (!height || !width || reader->rows % height || reader->columns % width)
        return FORMAT_FAIL(reader->error, "blocks of %zu x %zu do not fill a matrix of %zu x %zu",
                           height, width, reader->rows, reader->columns);
    return read_compressed(reader, height, width, false);
}

/* `coords` has a row of indexes for each dimension. */
static bool read_coords(struct npz_reader *reader)
{
    size_t count = length_of(&reader->data), rank = reader->is_vector ? 1 : 2, row = 0, column;
    struct npy_array *coords = &reader->first;
    if (!load(reader, "coords.npy", 2, coords) ||
        !check_length(reader, "coords", coords->shape.lengths[0], rank) ||
        !check_length(reader, "a row of coords", length_of(coords), count))
        return false;
    for (size_t at = 0; at < count; at++) {
        if ((rank == 2 && !take_index(reader, "coords", coords, at, reader->rows, &row)) ||
            !take_index(reader, "coords", coords, (rank - 1) * count + at, reader->columns,
                        &column))
            return false;
        add_entry(reader, row, column, at);
    }
    return true;
}

static bool read_coo(struct npz_reader *reader)
{
    if (archive_find(reader->members, "coords.npy"))
        return read_coords(reader);
    size_t count = length_of(&reader->data), row, column;
    struct npy_array *rows = &reader->first, *columns = &reader->second;
    if (!load(reader, "row.npy", 1, rows) || !load(reader, "col.npy", 1, columns) ||
        !check_length(reader, "row", length_of(rows), count) ||
        !check_length(reader, "col", length_of(columns), count))
        return false;
    for (size_t at = 0; at < count; at++) {
        if (!take_index(reader, "row", rows, at, reader->rows, &row) ||
            !take_index(reader, "col", columns, at, reader->columns, &column))
            return false;
        add_entry(reader, row, column, at);
    }
    return true;
}

/* data[d][j] is in column j and row j - offsets[d]. Zeros, and all outside the matrix, are padding.
 */
static bool read_dia(struct npz_reader *reader)
{
    size_t count = reader->data.shape.lengths[0], length = length_of(&reader->data);
    struct npy_array *offsets = &reader->first;
    if (!load(reader, "offsets.npy", 1, offsets) ||
        !check_length(reader, "offsets", length_of(offsets), count))
        return false;
    for (size_t diagonal = 0; diagonal < count; diagonal++) {
        double offset = npy_element(offsets, diagonal);
        if (offset != floor(offset))
            return FORMAT_FAIL(reader->error, "offsets[%zu] is no whole number", diagonal);
        for (size_t column = 0; column < length && column < reader->columns; column++) {
            double row = (double)column - offset;
            size_t at = diagonal * length + column;
            if (row >= 0 && row < (double)reader->rows && npy_element(&reader->data, at) != 0)
                add_entry(reader, (size_t)row, column, at);
        }
    }
    return true;
}

static const struct npz_format {
    const char *name;
    size_t data_rank;
    bool (*read)(struct npz_reader *reader);
} formats[] = {{"csr", 1, read_csr},
               {"csc", 1, read_csc},
               {"coo", 1, read_coo},
               {"bsr", 3, read_bsr},
               {"dia", 2, read_dia}};

static const struct npz_format *read_format(struct npz_reader *reader)
{
    const struct archive_member *member = archive_find(reader->members, "format.npy");
    struct archive_contents contents;
    struct npy_word word;
    bool is_read = archive_extract(member, &contents, reader->error) &&
                   npy_parse_word(contents.bytes.data, contents.bytes.size, &word, reader->error);
    free(contents.memory);
    for (size_t i = 0; is_read && i < COUNT_OF(formats); i++)
        if (strcmp(word.text, formats[i].name) == 0)
            return &formats[i];
    if (is_read)
        format_explain(reader->error, "'%s' is not csr, csc, coo, bsr or dia", word.text);
    archive_blame(member, reader->error);
    return NULL;
}

static bool read_shape(struct npz_reader *reader)
{
    struct npy_array shape = {0};
    size_t bound = (size_t)MARKET_MAX_LENGTH + 1;
    bool is_read = load(reader, "shape.npy", 1, &shape);
    size_t rank = is_read ? length_of(&shape) : 0;
    if (is_read && rank != 1 && rank != 2)
        is_read = FORMAT_FAIL(reader->error, "it has %zu dimensions, so it is no matrix", rank);
    reader->is_vector = rank == 1;
    reader->rows = 1;
    is_read = is_read &&
              (rank == 1 || take_index(reader, "shape", &shape, 0, bound, &reader->rows)) &&
              take_index(reader, "shape", &shape, rank - 1, bound, &reader->columns);
    free(shape.data);
    return is_read;
}

static bool reserve_entries(struct npz_reader *reader, uint64_t limit)
{
    size_t count = npy_shape_count(&reader->data.shape);
    if (count > MARKET_MAX_LENGTH)
        return FORMAT_FAIL(reader->error, "it has %zu values, and the limit is %d", count,
                           MARKET_MAX_LENGTH);
    if (count > limit / sizeof(double))
        return FORMAT_FAIL(reader->error, ARCHIVE_TOO_MANY_VALUES, count);
    return ARRAY_RESERVE(&reader->entries, count + 1) ||
           FORMAT_FAIL(reader->error, "there is no memory for %zu entries", count);
}

bool npz_read_sparse(const archive_members *members, uint64_t limit, size_t allowed_rows,
                     struct market_matrix *matrix, struct format_error *error)
{
    struct npz_reader reader = {.members = members, .error = error};
    const struct npz_format *format = read_format(&reader);
    bool is_read = format && read_shape(&reader) &&
                   load(&reader, "data.npy", format->data_rank, &reader.data) &&
                   reserve_entries(&reader, limit) && format->read(&reader);
    free(reader.data.data);
    free(reader.first.data);
    free(reader.second.data);
    *matrix = (struct market_matrix){.rows = reader.rows, .columns = reader.columns};
    is_read = is_read &&
              market_check_rows(reader.rows, reader.entries.count, allowed_rows, error) &&
              market_assemble_sparse(&reader.entries, 0, matrix, error);
    ARRAY_FREE(&reader.entries);
    return is_read;
}
