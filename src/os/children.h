/* Waiting for a child in a process that ignores SIGCHLD or has set SA_NOCLDWAIT. The system then
 * discards each child's exit status, and waitpid() fails.
 *
 * Between these two calls, statuses are kept. Afterwards the application has its own action again,
 * and those of its children that ended meanwhile are reaped, as it had asked. In any other process
 * nothing changes. Pairs may overlap, on any threads. */
#ifndef OS_CHILDREN_H
#define OS_CHILDREN_H

void children_keep_statuses(void);
void children_restore(void);

#endif
