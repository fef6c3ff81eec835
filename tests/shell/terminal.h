/* An interactive shell on a pseudo-terminal, with Kiln's completion loaded. */
#ifndef TESTS_SHELL_TERMINAL_H
#define TESTS_SHELL_TERMINAL_H

#include <sys/types.h>

struct terminal {
    pid_t shell;
    int screen;
    int answers; /* the shell's descriptor 3 */
};

/* `words` start the shell, which must write one line to descriptor 3 before each prompt, and on
 * Ctrl-T write the edited line there and empty it. */
struct terminal terminal_open(const char *const *words);
void terminal_close(struct terminal terminal);

/* The line after typing `keys`, until the test ends. Nothing is run. */
char *terminal_type(struct terminal terminal, const char *keys);

#endif
