/* Launches that are checked against the kernel's signature. */
#ifndef KILN_LAUNCH_H
#define KILN_LAUNCH_H

#include <kiln/argument.h>
#include <kiln/when.h>

/* The work-items of a launch. A local size of all zeros lets the driver choose, or takes the
 * kernel's reqd_work_group_size. */
typedef struct kiln_range {
    cl_uint dimensions;
    size_t global[3];
    size_t local[3];
    size_t offset[3];
} kiln_range;

static inline kiln_range kiln_1d(size_t x)
{
    kiln_range range = {1, {x, 1, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline kiln_range kiln_2d(size_t x, size_t y)
{
    kiln_range range = {2, {x, y, 1}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

static inline kiln_range kiln_3d(size_t x, size_t y, size_t z)
{
    kiln_range range = {3, {x, y, z}, {0, 0, 0}, {0, 0, 0}};
    return range;
}

/* `range` in work-groups of a given size: kiln_grouped(kiln_2d(w, h), kiln_2d(16, 16)). */
static inline kiln_range kiln_grouped(kiln_range range, kiln_range group)
{
    memcpy(range.local, group.global, sizeof range.local);
    return range;
}

/* kiln_run(k, kernel, range, arguments...) queues a kernel, with up to 32 arguments, and does not
 * wait for it. Bracket an argument that has commas between braces.
 *
 * The arguments' count, address spaces, scalar types and element types must be the kernel's, or
 * nothing is queued: CL_INVALID_KERNEL_ARGS for the count, CL_INVALID_ARG_VALUE for a type and
 * CL_INVALID_ARG_SIZE for a size. A value declared through a typedef or as a struct is checked by
 * its size, and a pointer to one is not checked. A float buffer fits float4*, and the reverse. An
 * empty range runs nothing. */
#define kiln_run(k, kernel, ...)                                                                   \
    kiln_launch((k), (kernel), (const kiln_range[]){KILN_FIRST_(__VA_ARGS__, ~)},                  \
                (const kiln_argument[]){KILN_TAGS_(KILN_COUNT_(__VA_ARGS__), __VA_ARGS__)},        \
                KILN_COUNT_(__VA_ARGS__))

/* The same with a wait list, an event or another queue. It blocks unless `when` says otherwise. */
#define kiln_run_when(k, when, kernel, ...)                                                        \
    kiln_launch_when((k), (kernel), (const kiln_range[]){KILN_FIRST_(__VA_ARGS__, ~)},             \
                     (const kiln_argument[]){KILN_TAGS_(KILN_COUNT_(__VA_ARGS__), __VA_ARGS__)},   \
                     KILN_COUNT_(__VA_ARGS__), (when))

/* What those two call; they take any number of arguments. A kernel that was made with raw calls
 * is asked for its signature at each launch, which is slower. */
KILN_API cl_int kiln_launch(kiln *k, cl_kernel kernel, const kiln_range *range,
                            const kiln_argument *arguments, size_t count);
KILN_API cl_int kiln_launch_when(kiln *k, cl_kernel kernel, const kiln_range *range,
                                 const kiln_argument *arguments, size_t count,
                                 const kiln_when *when);

/* The rest implements kiln_run(). The range leads each list, so that none is ever empty. */
/* clang-format off */
#define KILN_PICK_(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, \
    _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, \
    ...) count
#define KILN_COUNT_(...) KILN_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define KILN_FIRST_(first, ...) first
#define KILN_JOIN_(a, b) a##b
#define KILN_TAGS_(count, ...) KILN_JOIN_(KILN_TAGS_, count)(__VA_ARGS__)
#define KILN_TAGS_0(skip) kiln_null()
#define KILN_TAGS_1(skip, x) KILN_ARGUMENT(x)
#define KILN_TAGS_2(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_1(~, __VA_ARGS__)
#define KILN_TAGS_3(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_2(~, __VA_ARGS__)
#define KILN_TAGS_4(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_3(~, __VA_ARGS__)
#define KILN_TAGS_5(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_4(~, __VA_ARGS__)
#define KILN_TAGS_6(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_5(~, __VA_ARGS__)
#define KILN_TAGS_7(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_6(~, __VA_ARGS__)
#define KILN_TAGS_8(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_7(~, __VA_ARGS__)
#define KILN_TAGS_9(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_8(~, __VA_ARGS__)
#define KILN_TAGS_10(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_9(~, __VA_ARGS__)
#define KILN_TAGS_11(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_10(~, __VA_ARGS__)
#define KILN_TAGS_12(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_11(~, __VA_ARGS__)
#define KILN_TAGS_13(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_12(~, __VA_ARGS__)
#define KILN_TAGS_14(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_13(~, __VA_ARGS__)
#define KILN_TAGS_15(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_14(~, __VA_ARGS__)
#define KILN_TAGS_16(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_15(~, __VA_ARGS__)
#define KILN_TAGS_17(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_16(~, __VA_ARGS__)
#define KILN_TAGS_18(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_17(~, __VA_ARGS__)
#define KILN_TAGS_19(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_18(~, __VA_ARGS__)
#define KILN_TAGS_20(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_19(~, __VA_ARGS__)
#define KILN_TAGS_21(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_20(~, __VA_ARGS__)
#define KILN_TAGS_22(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_21(~, __VA_ARGS__)
#define KILN_TAGS_23(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_22(~, __VA_ARGS__)
#define KILN_TAGS_24(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_23(~, __VA_ARGS__)
#define KILN_TAGS_25(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_24(~, __VA_ARGS__)
#define KILN_TAGS_26(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_25(~, __VA_ARGS__)
#define KILN_TAGS_27(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_26(~, __VA_ARGS__)
#define KILN_TAGS_28(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_27(~, __VA_ARGS__)
#define KILN_TAGS_29(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_28(~, __VA_ARGS__)
#define KILN_TAGS_30(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_29(~, __VA_ARGS__)
#define KILN_TAGS_31(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_30(~, __VA_ARGS__)
#define KILN_TAGS_32(skip, x, ...) KILN_ARGUMENT(x), KILN_TAGS_31(~, __VA_ARGS__)
/* clang-format on */

#endif
