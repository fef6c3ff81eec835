/* Giving a program a loader that takes layers, in place of one that does not. `kiln exec` prepares
 * that, and auditor.c does it in each process that needs it. */
#ifndef CLI_EXEC_SWAP_H
#define CLI_EXEC_SWAP_H

#include "cli/report.h"

/* The absolute path of the loader to give, or "off". */
#define SWAP_LOADER_VARIABLE "KILN_LOADER"

/* The prefix of variables that take effect only if the loader is swapped. */
#define SWAP_PREFIX "KILN_SWAP_"

/* Sets those variables and LD_AUDIT in this process. Fails if there is no loader to give. */
enum status swap_prepare(void);

#endif
