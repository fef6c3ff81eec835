/* Random numbers, from the counter-based generator Philox4x32-10. They are not for cryptography.
 * kiln/primitives.h has the rules that the call follows. */
#ifndef KILN_RANDOM_H
#define KILN_RANDOM_H

#include <kiln/when.h>

typedef enum kiln_distribution {
    KILN_UNIFORM,
    KILN_NORMAL /* for float and double */
} kiln_distribution;

typedef struct kiln_random_options {
    size_t struct_size;

    /* The generator's key, and the high and low halves of its first counter. Each pair of a seed
     * and a stream gives numbers of its own, so a simulation can use its step as the stream. */
    uint64_t seed, stream, counter;

    kiln_distribution distribution;

    /* For KILN_UNIFORM: from `low` up to but not including `high`. For integers both are whole
     * numbers. By default, an integer takes any value of its type, and a floating-point number is
     * from 0 to 1. */
    double low, high;

    double mean, deviation; /* for KILN_NORMAL; 0 and 1 */
    const char *type_name;
    const kiln_when *when;
} kiln_random_options;

#define KILN_RANDOM_OPTIONS(...) KILN_SIZED_(kiln_random_options, __VA_ARGS__)

/* Fills a buffer of numbers or of vectors. Each number depends only on the options, the type and
 * its index, and is the same on every device. */
KILN_API cl_int kiln_random(kiln *k, cl_mem out, const kiln_random_options *options);

#endif
