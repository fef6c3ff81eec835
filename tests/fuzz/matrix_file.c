/* Fuzzes the readers of gzip, tar, zip and SciPy's .npz. Checksums stop nearly every change to an
 * archive, so each input is also split at bars, and packed as the members of a sound one. */
#include "harness/harness.h"

#include "formats/matrix_file.h"

#include <string.h>
#include <zlib.h>

#define MATRIX "%%MatrixMarket matrix coordinate real general\n2 2 1\n1 2 3\n"

/* An input's parts are these arrays. The last two have other names in COO and DIA. */
static const struct {
    const char *name;
    size_t part;
} arrays[] = {{"format.npy", 0}, {"shape.npy", 1},   {"data.npy", 2},
              {"indptr.npy", 3}, {"indices.npy", 4}, {"row.npy", 3},
              {"col.npy", 4},    {"offsets.npy", 3}, {"coords.npy", 5}};

static void put(struct buffer *file, uint64_t number, size_t size)
{
    for (; size > 0; size--, number >>= 8)
        buffer_format(file, "%c", (int)(number & 0xff));
}

/* From the version to the length of the extra fields, both of zip's headers are the same. */
static void put_zip_fields(struct buffer *file, const char *name, struct bytes contents)
{
    put(file, 0, 10);
    put(file, crc32_z(0, (const unsigned char *)contents.data, contents.size), 4);
    put(file, contents.size, 4);
    put(file, contents.size, 4);
    put(file, strlen(name), 4);
}

static struct buffer pack_npz(struct bytes input)
{
    struct bytes parts[6] = {{0}};
    size_t count = 0;
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        bytes_split(&input, '|', &parts[i]);
    struct buffer file = {0}, directory = {0};
    for (size_t i = 0; i < COUNT_OF(arrays); i++) {
        struct bytes contents = parts[arrays[i].part];
        if (!contents.size)
            continue;
        count++;
        buffer_format(&directory, "PK\1\2\1\1");
        put_zip_fields(&directory, arrays[i].name, contents);
        put(&directory, 0, 10);
        put(&directory, file.size, 4);
        buffer_format(&directory, "%s", arrays[i].name);
        buffer_format(&file, "PK\3\4");
        put_zip_fields(&file, arrays[i].name, contents);
        buffer_format(&file, "%s", arrays[i].name);
        buffer_append(&file, contents.data, contents.size);
    }
    size_t start = file.size;
    buffer_append(&file, directory.data, directory.size);
    buffer_format(&file, "PK\5\6");
    put(&file, 0, 6);
    put(&file, count, 2);
    put(&file, directory.size, 4);
    put(&file, start, 6);
    buffer_free(&directory);
    return file;
}

static void put_tar_member(struct buffer *file, const char *name, char type, struct bytes contents)
{
    char header[512] = "";
    sprintf(header, "%s", name);
    sprintf(header + 124, "%011zo", contents.size);
    sprintf(header + 148, "        %c", type);
    sprintf(header + 257, "ustar");
    unsigned sum = 0;
    for (size_t i = 0; i < sizeof header; i++)
        sum += (unsigned char)header[i];
    sprintf(header + 148, "%06o", sum & 0777777);
    buffer_append(file, header, sizeof header);
    buffer_append(file, contents.data, contents.size);
    put(file, 0, (512 - contents.size % 512) % 512);
}

/* The input is the matrix's pax header. */
static struct buffer pack_tar(struct bytes input)
{
    struct buffer file = {0};
    put_tar_member(&file, "pax", 'x', input);
    put_tar_member(&file, "a.mtx", '0', bytes_of(MATRIX));
    put_tar_member(&file, "a_b.mtx", '0', bytes_of(MATRIX));
    put(&file, 0, 512);
    return file;
}

static void put_npy(struct buffer *seed, const char *dtype, const char *shape, const char *digits)
{
    buffer_format(seed, "\x93NUMPY\1%c\x40%c", 0, 0);
    char header[65];
    snprintf(header, sizeof header, "{'descr':'%s','fortran_order':False,'shape':(%s)}", dtype,
             shape);
    buffer_format(seed, "%-64s", header);
    for (; *digits; digits++)
        put(seed, (uint64_t)(*dtype == 'S' ? *digits : *digits - '0'), 1);
    buffer_format(seed, "|");
}

static void add_both_seeds(struct bytes input, struct buffer (*pack)(struct bytes))
{
    struct buffer file = pack(input);
    fuzz_add_seed(input);
    fuzz_add_seed(buffer_bytes(&file));
    buffer_free(&file);
}

void fuzz_prepare(void)
{
    static const char *const formats[][2] = {
        {"csr", "3,"}, {"csc", "3,"}, {"coo", "3,"}, {"bsr", "3,1,1"}, {"dia", "3,1"}};
    for (size_t i = 0; i < COUNT_OF(formats); i++) {
        struct buffer seed = {0};
        put_npy(&seed, "S3", "", formats[i][0]);
        put_npy(&seed, "i1", "2,", "22");
        put_npy(&seed, "u1", formats[i][1], "567");
        put_npy(&seed, "i1", "3,", "011");
        put_npy(&seed, "i1", "3,", "101");
        add_both_seeds(buffer_bytes(&seed), pack_npz);
        put_npy(&seed, "i1", "2,3", "011101");
        fuzz_add_seed(buffer_bytes(&seed));
        buffer_free(&seed);
    }
    add_both_seeds(bytes_of("14 path=a.mtx\n11 size=58\n"), pack_tar);

    unsigned char packed[256];
    z_stream zlib = {(unsigned char *)MATRIX, strlen(MATRIX), .next_out = packed,
                     .avail_out = sizeof packed};
    fuzz_require(deflateInit2(&zlib, 1, Z_DEFLATED, 16 + MAX_WBITS, 8, 0) == Z_OK &&
                 deflate(&zlib, Z_FINISH) == Z_STREAM_END);
    fuzz_add_seed((struct bytes){(char *)packed, zlib.total_out});
    deflateEnd(&zlib);
}

static void check(struct bytes input)
{
    FILE *stream = fmemopen((void *)input.data, input.size, "r");
    fuzz_require(stream);
    struct matrix_file file;
    struct format_error error = {""};
    const struct market_matrix *matrix = &file.matrix;
    bool is_read = matrix_file_read(stream, true, &file, &error);
    fuzz_require(is_read ? matrix->values != NULL : *error.text);
    for (size_t i = 0; is_read && matrix->row_starts && i < market_value_count(matrix); i++)
        fuzz_require(matrix->column_indices[i] < matrix->columns);
    matrix_file_free(&file);
    fclose(stream);
}

void fuzz_one(struct bytes input)
{
    if (input.size == 0)
        return;
    check(input);
    struct buffer files[] = {pack_npz(input), pack_tar(input)};
    for (size_t i = 0; i < COUNT_OF(files); i++) {
        check(buffer_bytes(&files[i]));
        buffer_free(&files[i]);
    }
}
