/* Writes messages and results for people. */
#include "cli/report.h"

#include "base/printable.h"
#include "cli/progress.h"

#include <stdarg.h>
#include <stdio.h>

PRINTF_LIKE(2, 0) static void write_printable(FILE *stream, const char *format, va_list arguments)
{
    struct buffer text = {0};
    printable_vformat(&text, format, arguments);
    fputs(text.failed ? "out of memory\n" : buffer_text(&text), stream);
    buffer_free(&text);
}

void print(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    write_printable(stdout, format, arguments);
    va_end(arguments);
}

void report(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    flockfile(stderr);
    progress_erase();
    fputs("kiln: ", stderr);
    write_printable(stderr, format, arguments);
    fputc('\n', stderr);
    funlockfile(stderr);
    va_end(arguments);
}
