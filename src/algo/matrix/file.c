/* Loading and saving a matrix as Matrix Market. */
#include "algo/matrix/create.h"
#include "algo/matrix/storage.h"
#include "base/output.h"
#include "formats/market.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Even an empty row takes memory, so a file with more rows must have the entries to match. */
#define MOST_ROWS_WITHOUT_ENTRIES (1 << 26)

static cl_int read_file(const char *path, struct market_matrix *contents, struct error *error)
{
    if (!path)
        return error_set(error, CL_INVALID_VALUE, "the path is NULL");
    struct format_error cause;
    FILE *stream = fopen(path, "rbe");
    bool is_read = stream ? market_read(stream, MOST_ROWS_WITHOUT_ENTRIES, contents, &cause)
                          : FORMAT_FAIL(&cause, "%s", strerror(errno));
    if (stream)
        fclose(stream);
    return is_read ? CL_SUCCESS
                   : error_set(error, CL_INVALID_VALUE, "cannot read %s: %s", path, cause.text);
}

/* A tiny value may become zero beside larger ones, but the largest may not. The caller frees the
 * result. */
static float *round_to_float(const char *path, const struct market_matrix *contents,
                             struct error *error)
{
    size_t count = market_value_count(contents);
    float *rounded = calloc(count + 1, sizeof *rounded);
    if (!rounded) {
        error_out_of_memory(error);
        return NULL;
    }
    double largest = 0;
    for (size_t i = 0; i < count; i++) {
        double value = contents->values[i];
        rounded[i] = (float)value;
        if (isfinite(value) && fabs(value) > fabs(largest))
            largest = value;
    }
    if (largest != 0 && ((float)largest == 0 || isinf((float)largest)))
        error_set(error, CL_INVALID_VALUE,
                  "the largest value in %s is %g, which is beyond the range of f32; use "
                  "KILN_DOUBLE, or scale the matrix",
                  path, largest);
    return rounded;
}

kiln_matrix *kiln_matrix_load(kiln *k, const char *path, kiln_type type)
{
    if (report_status(k))
        return NULL;
    struct error error = {0};
    struct market_matrix contents = {0};
    float *rounded = NULL;
    if (type != KILN_FLOAT && type != KILN_DOUBLE)
        error_set(&error, CL_INVALID_VALUE, "the type must be KILN_FLOAT or KILN_DOUBLE");
    else if (!read_file(path, &contents, &error) && (!contents.rows || !contents.columns))
        error_set(&error, CL_INVALID_VALUE, "the matrix in %s is empty: it is %zu x %zu", path,
                  contents.rows, contents.columns);
    if (!error.code && type == KILN_FLOAT)
        rounded = round_to_float(path, &contents, &error);

    kiln_matrix *matrix = NULL;
    if (!report_error(k, __func__, &error)) {
        kiln_matrix_options options = {
            .struct_size = sizeof options,
            .row_count = contents.rows,
            .column_count = contents.columns,
            .values_array = rounded ? KILN_INPUT(rounded) : KILN_INPUT(contents.values),
            .row_starts = contents.row_starts,
            .columns = contents.column_indices,
        };
        matrix = matrix_create(k, __func__, &options, NULL);
    }
    free(rounded);
    market_free(&contents);
    return matrix;
}

/* Copies a buffer's first `size` bytes to `room` new ones, which the caller frees. */
static void *download(kiln *k, cl_mem buffer, size_t size, size_t room, struct error *error)
{
    void *host = calloc(room + 1, 1);
    if (host)
        kiln_read(k, buffer, host, size);
    else
        error_out_of_memory(error);
    return host;
}

/* In place, from the end. The copies are bytes, since the memory holds both types meanwhile. */
static void widen(void *values, size_t count)
{
    for (size_t i = count; i-- > 0;) {
        float narrow;
        memcpy(&narrow, (char *)values + i * sizeof(float), sizeof(float));
        memcpy((char *)values + i * sizeof(double), &(double){narrow}, sizeof(double));
    }
}

/* Dense rows keep the matrix's pitch. */
static struct market_matrix download_matrix(kiln *k, const kiln_matrix_info *info,
                                            struct error *error)
{
    struct market_matrix contents = {.rows = info->row_count, .columns = info->column_count};
    size_t size = storage_value_bytes(info), count = size / kiln_type_size(info->type);
    contents.values = download(k, info->values, size, count * sizeof(double), error);
    if (contents.values && info->type == KILN_FLOAT)
        widen(contents.values, count);
    if (info->layout == KILN_LAYOUT_CSR) {
        size = (info->row_count + 1) * sizeof(uint32_t);
        contents.row_starts = download(k, info->row_starts, size, size, error);
        size = count * sizeof(uint32_t);
        contents.column_indices = download(k, info->columns, size, size, error);
    }
    return contents;
}

/* Returns 0 or an errno value. */
static int write_file(const char *path, const struct market_matrix *contents, size_t pitch)
{
    struct output_file file;
    int failure = output_open(&file, path);
    if (failure)
        return failure;
    if (contents->row_starts)
        market_write_coordinates(file.stream, contents);
    else
        market_write_array(file.stream, (struct market_array){contents->values, contents->rows,
                                                              contents->columns, pitch, 1});
    return output_commit(&file);
}

cl_int kiln_matrix_save(kiln *k, const kiln_matrix *matrix, const char *path)
{
    if (!matrix_is_usable(k, __func__, matrix))
        return report_status(k);
    if (!path)
        return kiln_fail(k, __func__, CL_INVALID_VALUE, "the path is NULL");
    struct error error = {0};
    struct market_matrix contents = download_matrix(k, &matrix->info, &error);
    int failure =
        error.code || kiln_status(k) ? 0 : write_file(path, &contents, matrix->info.pitch);
    if (failure)
        error_set(&error, CL_INVALID_VALUE, "cannot write %s: %s", path, strerror(failure));
    market_free(&contents);
    return report_error(k, __func__, &error);
}
