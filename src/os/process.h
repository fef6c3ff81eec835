/* This process: what it knows of itself, how it ends, and how it starts others. */
#ifndef OS_PROCESS_H
#define OS_PROCESS_H

#include <signal.h>
#include <stdbool.h>
#include <stdint.h>
#include <sys/types.h>

/* A path that runs this process's program again, even if its file has been replaced or removed.
 * It also holds in a forked child, but means something else to any other program. */
const char *os_own_program(void);

/* The name that the program was started by, without its folder. */
const char *os_program_name(void);

/* Sets the name that ps and top show. */
void os_set_process_name(const char *name);

/* The calling thread's number, as debuggers and profilers show it. */
uint32_t os_thread_id(void);

/* The number of this process's mount namespace, or 0 if that is unknown. Each running container on
 * a machine has its own. */
uint64_t os_mount_namespace(void);

/* Whether the process has more rights than the user who started it, as a setuid program has. */
bool os_is_privileged(void);

/* Whether a group is among the process's supplementary groups. */
bool os_is_in_group(gid_t group);

/* Like getenv(), but always NULL in a privileged process, which cannot trust its environment. */
const char *os_trusted_variable(const char *name);

/* Has the system send this process a signal when its parent ends. */
void os_signal_when_parent_ends(int signal_number);

/* No signal will make this process write a core file. */
void os_forbid_core_dump(void);

/* Whether the system itself sent a signal, as for a terminal or a timer, and not a process. */
bool os_signal_is_from_system(const siginfo_t *info);

/* Starts the program arguments[0] with default signal handling and none of this process's
 * descriptors. Its standard streams are /dev/null, except that it reads `input` unless that is
 * negative. Returns 0 or an errno value. */
int os_spawn_detached(pid_t *child, const char *const *arguments, int input);

#endif
