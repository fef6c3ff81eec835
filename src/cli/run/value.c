/* Makes the data for a parameter from numbers, a .npy file or a size, and gives results back. */
#include "cli/run/value.h"

#include "cli/display.h"
#include "cli/files.h"
#include "cli/memory.h"
#include "cli/number.h"

#include <math.h>
#include <stdlib.h>

#define REFUSE(value, format, ...)                                                                 \
    FAIL_USAGE("argument '%s': " format, (value)->parameter->name, __VA_ARGS__)

bool parameter_is_buffer(const kiln_parameter *parameter)
{
    return parameter->kind == KILN_PARAMETER_GLOBAL || parameter->kind == KILN_PARAMETER_CONSTANT;
}

/* Where the kernel does not say whether an integer has a sign, the user's prefix or file does. */
static void follow_sign(struct value *value, kiln_type given)
{
    kiln_type own = kiln_type_scalar(value->type);
    if (value->parameter->any_sign && given && own && given <= KILN_ULONG && own <= KILN_ULONG &&
        kiln_type_size(given) == kiln_type_size(own))
        value->type = value->type - own + given;
}

size_t value_size(const struct value *value)
{
    return value->count * kiln_type_size(value->type);
}

static const char *after(const char *text, const char *start)
{
    return strncmp(text, start, strlen(start)) == 0 ? text + strlen(start) : NULL;
}

/* Vectors of three are packed in files and lists, and take the space of four on the device. */
static void *copy_triples(const struct value *value, size_t from_lanes, size_t to_lanes)
{
    size_t size = kiln_type_size(kiln_type_scalar(value->type));
    char *copy = allocate(value->count, to_lanes * size);
    for (size_t i = 0; i < value->count; i++)
        memcpy(copy + i * to_lanes * size, (char *)value->data + i * from_lanes * size, 3 * size);
    return copy;
}

static void pad_triples(struct value *value)
{
    void *padded = copy_triples(value, 3, 4);
    free(value->data);
    value->data = padded;
    value->padded = true;
}

static enum status parse_list(struct value *value, const char *text)
{
    kiln_type scalar = kiln_type_scalar(value->type);
    size_t count = 1;
    for (const char *comma = strchr(text, ','); comma; comma = strchr(comma + 1, ','))
        count++;
    value->shape = (struct npy_shape){.rank = 1, .lengths = {count}};
    value->data = allocate(count, kiln_type_size(scalar));

    enum status status = STATUS_DONE;
    char *items = format_text("%s", text);
    char *rest = items;
    for (size_t i = 0; i < count && !status; i++) {
        const char *item = strsep(&rest, ",");
        const char *problem =
            number_parse(scalar, item, (char *)value->data + i * kiln_type_size(scalar));
        if (problem && strcasestr(text, ".npy"))
            status = REFUSE(value, "a file is written with '@', as in @%s", text);
        else if (problem)
            status = REFUSE(value, "'%s' %s; the type is %s", item, problem,
                            number_describe_type(scalar).text);
    }
    free(items);
    return status;
}

static enum status convert(struct value *value, const char *path, kiln_type from)
{
    kiln_type to = kiln_type_scalar(value->type);
    size_t count = npy_shape_count(&value->shape);
    char *original = value->data;
    value->data = allocate(count, kiln_type_size(to));

    enum status status = STATUS_DONE;
    for (size_t i = 0; i < count && !status; i++) {
        const void *element = original + i * kiln_type_size(from);
        const char *problem =
            number_convert(from, element, to, (char *)value->data + i * kiln_type_size(to));
        if (problem)
            status = REFUSE(value, "%s at index %zu of %s %s; the type is %s",
                            number_format(from, element).text, i, path, problem,
                            number_describe_type(to).text);
    }
    free(original);
    return status;
}

/* `prefix` is the type that the user asked for, if any: nothing is converted unasked. */
static enum status load_file(struct value *value, const char *path, kiln_type prefix)
{
    struct npy_array array;
    struct format_error error;
    if (!*path)
        return REFUSE(value, "%s", "a file's name must follow '@'");
    if (!npy_load(path, &array, &error))
        return FAIL("argument '%s': cannot read %s: %s", value->parameter->name, path, error.text);
    value->data = array.data;
    value->shape = array.shape;

    kiln_type found = number_type_of_npy(array.type);
    if (prefix == KILN_UNTYPED)
        follow_sign(value, found);
    kiln_type wanted = kiln_type_scalar(value->type);
    if (found == wanted || (array.type == NPY_BOOL && wanted == KILN_CHAR))
        return STATUS_DONE;
    if (prefix != KILN_UNTYPED)
        return convert(value, path, found);
    return REFUSE(value, "%s holds %s, but %s needs %s; to convert it, write %s=%s:@%s", path,
                  npy_type_name(array.type), value->parameter->type_name,
                  npy_type_name(number_npy_type(wanted)), value->parameter->name,
                  number_prefix(wanted), path);
}

/* Groups the scalars that were given into the elements of a buffer. */
static enum status arrange_buffer(struct value *value)
{
    const struct npy_shape *shape = &value->shape;
    size_t lanes = kiln_type_lanes(value->type);
    size_t last = shape->rank ? shape->lengths[shape->rank - 1] : 1;
    if (lanes == 3 && shape->rank > 1 && last == 4)
        lanes = 4; /* it comes with its padding */
    if (last % lanes != 0 && shape->rank <= 1)
        return REFUSE(value, "%s needs a multiple of %zu numbers, not %zu",
                      value->parameter->type_name, lanes, last);
    if (last % lanes != 0)
        return REFUSE(value, "%s needs a shape such as (n, %zu), not %s",
                      value->parameter->type_name, lanes, npy_shape_describe(shape).text);
    value->count = npy_shape_count(shape) / lanes;
    if (lanes == 3)
        pad_triples(value);
    return STATUS_DONE;
}

/* A struct, or a vector's typedef, is taken as a row of the prefix's scalars. Its size is checked:
 * here if the signature has it, else by the driver. */
static enum status arrange_untyped_value(struct value *value)
{
    size_t wanted = value->parameter->size;
    value->count = npy_shape_count(&value->shape);
    if (wanted && wanted != value_size(value))
        return REFUSE(value, "%s takes %zu bytes, but %zu %s value%s would give it %zu",
                      value->parameter->type_name, wanted, value->count, number_prefix(value->type),
                      plural(value->count), value_size(value));
    return STATUS_DONE;
}

static enum status arrange_value(struct value *value)
{
    size_t given = npy_shape_count(&value->shape);
    value->shape = (struct npy_shape){.rank = 1, .lengths = {given}};
    if (kiln_type_lanes(value->parameter->type) != kiln_type_lanes(value->type))
        return arrange_untyped_value(value);
    size_t lanes = kiln_type_lanes(value->type);
    if (given != lanes)
        return REFUSE(value, "%s takes %zu number%s, not %zu", value->parameter->type_name, lanes,
                      plural(lanes), given);
    return arrange_buffer(value);
}

/* Before zeros are allocated, and while the argument's name is at hand. */
static enum status check_buffer_size(const struct value *value, const kiln_device_info *device)
{
    if (value_size(value) <= device->max_allocation)
        return STATUS_DONE;
    return FAIL("argument '%s': %zu elements take %s, but the device's largest buffer is %s",
                value->parameter->name, value->count, format_bytes(value_size(value)).text,
                format_bytes(device->max_allocation).text);
}

/* The N or NxM of zeros: and local:, which counts elements. */
static enum status parse_extent(struct value *value, const char *text)
{
    struct npy_shape *shape = &value->shape;
    shape->rank = number_parse_counts(text, 'x', shape->lengths, NPY_MAX_RANK - 1);
    if (shape->rank == 0)
        return REFUSE(value, "'%s' is not a size, such as 1024 or 32x32", text);
    if (!npy_shape_fits(shape, kiln_type_size(value->type)))
        return REFUSE(value, "the size %s is too large", text);
    value->count = npy_shape_count(shape);
    size_t lanes = kiln_type_lanes(value->type);
    if (lanes > 1)
        shape->lengths[shape->rank++] = lanes;
    value->padded = lanes == 3;
    return STATUS_DONE;
}

static enum status parse_local(struct value *value, const char *text)
{
    const char *extent = after(text, "local:");
    if (!extent)
        return REFUSE(value, "local memory is written local:N, not '%s'", text);
    return parse_extent(value, extent);
}

static enum status parse_numbers(struct value *value, const char *text, kiln_type prefix)
{
    enum status status =
        text[0] == '@' ? load_file(value, text + 1, prefix) : parse_list(value, text);
    /* Rows of three numbers are whole vectors without their padding, even after a prefix. */
    const struct npy_shape *shape = &value->shape;
    if (kiln_type_lanes(value->parameter->type) == 3 && shape->rank &&
        shape->lengths[shape->rank - 1] == 3)
        value->type = KILN_VECTOR(kiln_type_scalar(value->type), 3);
    return status;
}

static enum status parse_buffer(struct value *value, const char *text, kiln_type prefix,
                                const kiln_device_info *device)
{
    if (after(text, "local:"))
        return REFUSE(value, "it is a buffer, not local memory; write zeros:N, not '%s'", text);
    const char *extent = after(text, "zeros:");
    enum status status = extent ? parse_extent(value, extent) : parse_numbers(value, text, prefix);
    if (!status && !extent)
        status = arrange_buffer(value);
    if (!status)
        status = check_buffer_size(value, device);
    if (!status && extent)
        value->data = allocate(value->count, kiln_type_size(value->type));

    /* A list has no shape of its own, so its vectors become rows. */
    size_t lanes = kiln_type_lanes(value->type);
    if (!extent && text[0] != '@' && lanes > 1)
        value->shape = (struct npy_shape){.rank = 2, .lengths = {value->count, lanes}};
    return status;
}

static enum status parse_single(struct value *value, const char *text, kiln_type prefix)
{
    if (after(text, "zeros:") || after(text, "local:"))
        return REFUSE(value, "it is a single %s, and '%s' is for pointers",
                      value->parameter->type_name, text);
    enum status status = parse_numbers(value, text, prefix);
    return status ? status : arrange_value(value);
}

static bool is_typedef(const kiln_parameter *parameter)
{
    const char *rest = after(parameter->type_name, kiln_type_name(parameter->type));
    return !rest || (*rest && *rest != '*');
}

/* Sets value->type, and moves `text` past a prefix. With a prefix, a typedef is a row of scalars.
 */
static enum status choose_type(struct value *value, const char **text, kiln_type *prefix)
{
    const kiln_parameter *parameter = value->parameter;
    size_t length = strcspn(*text, ":@");
    bool has_prefix = (*text)[length] == ':' && !after(*text, "zeros:") && !after(*text, "local:");
    *prefix = has_prefix ? number_type_of_prefix(*text, length) : KILN_UNTYPED;
    value->type = parameter->type == KILN_UNTYPED ? *prefix : parameter->type;
    follow_sign(value, *prefix);

    if (has_prefix && *prefix == KILN_UNTYPED)
        return REFUSE(value,
                      "'%.*s:' is none of zeros:, local:, i8: to i64:, u8: to u64:, "
                      "f16:, f32: and f64:",
                      (int)length, *text);
    if (value->type == KILN_UNTYPED)
        return REFUSE(value, "the signature shows only '%s'; give the type, as in %s=f32:%s",
                      parameter->type_name, parameter->name, *text);
    if (has_prefix && *prefix != kiln_type_scalar(value->type))
        return REFUSE(value, "it is %s, so its prefix is %s:, not %s:", parameter->type_name,
                      number_prefix(kiln_type_scalar(value->type)), number_prefix(*prefix));
    if (has_prefix)
        *text += length + 1;
    if (has_prefix && is_typedef(parameter))
        value->type = *prefix;
    return STATUS_DONE;
}

enum status value_parse(const kiln_parameter *parameter, const char *text,
                        const kiln_device_info *device, struct value *value)
{
    *value = (struct value){.parameter = parameter};
    kiln_type prefix;
    enum status status = choose_type(value, &text, &prefix);
    if (status)
        return status;
    if (parameter->kind == KILN_PARAMETER_LOCAL)
        return parse_local(value, text);
    if (parameter_is_buffer(parameter))
        return parse_buffer(value, text, prefix, device);
    return parse_single(value, text, prefix);
}

static const void *lane_of(const struct value *value, size_t index, size_t lane)
{
    return (const char *)value->data + index * kiln_type_size(value->type) +
           lane * kiln_type_size(kiln_type_scalar(value->type));
}

bool value_has_nan(const struct value *value)
{
    kiln_type scalar = kiln_type_scalar(value->type);
    size_t lanes = kiln_type_lanes(value->type);
    for (size_t i = 0; number_is_real(scalar) && i < value->count; i++)
        for (size_t lane = 0; lane < lanes; lane++)
            if (isnan(number_load(scalar, lane_of(value, i, lane))))
                return true;
    return false;
}

void value_print(const struct value *value)
{
    kiln_type scalar = kiln_type_scalar(value->type);
    size_t lanes = kiln_type_lanes(value->type);
    for (size_t i = 0; i < value->count && !ferror(stdout); i++)
        for (size_t lane = 0; lane < lanes; lane++)
            printf("%s%c", number_format(scalar, lane_of(value, i, lane)).text,
                   lane + 1 < lanes ? ' ' : '\n');
}

enum status value_save(const struct value *value, const char *path)
{
    void *packed = value->padded ? copy_triples(value, 4, 3) : NULL;
    struct npy_array array = {.type = number_npy_type(kiln_type_scalar(value->type)),
                              .shape = value->shape,
                              .data = packed ? packed : value->data};
    struct format_error error;
    bool saved = npy_save(path, &array, &error);
    free(packed);
    return saved ? STATUS_DONE : file_fail_to_write(path, &error);
}
