/* Acting before the process's exit handlers and static destructors.
 *
 * atexit() cannot do that: handlers run newest first, and a driver's compiler adds its destructors
 * while it works. But exit() destroys the calling thread's thread-local objects before all else. */
#ifndef OS_AT_EXIT_H
#define OS_AT_EXIT_H

/* Calls `function` with NULL when the calling thread ends, or calls exit(). */
void at_exit_of_thread(void (*function)(void *unused));

#endif
