/* Allocation that ends the program, with a message, when memory runs out. */
#ifndef CLI_MEMORY_H
#define CLI_MEMORY_H

#include <stddef.h>

/* Zeroed memory, even for a count of zero. The caller frees it. */
__attribute__((returns_nonnull)) void *allocate(size_t count, size_t size);

/* A new string, which the caller frees. */
__attribute__((format(printf, 1, 2), returns_nonnull)) char *format_text(const char *format, ...);

/* Adds to the end of a string from format_text(), or starts one if `*text` is NULL. */
__attribute__((format(printf, 2, 3))) void append_text(char **text, const char *format, ...);

#endif
