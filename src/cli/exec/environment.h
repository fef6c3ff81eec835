/* The variables that put a program under the layer. They are set in this process. */
#ifndef CLI_EXEC_ENVIRONMENT_H
#define CLI_EXEC_ENVIRONMENT_H

#include "cli/report.h"

/* Relative to the working folder, whether or not it exists. The caller frees it. */
char *environment_absolute(const char *path);

/* Where temporary files go. The caller frees it. */
char *environment_temporary_folder(void);

/* Checks the KILN_ settings, and makes their paths absolute. */
enum status environment_check_settings(void);

/* Makes one of Kiln's own libraries, given relative to libkiln's folder, the first in a variable's
 * list. Any other of that name leaves the list, and the rest stay in their order. */
enum status environment_list_first(const char *variable, const char *library);

#endif
