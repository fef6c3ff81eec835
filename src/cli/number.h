/* Numbers whose type is known only at run time. Every `type` here is a scalar one. */
#ifndef CLI_NUMBER_H
#define CLI_NUMBER_H

#include "formats/npy.h"

#include <kiln/type.h>

/* The type that a prefix such as "f32" stands for, or KILN_UNTYPED. */
kiln_type number_type_of_prefix(const char *prefix, size_t length);
const char *number_prefix(kiln_type type);

/* Booleans count as uchar. */
kiln_type number_type_of_npy(enum npy_type type);
enum npy_type number_npy_type(kiln_type type);

bool number_is_real(kiln_type type);

/* Exact, except that a 64-bit integer is rounded to the nearest double. */
double number_load(kiln_type type, const void *element);

/* These two write `element` and return NULL, or else what is wrong, such as "is out of range". Real
 * numbers are rounded to the nearest. */
const char *number_convert(kiln_type from, const void *source, kiln_type to, void *element);
const char *number_parse(kiln_type type, const char *text, void *element);

struct number_text {
    char text[64];
};

/* With the fewest digits that read back exactly. */
struct number_text number_format(kiln_type type, const void *element);

/* The type and its range, such as "uchar (0 to 255)". */
struct number_text number_describe_type(kiln_type type);

/* Reads up to `limit` decimal counts with `separator` between them. Returns how many, or 0 if the
 * text is anything else. */
size_t number_parse_counts(const char *text, char separator, size_t *counts, size_t limit);

#endif
