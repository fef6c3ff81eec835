/* The values that a command line gives to options. */
#include "cli/option.h"

#include <math.h>
#include <stdint.h>
#include <stdlib.h>
#include <string.h>

struct word_list option_values(const struct command_line *line, const struct command_option *option)
{
    const struct command_option *const *options = line->command->options;
    for (size_t i = 0; options && options[i]; i++)
        if (options[i] == option)
            return line->values[i];
    return (struct word_list){0};
}

struct word_list option_values_after(const struct command_line *line,
                                     const struct command_option *option, const char *other)
{
    struct word_list values = option_values(line, option);
    for (size_t i = 0; i < line->given.count && line->given.items[i] != other; i++) {
        if (values.count && values.items[0] == line->given.items[i]) {
            values.items++;
            values.count--;
        }
    }
    return values;
}

const char *option_value(const struct command_line *line, const struct command_option *option)
{
    struct word_list values = option_values(line, option);
    return values.count ? values.items[0] : NULL;
}

bool option_is_given(const struct command_line *line, const struct command_option *option)
{
    return option_values(line, option).count > 0;
}

enum status option_refuse(const struct command_line *line, const struct command_option *option,
                          const char *form)
{
    return FAIL_USAGE("--%s takes %s, not '%s'", option->name, form, option_value(line, option));
}

enum status option_choice(const struct command_line *line, const struct command_option *option,
                          const char *choices, int *index)
{
    const char *given = option_value(line, option);
    if (!given)
        return STATUS_DONE;
    *index = 0;
    for (const char *at = choices; *at; ++*index) {
        size_t length = strcspn(at, "|");
        if (strlen(given) == length && strncasecmp(given, at, length) == 0)
            return STATUS_DONE;
        at += length + (at[length] == '|');
    }
    return option_refuse(line, option, choices);
}

/* Returns 0 for anything but a finite, positive number. */
static double parse_positive(const char *text)
{
    char *end;
    double number = strtod(text, &end);
    return !*end && number > 0 && isfinite(number) ? number : 0;
}

enum status option_positive(const struct command_line *line, const struct command_option *option,
                            const char *form, double *number)
{
    const char *given = option_value(line, option);
    if (!given)
        return STATUS_DONE;
    *number = parse_positive(given);
    return *number > 0 ? STATUS_DONE : option_refuse(line, option, form);
}

enum status option_count(const struct command_line *line, const struct command_option *option,
                         size_t *count)
{
    const char *given = option_value(line, option);
    if (!given)
        return STATUS_DONE;
    double number = parse_positive(given);
    bool is_whole = number > 0 && number == floor(number);
    if (option->most && (!is_whole || number > option->most))
        return FAIL_USAGE("--%s takes a whole number from 1 to %u, not '%s'", option->name,
                          option->most, given);
    if (!is_whole)
        return option_refuse(line, option, "a positive whole number");
    *count = number < (double)SIZE_MAX ? (size_t)number : SIZE_MAX;
    return STATUS_DONE;
}
