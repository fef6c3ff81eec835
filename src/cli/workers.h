/* Working through a command's operands in several processes. Threads would not do: drivers compile
 * under a lock of their own. */
#ifndef CLI_WORKERS_H
#define CLI_WORKERS_H

#include "cli/library.h"

#define MOST_WORKERS 1024

typedef enum status operand_work(kiln *k, const struct command_line *line, const char *operand);

/* Calls `work` once for each operand, and gives the worst status. One worker is this process
 * itself. With more, call it before any OpenCL function, since drivers do not survive a fork. */
enum status workers_run(const struct command_line *line, size_t count, operand_work *work);

#endif
