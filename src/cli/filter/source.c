/* Loads the picture and the weights, in types that the filter takes. */
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/progress.h"

#include <float.h>
#include <math.h>
#include <stdlib.h>

/* Replaces `*data`, unless a value is too large. */
static bool convert_to_floats(enum npy_type type, void **data, size_t count,
                              struct format_error *error)
{
    float *floats = allocate(count, sizeof *floats);
    kiln_type number_type = number_type_of_npy(type);
    size_t size = npy_type_size(type);
    for (size_t i = 0; i < count; i++) {
        long double value = number_load(number_type, (const char *)*data + i * size);
        if (isfinite(value) && fabsl(value) > FLT_MAX) {
            free(floats);
            return FORMAT_FAIL(error, "%Lg is too large for float32", value);
        }
        floats[i] = (float)value;
    }
    free(*data);
    *data = floats;
    return true;
}

static bool parse_array(struct input_file file, struct grid *weights, struct format_error *error)
{
    struct npy_array array;
    if (!npy_parse(file.bytes, file.size, &array, error))
        return false;
    size_t rank = array.shape.rank, count = npy_shape_count(&array.shape);
    bool is_read = count && (rank == 1 || rank == 2)
                       ? convert_to_floats(array.type, &array.data, count, error)
                       : FORMAT_FAIL(error, "its shape is %.100s, not (height, width) or (width,)",
                                     npy_shape_describe(&array.shape).text);
    if (is_read)
        *weights = (struct grid){array.shape.lengths[rank - 1],
                                 rank == 2 ? array.shape.lengths[0] : 1, .values = array.data};
    else
        free(array.data);
    return is_read;
}

static bool is_small(struct input_file file)
{
    return file.size <= GRID_LARGEST_FILE;
}

enum status weights_load(const char *path, struct grid *weights)
{
    struct input_file file;
    struct format_error error;
    bool is_read = input_file_read(path, is_small, &file, &error) &&
                   (npy_is_start(file) && is_small(file) ? parse_array(file, weights, &error)
                                                         : grid_parse(file, weights, &error));
    free(file.bytes);
    if (is_read && *weights->remark.text)
        report("%s: %s", path, weights->remark.text);
    return is_read ? STATUS_DONE : FAIL("cannot read the weights in %s: %s", path, error.text);
}

enum status source_load(const char *path, struct picture *picture)
{
    struct format_error error;
    progress_start("reading %s", path);
    bool is_read = picture_load(path, picture, &error);
    progress_stop();
    if (!is_read)
        return file_fail_to_read(path, &error);
    if (*picture->remark.text)
        report("%s: %s", path, picture->remark.text);

    enum npy_type type = picture->type;
    if (type == NPY_UINT8 || type == NPY_UINT16 || type == NPY_FLOAT32)
        return STATUS_DONE;
    if (!convert_to_floats(type, &picture->pixels, picture_sample_count(picture), &error))
        return file_fail_to_read(path, &error);
    picture->type = NPY_FLOAT32;
    report("%s: %s becomes float32", path, npy_type_name(type));
    return STATUS_DONE;
}
