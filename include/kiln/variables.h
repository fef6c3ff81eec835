/* Named buffers and values, for the expressions that the primitives take (kiln/primitives.h). */
#ifndef KILN_VARIABLES_H
#define KILN_VARIABLES_H

#include <kiln/launch.h>

/* `names` has a name for each argument, with commas between them. A type may stand before a name,
 * as in "particle p, dt": a struct needs one, and so does a buffer that Kiln did not make. An
 * argument is a buffer, a number, a vector or kiln_struct(), as for kiln_run(). There are at most
 * 32. */
typedef struct kiln_variables {
    const char *names;
    const kiln_argument *arguments;
    size_t count;
} kiln_variables;

/* KILN_VARIABLES(a, x, y) gives each of these C variables its own name. For anything else, name
 * them yourself: KILN_NAMED("a, x", 2.0f, state->x). */
#define KILN_VARIABLES(...) KILN_NAMED(#__VA_ARGS__, __VA_ARGS__)

#ifdef __cplusplus

extern "C++" {
template <size_t size> struct kiln_named_list_ {
    kiln_argument arguments[size];
    kiln_variables variables;
};

template <size_t size>
const kiln_variables *kiln_named_address_(const char *names,
                                          kiln_named_list_<size> &&list KILN_TEMPORARY_)
{
    list.variables = kiln_variables{names, list.arguments, size};
    return &list.variables;
}

template <class... Types>
static kiln_named_list_<sizeof...(Types)> kiln_named_(const Types &...values)
{
    return {{kiln_tag_(values)...}, {}};
}
}

#define KILN_NAMED(names, ...) kiln_named_address_((names), kiln_named_(__VA_ARGS__))

#else

#define KILN_NAMED(names, ...)                                                                     \
    (&(const kiln_variables){                                                                      \
        (names),                                                                                   \
        KILN_LIST_(kiln_argument, KILN_TAGS_(KILN_COUNT_(~, __VA_ARGS__), ~, __VA_ARGS__)),        \
        KILN_COUNT_(~, __VA_ARGS__)})

#endif

#endif
