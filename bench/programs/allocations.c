/* The C library's allocation functions, counted and handed on to glibc. */
#include "allocations.h"

#include <errno.h>
#include <stdlib.h>

#define INTERPOSED __attribute__((visibility("default")))

void *__libc_malloc(size_t size);
void *__libc_calloc(size_t count, size_t size);
void *__libc_realloc(void *memory, size_t size);
void *__libc_memalign(size_t alignment, size_t size);

/* For each thread, because the driver's own threads allocate whenever they like. */
static _Thread_local size_t allocations;

size_t allocation_count(void)
{
    return allocations;
}

/* NOLINTBEGIN(readability-inconsistent-declaration-parameter-name): glibc's names are reserved. */
INTERPOSED void *malloc(size_t size)
{
    allocations++;
    return __libc_malloc(size);
}

INTERPOSED void *calloc(size_t count, size_t size)
{
    allocations++;
    return __libc_calloc(count, size);
}

INTERPOSED void *realloc(void *memory, size_t size)
{
    allocations++;
    return __libc_realloc(memory, size);
}

INTERPOSED void *aligned_alloc(size_t alignment, size_t size)
{
    allocations++;
    return __libc_memalign(alignment, size);
}

INTERPOSED int posix_memalign(void **memory, size_t alignment, size_t size)
{
    *memory = aligned_alloc(alignment, size);
    return *memory ? 0 : ENOMEM;
}
/* NOLINTEND(readability-inconsistent-declaration-parameter-name) */
