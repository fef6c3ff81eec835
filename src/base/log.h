/* The library's log. It prints nothing else, and logs only if the user has set a level. */
#ifndef BASE_LOG_H
#define BASE_LOG_H

#include "base/buffer.h"

#include <kiln/options.h>

struct log {
    kiln_log_level level;
    kiln_log_function *function; /* standard error if NULL */
    void *user_data;
};

PRINTF_LIKE(2, 3) void log_info(const struct log *log, const char *format, ...);

/* Only a process's first warning has the warning level. Later ones are logged as information. */
PRINTF_LIKE(2, 3) void log_warning(const struct log *log, const char *format, ...);

#endif
