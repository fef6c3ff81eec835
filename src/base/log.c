/* Sends log messages to the user's function, or to standard error. */
#include "base/log.h"

#include "base/printable.h"

#include <stdatomic.h>
#include <stdio.h>

PRINTF_LIKE(3, 0)
static void emit(const struct log *log, kiln_log_level level, const char *format, va_list values)
{
    if (log->level < level)
        return;
    struct buffer message = {0};
    printable_vformat(&message, format, values);
    if (log->function)
        log->function(level, buffer_text(&message), log->user_data);
    else
        fprintf(stderr, "kiln: %s%s\n", level == KILN_LOG_WARN ? "warning: " : "",
                buffer_text(&message));
    buffer_free(&message);
}

void log_info(const struct log *log, const char *format, ...)
{
    va_list values;
    va_start(values, format);
    emit(log, KILN_LOG_INFO, format, values);
    va_end(values);
}

void log_warning(const struct log *log, const char *format, ...)
{
    static atomic_flag warned = ATOMIC_FLAG_INIT;
    if (log->level < KILN_LOG_WARN)
        return;
    va_list values;
    va_start(values, format);
    emit(log, atomic_flag_test_and_set(&warned) ? KILN_LOG_INFO : KILN_LOG_WARN, format, values);
    va_end(values);
}
