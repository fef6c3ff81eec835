/* What the program says of itself, for comparing the man page and the completions with it.
 * A set is sorted words, each followed by a space. All text lasts until the test ends. */
#ifndef TESTS_SHELL_HELP_H
#define TESTS_SHELL_HELP_H

#include "support/support.h"

/* What the first group of an extended regular expression matches, wherever it does. The list ends
 * with NULL. */
char **matches_of(const char *text, const char *pattern);
char *set_of(const char *text, const char *pattern);
char *set_of_words(const char *text);

struct help {
    const char *path;     /* such as "kiln cache stats" */
    const char *commands; /* a set, which is empty unless this is a group */
    char **options;       /* each as it is shown, such as "-o, --output FILE" */
};

/* Of the program, and each group and command. The list ends with a NULL path. */
const struct help *every_help(void);

/* For each option that has choices, a line that ends with it. The list ends with NULL. */
extern const char *const lines_before_choices[];

/* The set that the program names when it refuses the last option's value. */
char *accepted_choices(const char *line);

/* The set of this device's cases for kiln tune. */
char *tuning_cases(void);

#endif
