/* The types of elements, and ranges of whole numbers within them. */
#ifndef ALGO_PRIMITIVES_ELEMENT_H
#define ALGO_PRIMITIVES_ELEMENT_H

#include "base/error.h"

#include <kiln/type.h>

struct element {
    kiln_type type;    /* KILN_UNTYPED for a struct */
    size_t size;       /* 0 if there is no such element */
    struct bytes name; /* in OpenCL C; empty for a struct that is only moved */
};

struct element element_of(kiln_type type);

/* The unsigned integer that can hold `most`: uint if that will do, and otherwise ulong. */
struct element element_for_count(size_t most);

/* The elements of a buffer or a value, from what is known of them and the `name` that the caller
 * may have given. `size` is 0 if it is not known. Messages call the buffer or value `label`. */
struct element element_resolve(const char *label, kiln_type type, size_t size, struct bytes name,
                               struct error *error);

bool element_equal(struct element a, struct element b);

/* The first three are false for vectors. The last is about the lanes of a vector too. */
bool element_is_number(struct element element);
bool element_is_integer(struct element element);
bool element_is_signed(struct element element);
bool element_has_fraction(struct element element);

/* Of an integer, or of a vector's lanes. */
uint64_t element_greatest(struct element element);

/* From `low` to `low + span`, both included. A negative `low` is in two's complement. */
struct whole_range {
    uint64_t low, span;
};

/* Reads the options `low` and `high`, of which the second is not included. With `must_fit`, every
 * number of the range must be one of the type's. */
struct whole_range element_read_range(struct element element, double low, double high,
                                      bool must_fit, struct error *error);

/* The same for floating-point numbers. Rounds both bounds to the type. */
cl_int element_round_range(struct element element, double *low, double *high, struct error *error);

#endif
