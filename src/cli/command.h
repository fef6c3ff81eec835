/* Commands, described as data: parsing and --help both follow from the description. */
#ifndef CLI_COMMAND_H
#define CLI_COMMAND_H

#include "cli/report.h"

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

struct command_option {
    const char *name;  /* without the dashes */
    char letter;       /* of the short form, if there is one */
    const char *value; /* what the help calls it; NULL if the option takes none */
    unsigned most;     /* for option_count(); 0 for no limit */
    bool repeats;
    const char *help;
};

struct word_list {
    const char **items;
    size_t count;
};

/* A parsed command line. Its strings are those of argv. */
struct command_line {
    const struct command *command;
    struct word_list operands; /* followed by NULL */
    struct word_list *values;  /* for each of the command's options */
    struct word_list given;    /* the values of all options, in the order of the line */
};

/* Either a group, which has `commands`, or a command that has `run`. Lists end with NULL. */
struct command {
    const char *name;
    const char *summary;
    const struct command *const *commands;

    const char *operands;      /* for the usage line; NULL if the command takes none */
    bool operands_end_options; /* they are another program's command line */
    const char *details;       /* lines that end the help, or NULL */
    const struct command_option *const *options;
    enum status (*run)(const struct command_line *line);
};

extern const struct command build_command;
extern const struct command cache_command;
extern const struct command devices_command;
extern const struct command exec_command;
extern const struct command filter_command;
extern const struct command run_command;
extern const struct command solve_command;
extern const struct command tune_command;

/* Runs what `arguments` ask of `command`. They start with its name and end with NULL, and `path` is
 * the words that lead to it, such as "kiln cache". */
enum status command_execute(const struct command *command, const char *path, int count,
                            char **arguments);

void command_print_help(const struct command *command, const char *path, FILE *stream);

#endif
