/* Loads the weights, and brings them and the pictures into types that the filter takes. */
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/number.h"

#include <math.h>
#include <stdlib.h>

/* Replaces `*data` by float32 or float64, unless a value is too large. `*is_exact` says whether
 * nothing was rounded. */
static bool convert(enum npy_type from, enum npy_type to, void **data, size_t count, bool *is_exact,
                    struct format_error *error)
{
    void *reals = calloc(count, npy_type_size(to));
    if (!reals)
        return FORMAT_FAIL(error, "there is no memory to make it %s", npy_type_name(to));
    kiln_type from_type = number_type_of_npy(from), to_type = number_type_of_npy(to);
    size_t from_size = npy_type_size(from), to_size = npy_type_size(to);
    *is_exact = true;
    for (size_t i = 0; i < count; i++) {
        const void *source = (const char *)*data + i * from_size;
        void *real = (char *)reals + i * to_size;
        double value = number_load(from_type, source);
        if (number_convert(from_type, source, to_type, real)) {
            free(reals);
            return FORMAT_FAIL(error, "%g is too large for float32", value);
        }
        /* `value` itself may be rounded if it is this large, so the way back has to tell. */
        uint64_t back;
        if (fabs(value) >= 0x1p53 && !number_is_real(from_type))
            *is_exact &= !number_convert(to_type, real, from_type, &back) &&
                         back == *(const uint64_t *)source;
        else
            *is_exact &= number_load(to_type, real) == value || isnan(value);
    }
    free(*data);
    *data = reals;
    return true;
}

static bool parse_array(struct input_file file, struct grid *weights, struct format_error *error)
{
    struct npy_array array;
    if (!npy_parse(file.bytes, file.size, &array, error))
        return false;
    size_t rank = array.shape.rank, count = npy_shape_count(&array.shape);
    bool is_read = count && (rank == 1 || rank == 2)
                       ? convert(array.type, NPY_FLOAT64, &array.data, count, &(bool){0}, error)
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

struct weights_summary weights_summarise(const kiln_filter_info *info)
{
    struct weights_summary summary = {0};
    for (size_t i = 0; i < info->width * info->height; i++) {
        summary.sum += info->weights[i];
        summary.magnitude += fabsf(info->weights[i]);
        summary.has_negative = summary.has_negative || info->weights[i] < 0;
    }
    return summary;
}

/* The smallest of the filter's types that holds all values of `type`, as far as any does. */
static enum npy_type working_type(enum npy_type type, const kiln_device_info *device)
{
    if (type == NPY_UINT8 || type == NPY_UINT16 || type == NPY_FLOAT32)
        return type;
    return npy_type_size(type) > 2 && device->has_double ? NPY_FLOAT64 : NPY_FLOAT32;
}

enum status source_convert(struct filter_task *task, const kiln_device_info *device,
                           struct picture *picture)
{
    const char *path = task->input;
    struct format_error error;
    enum npy_type stored = picture->type, type = working_type(stored, device);
    if (type == stored)
        return STATUS_DONE;
    bool is_exact;
    if (!convert(stored, type, &picture->pixels, picture_sample_count(picture), &is_exact, &error))
        return file_fail_to_read(path, &error);
    picture->type = type;
    if (type == NPY_FLOAT32 && !is_exact && format_holds_floats(task->format))
        return FAIL("%s is %s, but %s has no double precision; choose another with --device, or "
                    "save it as float32",
                    path, npy_type_name(stored), device->name);
    task_note(task, "%s: %s becomes %s%s", path, npy_type_name(stored), npy_type_name(type),
              is_exact ? "" : ", which rounds it");
    return STATUS_DONE;
}
