/* Allocates memory and strings. */
#include "cli/memory.h"

#include "cli/report.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

static void *require(void *memory)
{
    if (!memory)
        exit(FAIL("out of memory"));
    return memory;
}

void *allocate(size_t count, size_t size)
{
    return require(calloc(count ? count : 1, size));
}

__attribute__((format(printf, 1, 0))) static char *format_list(const char *format,
                                                               va_list arguments)
{
    char *text = NULL;
    return require(vasprintf(&text, format, arguments) < 0 ? NULL : text);
}

char *format_text(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = format_list(format, arguments);
    va_end(arguments);
    return text;
}

void append_text(char **text, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *tail = format_list(format, arguments);
    va_end(arguments);
    char *head = *text;
    *text = format_text("%s%s", head ? head : "", tail);
    free(head);
    free(tail);
}
