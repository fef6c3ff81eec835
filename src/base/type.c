/* OpenCL C's scalar and vector types, by name. */
#include "base/type.h"

static const unsigned widths[] = {0, 2, 3, 4, 8, 16};

/* clang-format off */
#define SCALAR(name, size) {{name, name "2", name "3", name "4", name "8", name "16"}, size}
/* clang-format on */

static const struct {
    const char *names[COUNT_OF(widths)];
    size_t size;
} scalars[] = {
    [KILN_CHAR] = SCALAR("char", 1),     [KILN_UCHAR] = SCALAR("uchar", 1),
    [KILN_SHORT] = SCALAR("short", 2),   [KILN_USHORT] = SCALAR("ushort", 2),
    [KILN_INT] = SCALAR("int", 4),       [KILN_UINT] = SCALAR("uint", 4),
    [KILN_LONG] = SCALAR("long", 8),     [KILN_ULONG] = SCALAR("ulong", 8),
    [KILN_HALF] = SCALAR("half", 2),     [KILN_FLOAT] = SCALAR("float", 4),
    [KILN_DOUBLE] = SCALAR("double", 8),
};

/* The type's index in `widths`, or -1 if it is no type. */
static int width_of(kiln_type type)
{
    if (type_scalar(type) != KILN_UNTYPED && type_scalar(type) < COUNT_OF(scalars))
        for (size_t i = 0; i < COUNT_OF(widths); i++)
            if (widths[i] == type >> 8)
                return (int)i;
    return -1;
}

unsigned type_lanes(kiln_type type)
{
    int width = width_of(type);
    return width > 0 ? widths[width] : width == 0;
}

size_t type_size(kiln_type type)
{
    unsigned lanes = type_lanes(type);
    return lanes ? scalars[type_scalar(type)].size * (lanes == 3 ? 4 : lanes) : 0;
}

const char *type_name(kiln_type type)
{
    int width = width_of(type);
    return width < 0 ? "untyped" : scalars[type_scalar(type)].names[width];
}

kiln_type type_parse(struct bytes name)
{
    if (name.size && name.data[name.size - 1] == '*')
        name.size--;
    for (kiln_type scalar = KILN_CHAR; scalar < COUNT_OF(scalars); scalar++) {
        if (!bytes_start_with(name, scalars[scalar].names[0]))
            continue;
        for (size_t i = 0; i < COUNT_OF(widths); i++)
            if (bytes_are(name, scalars[scalar].names[i]))
                return KILN_VECTOR(scalar, widths[i]);
    }
    return KILN_UNTYPED;
}
