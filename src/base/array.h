/* A growing array of any type:
 *
 *     ARRAY(cl_event) events = {0};
 *     ARRAY_PUSH(&events, event);
 *     for (size_t i = 0; i < events.count; i++)
 *         use(events.items[i]);
 *     ARRAY_FREE(&events);
 *
 * Running out of memory sets `failed` and drops further items, so a caller may check once, at the
 * end. To pass an array to a function, give its type a name with typedef. The macros evaluate
 * `array` more than once. */
#ifndef BASE_ARRAY_H
#define BASE_ARRAY_H

#include <stdbool.h>
#include <stdlib.h>

/* NOLINTBEGIN(bugprone-macro-parentheses): a type cannot be put in brackets. */
#define ARRAY(type)                                                                                \
    struct {                                                                                       \
        type *items;                                                                               \
        size_t count, capacity;                                                                    \
        bool failed;                                                                               \
    }
/* NOLINTEND(bugprone-macro-parentheses) */

/* Reserves `more` items after the last, and is false if there is no memory. Items may move. */
#define ARRAY_RESERVE(array, more)                                                                 \
    ((array)->items = array_grow((array)->items, sizeof(__typeof__(*(array)->items)),              \
                                 (array)->count, (more), &(array)->capacity, &(array)->failed),    \
     !(array)->failed)

/* Adds an item, which may be a compound literal, and is false if there is no memory. */
#define ARRAY_PUSH(array, ...)                                                                     \
    array_result(ARRAY_RESERVE(array, 1) &&                                                        \
                 ((array)->items[(array)->count] = (__VA_ARGS__), ++(array)->count))

/* Leaves the array empty, and ready for use. */
#define ARRAY_FREE(array) (free((array)->items), (void)(*(array) = (__typeof__(*(array))){0}))

/* For the macros. Returns `items`, or where they have moved. */
void *array_grow(void *items, size_t item_size, size_t count, size_t more, size_t *capacity,
                 bool *failed);

/* For the macros: a function's result may be ignored without a warning. */
static inline bool array_result(bool result)
{
    return result;
}

#endif
