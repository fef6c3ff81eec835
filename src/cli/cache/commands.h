/* The commands of `kiln cache` that have files of their own. */
#ifndef CLI_CACHE_COMMANDS_H
#define CLI_CACHE_COMMANDS_H

#include "cli/command.h"

#include <kiln/cache.h>

extern const struct command list_command, show_command, verify_command;
extern const struct command explain_command, warm_command, watch_command;
extern const struct command prune_command, clear_command, export_command, import_command;

/* Such as "pending". */
const char *entry_state_word(kiln_entry_state state);

#endif
