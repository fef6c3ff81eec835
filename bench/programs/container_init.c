/* The first process of a PID namespace. It runs a command, ends the namespace as soon as that has
 * ended, and says on standard error how much CPU time all the namespace's processes took. */
#include "support.h"

#include <errno.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

/* In /proc/PID/stat, counted from the one after the name: utime, stime, cutime and cstime. */
enum {
    FIRST_TIME_FIELD = 11,
    LAST_TIME_FIELD = 14
};

/* The CPU time of a process, and of the children that it has waited for. */
static double process_seconds(const char *stat_path)
{
    char line[1024];
    FILE *file = fopen(stat_path, "re");
    if (!file)
        return 0;
    char *name_end = fgets(line, sizeof line, file) ? strrchr(line, ')') : NULL;
    fclose(file);
    if (!name_end)
        return 0;

    long ticks = 0;
    char *rest = NULL, *field = strtok_r(name_end + 1, " ", &rest);
    for (int i = 0; field && i <= LAST_TIME_FIELD; i++, field = strtok_r(NULL, " ", &rest))
        if (i >= FIRST_TIME_FIELD)
            ticks += parse_number(field);
    return (double)ticks / (double)sysconf(_SC_CLK_TCK);
}

/* The kernel ends these processes when this one exits, and adds their time to nobody's. */
static double unfinished_seconds(void)
{
    glob_t files;
    if (glob("/proc/[0-9]*/stat", 0, NULL, &files))
        fail("cannot list the processes in /proc");
    double seconds = 0;
    for (size_t i = 0; i < files.gl_pathc; i++)
        if (strcmp(files.gl_pathv[i], "/proc/1/stat") != 0)
            seconds += process_seconds(files.gl_pathv[i]);
    globfree(&files);
    return seconds;
}

static double finished_seconds(void)
{
    struct rusage usage;
    getrusage(RUSAGE_CHILDREN, &usage);
    return (double)(usage.ru_utime.tv_sec + usage.ru_stime.tv_sec) +
           (double)(usage.ru_utime.tv_usec + usage.ru_stime.tv_usec) / 1e6;
}

int main(int argc, char **argv)
{
    if (argc < 2 || getpid() != 1)
        fail("usage: unshare -pf --mount-proc container-init COMMAND...");
    pid_t command = fork();
    if (command == 0)
        execvp(argv[1], argv + 1);
    if (command <= 0)
        fail("cannot run %s: %s", argv[1], strerror(errno));

    /* Detached processes become children of this one, so waiting collects their time too. */
    int status = 0;
    for (pid_t ended = 0; ended != command;)
        if ((ended = wait(&status)) < 0)
            fail("cannot wait for %s: %s", argv[1], strerror(errno));
    fprintf(stderr, "\ncontainer-init: %.3f s of CPU\n", finished_seconds() + unfinished_seconds());
    return WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
}
