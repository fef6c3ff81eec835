/* OpenCL's scalar and vector types, as values that Kiln can check. */
#ifndef KILN_TYPE_H
#define KILN_TYPE_H

#include <kiln/base.h>

#ifdef __cplusplus
extern "C++" {
#include <type_traits>
}
#endif

/* One of the scalars below, or KILN_VECTOR(scalar, lanes). */
typedef uint32_t kiln_type;

enum {
    KILN_UNTYPED, /* a struct or plain bytes: nothing to check */
    KILN_CHAR,
    KILN_UCHAR,
    KILN_SHORT,
    KILN_USHORT,
    KILN_INT,
    KILN_UINT,
    KILN_LONG,
    KILN_ULONG,
    KILN_HALF,
    KILN_FLOAT,
    KILN_DOUBLE
};

/* `lanes` is 2, 3, 4, 8 or 16. A vector of three takes the room of four. */
#define KILN_VECTOR(scalar, lanes) ((kiln_type)(scalar) | (kiln_type)(lanes) << 8)

/* All thread-safe. For KILN_UNTYPED, and for what is no type: size 0, lanes 0, name "untyped". */
KILN_API size_t kiln_type_size(kiln_type type);
KILN_API kiln_type kiln_type_scalar(kiln_type type);
KILN_API unsigned kiln_type_lanes(kiln_type type);
KILN_API const char *kiln_type_name(kiln_type type); /* as in OpenCL C; a static string */

/* IEEE half precision, rounded to nearest with ties to even. Thread-safe. */
KILN_API cl_half kiln_half_from_float(float value);
KILN_API float kiln_half_to_float(cl_half half);

/* X(C type, one-word name, kiln_type) for every type that C can tell apart. cl_half is cl_ushort
 * to C, and cl_float3 is cl_float4. */
/* clang-format off */
#define KILN_EACH_SCALAR_(X) \
    X(char, plain_char, KILN_CHAR) X(signed char, char, KILN_CHAR) \
    X(unsigned char, uchar, KILN_UCHAR) X(short, short, KILN_SHORT) \
    X(unsigned short, ushort, KILN_USHORT) X(int, int, KILN_INT) X(unsigned, uint, KILN_UINT) \
    X(long, long, sizeof(long) == 8 ? KILN_LONG : KILN_INT) \
    X(unsigned long, ulong, sizeof(long) == 8 ? KILN_ULONG : KILN_UINT) \
    X(long long, long_long, KILN_LONG) X(unsigned long long, ulong_long, KILN_ULONG) \
    X(float, float, KILN_FLOAT) X(double, double, KILN_DOUBLE)
#define KILN_EACH_WIDTH_(X, name, scalar) \
    X(cl_##name##2, name##2, KILN_VECTOR(scalar, 2)) \
    X(cl_##name##4, name##4, KILN_VECTOR(scalar, 4)) \
    X(cl_##name##8, name##8, KILN_VECTOR(scalar, 8)) \
    X(cl_##name##16, name##16, KILN_VECTOR(scalar, 16))
#define KILN_EACH_VECTOR_(X) \
    KILN_EACH_WIDTH_(X, char, KILN_CHAR) KILN_EACH_WIDTH_(X, uchar, KILN_UCHAR) \
    KILN_EACH_WIDTH_(X, short, KILN_SHORT) KILN_EACH_WIDTH_(X, ushort, KILN_USHORT) \
    KILN_EACH_WIDTH_(X, int, KILN_INT) KILN_EACH_WIDTH_(X, uint, KILN_UINT) \
    KILN_EACH_WIDTH_(X, long, KILN_LONG) KILN_EACH_WIDTH_(X, ulong, KILN_ULONG) \
    KILN_EACH_WIDTH_(X, float, KILN_FLOAT) KILN_EACH_WIDTH_(X, double, KILN_DOUBLE)

/* KILN_TYPE_OF(pointer) is the kiln_type that `pointer` points to, or to an array of. It is
 * KILN_UNTYPED for void and for structs. The pointer is not evaluated.
 *
 * KILN_HOST_TYPE_() is the same for the host's side of a transfer, where the address of a pointer
 * to numbers, or of a container, is a slip and does not compile. */
#define KILN_SLIP_ "Pass a pointer to the elements, not the address of what holds them"
/* NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot be bracketed. */
#ifndef __cplusplus
#define KILN_POINTER_CASE_(c_type, name, type) c_type *: (type), const c_type *: (type), \
    c_type (*)[]: (type), const c_type (*)[]: (type),
#define KILN_TYPE_OF(pointer) \
    ((kiln_type)_Generic((pointer), KILN_EACH_SCALAR_(KILN_POINTER_CASE_) \
                         KILN_EACH_VECTOR_(KILN_POINTER_CASE_) default: KILN_UNTYPED))
#define KILN_SLIP_CASE_(c_type, name, type) c_type **: 0, c_type *const *: 0, \
    const c_type **: 0, const c_type *const *: 0,
#define KILN_HOST_TYPE_(pointer) ((void)sizeof(struct { int member; _Static_assert( \
    _Generic((pointer), KILN_EACH_SCALAR_(KILN_SLIP_CASE_) default: 1), KILN_SLIP_); }), \
    KILN_TYPE_OF(pointer))
#else
#define KILN_POINTER_CASE_(c_type, name, type) \
    constexpr kiln_type kiln_type_of_(const c_type *) { return type; }
extern "C++" {
KILN_EACH_SCALAR_(KILN_POINTER_CASE_)
KILN_EACH_VECTOR_(KILN_POINTER_CASE_)
constexpr kiln_type kiln_type_of_(const volatile void *) { return KILN_UNTYPED; }

template <class Type> typename std::remove_all_extents<Type>::type *kiln_elements_(Type *);
void *kiln_elements_(decltype(nullptr));

template <class Type> constexpr kiln_type kiln_host_type_(Type *elements)
{
    static_assert(std::is_void<Type>::value || (std::is_trivially_destructible<Type>::value &&
        !(std::is_pointer<Type>::value &&
          std::is_arithmetic<typename std::remove_pointer<Type>::type>::value)), KILN_SLIP_);
    return kiln_type_of_(elements);
}
}
#define KILN_TYPE_OF(pointer) kiln_type_of_(decltype(kiln_elements_(pointer))())
#define KILN_HOST_TYPE_(pointer) kiln_host_type_(decltype(kiln_elements_(pointer))())
#endif
/* NOLINTEND(bugprone-macro-parentheses) */
/* clang-format on */

/* An array in host memory together with the type of its elements, for a field of an options struct:
 * `.b_array = KILN_INPUT(b), .x_array = KILN_OUTPUT(x)`. Kiln reads an input and writes an output.
 * The call that gets one fails with CL_INVALID_VALUE if it needs another scalar type. As with
 * kiln_read(), void and char pointers fit any type. A NULL pointer leaves the field unset. */
typedef struct kiln_input {
    const void *elements;
    kiln_type type;
} kiln_input;

typedef struct kiln_output {
    void *elements;
    kiln_type type;
} kiln_output;

#define KILN_INPUT(pointer) kiln_input_of(KILN_HOST_TYPE_(pointer), (pointer))
#define KILN_OUTPUT(pointer) kiln_output_of(KILN_HOST_TYPE_(pointer), (pointer))

/* The same for a type that is known only at run time. */
static inline kiln_input kiln_input_of(kiln_type type, const void *elements)
{
    kiln_input input = {elements, type};
    return input;
}

static inline kiln_output kiln_output_of(kiln_type type, void *elements)
{
    kiln_output output = {elements, type};
    return output;
}

#endif
