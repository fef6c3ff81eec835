/* The finisher's work with a driver: exporting a binary, making machine code, and trial loads. */
#include "finisher/step.h"

#include "base/file.h"
#include "cache/format/difference.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "compile/finish/growth.h"
#include "compile/native/guarded.h"
#include "compile/native/loader.h"
#include "compile/native/trial.h"
#include "driver/location.h"
#include "driver/variables.h"
#include "finisher/recorded.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* What a worker keeps from one step to the next. It ends without releasing any of it. */
static struct {
    struct settings settings;
    struct target target;
    const struct target *targets[1];
    struct backend backend;
    char driver_cache[PATH_MAX]; /* if it has one of its own */
} device;

struct finisher_step {
    int work;
    bool is_postponed; /* the error is the machine's, and not the build's */
    struct buffer recipe_file;
    struct recipe recipe;
    struct request request;
    struct entry draft;
    struct error error;
    struct buffer outdated; /* why the recipe is out of date */
};

static bool read_recipe(struct finisher_step *step)
{
    if (file_read_regular(step->work, WORK_RECIPE, RECORD_SIZE_LIMIT, &step->recipe_file) ||
        recipe_decode(buffer_bytes(&step->recipe_file), &step->recipe) ||
        entry_decode(step->recipe.draft, NULL, &step->draft))
        return false;
    step->request = request_decode(step->recipe.request);
    recorded_adopt_salt(step->draft.manifest, &device.settings);
    return true;
}

static void write_file(struct finisher_step *step, const char *name, const struct buffer *contents)
{
    int failure =
        file_replace((struct replacement){step->work, name, name, 0}, buffer_bytes(contents));
    step->is_postponed |= failure != 0;
    if (failure)
        error_set(&step->error, KILN_CACHE_ERROR, "cannot write the %s: %s", name,
                  strerror(failure));
}

/* The work folder is made anew for each recipe, so this cache is empty at each step. */
static void use_empty_driver_cache(enum step_kind kind, const char *work)
{
    snprintf(device.driver_cache, sizeof device.driver_cache, "%s/driver-%d", work, (int)kind);
    file_remove_tree(AT_FDCWD, device.driver_cache);
    file_make_folders(AT_FDCWD, device.driver_cache, 0700);
    if (!device.backend.context)
        variables_move_caches(device.driver_cache);
}

/* Prefers the recipe's exact device. One whose compiler or chip has changed comes second, so that
 * the recipe is reported as outdated, and not as lacking its device. */
static int rate_by_identity(const struct target *target, struct bytes manifest)
{
    struct digest identity = manifest_identity(manifest);
    return digest_equal(&target->identity_digest, &identity)
               ? 1 + target_has_compiler_of(target, manifest)
               : 0;
}

/* Finds the recipe's device, on the driver that its program had. */
static bool find_device(struct finisher_step *step)
{
    struct buffer reason = {0};
    bool found = location_load(step->recipe.driver_paths, step->recipe.driver_owners, &reason) !=
                     LOCATION_REFUSED &&
                 recorded_find_device(step->draft.manifest, rate_by_identity, &device.target);
    if (!found)
        error_set(&step->error, CL_DEVICE_NOT_FOUND, "it does not see the device%s%s",
                  reason.size ? ", because " : "", buffer_text(&reason));
    buffer_free(&reason);
    return found;
}

static enum step_result open_device(struct finisher_step *step, const char *work)
{
    if (!device.backend.context) {
        /* Headers in memory are written to TMPDIR. The program's may be gone, and the task removes
         * the work folder even after a crash. */
        setenv("TMPDIR", work, 1);
        if (!find_device(step))
            return STEP_POSTPONED;
    }
    if (!target_has_compiler_of(&device.target, step->draft.manifest))
        return STEP_OUTDATED;
    cl_int status = CL_SUCCESS;
    device.targets[0] = &device.target;
    if (!device.backend.context)
        device.backend = (struct backend){
            &loader_dispatch, clCreateContext(NULL, 1, &device.target.device, NULL, NULL, &status),
            device.targets, 1, &device.settings};
    return error_check(&step->error, status, "clCreateContext") ? STEP_POSTPONED : STEP_DONE;
}

static void describe_change(struct finisher_step *step, const struct plan *plan)
{
    buffer_add_text(&step->outdated, "the finisher cannot repeat the build: ");
    struct buffer change = {0};
    if (plan->driver_bypass_reason.size)
        buffer_add(&change, buffer_bytes(&plan->driver_bypass_reason));
    else if (plan_bypass_reason(plan))
        buffer_add_text(&change, plan_bypass_reason(plan));
    else if (!difference_describe(step->draft.manifest, buffer_bytes(&plan->items[0].manifest),
                                  &change))
        buffer_add_text(&change, "it does not compile there");
    buffer_add(&step->outdated, buffer_bytes(&change));
    buffer_free(&change);
}

static void write_binary(struct finisher_step *step, cl_program program)
{
    struct buffer binary = {0};
    struct growth growth = {0};
    if (!compiler_export(&device.backend, program, device.target.device, &binary, &step->error)) {
        write_file(step, WORK_BINARY, &binary);
        if (growth_locate(&growth, buffer_bytes(&binary)))
            write_file(step, WORK_CODE_FOLDER, &growth.folder);
    }
    growth_free(&growth);
    buffer_free(&binary);
}

static void build_and_export(struct finisher_step *step)
{
    struct plan plan = {0};
    struct buffer logs = {0};
    cl_program program = NULL;
    struct digest key = digest_of(step->draft.manifest);
    bool is_current = !plan_make(&plan, &device.backend, &step->request, &step->error) &&
                      !plan_bypass_reason(&plan) && !plan.driver_bypass_reason.size &&
                      digest_equal(&plan.items[0].key, &key);
    if (is_current && guarded_compile(&plan, NULL, &program, &logs, &step->error)) {
        is_current = false;
        error_clear(&step->error);
    }
    if (is_current && !step->error.code)
        write_binary(step, program);
    if (!is_current && !step->error.code)
        describe_change(step, &plan);
    if (program)
        clReleaseProgram(program);
    buffer_free(&logs);
    plan_free(&plan);
}

static void load_on_trial(struct finisher_step *step, struct bytes binary)
{
    trial_load(&device.backend, &step->request, binary, step->draft.signatures, &step->error);
}

static void try_candidate(struct finisher_step *step)
{
    struct buffer file = {0}, binary = {0};
    struct entry entry;
    if (file_read_regular(step->work, WORK_CANDIDATE, RECORD_SIZE_LIMIT, &file) ||
        entry_decode(buffer_bytes(&file), NULL, &entry) || !record_expand(&binary, entry.binary))
        error_set(&step->error, KILN_CACHE_ERROR, "the entry cannot be read back");
    else
        load_on_trial(step, buffer_bytes(&binary));
    buffer_free(&file);
    buffer_free(&binary);
}

/* Machine code loads without the driver's cache, so its trial needs no new process. NVIDIA's driver
 * opens contexts one at a time, which limits parallel builds. */
static void make_machine_code(struct finisher_step *step)
{
    const struct driver *driver = device.target.driver;
    struct buffer file = {0}, code = {0};
    if (file_read_regular(step->work, WORK_BINARY, RECORD_SIZE_LIMIT, &file))
        error_set(&step->error, KILN_CACHE_ERROR, "the binary cannot be read back");
    struct bytes binary = buffer_bytes(&file);
    if (!step->error.code &&
        compiler_load(&device.backend, &step->request, &binary, &step->error) &&
        (!driver->find_machine_code || chdir(device.driver_cache) ||
         !driver->find_machine_code(binary, &code)))
        error_set(&step->error, KILN_CACHE_ERROR, "the driver left no machine code");
    if (!step->error.code)
        load_on_trial(step, buffer_bytes(&code));
    if (!step->error.code)
        write_file(step, WORK_MACHINE_CODE, &code);
    buffer_free(&file);
    buffer_free(&code);
}

static void write_reason(struct finisher_step *step)
{
    struct buffer text = {0};
    if (step->error.code)
        buffer_format(&text, "%s (%s)", error_text(&step->error),
                      error_code_words(step->error.code).text);
    else if (step->outdated.size)
        buffer_add(&text, buffer_bytes(&step->outdated));
    else
        buffer_add_text(&text, "the finisher does not find the compiler that the program used");
    file_replace((struct replacement){step->work, WORK_REASON, WORK_REASON, 0},
                 buffer_bytes(&text));
    buffer_free(&text);
}

static enum step_result run_on_device(struct finisher_step *step, enum step_kind kind)
{
    if (kind == STEP_TRIAL)
        try_candidate(step);
    else if (kind == STEP_MACHINE_CODE)
        make_machine_code(step);
    else
        build_and_export(step);
    if (step->is_postponed || compiler_ran_short(step->error.code))
        return STEP_POSTPONED;
    return step->error.code ? STEP_FAILED : step->outdated.size ? STEP_OUTDATED : STEP_DONE;
}

enum step_result step_run(enum step_kind kind, const char *work)
{
    struct finisher_step step = {.work = open(work, O_RDONLY | O_DIRECTORY | O_CLOEXEC)};
    enum step_result result = STEP_NOT_NEEDED;
    if (read_recipe(&step)) {
        recorded_enter_folder(&step.recipe, work);
        if (kind != STEP_EXPORT)
            use_empty_driver_cache(kind, work);
        result = open_device(&step, work);
    }
    if (result == STEP_DONE)
        result = run_on_device(&step, kind);
    /* A recipe of 0.1.0 names no compiler. No build has its key any more, so it is no failure. */
    if (step.error.code || step.outdated.size ||
        (result == STEP_OUTDATED && fields_find(step.draft.manifest, MANIFEST_COMPILER).size))
        write_reason(&step);
    close(step.work);
    error_clear(&step.error);
    buffer_free(&step.outdated);
    buffer_free(&step.recipe_file);
    return result;
}
