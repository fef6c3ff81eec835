/* One recipe: export a candidate, prove that it loads on an empty driver cache, publish it. */
#include "finisher/finisher.h"

#include "base/file.h"
#include "cache/format/entry.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "cache/store/entry_state.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"
#include "driver/variables.h"
#include "os/process.h"

#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* Seconds. A step that takes longer is taken to hang. */
#define LONGEST_STEP 3600

struct task {
    struct store store; /* with the recipe's size limit */
    const struct digest *key;
    struct buffer file;
    struct recipe recipe;
    char scratch_path[PATH_MAX];
    int scratch;
    struct buffer reason; /* why the last step failed */
    bool is_unrecorded;   /* it failed, and the folder has no room to say so */
};

static volatile sig_atomic_t running_step, ending_signal;

/* The scratch folder holds source text, so a signal ends the step and lets the task clean up. */
static void on_signal(int number)
{
    ending_signal = number;
    if (running_step > 0)
        kill(running_step, SIGKILL);
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

/* The step must load the drivers that the program had, and not those of whoever started the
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

/* Runs a step in a new process, and puts the cause of any failure in the task's `reason`. */
static enum step_result run_step(struct task *task, const char *name)
{
    unlinkat(task->scratch, SCRATCH_REASON, 0);
    buffer_truncate(&task->reason, 0);
    if (ending_signal)
        return STEP_POSTPONED;
    pid_t child = running_step = fork();
    if (child == 0) {
        os_signal_when_parent_ends(SIGKILL);
        alarm(LONGEST_STEP);
        adopt_environment(task->recipe.environment);
        execl(os_own_program(), "kiln-step", "--step", name, task->scratch_path, (char *)NULL);
        _exit(STEP_FAILED);
    }
    int status = 0;
    bool ran = child > 0 && TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) == child;
    running_step = 0;
    if (!ran) {
        buffer_format(&task->reason, "cannot start a process: %s", strerror(errno));
        return STEP_POSTPONED;
    }
    int code = WIFEXITED(status) ? WEXITSTATUS(status) : STEP_FAILED;
    if (WIFSIGNALED(status) && (WTERMSIG(status) == SIGKILL || WTERMSIG(status) == SIGTERM))
        code = STEP_POSTPONED;
    if (code == STEP_DONE || code == STEP_PROVEN || code == STEP_NOT_NEEDED)
        return (enum step_result)code;
    if (code == STEP_OUTDATED) {
        file_read_regular(task->scratch, SCRATCH_REASON, 4096, &task->reason);
        return STEP_OUTDATED;
    }
    buffer_format(&task->reason, "the finisher's %s failed: ", name);
    if (file_read_regular(task->scratch, SCRATCH_REASON, 4096, &task->reason))
        buffer_add_text(&task->reason,
                        WIFSIGNALED(status) ? strsignal(WTERMSIG(status)) : "the driver gave up");
    return code == STEP_POSTPONED ? STEP_POSTPONED : STEP_FAILED;
}

static enum step_result export_and_prove(struct task *task, const char *step_name)
{
    enum step_result result = run_step(task, step_name);
    if (result == STEP_PROVEN)
        return STEP_DONE;
    return result == STEP_DONE ? run_step(task, "trial") : result;
}

static enum step_result publish(struct task *task)
{
    struct buffer candidate = {0};
    struct error error = {0};
    if (file_read_regular(task->scratch, SCRATCH_CANDIDATE, RECORD_SIZE_LIMIT, &candidate))
        error_set(&error, KILN_CACHE_ERROR, "its entry cannot be read back");
    /* A recipe that has gone was cleared or evicted, and its entry is no longer wanted. */
    else if (entry_state(&task->store, task->key) == ENTRY_PENDING)
        space_put(&task->store, AREA_ENTRIES, task->key, buffer_bytes(&candidate), &error);
    buffer_add_text(&task->reason, error_text(&error));
    enum step_result result = error.code ? STEP_POSTPONED : STEP_DONE;
    error_clear(&error);
    buffer_free(&candidate);
    return result;
}

static int put_in_scratch(const struct task *task, const char *name, const struct buffer *contents)
{
    return file_replace((struct replacement){task->scratch, name, name, 0}, buffer_bytes(contents));
}

static int prepare_scratch(struct task *task, const struct buffer *entry)
{
    const char *parent = settings_variable("TMPDIR");
    snprintf(task->scratch_path, sizeof task->scratch_path, "%s/kiln-finisher-XXXXXX",
             parent && parent[0] == '/' ? parent : P_tmpdir);
    if (!mkdtemp(task->scratch_path))
        return errno;
    task->scratch = open(task->scratch_path, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    int failure = put_in_scratch(task, SCRATCH_RECIPE, &task->file);
    return failure || !entry->size ? failure : put_in_scratch(task, SCRATCH_ENTRY, entry);
}

static void record_result(struct task *task, enum step_result result)
{
    enum entry_failure kind = result == STEP_FAILED ? FAILURE_LASTING : FAILURE_TEMPORARY;
    if (task->reason.size)
        task->is_unrecorded = !entry_record_failure(
            &task->store, task->key, result == STEP_OUTDATED ? FAILURE_PASSING : kind,
            buffer_text(&task->reason));
    else
        entry_forget_failure(&task->store, task->key);
    if (result == STEP_DONE)
        superseded_forget(&task->store, task->key);
}

static enum step_result carry_out(struct task *task)
{
    struct buffer file = {0};
    struct entry entry = {0};
    store_read(&task->store, AREA_ENTRIES, task->key, &file);
    entry_decode(buffer_bytes(&file), task->key, &entry);

    enum step_result result = STEP_POSTPONED;
    handle_signals(on_signal);
    int failure = prepare_scratch(task, &file);
    if (failure) {
        buffer_format(&task->reason, "cannot write to %s: %s", task->scratch_path,
                      strerror(failure));
    } else {
        result = export_and_prove(task, "export");
        /* PoCL 3.1 can export a broken binary from a cache that many processes filled at once, and
         * NVIDIA's driver may refuse machine code. The plain way avoids both. */
        if (result == STEP_FAILED)
            result = export_and_prove(task, "export-plainly");
        if (result == STEP_FAILED && !(entry.flags & ENTRY_PROVEN))
            space_remove(&task->store, AREA_ENTRIES, task->key);
    }
    if (result == STEP_DONE)
        result = publish(task);
    if (task->scratch >= 0) {
        close(task->scratch);
        file_remove_tree(AT_FDCWD, task->scratch_path);
    }
    handle_signals(SIG_DFL);
    if (ending_signal)
        raise(ending_signal);
    record_result(task, result);
    buffer_free(&file);
    return result;
}

/* Returns whether the recipe was replaced meanwhile, by one that has yet to be tried.
 * Otherwise removes it, unless it is the only sign left that the build is not finished. */
static bool run_once(const struct store *store, const struct digest *key, enum step_result *result)
{
    struct task task = {.store = *store, .key = key, .scratch = -1};
    struct buffer now = {0};
    bool replaced = false;
    if (!store_read(store, AREA_RECIPES, key, &task.file) &&
        !recipe_decode(buffer_bytes(&task.file), &task.recipe)) {
        task.store.limit = task.recipe.cache_size;
        *result = carry_out(&task);
        replaced = !store_read(store, AREA_RECIPES, key, &now) &&
                   !bytes_equal(buffer_bytes(&now), buffer_bytes(&task.file)) &&
                   !store_has(store, AREA_ENTRIES, key) &&
                   (*result == STEP_OUTDATED || !store_has(store, AREA_FAILURES, key));
    }
    if (!replaced && !task.is_unrecorded)
        space_remove(store, AREA_RECIPES, key);
    buffer_free(&now);
    buffer_free(&task.file);
    buffer_free(&task.reason);
    return replaced;
}

/* The task goes on without the lock if need be: publishing is atomic, so two finishers that work on
 * one recipe only waste time. */
int task_run(const struct store *store, const struct digest *key, double lock_wait)
{
    enum step_result result = STEP_DONE;
    struct lock lock;
    lock_take(&lock, store, LOCK_FINISH, key, lock_wait);
    while (run_once(store, key, &result))
        continue;
    lock_release(&lock);
    return result == STEP_OUTDATED ? FINISHER_OUTDATED : 0;
}
