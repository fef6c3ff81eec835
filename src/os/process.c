/* This process and those that it starts, on Linux. */
#include "os/process.h"

#include <errno.h>
#include <fcntl.h>
#include <spawn.h>
#include <stdlib.h>
#include <sys/auxv.h>
#include <sys/prctl.h>
#include <sys/stat.h>
#include <unistd.h>

const char *os_own_program(void)
{
    return "/proc/self/exe";
}

const char *os_program_name(void)
{
    return program_invocation_short_name;
}

void os_set_process_name(const char *name)
{
    prctl(PR_SET_NAME, name);
}

uint32_t os_thread_id(void)
{
    return (uint32_t)gettid();
}

uint64_t os_mount_namespace(void)
{
    struct stat status;
    return stat("/proc/self/ns/mnt", &status) ? 0 : status.st_ino;
}

bool os_is_privileged(void)
{
    return getauxval(AT_SECURE) != 0;
}

bool os_is_in_group(gid_t group)
{
    return group_member(group) != 0;
}

const char *os_trusted_variable(const char *name)
{
    return secure_getenv(name);
}

void os_signal_when_parent_ends(int signal_number)
{
    prctl(PR_SET_PDEATHSIG, signal_number);
}

void os_forbid_core_dump(void)
{
    prctl(PR_SET_DUMPABLE, 0);
}

bool os_signal_is_from_system(const siginfo_t *info)
{
    return info->si_code == SI_KERNEL;
}

int os_spawn_detached(pid_t *child, const char *const *arguments, int input)
{
    sigset_t none, all;
    sigemptyset(&none);
    sigfillset(&all);
    posix_spawnattr_t attributes;
    posix_spawnattr_init(&attributes);
    posix_spawnattr_setsigmask(&attributes, &none);
    posix_spawnattr_setsigdefault(&attributes, &all);
    posix_spawnattr_setflags(&attributes, POSIX_SPAWN_SETSIGMASK | POSIX_SPAWN_SETSIGDEF);

    /* A child that kept the application's output open would stall whoever reads that. */
    posix_spawn_file_actions_t actions;
    posix_spawn_file_actions_init(&actions);
    if (input >= 0)
        posix_spawn_file_actions_adddup2(&actions, input, STDIN_FILENO);
    for (int stream = input >= 0; stream < 3; stream++)
        posix_spawn_file_actions_addopen(&actions, stream, "/dev/null", O_RDWR, 0);
    posix_spawn_file_actions_addclosefrom_np(&actions, 3);

    int failure =
        posix_spawn(child, arguments[0], &actions, &attributes, (char *const *)arguments, environ);
    posix_spawn_file_actions_destroy(&actions);
    posix_spawnattr_destroy(&attributes);
    return failure;
}
