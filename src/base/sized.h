/* Public structs that begin with their size, so that programs and libraries of different
 * releases understand each other. */
#ifndef BASE_SIZED_H
#define BASE_SIZED_H

#include "base/error.h"

/* Fills `own`, this release's struct, from the caller's `given`, which may be NULL. Fields that
 * the caller does not have become zero, and fields that only the caller has must be zero.
 * `first_size` is the struct's size in the first release, which a size of zero stands for. */
cl_int sized_read(void *own, size_t own_size, const void *given, size_t first_size,
                  struct error *error);

/* The size of `type` up to and including `field`. */
#define SIZE_THROUGH(type, field) (offsetof(type, field) + sizeof((type *)0)->field)

/* Copies as much of `own` as the caller's `given` has room for, and leaves its size alone. */
void sized_write(void *given, const void *own, size_t own_size, size_t first_size);

#endif
