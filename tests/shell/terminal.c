/* Types at a real shell, and reads back its line. */
#include "shell/terminal.h"

#include "support/support.h"

#include <fcntl.h>
#include <poll.h>
#include <pty.h>
#include <signal.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

#define PATIENCE_MS 60000

/* The screen is read too, or the shell would block on it. */
static char *read_answer(struct terminal terminal)
{
    char *answer = text_of("%s", ""), *screen = answer, part[4096];
    while (!strchr(answer, '\n')) {
        struct pollfd files[] = {{.fd = terminal.screen, .events = POLLIN},
                                 {.fd = terminal.answers, .events = POLLIN}};
        int ready = poll(files, 2, PATIENCE_MS);
        bool is_screen = files[0].revents;
        ssize_t size = ready > 0 ? read(files[!is_screen].fd, part, sizeof part) : 0;
        if (size <= 0)
            fail_msg("the shell gave no answer, and showed: %s", screen);
        char **text = is_screen ? &screen : &answer;
        *text = text_of("%s%.*s", *text, (int)size, part);
    }
    /* Both shells start their complaints with the name of the function, or their own. */
    assert_lacks(screen, "_kiln");
    assert_lacks(screen, "_arguments:");
    assert_lacks(screen, "bash: ");
    answer[strcspn(answer, "\n")] = '\0';
    return answer;
}

struct terminal terminal_open(const char *const *words)
{
    int ends[2];
    assert_int_equal(pipe2(ends, O_CLOEXEC), 0);
    struct terminal terminal = {.answers = ends[0]};
    terminal.shell =
        forkpty(&terminal.screen, NULL, NULL, &(struct winsize){.ws_row = 200, .ws_col = 500});
    assert_true(terminal.shell >= 0);
    if (terminal.shell == 0) {
        dup2(ends[1], 3);
        execvp(words[0], (char *const *)words);
        perror(words[0]);
        _exit(127);
    }
    close(ends[1]);
    read_answer(terminal);
    return terminal;
}

void terminal_close(struct terminal terminal)
{
    kill(terminal.shell, SIGKILL);
    waitpid(terminal.shell, NULL, 0);
    close(terminal.screen);
    close(terminal.answers);
}

char *terminal_type(struct terminal terminal, const char *keys)
{
    assert_true(dprintf(terminal.screen, "%s\x14", keys) > 0);
    return read_answer(terminal);
}
