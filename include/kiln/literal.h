/* Structs and lists that are written in place, as arguments: what KILN_OPTIONS(), KILN_ASYNC() and
 * their like are made of.
 *
 * In C such a value lasts until the end of its block. In C++ it is a temporary and lasts until the
 * end of its statement, so pass it at once; fields are named in the order of their struct. To keep
 * options in C++, declare the struct and set its `struct_size`. */
#ifndef KILN_LITERAL_H
#define KILN_LITERAL_H

#include <stddef.h>

#ifndef __cplusplus

#define KILN_SIZED_(type, ...) (&(type){.struct_size = sizeof(type), __VA_ARGS__})
#define KILN_LIST_(type, ...) ((type const[]){__VA_ARGS__})
#define KILN_LENGTH_(type, ...) (sizeof KILN_LIST_(type, __VA_ARGS__) / sizeof(type))

#else

/* Named fields are an extension before C++20, and g++ warns of each one that is left out. */
#pragma GCC system_header

#if __has_cpp_attribute(clang::lifetimebound)
#define KILN_TEMPORARY_ [[clang::lifetimebound]]
#else
#define KILN_TEMPORARY_
#endif

extern "C++" {
template <class Type> Type *kiln_address_(Type &&value KILN_TEMPORARY_)
{
    return &value;
}

template <class Type, size_t count>
const Type *kiln_list_(const Type (&items KILN_TEMPORARY_)[count])
{
    return items;
}

template <class Type, size_t count> char (&kiln_length_(const Type (&items)[count]))[count];
}

/* Leaving fields out is what these macros are for. Newer versions of Clang warn of it even in a
 * system header's macro. */
#ifdef __clang__
#define KILN_PARTIAL_(...)                                                                         \
    _Pragma("clang diagnostic push")                                                               \
        _Pragma("clang diagnostic ignored \"-Wmissing-field-initializers\"")                       \
            __VA_ARGS__ _Pragma("clang diagnostic pop")
#else
#define KILN_PARTIAL_(...) __VA_ARGS__
#endif

#define KILN_SIZED_(type, ...)                                                                     \
    KILN_PARTIAL_(kiln_address_(__extension__ type{.struct_size = sizeof(type), __VA_ARGS__}))
#define KILN_LIST_(type, ...) kiln_list_<type>({__VA_ARGS__})
#define KILN_LENGTH_(type, ...) sizeof(kiln_length_<type>({__VA_ARGS__}))

#endif

#endif
