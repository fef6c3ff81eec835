/* Parallel primitives on buffers: transform, reduce, scan and select. kiln/sort.h, kiln/histogram.h
 * and kiln/random.h have the others, and docs/primitives.md is their manual.
 *
 * These rules hold for all of them.
 *
 * Types and counts come from the buffers; for part of one, take a kiln_sub_buffer(). Elements are
 * numbers of any type but half. Where it says so, they may be vectors or structs. Inputs must be
 * equally long, and an output at least as long.
 *
 * Expressions are OpenCL C, and are compiled through the cache when first used. They can use the
 * `variables` and whatever `source` declares. A buffer's name alone is its element at the index
 * `i`, and with a subscript, any element. `n` is the count. Both are long.
 *
 * Options may be NULL. `type_name` is the elements' type in OpenCL C, for a struct, or for numbers
 * in a buffer that Kiln did not make. `when` is that of any command, so by default a call returns
 * when it is done. Its queue must be in order, or CL_INVALID_COMMAND_QUEUE.
 *
 * A wrong type or length is CL_INVALID_VALUE, and an output that overlaps another buffer
 * CL_MEM_COPY_OVERLAP, unless the call allows that. An expression that does not compile is
 * CL_BUILD_PROGRAM_FAILURE. After any of these, no buffer has changed. */
#ifndef KILN_PRIMITIVES_H
#define KILN_PRIMITIVES_H

#include <kiln/variables.h>

typedef struct kiln_transform_options {
    size_t struct_size;
    const char *source;
    const kiln_when *when;
} kiln_transform_options;

#define KILN_TRANSFORM_OPTIONS(...) KILN_SIZED_(kiln_transform_options, __VA_ARGS__)

/* Runs one or more statements for each index, in no particular order:
 *
 *     kiln_transform(k, "y = a * x + y", KILN_VARIABLES(a, x, y), NULL);
 *
 * The count is that of the buffers that have no subscript, or else of the first buffer. A buffer
 * that is written must not be read at other indexes. `return` goes on to the next index. Elements
 * may be of any type. */
KILN_API cl_int kiln_transform(kiln *k, const char *statements, const kiln_variables *variables,
                               const kiln_transform_options *options);

typedef enum kiln_operation {
    KILN_SUM,
    KILN_PRODUCT,
    KILN_MIN, /* these two pass over NaN. Of no elements, they give the type's other extreme */
    KILN_MAX,

    /* Only kiln_reduce() and kiln_reduce_to() have the rest. For the first three, an element is
     * true if it is not zero, and the result is any integer or a bool. */
    KILN_ANY,
    KILN_ALL,
    KILN_COUNT,
    KILN_NORM /* the square root of the sum of squares, which do not overflow or underflow */
} kiln_operation;

typedef struct kiln_reduce_options {
    size_t struct_size;
    kiln_operation operation;

    /* In its place: an associative expression of `a` and `b`, and the value that changes nothing.
     * `a` comes before `b`. Elements may then be vectors or structs. */
    const char *combine;
    const char *identity;

    /* An expression of `x` that takes each element's place. Its value is converted to the result's
     * type, which may then differ from the elements'. */
    const char *map;

    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const char *result_type_name; /* of a struct that `map` gives; by default, type_name */

    /* For KILN_MIN and KILN_MAX: these get the result's first index, or the greatest number of
     * their type if there is none. The buffer holds uint or ulong. */
    size_t *place;
    cl_mem place_buffer;

    cl_mem count_buffer; /* for kiln_reduce_by_key(): of uint or ulong, and gets the runs' number */
    const kiln_when *when;
} kiln_reduce_options;

#define KILN_REDUCE_OPTIONS(...) KILN_SIZED_(kiln_reduce_options, __VA_ARGS__)

/* Combines all elements, by default into their sum, and stores that where `result` points. It must
 * point to the elements' type. On one device, equal inputs give equal bits. */
#define kiln_reduce(k, x, result, options)                                                         \
    kiln_reduce_typed((k), (x), KILN_HOST_TYPE_(result), (result), sizeof *(result), (options))

KILN_API cl_int kiln_reduce_typed(kiln *k, cl_mem x, kiln_type result_type, void *result,
                                  size_t result_size, const kiln_reduce_options *options);

/* The same into the first element of a buffer, so that nothing need wait for it. */
KILN_API cl_int kiln_reduce_to(kiln *k, cl_mem x, cl_mem result,
                               const kiln_reduce_options *options);

/* Combines each run of elements whose keys are equal. The results go to the start of `out`, their
 * keys to `out_keys`, and their number to `runs`. The last two may be NULL. */
KILN_API cl_int kiln_reduce_by_key(kiln *k, cl_mem keys, cl_mem x, cl_mem out_keys, cl_mem out,
                                   size_t *runs, const kiln_reduce_options *options);

typedef struct kiln_scan_options {
    size_t struct_size;
    bool exclusive; /* each result leaves its own element out, so the first is the identity */
    cl_mem keys;    /* the scan starts again wherever a key differs from the one before */

    /* As in kiln_reduce_options. */
    kiln_operation operation;
    const char *combine;
    const char *identity;
    const char *map;
    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const char *result_type_name;
    const kiln_when *when;
} kiln_scan_options;

#define KILN_SCAN_OPTIONS(...) KILN_SIZED_(kiln_scan_options, __VA_ARGS__)

/* Writes the sum of the elements up to each index, or what else the options say. `out` may be `x`.
 * On one device, equal inputs give equal bits. */
KILN_API cl_int kiln_scan(kiln *k, cl_mem x, cl_mem out, const kiln_scan_options *options);

typedef struct kiln_select_options {
    size_t struct_size;
    const char *map; /* what is written in place of `x`, as out's type; "i" gives the indexes */

    /* The other elements follow the kept ones in `out`, or go to a buffer of their own. */
    bool partition;
    cl_mem rejected;

    cl_mem count_buffer; /* of uint or ulong, and gets the number that were kept */
    const kiln_variables *variables;
    const char *source;
    const char *type_name;
    const char *result_type_name;
    const kiln_when *when;
} kiln_select_options;

#define KILN_SELECT_OPTIONS(...) KILN_SIZED_(kiln_select_options, __VA_ARGS__)

/* The condition that keeps the first of each run of equal numbers. */
#define KILN_UNIQUE "i == 0 || x != x[i - 1]"

/* Copies the elements for which `condition`, an expression of `x`, holds to the start of `out`, in
 * their order. The rest of `out` stays as it is. `kept` gets their number, and may be NULL.
 * Elements may be of any type. */
KILN_API cl_int kiln_select(kiln *k, cl_mem x, cl_mem out, const char *condition, size_t *kept,
                            const kiln_select_options *options);

/* The three sets of kernels that the primitives have. All give the same results, except for the
 * rounding of floating-point operators. */
typedef enum kiln_kernel_family {
    KILN_KERNELS_BEST,       /* for the device */
    KILN_KERNELS_CPU,        /* each work-item goes through a long range */
    KILN_KERNELS_PORTABLE,   /* for any GPU */
    KILN_KERNELS_SINGLE_PASS /* for a device that takes PTX and starts its work-groups in order */
} kiln_kernel_family;

/* Chooses the set for this kiln's later calls, to test or measure it. On a device that cannot run
 * it, those calls fail with CL_INVALID_OPERATION. */
KILN_API cl_int kiln_primitives_use(kiln *k, kiln_kernel_family family);

#endif
