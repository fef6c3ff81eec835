/* Formats the error messages of readers and writers. */
#include "formats/error.h"

#include <stdarg.h>
#include <stdio.h>

void format_explain(struct format_error *error, const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(error->text, sizeof error->text, format, arguments);
    va_end(arguments);
}

void format_remark(struct format_error *remark, const char *format, ...)
{
    struct format_error earlier = *remark, added;
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(added.text, sizeof added.text, format, arguments);
    va_end(arguments);
    format_explain(remark, "%s%s%s", earlier.text, *earlier.text ? "; " : "", added.text);
}
