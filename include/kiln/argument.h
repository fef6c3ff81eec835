/* Kernel arguments that carry their type.
 *
 * kiln_run() tags numbers, cl_float4 and the other vectors, cl_mem and cl_sampler by itself. The
 * constructors here are for what C cannot tell apart. Anything else, such as a host pointer, does
 * not compile. */
#ifndef KILN_ARGUMENT_H
#define KILN_ARGUMENT_H

#include <kiln/type.h>

#include <string.h>

typedef enum kiln_argument_kind {
    KILN_ARGUMENT_SCALAR = 1,     /* `type`, in the first `size` bytes of `value` */
    KILN_ARGUMENT_VALUE,          /* `size` bytes at value.pointer, of `type` or untyped */
    KILN_ARGUMENT_MEMORY,         /* a buffer or an image in value.memory */
    KILN_ARGUMENT_UNTYPED_MEMORY, /* the same, whatever its element type */
    KILN_ARGUMENT_NULL,           /* no buffer */
    KILN_ARGUMENT_LOCAL,          /* `size` bytes of local memory, of `type` or untyped */
    KILN_ARGUMENT_SAMPLER,        /* value.sampler */
    KILN_ARGUMENT_SVM             /* value.pointer, to `type` or untyped */
} kiln_argument_kind;

typedef struct kiln_argument {
    uint32_t kind; /* a kiln_argument_kind */
    kiln_type type;
    size_t size;
    union {
        uint64_t bits;
        const void *pointer;
        cl_mem memory;
        cl_sampler sampler;
    } value;
} kiln_argument;

/* Filling the value as one word lets a compiler build the argument in registers. */
static inline kiln_argument kiln_argument_pack_(kiln_argument_kind kind, kiln_type type,
                                                size_t size, const void *value, size_t value_size)
{
    uint64_t bits = 0;
    if (value_size <= sizeof bits)
        memcpy(&bits, value, value_size);
    kiln_argument argument = {(uint32_t)kind, type, size, {bits}};
    return argument;
}

/* An argument of any kind but a scalar. */
static inline kiln_argument kiln_argument_make(kiln_argument_kind kind, kiln_type type, size_t size,
                                               const void *pointer)
{
    return kiln_argument_pack_(kind, type, size, &pointer, sizeof pointer);
}

/* A scalar whose type is known only at run time, copied from `value`. It has up to 8 bytes. */
static inline kiln_argument kiln_scalar(kiln_type type, const void *value, size_t size)
{
    return kiln_argument_pack_(KILN_ARGUMENT_SCALAR, type, size, value, size);
}

/* Local memory for `count` elements; bytes, for KILN_UNTYPED. */
static inline kiln_argument kiln_local(kiln_type type, size_t count)
{
    size_t element = type == KILN_UNTYPED ? 1 : kiln_type_size(type);
    size_t size = element && count > SIZE_MAX / element ? SIZE_MAX : count * element;
    return kiln_argument_make(KILN_ARGUMENT_LOCAL, type, size, NULL);
}

/* A `half` parameter. */
static inline kiln_argument kiln_half(float value)
{
    cl_half half = kiln_half_from_float(value);
    return kiln_scalar(KILN_HALF, &half, sizeof half);
}

/* A null pointer for a global or constant parameter. A NULL cl_mem is refused as a mistake. */
static inline kiln_argument kiln_null(void)
{
    return kiln_argument_make(KILN_ARGUMENT_NULL, KILN_UNTYPED, 0, NULL);
}

/* A buffer that the kernel means to read as another type than it holds. */
static inline kiln_argument kiln_untyped(cl_mem memory)
{
    return kiln_argument_make(KILN_ARGUMENT_UNTYPED_MEMORY, KILN_UNTYPED, 0, memory);
}

/* A struct passed by value, which is read at the launch. Its size is checked; its layout must be
 * the device's. It takes a variable of a vector type too, and then that type is checked. */
#define kiln_struct(lvalue)                                                                        \
    kiln_argument_make(KILN_ARGUMENT_VALUE, kiln_if_vector_(KILN_TYPE_OF(&(lvalue))),              \
                       sizeof(lvalue), &(lvalue))

static inline kiln_type kiln_if_vector_(kiln_type type)
{
    return type >> 8 ? type : (kiln_type)KILN_UNTYPED;
}

/* A pointer into shared virtual memory, with the type that it points to. */
#define kiln_svm(pointer) kiln_argument_make(KILN_ARGUMENT_SVM, KILN_TYPE_OF(pointer), 0, (pointer))

/* KILN_ARGUMENT(x) is the kiln_argument for a value, which is evaluated once, and may be kept for
 * kiln_launch(). A vector does not fit into one, and does not compile: see kiln_struct(). Only
 * kiln_run() takes vectors as they are, because its arguments end with the call. */
/* clang-format off */
/* NOLINTBEGIN(bugprone-macro-parentheses): a type name cannot be bracketed. */
#ifndef __cplusplus

#define KILN_DEFINE_TAG_(c_type, name, result) \
    static inline kiln_argument kiln_tag_##name##_(c_type value, void *room) \
    { (void)room; return result; }
#define KILN_DEFINE_VECTOR_TAG_(c_type, name, type) \
    KILN_DEFINE_TAG_(c_type, name, kiln_argument_make(KILN_ARGUMENT_VALUE, type, sizeof value, \
                                                      memcpy(room, &value, sizeof value)))
#define KILN_TAG_CASE_(c_type, name, type) c_type: kiln_tag_##name##_,
#define KILN_SMALL_TAG_CASES_ KILN_EACH_SCALAR_(KILN_TAG_CASE_) cl_mem: kiln_tag_memory_, \
    cl_sampler: kiln_tag_sampler_, kiln_argument: kiln_tag_argument_
#define KILN_TAG_(x) _Generic((x), KILN_EACH_VECTOR_(KILN_TAG_CASE_) KILN_SMALL_TAG_CASES_) \
    ((x), (unsigned char[sizeof(x)]){0})
#define KILN_ARGUMENT(x) _Generic((x), KILN_SMALL_TAG_CASES_)((x), NULL)

#else

#define KILN_DEFINE_TAG_(c_type, name, result) \
    extern "C++" { static inline kiln_argument kiln_tag_(c_type value) { return result; } }
#define KILN_DEFINE_VECTOR_TAG_(c_type, name, type) \
    KILN_DEFINE_TAG_(const c_type &, name, \
                     kiln_argument_make(KILN_ARGUMENT_VALUE, type, sizeof value, &value))
#define KILN_ARGUMENT(x) kiln_small_tag_(x)

/* It is chosen for every other type, so that nothing is converted. */
extern "C++" {
template <class Type> static kiln_argument kiln_tag_(const Type &)
{
    static_assert(sizeof(Type) == 0, "A kernel's argument is a number, an OpenCL vector, a cl_mem, "
                                     "a cl_sampler or a kiln_argument, such as kiln_struct()");
    return kiln_null();
}
}

#endif

#define KILN_DEFINE_SCALAR_TAG_(c_type, name, type) \
    KILN_DEFINE_TAG_(c_type, name, kiln_scalar(type, &value, sizeof value))
/* NOLINTEND(bugprone-macro-parentheses) */

KILN_EACH_SCALAR_(KILN_DEFINE_SCALAR_TAG_)
KILN_EACH_VECTOR_(KILN_DEFINE_VECTOR_TAG_)
KILN_DEFINE_TAG_(cl_mem, memory, kiln_argument_make(KILN_ARGUMENT_MEMORY, KILN_UNTYPED, 0, value))
KILN_DEFINE_TAG_(cl_sampler, sampler,
                 kiln_argument_make(KILN_ARGUMENT_SAMPLER, KILN_UNTYPED, 0, value))
KILN_DEFINE_TAG_(kiln_argument, argument, value)

#ifdef __cplusplus
extern "C++" {
template <class Type> static kiln_argument kiln_small_tag_(const Type &value)
{
    static_assert(!std::is_union<Type>::value, "Keep a vector in a variable, for kiln_struct()");
    return kiln_tag_(value);
}
}
#endif
/* clang-format on */

#endif
