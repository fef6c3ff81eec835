/* The kiln program: its table of commands, and the checks around any of them. */
#include "cli/command.h"

#include <kiln/kiln.h>

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <unistd.h>

static const struct command program = {
    .name = "kiln",
    .summary = "Build and run OpenCL kernels, and never compile one twice",
    .commands = (const struct command *const[]){&devices_command, &build_command, &run_command,
                                                &exec_command, &solve_command, &filter_command,
                                                &tune_command, &cache_command, NULL},
    .details = "'kiln help COMMAND' gives a command's help, and 'kiln --version' the version.\n"
               "An input file named - is standard input.\n"
               "Exit status: 0 done, 1 failed, 2 wrong usage, 3 did not converge.\n",
};

/* If the caller closed a standard stream, the next file to be opened would take its number and
 * receive its output. A read-only stand-in makes those writes fail instead. */
static void occupy_closed_streams(void)
{
    int descriptor;
    do
        descriptor = open("/dev/null", O_RDONLY | O_CLOEXEC);
    while (descriptor >= 0 && descriptor <= STDERR_FILENO);
    if (descriptor >= 0)
        close(descriptor);
}

static enum status check_output(void)
{
    if (fflush(stdout) != 0)
        return FAIL("cannot write to standard output: %s", strerror(errno));
    return ferror(stdout) ? FAIL("cannot write to standard output") : STATUS_DONE;
}

static enum status print_version(const char *next_word)
{
    if (next_word)
        return FAIL_USAGE("unexpected '%s' after --version", next_word);
    printf("kiln %s\n", kiln_version());
    return STATUS_DONE;
}

int main(int count, char **arguments)
{
    occupy_closed_streams();
    enum status status = count > 1 && strcmp(arguments[1], "--version") == 0
                             ? print_version(arguments[2])
                             : command_execute(&program, program.name, count, arguments);
    enum status output_status = check_output();
    return (int)(status ? status : output_status);
}
