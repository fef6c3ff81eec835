/* Starting, reusing and ending the processes that run steps. A worker has one end of a socket. Each
 * byte that it reads there starts a step, and it answers with the result. */
#include "finisher/worker.h"

#include "base/file.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "driver/variables.h"
#include "os/process.h"

#include <signal.h>
#include <stdlib.h>
#include <string.h>
#include <sys/socket.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds. A step that takes longer is taken to hang. */
#define LONGEST_STEP 3600

static const struct {
    const char *name;
    bool is_reused; /* the others need a driver that has done nothing yet */
} kinds[STEP_KIND_COUNT] = {[STEP_EXPORT] = {"export", true},
                            [STEP_EXPORT_PLAINLY] = {"export on an empty cache", false},
                            [STEP_MACHINE_CODE] = {"compile to machine code", false},
                            [STEP_TRIAL] = {"trial", true}};

static struct worker {
    volatile sig_atomic_t process; /* 0 if there is none */
    int socket;
    struct digest setup; /* of its driver, variables and device */
} workers[STEP_KIND_COUNT];

static struct digest setup_of(const struct recipe *recipe)
{
    struct entry draft = {0};
    entry_decode(recipe->draft, NULL, &draft);
    struct digest identity = manifest_identity(draft.manifest);
    struct buffer all = {0};
    fields_add(&all, 0, digest_bytes(&identity));
    fields_add(&all, 0, recipe->environment);
    fields_add(&all, 0, recipe->driver_paths);
    fields_add(&all, 0, recipe->driver_owners);
    for (struct bytes field; fields_next_tagged(&draft.manifest, MANIFEST_COMPILER, &field);)
        fields_add(&all, 0, field);
    struct digest setup = digest_of(buffer_bytes(&all));
    buffer_free(&all);
    return setup;
}

/* A worker must load the drivers that the program had, and not those of whoever started the
 * finisher. */
static void adopt_environment(struct bytes recorded)
{
    char **inherited = environ;
    environ = NULL;
    for (; inherited && *inherited; inherited++)
        if (!variables_concern_drivers(*inherited) &&
            !bytes_start_with(bytes_of(*inherited), "KILN_"))
            putenv(*inherited);
    for (struct bytes variable; bytes_split(&recorded, '\0', &variable);) {
        char *copy = bytes_copy(variable);
        if (copy)
            putenv(copy);
    }
    /* Kiln's layer may be among the drivers, and must not answer from the cache. */
    setenv("KILN_CACHE", "off", 1);
}

/* Returns 0 or an errno value. */
static int start(enum step_kind kind, const struct recipe *recipe, const char *work)
{
    int ends[2];
    if (socketpair(AF_UNIX, SOCK_STREAM | SOCK_CLOEXEC, 0, ends))
        return errno;
    pid_t child = fork();
    if (child == 0) {
        os_signal_when_parent_ends(SIGKILL);
        adopt_environment(recipe->environment);
        dup2(ends[1], STDIN_FILENO);
        execl(os_own_program(), "kiln-step", "--step", (char[]){(char)('0' + kind), '\0'}, work,
              (char *)NULL);
        _exit(STEP_FAILED);
    }
    int failure = child < 0 ? errno : 0;
    close(ends[1]);
    if (failure)
        close(ends[0]);
    else
        workers[kind] = (struct worker){child, ends[0], setup_of(recipe)};
    return failure;
}

/* Returns the status that waitpid() gives. A worker that has begun to end keeps its own. */
static int stop(struct worker *worker)
{
    int status = 0;
    pid_t process = worker->process;
    if (process) {
        kill(process, SIGKILL);
        worker->process = 0;
        TEMP_FAILURE_RETRY(waitpid(process, &status, 0));
        close(worker->socket);
    }
    return status;
}

/* An idle worker has nothing to say, so its socket is readable only if it has ended. */
static bool is_waiting(const struct worker *worker)
{
    char byte;
    return worker->process && recv(worker->socket, &byte, 1, MSG_DONTWAIT) < 0;
}

enum step_result worker_run(enum step_kind kind, const struct recipe *recipe,
                            const struct work_folder *work, struct buffer *reason)
{
    struct worker *worker = &workers[kind];
    struct digest setup = setup_of(recipe);
    if (!is_waiting(worker) || !digest_equal(&worker->setup, &setup))
        stop(worker);
    int failure = worker->process ? 0 : start(kind, recipe, work->path);
    if (failure) {
        buffer_format(reason, "cannot start a process: %s", strerror(failure));
        return STEP_POSTPONED;
    }
    unlinkat(work->folder, WORK_REASON, 0);
    unsigned char answer = STEP_FAILED;
    bool has_answered = send(worker->socket, &answer, 1, MSG_NOSIGNAL) == 1 &&
                        TEMP_FAILURE_RETRY(read(worker->socket, &answer, 1)) == 1;
    enum step_result result = answer;
    int status = result == STEP_DONE && kinds[kind].is_reused ? 0 : stop(worker);
    int ending_signal = !has_answered && WIFSIGNALED(status) ? WTERMSIG(status) : 0;
    if (result == STEP_DONE || result == STEP_NOT_NEEDED)
        return result;
    if (result != STEP_OUTDATED)
        buffer_format(reason, "the finisher's %s failed: ", kinds[kind].name);
    if (file_read_regular(work->folder, WORK_REASON, 4096, reason) && result != STEP_OUTDATED)
        buffer_add_text(reason, ending_signal ? strsignal(ending_signal) : "the driver gave up");
    return ending_signal == SIGKILL || ending_signal == SIGTERM ? STEP_POSTPONED : result;
}

void worker_kill_all(void)
{
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        if (workers[i].process)
            kill(workers[i].process, SIGKILL);
}

void worker_stop_all(void)
{
    worker_kill_all();
    for (size_t i = 0; i < STEP_KIND_COUNT; i++)
        stop(&workers[i]);
}

void worker_serve(const char *kind, const char *work)
{
    os_set_process_name("kiln-step");
    /* The programs that a driver runs must not keep the socket open after a crash. */
    fcntl(STDIN_FILENO, F_SETFD, FD_CLOEXEC);
    for (unsigned char byte; TEMP_FAILURE_RETRY(read(STDIN_FILENO, &byte, 1)) == 1;) {
        alarm(LONGEST_STEP);
        byte = (unsigned char)step_run((enum step_kind)(kind[0] - '0'), work);
        alarm(0);
        if (chdir("/") || write(STDIN_FILENO, &byte, 1) != 1)
            break;
    }
    _exit(0); /* drivers can crash or dawdle at exit */
}
