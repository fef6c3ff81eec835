/* Wraps base/output.h, and removes the temporary file if a signal ends the program. */
#include "formats/output_file.h"

#include <signal.h>
#include <string.h>
#include <unistd.h>

static const int signals[] = {SIGHUP, SIGINT, SIGQUIT, SIGTERM, SIGPIPE, SIGXCPU, SIGXFSZ};
static struct sigaction earlier_actions[COUNT_OF(signals)];
static char temporary[PATH_MAX];

static void restore_signals(void)
{
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], &earlier_actions[i], NULL);
}

static void remove_temporary(int number)
{
    unlink(temporary);
    restore_signals();
    raise(number);
}

static void catch_signals(const struct output_file *file)
{
    memcpy(temporary, file->temporary, sizeof temporary);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        sigaction(signals[i], NULL, &earlier_actions[i]);
    for (size_t i = 0; i < COUNT_OF(signals); i++)
        if (earlier_actions[i].sa_handler != SIG_IGN)
            sigaction(signals[i], &(struct sigaction){.sa_handler = remove_temporary}, NULL);
}

static bool succeeded(int failure, struct format_error *error)
{
    return !failure || FORMAT_FAIL(error, "%s", strerror(failure));
}

bool output_file_check(const char *path, struct format_error *error)
{
    return succeeded(output_check(path), error);
}

bool output_file_open(struct output_file *file, const char *path, struct format_error *error)
{
    int failure = output_open(file, path);
    if (!failure)
        catch_signals(file);
    return succeeded(failure, error);
}

bool output_file_commit(struct output_file *file, struct format_error *error)
{
    int failure = output_commit(file);
    restore_signals();
    return succeeded(failure, error);
}

void output_file_discard(struct output_file *file)
{
    output_discard(file);
    restore_signals();
}
