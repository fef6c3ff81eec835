/* Launches that are checked against the kernel's signature. */
#ifndef KILN_LAUNCH_H
#define KILN_LAUNCH_H

#include <kiln/argument.h>
#include <kiln/when.h>

/* The work-items of a launch. A local size of all zeros takes the kernel's reqd_work_group_size, or
 * else any that divides the global size, which may differ from one launch to the next. */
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

/* `range` with its first global id at `offset`: kiln_shifted(kiln_2d(w, h - 2), kiln_2d(0, 1)). */
static inline kiln_range kiln_shifted(kiln_range range, kiln_range offset)
{
    for (cl_uint i = 0; i < offset.dimensions && i < 3; i++)
        range.offset[i] = offset.global[i];
    return range;
}

/* kiln_run(k, kernel, range, arguments...) queues a kernel and does not wait for it.
 * kiln_run_when(k, when, kernel, range, arguments...) takes a wait list, an event or another queue,
 * and blocks unless `when` says otherwise. In C they are macros for up to 32 arguments: bracket one
 * that has commas between braces. In C++ they are templates.
 *
 * The arguments' count, address spaces, scalar types and element types must be the kernel's, or
 * nothing is queued: CL_INVALID_KERNEL_ARGS for the count, CL_INVALID_ARG_VALUE for a type and
 * CL_INVALID_ARG_SIZE for a size. A typedef counts as the type behind it, and an integer of another
 * type is converted if its value fits. A struct is checked by its size, and a pointer to one is not
 * checked. A float buffer fits float4*, and the reverse.
 * Memory of another context is CL_INVALID_CONTEXT, too much local memory CL_OUT_OF_RESOURCES, and a
 * local size that does not fit CL_INVALID_WORK_GROUP_SIZE. An empty range runs nothing. Messages
 * call every launch kiln_run, and count its arguments from 1.
 *
 * Memory that a kiln has mapped is CL_INVALID_OPERATION, unless it is mapped for reading and the
 * parameter is const or constant. A range beyond the driver's limits is
 * CL_INVALID_GLOBAL_WORK_SIZE. With KILN_CHECK_BOUNDS a launch waits, and a write outside a buffer
 * is CL_OUT_OF_RESOURCES.
 *
 * They call these two, which take any number of arguments. A kernel that was made with raw calls is
 * asked for its signature at each launch, which is slower. */
KILN_API cl_int kiln_launch(kiln *k, cl_kernel kernel, const kiln_range *range,
                            const kiln_argument *arguments, size_t count);
KILN_API cl_int kiln_launch_when(kiln *k, cl_kernel kernel, const kiln_range *range,
                                 const kiln_argument *arguments, size_t count,
                                 const kiln_when *when);

#ifdef __cplusplus

extern "C++" {
template <class... Types>
static cl_int kiln_run(kiln *k, cl_kernel kernel, const kiln_range &range, const Types &...values)
{
    const kiln_argument arguments[] = {kiln_tag_(values)..., kiln_null()};
    return kiln_launch(k, kernel, &range, arguments, sizeof...(values));
}

template <class... Types>
static cl_int kiln_run_when(kiln *k, const kiln_when *when, cl_kernel kernel,
                            const kiln_range &range, const Types &...values)
{
    const kiln_argument arguments[] = {kiln_tag_(values)..., kiln_null()};
    return kiln_launch_when(k, kernel, &range, arguments, sizeof...(values), when);
}
}

#else

#define kiln_run(k, kernel, ...) kiln_launch((k), (kernel), KILN_LAUNCH_(__VA_ARGS__))
#define kiln_run_when(k, when, kernel, ...)                                                        \
    kiln_launch_when((k), (kernel), KILN_LAUNCH_(__VA_ARGS__), (when))

/* Without it, a bare number would initialise the range's first field. */
static inline kiln_range kiln_range_(kiln_range range)
{
    return range;
}

/* The range leads each list, so that none is ever empty. */
/* clang-format off */
#define KILN_LAUNCH_(...) KILN_LIST_(kiln_range, kiln_range_(KILN_FIRST_(__VA_ARGS__, ~))), \
    KILN_LIST_(kiln_argument, KILN_TAGS_(KILN_COUNT_(__VA_ARGS__), __VA_ARGS__)), \
    KILN_COUNT_(__VA_ARGS__)
#define KILN_PICK_(_0, _1, _2, _3, _4, _5, _6, _7, _8, _9, _10, _11, _12, _13, _14, _15, \
    _16, _17, _18, _19, _20, _21, _22, _23, _24, _25, _26, _27, _28, _29, _30, _31, _32, count, \
    ...) count
#define KILN_COUNT_(...) KILN_PICK_(__VA_ARGS__, 32, 31, 30, 29, 28, 27, 26, 25, 24, 23, 22, \
    21, 20, 19, 18, 17, 16, 15, 14, 13, 12, 11, 10, 9, 8, 7, 6, 5, 4, 3, 2, 1, 0, ~)
#define KILN_FIRST_(first, ...) first
#define KILN_JOIN_(a, b) a##b##_
#define KILN_TAGS_(count, ...) KILN_JOIN_(KILN_TAGS_, count)(__VA_ARGS__)
#define KILN_TAGS_0_(skip) kiln_null()
#define KILN_TAGS_1_(skip, x) KILN_TAG_(x)
#define KILN_TAGS_2_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_1_(~, __VA_ARGS__)
#define KILN_TAGS_3_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_2_(~, __VA_ARGS__)
#define KILN_TAGS_4_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_3_(~, __VA_ARGS__)
#define KILN_TAGS_5_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_4_(~, __VA_ARGS__)
#define KILN_TAGS_6_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_5_(~, __VA_ARGS__)
#define KILN_TAGS_7_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_6_(~, __VA_ARGS__)
#define KILN_TAGS_8_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_7_(~, __VA_ARGS__)
#define KILN_TAGS_9_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_8_(~, __VA_ARGS__)
#define KILN_TAGS_10_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_9_(~, __VA_ARGS__)
#define KILN_TAGS_11_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_10_(~, __VA_ARGS__)
#define KILN_TAGS_12_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_11_(~, __VA_ARGS__)
#define KILN_TAGS_13_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_12_(~, __VA_ARGS__)
#define KILN_TAGS_14_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_13_(~, __VA_ARGS__)
#define KILN_TAGS_15_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_14_(~, __VA_ARGS__)
#define KILN_TAGS_16_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_15_(~, __VA_ARGS__)
#define KILN_TAGS_17_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_16_(~, __VA_ARGS__)
#define KILN_TAGS_18_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_17_(~, __VA_ARGS__)
#define KILN_TAGS_19_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_18_(~, __VA_ARGS__)
#define KILN_TAGS_20_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_19_(~, __VA_ARGS__)
#define KILN_TAGS_21_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_20_(~, __VA_ARGS__)
#define KILN_TAGS_22_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_21_(~, __VA_ARGS__)
#define KILN_TAGS_23_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_22_(~, __VA_ARGS__)
#define KILN_TAGS_24_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_23_(~, __VA_ARGS__)
#define KILN_TAGS_25_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_24_(~, __VA_ARGS__)
#define KILN_TAGS_26_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_25_(~, __VA_ARGS__)
#define KILN_TAGS_27_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_26_(~, __VA_ARGS__)
#define KILN_TAGS_28_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_27_(~, __VA_ARGS__)
#define KILN_TAGS_29_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_28_(~, __VA_ARGS__)
#define KILN_TAGS_30_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_29_(~, __VA_ARGS__)
#define KILN_TAGS_31_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_30_(~, __VA_ARGS__)
#define KILN_TAGS_32_(skip, x, ...) KILN_TAG_(x), KILN_TAGS_31_(~, __VA_ARGS__)
/* clang-format on */

#endif

#endif
