/* Host arrays of any type of number. A long double holds each of them exactly. */
#ifndef TESTS_PRIMITIVES_ARRAY_H
#define TESTS_PRIMITIVES_ARRAY_H

#include "runtime/group.h"

struct array {
    kiln_type type;
    size_t count, size; /* the second is an element's */
    char *data;
};

enum content {
    SMALL_WHOLE, /* from -3 to 4 or from 0 to 7, so that floating-point sums are exact */
    ANY_BITS,    /* with extremes, NaNs, repeats, and sometimes bytes that all elements share */
    RUNS         /* of equal numbers, from one to thousands long */
};

/* These last until arrays_free(). A new array is zero. */
struct array array_new(kiln_type type, size_t count);
struct array array_of_structs(size_t size, size_t count);
struct array array_copy(struct array array);
struct array array_random(struct array array, enum content content, uint64_t *seed);
cl_mem array_upload(struct array array);
void arrays_free(void);

long double array_get(struct array array, size_t i);
void array_set(struct array array, size_t i, long double number);
void array_move(struct array to, size_t target, struct array from, size_t source);

bool type_is_real(kiln_type type);
long double type_extreme(kiln_type type, bool is_greatest);

/* As the device does it: integers wrap, and KILN_MIN and KILN_MAX pass over NaN. */
long double type_combine(kiln_type type, kiln_operation operation, long double a, long double b);
long double type_identity(kiln_type type, kiln_operation operation);

/* The buffer must hold the same bits, or the same numbers. */
void assert_same_bits(cl_mem buffer, struct array expected);
void assert_same_numbers(cl_mem buffer, struct array expected);

#endif
