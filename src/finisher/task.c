/* One recipe: get a binary, prove that it loads on an empty driver cache, and publish the entry. */
#include "finisher/task.h"

#include "base/file.h"
#include "cache/format/entry.h"
#include "cache/store/entry_state.h"
#include "cache/store/space.h"
#include "finisher/finisher.h"
#include "finisher/worker.h"
#include "os/process.h"

#include <signal.h>
#include <string.h>

struct task {
    struct store *store;
    const struct digest *key;
    struct growth *growth;
    struct buffer file;
    struct recipe recipe;
    struct entry draft;
    struct buffer binary, machine_code, candidate;
    struct buffer reason; /* why the last step failed */
    bool is_unrecorded;   /* it failed, and the folder has no room to say so */
    bool is_handed_back;  /* it failed, and its program will start a finisher that may not */
};

static struct work_folder work;
static volatile sig_atomic_t ending_signal;

/* The work folder holds source text, so a signal ends the step and lets the task clean up. */
static void on_signal(int number)
{
    ending_signal = number;
    worker_kill_all();
}

static void handle_signals(void (*handler)(int))
{
    static const int numbers[] = {SIGHUP, SIGINT, SIGTERM};
    for (size_t i = 0; i < COUNT_OF(numbers); i++)
        sigaction(numbers[i], &(struct sigaction){.sa_handler = handler}, NULL);
}

void task_begin_all(const struct store *store)
{
    work_folder_sweep(store);
    work_folder_reserve(&work, store);
}

void task_end_all(void)
{
    worker_stop_all();
    work_folder_give_up(&work);
}

/* `failure` is 0 or an errno value, for a file in the work folder. */
static enum step_result check_file(struct task *task, int failure)
{
    if (failure)
        buffer_format(&task->reason, "cannot write to %s/tmp: %s", task->store->path,
                      strerror(failure));
    return failure ? STEP_POSTPONED : STEP_DONE;
}

static enum step_result put_file(struct task *task, const char *name, const struct buffer *contents)
{
    return check_file(task, file_replace((struct replacement){work.folder, name, name, 0},
                                         buffer_bytes(contents)));
}

/* Runs a step. If it succeeds and `output` is not NULL, that file is read into `contents`. */
static enum step_result run_step(struct task *task, enum step_kind kind, const char *output,
                                 struct buffer *contents)
{
    buffer_truncate(&task->reason, 0);
    enum step_result result =
        ending_signal ? STEP_POSTPONED : worker_run(kind, &task->recipe, &work, &task->reason);
    if (result != STEP_DONE || !output)
        return result;
    buffer_truncate(contents, 0);
    return check_file(task, file_read_regular(work.folder, output, RECORD_SIZE_LIMIT, contents));
}

static enum step_result encode_candidate(struct task *task)
{
    struct buffer binary_frame = {0}, code_frame = {0};
    bool is_compressed =
        record_compress(&binary_frame, buffer_bytes(&task->binary), COMPRESS_WELL) &&
        (!task->machine_code.size ||
         record_compress(&code_frame, buffer_bytes(&task->machine_code), COMPRESS_WELL));
    struct entry entry = task->draft;
    entry.binary = buffer_bytes(&binary_frame);
    entry.machine_code = buffer_bytes(&code_frame);
    entry.flags = task->recipe.wanted;
    buffer_truncate(&task->candidate, 0);
    int failure = is_compressed && entry_encode(&entry, &task->candidate) ? 0 : EFBIG;
    buffer_free(&binary_frame);
    buffer_free(&code_frame);
    return check_file(task, failure);
}

static enum step_result prove_binary(struct task *task)
{
    enum step_result result = encode_candidate(task);
    if (result == STEP_DONE)
        result = put_file(task, WORK_CANDIDATE, &task->candidate);
    return result == STEP_DONE ? run_step(task, STEP_TRIAL, NULL, NULL) : result;
}

static enum step_result prove_machine_code(struct task *task)
{
    enum step_result result = put_file(task, WORK_BINARY, &task->binary);
    if (result == STEP_DONE)
        result = run_step(task, STEP_MACHINE_CODE, WORK_MACHINE_CODE, &task->machine_code);
    return result == STEP_DONE ? encode_candidate(task) : result;
}

/* The exporting worker has the program's variables, so the folder is the one that it names. */
static void locate_launch_code(struct task *task)
{
    growth_free(task->growth);
    if (!growth_locate(task->growth, buffer_bytes(&task->binary)))
        return;
    buffer_truncate(&task->growth->folder, 0);
    if (file_read_regular(work.folder, WORK_CODE_FOLDER, PATH_MAX, &task->growth->folder))
        growth_free(task->growth);
}

/* Starts from the binary that the build stored, if it did. */
static enum step_result make_candidate(struct task *task, const struct entry *stored)
{
    enum step_result result = STEP_DONE;
    if (!record_expand(&task->binary, stored->binary))
        result = run_step(task, STEP_EXPORT, WORK_BINARY, &task->binary);
    if (result == STEP_DONE)
        result = task->recipe.wanted & ENTRY_MACHINE_CODE_TRIED ? prove_machine_code(task)
                                                                : prove_binary(task);
    if (result == STEP_DONE)
        locate_launch_code(task);
    if (result != STEP_FAILED)
        return result;
    /* PoCL 3.1 can export a broken binary from a cache that many processes are filling, and
     * NVIDIA's driver may refuse machine code. The plain way avoids both. */
    result = run_step(task, STEP_EXPORT_PLAINLY, WORK_BINARY, &task->binary);
    return result == STEP_DONE ? prove_binary(task) : result;
}

static enum step_result publish(struct task *task)
{
    struct error error = {0};
    /* A recipe that has gone was cleared or evicted, and its entry is no longer wanted. */
    if (entry_state(task->store, task->key) == ENTRY_PENDING)
        space_put(task->store, AREA_ENTRIES, task->key, buffer_bytes(&task->candidate), &error);
    if (task->growth->code && growth_is_possible(task->growth))
        growth_add(task->growth, task->store, task->key, COMPRESS_QUICKLY);
    buffer_add_text(&task->reason, error_text(&error));
    enum step_result result = error.code ? STEP_POSTPONED : STEP_DONE;
    error_clear(&error);
    return result;
}

/* Containers that share a folder share a finisher, which may not see a program's headers or driver
 * from its own container. */
static bool program_runs_in_another_container(const struct task *task)
{
    uint64_t mounts = task->recipe.mount_namespace;
    struct digest key = lock_namespace_key(mounts);
    return mounts && mounts != os_mount_namespace() &&
           lock_is_held(task->store, LOCK_NAMESPACE, &key);
}

static void record_result(struct task *task, enum step_result result)
{
    task->is_handed_back = task->reason.size && program_runs_in_another_container(task);
    if (task->is_handed_back)
        return;
    enum entry_failure kind = result == STEP_FAILED ? FAILURE_LASTING : FAILURE_TEMPORARY;
    if (task->reason.size)
        task->is_unrecorded = !entry_record_failure(
            task->store, task->key, result == STEP_OUTDATED ? FAILURE_PASSING : kind,
            buffer_text(&task->reason));
    else
        entry_forget_failure(task->store, task->key);
    if (result == STEP_DONE)
        superseded_forget(task->store, task->key);
}

static enum step_result carry_out(struct task *task)
{
    struct buffer file = {0};
    struct entry stored = {0};
    if (store_read(task->store, AREA_ENTRIES, task->key, &file) ||
        entry_decode(buffer_bytes(&file), task->key, &stored))
        stored = (struct entry){0};

    handle_signals(on_signal);
    bool is_finished = stored.binary.size && !(task->recipe.wanted & ~stored.flags);
    enum step_result result =
        is_finished ? STEP_NOT_NEEDED : check_file(task, work_folder_create(&work));
    if (result == STEP_DONE)
        result = put_file(task, WORK_RECIPE, &task->file);
    if (result == STEP_DONE)
        result = make_candidate(task, &stored);
    if (result == STEP_FAILED && !(stored.flags & ENTRY_PROVEN))
        space_remove(task->store, AREA_ENTRIES, task->key);
    if (result == STEP_DONE)
        result = publish(task);
    work_folder_remove(&work);
    handle_signals(SIG_DFL);
    if (ending_signal)
        raise(ending_signal);
    record_result(task, result);
    buffer_free(&file);
    return result;
}

/* Returns whether the recipe was replaced meanwhile, by one that has yet to be tried.
 * Otherwise removes it, unless it is handed back, or is the only sign left that the build is not
 * finished. */
static bool run_once(struct task task, enum step_result *result)
{
    const struct store *store = task.store;
    const struct digest *key = task.key;
    struct buffer now = {0};
    bool replaced = false;
    if (!store_read(store, AREA_RECIPES, key, &task.file) &&
        !recipe_decode(buffer_bytes(&task.file), &task.recipe) &&
        !entry_decode(task.recipe.draft, NULL, &task.draft)) {
        task.store->limit = task.recipe.cache_size;
        *result = carry_out(&task);
        replaced = !store_read(store, AREA_RECIPES, key, &now) &&
                   !bytes_equal(buffer_bytes(&now), buffer_bytes(&task.file)) &&
                   !store_has(store, AREA_ENTRIES, key) &&
                   (*result == STEP_OUTDATED || !store_has(store, AREA_FAILURES, key));
    }
    if (!replaced && !task.is_unrecorded && !task.is_handed_back)
        space_remove(store, AREA_RECIPES, key);
    buffer_free(&now);
    buffer_free(&task.file);
    buffer_free(&task.binary);
    buffer_free(&task.machine_code);
    buffer_free(&task.candidate);
    buffer_free(&task.reason);
    return replaced;
}

/* The task goes on without the lock if need be: publishing is atomic, so two finishers that work on
 * one recipe only waste time. */
int task_run(struct store *store, const struct digest *key, double lock_wait, struct growth *growth)
{
    enum step_result result = STEP_DONE;
    struct lock lock;
    lock_take(&lock, store, LOCK_FINISH, key, lock_wait);
    while (run_once((struct task){.store = store, .key = key, .growth = growth}, &result))
        continue;
    lock_release(&lock);
    return result == STEP_OUTDATED ? FINISHER_OUTDATED : 0;
}
