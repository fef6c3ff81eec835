/* Shared libraries: those that this process has loaded, and where others would be found. Nothing
 * here loads a library. */
#ifndef OS_LIBRARY_H
#define OS_LIBRARY_H

#include <limits.h>
#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

/* The bytes that a library's file starts with. */
#define OS_LIBRARY_MAGIC "\177ELF"

/* A loaded library, or the program. The pointers are valid for as long as it stays loaded. */
struct os_library {
    const char *path; /* as it was loaded; empty for the program, and NULL if none was found */
    const char *name; /* by which other libraries ask for it */
    const char *build_id;
    size_t build_id_size; /* 0 if it has none */

    /* For os_library_next_dependency(). */
    const void *dynamic;
    const char *strings;
};

/* The library whose code or data has that address. */
struct os_library os_library_at(uintptr_t address);

/* The first library whose name starts with `prefix`. A NULL prefix finds none. */
struct os_library os_library_named(const char *prefix);

/* The name of the next library that this one links, or NULL. `cursor` starts at 0. */
const char *os_library_next_dependency(const struct os_library *library, size_t *cursor);

/* Finds the real path of the library's file, or of the program's. */
bool os_library_real_path(const struct os_library *library, char path[PATH_MAX]);

/* Finds an absolute path of the library's file. It is the one that it was loaded by, if that was
 * absolute, because a link such as libfoo.so.1 outlives upgrades. */
bool os_library_absolute_path(const struct os_library *library, char path[PATH_MAX]);

/* Whether these are the contents of a library's file, and nothing is missing from their end. */
bool os_library_is_whole(const void *contents, size_t size);

/* A symbol of a library that is loaded already, or NULL. */
void *os_loaded_symbol(const char *library, const char *symbol);

/* Whether the calling thread's stack has code of a library whose path contains `part`. A signal
 * handler may ask, provided that there was an earlier call outside one. */
bool os_stack_has_library(const char *part);

/* The real path of the first file of that name, in the folders that the dynamic linker searches,
 * that `accept` (or NULL for any) takes. A name with a slash is a path. Returns a string for
 * free(), or NULL. */
char *os_search_library(const char *name, bool (*accept)(const char *path));

#endif
