/* How the readers and writers of files say what went wrong. */
#ifndef FORMATS_ERROR_H
#define FORMATS_ERROR_H

#include <stdbool.h>

/* The cause alone: the caller knows the file's name, and adds it. */
struct format_error {
    char text[256];
};

__attribute__((format(printf, 2, 3))) void format_explain(struct format_error *error,
                                                          const char *format, ...);

/* Adds to what `remark` says already, after a semicolon. */
__attribute__((format(printf, 2, 3))) void format_remark(struct format_error *remark,
                                                         const char *format, ...);

/* Fills `error` and is false. A macro, so that static analysis sees the result. */
#define FORMAT_FAIL(error, ...) (format_explain((error), __VA_ARGS__), false)

#endif
