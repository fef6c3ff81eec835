/* Running a program so that its caller can hardly tell that kiln stands in between. */
#ifndef CLI_EXEC_CHILD_H
#define CLI_EXEC_CHILD_H

#include "cli/report.h"

struct ending {
    int start_error; /* an errno if the program never ran, which has been reported; else 0 */
    int status;      /* as waitpid() gives it */
};

/* Finds words[0] as a shell does, and waits for its end. The list ends with NULL. Of this process's
 * descriptors, only standard error is left afterwards. */
struct ending child_run(const char *const *words);

/* The status with which to exit as the program did. If a signal killed the program, this process
 * dies of the same signal. */
enum status child_pass_on(struct ending ending);

#endif
