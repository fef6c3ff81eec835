/* Works through a command's operands in several processes. */
#include "cli/workers.h"

#include "cli/progress.h"
#include "os/process.h"

#include <errno.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>
#include <strings.h>
#include <sys/mman.h>
#include <sys/wait.h>
#include <unistd.h>

/* Hands out the operands by index. It lies in memory that all the processes share. */
struct work_queue {
    atomic_size_t next;
    atomic_bool open_failed; /* and has been reported */
    struct worker_process {
        pid_t process;
        const char *operand; /* that it is working on */
    } workers[MOST_WORKERS];
};

static enum status worse(enum status a, enum status b)
{
    return a > b ? a : b;
}

static enum status work_through(const struct command_line *line, struct work_queue *queue,
                                struct worker_process *self, operand_work *work)
{
    kiln_options options = library_options(line);
    /* The work is waited for, and each process has a finisher of its own to do it in parallel. */
    const char *finish = variable_value("KILN_FINISH");
    if (!finish || strcasecmp(finish, "background") == 0)
        options.finish = KILN_FINISH_WAIT;
    progress_start("opening the device");
    kiln *k = kiln_open(&options);
    progress_stop();
    if (!k)
        return atomic_exchange(&queue->open_failed, true) ? STATUS_FAILED : library_fail();
    enum status status = STATUS_DONE;
    for (size_t index; (index = atomic_fetch_add(&queue->next, 1)) < line->operands.count;) {
        self->operand = line->operands.items[index];
        status = worse(status, work(k, line, self->operand));
        self->operand = NULL;
    }
    kiln_close(k);
    return status;
}

static enum status start(const struct command_line *line, struct work_queue *queue,
                         struct worker_process *self, operand_work *work)
{
    pid_t process = fork();
    if (process < 0)
        return FAIL("cannot start a process: %s", strerror(errno));
    if (process == 0) {
        os_signal_when_parent_ends(SIGTERM);
        progress_mute();
        enum status status = work_through(line, queue, self, work);
        if (fflush(stdout) || ferror(stdout))
            status = FAIL("cannot write to standard output");
        exit((int)status);
    }
    self->process = process;
    return STATUS_DONE;
}

static enum status await(const struct worker_process *worker)
{
    int status = 0;
    if (TEMP_FAILURE_RETRY(waitpid(worker->process, &status, 0)) < 0)
        return FAIL("cannot wait for a worker: %s", strerror(errno));
    if (WIFEXITED(status) && WEXITSTATUS(status) <= STATUS_USAGE && !worker->operand)
        return (enum status)WEXITSTATUS(status);
    return FAIL("%s: the worker's process ended: %s", worker->operand ? worker->operand : "build",
                WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the driver made it exit");
}

enum status workers_run(const struct command_line *line, size_t count, operand_work *work)
{
    struct work_queue *queue =
        mmap(NULL, sizeof *queue, PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0);
    if (queue == MAP_FAILED)
        return FAIL("out of memory");
    enum status status = STATUS_DONE;
    if (count == 1) {
        status = work_through(line, queue, queue->workers, work);
    } else {
        signal(SIGCHLD, SIG_DFL);
        for (size_t i = 0; i < count && !status; i++)
            status = start(line, queue, &queue->workers[i], work);
        progress_start("building %zu files in %zu processes", line->operands.count, count);
        for (size_t i = 0; i < count && queue->workers[i].process; i++)
            status = worse(status, await(&queue->workers[i]));
        progress_stop();
    }
    for (size_t i = queue->next; i < line->operands.count && !queue->open_failed; i++)
        status = FAIL("%s: no worker was left for it", line->operands.items[i]);
    munmap(queue, sizeof *queue);
    return status;
}
