/* Loading a library while the program runs, for work that most programs never ask for. */
#ifndef OS_LOADING_H
#define OS_LOADING_H

#include <stddef.h>

struct os_function {
    const char *name;
    void *pointer; /* the address of a function pointer, which receives it */
};

/* Loads the library for the rest of the process, and finds these functions in it. Returns NULL, or
 * the reason for a failure, which is valid until the thread's next call. */
const char *os_load_functions(const char *library, const struct os_function *functions,
                              size_t count);

#endif
