/* Acting before the process's exit handlers and static destructors. */
#include "os/at_exit.h"

#include <stddef.h>

/* glibc's support for C++'s thread_local, which no header declares. `owner` is any address in the
 * library that must stay loaded. */
int add_thread_destructor(void (*function)(void *), void *object,
                          void *owner) __asm__("__cxa_thread_atexit_impl");

void at_exit_of_thread(void (*function)(void *unused))
{
    static char owner;
    add_thread_destructor(function, NULL, &owner);
}
