/* The values that a command line gives to options. */
#ifndef CLI_OPTION_H
#define CLI_OPTION_H

#include "cli/command.h"

/* Empty, or NULL, if the option is absent or the line's command has no such option. */
struct word_list option_values(const struct command_line *line,
                               const struct command_option *option);
const char *option_value(const struct command_line *line, const struct command_option *option);
bool option_is_given(const struct command_line *line, const struct command_option *option);

/* Those of an option's values that come after `other` on the line, which is another's value. */
struct word_list option_values_after(const struct command_line *line,
                                     const struct command_option *option, const char *other);

/* Reports that the option takes `form`, such as "a size", and not what it was given. */
enum status option_refuse(const struct command_line *line, const struct command_option *option,
                          const char *form);

/* The rest leave their result as it is if the option is absent. */

/* Finds the value among `choices`, which have bars between them. */
enum status option_choice(const struct command_line *line, const struct command_option *option,
                          const char *choices, int *index);

/* A finite number above zero. `form` is for option_refuse(). */
enum status option_positive(const struct command_line *line, const struct command_option *option,
                            const char *form, double *number);

/* A whole number above zero, which may be written as 1e6. */
enum status option_count(const struct command_line *line, const struct command_option *option,
                         size_t *count);

#endif
