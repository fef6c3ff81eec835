/* The finisher's work with a driver: making an entry, and trying one. */
#include "finisher/finisher.h"

#include "base/file.h"
#include "cache/format/difference.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "compile/native/guarded.h"
#include "compile/native/loader.h"
#include "compile/native/signature.h"
#include "driver/location.h"
#include "driver/variables.h"
#include "finisher/recorded.h"
#include "os/process.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

struct finisher_step {
    int scratch;
    bool plainly;      /* export no machine code, and start from an empty driver cache */
    bool is_postponed; /* the error is the machine's, and not the build's */
    bool wants_machine_code;
    char driver_cache[PATH_MAX]; /* if it was emptied */
    struct buffer recipe_file, entry_file;
    struct recipe recipe;
    struct request request;
    struct entry draft;
    struct entry entry; /* the cache's, or the candidate; all zeros if there is none */
    struct digest key;
    struct settings settings;
    struct target target;
    const struct target *targets[1];
    struct backend backend;
    struct error error;
    struct buffer outdated; /* why the recipe is out of date */
};

static void read_entry(struct finisher_step *step, const char *name)
{
    if (file_read_regular(step->scratch, name, RECORD_SIZE_LIMIT, &step->entry_file) ||
        entry_decode(buffer_bytes(&step->entry_file), &step->key, &step->entry))
        step->entry = (struct entry){0};
}

static bool read_scratch(struct finisher_step *step, const char *entry_name)
{
    if (file_read_regular(step->scratch, SCRATCH_RECIPE, RECORD_SIZE_LIMIT, &step->recipe_file) ||
        recipe_decode(buffer_bytes(&step->recipe_file), &step->recipe) ||
        entry_decode(step->recipe.draft, NULL, &step->draft))
        return false;
    step->request = request_decode(step->recipe.request);
    step->key = digest_of(step->draft.manifest);
    recorded_adopt_salt(step->draft.manifest, &step->settings);
    read_entry(step, entry_name);
    return true;
}

static void empty_driver_cache(struct finisher_step *step, const char *scratch)
{
    snprintf(step->driver_cache, sizeof step->driver_cache, "%s/driver-XXXXXX", scratch);
    if (mkdtemp(step->driver_cache))
        variables_move_caches(step->driver_cache);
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
                 recorded_find_device(step->draft.manifest, rate_by_identity, &step->target);
    if (!found)
        error_set(&step->error, CL_DEVICE_NOT_FOUND, "it does not see the device%s%s",
                  reason.size ? ", because " : "", buffer_text(&reason));
    buffer_free(&reason);
    return found;
}

static cl_int open_backend(struct finisher_step *step)
{
    cl_int status = CL_SUCCESS;
    if (step->backend.context)
        return status;
    step->targets[0] = &step->target;
    step->backend = (struct backend){
        &loader_dispatch, clCreateContext(NULL, 1, &step->target.device, NULL, NULL, &status),
        step->targets, 1, &step->settings};
    step->is_postponed = status != CL_SUCCESS;
    return error_check(&step->error, status, "clCreateContext");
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

static enum step_result build_again(struct finisher_step *step, struct buffer *binary)
{
    struct plan plan = {0};
    struct buffer logs = {0};
    cl_program program = NULL;
    bool is_current = !open_backend(step) &&
                      !plan_make(&plan, &step->backend, &step->request, &step->error) &&
                      !plan_bypass_reason(&plan) && !plan.driver_bypass_reason.size &&
                      digest_equal(&plan.items[0].key, &step->key);
    if (is_current && guarded_compile(&plan, NULL, &program, &logs, &step->error)) {
        is_current = false;
        error_clear(&step->error);
    }
    if (is_current && !step->error.code)
        compiler_export(&step->backend, program, step->target.device, binary, &step->error);
    if (!is_current && !step->error.code)
        describe_change(step, &plan);
    buffer_free(&logs);
    plan_free(&plan);
    if (step->error.code)
        return STEP_FAILED;
    return is_current ? STEP_DONE : STEP_OUTDATED;
}

/* Takes the binary that the build stored if that will do, and otherwise compiles again. */
static enum step_result get_binary(struct finisher_step *step, struct buffer *binary)
{
    bool is_finished = step->entry.binary.size && !(step->recipe.wanted & ~step->entry.flags);
    bool can_grow = step->target.driver->exports_late && request_is_executable(&step->request);
    if (is_finished && !can_grow)
        return STEP_NOT_NEEDED;
    struct buffer stored = {0};
    if (record_expand(&stored, step->entry.binary) && !can_grow && !step->plainly) {
        *binary = stored;
        return STEP_DONE;
    }
    enum step_result result = build_again(step, binary);
    if (result == STEP_DONE && is_finished && binary->size <= stored.size)
        result = STEP_NOT_NEEDED;
    buffer_free(&stored);
    return result;
}

static void write_candidate(struct finisher_step *step, struct bytes binary,
                            struct bytes machine_code)
{
    struct buffer binary_frame = {0}, code_frame = {0}, file = {0};
    bool compressed =
        record_compress(&binary_frame, binary, COMPRESS_WELL) &&
        (!machine_code.size || record_compress(&code_frame, machine_code, COMPRESS_WELL));
    struct entry entry = step->draft;
    entry.binary = buffer_bytes(&binary_frame);
    entry.machine_code = buffer_bytes(&code_frame);
    struct digest spelling = request_spelling(&step->request);
    entry.spelling = digest_bytes(&spelling);
    entry.flags = step->recipe.wanted;
    int failure = compressed && entry_encode(&entry, &file) ? 0 : EFBIG;
    if (!failure)
        failure = file_replace(
            (struct replacement){step->scratch, SCRATCH_CANDIDATE, SCRATCH_CANDIDATE, 0},
            buffer_bytes(&file));
    step->is_postponed = failure != 0;
    if (failure)
        error_set(&step->error, KILN_CACHE_ERROR, "cannot write the entry: %s", strerror(failure));
    buffer_free(&binary_frame);
    buffer_free(&code_frame);
    buffer_free(&file);
}

static void make_machine_code(struct finisher_step *step, struct bytes binary, struct buffer *code)
{
    const struct driver *driver = step->target.driver;
    if (open_backend(step) || !compiler_load(&step->backend, &step->request, &binary, &step->error))
        return;
    if (!driver->find_machine_code || chdir(step->driver_cache) ||
        !driver->find_machine_code(binary, code))
        error_set(&step->error, KILN_CACHE_ERROR, "the driver left no machine code");
}

static enum step_result export_candidate(struct finisher_step *step)
{
    struct buffer binary = {0}, machine_code = {0};
    enum step_result result = get_binary(step, &binary);
    if (result == STEP_DONE && step->wants_machine_code)
        make_machine_code(step, buffer_bytes(&binary), &machine_code);
    if (result == STEP_DONE && !step->error.code)
        write_candidate(step, buffer_bytes(&binary), buffer_bytes(&machine_code));
    buffer_free(&binary);
    buffer_free(&machine_code);
    return step->error.code ? STEP_FAILED : result;
}

static void compare_kernels(struct finisher_step *step, cl_program program)
{
    size_t count = 0, listed = 0;
    struct bytes rest = step->entry.signatures, kernel;
    for (; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel); count++) {
        cl_int status = CL_SUCCESS;
        clCreateKernel(program, signature_text(kernel, CL_KERNEL_FUNCTION_NAME), &status);
        error_check(&step->error, status, "clCreateKernel");
    }
    clGetProgramInfo(program, CL_PROGRAM_NUM_KERNELS, sizeof listed, &listed, NULL);
    if (listed != count)
        error_set(&step->error, CL_INVALID_BINARY, "it has %zu kernels, not %zu", listed, count);
}

/* Loads the candidate as a hit would, and checks that it has exactly the source's kernels. */
static enum step_result trial(struct finisher_step *step)
{
    struct buffer binary = {0};
    const struct entry *entry = &step->entry;
    cl_program program = NULL;
    if (!record_expand(&binary, entry->machine_code.size ? entry->machine_code : entry->binary))
        error_set(&step->error, KILN_CACHE_ERROR, "the entry cannot be read back");
    else if (!open_backend(step))
        program = compiler_load(&step->backend, &step->request,
                                (struct bytes[]){buffer_bytes(&binary)}, &step->error);
    if (program && request_is_executable(&step->request))
        compare_kernels(step, program);
    buffer_free(&binary);
    return step->error.code ? STEP_FAILED : STEP_DONE;
}

/* Machine code is made on an empty driver cache and loads without that, so its trial needs no new
 * process. NVIDIA's driver opens contexts one at a time, which limits parallel builds. */
static enum step_result export_and_maybe_try(struct finisher_step *step)
{
    enum step_result result = export_candidate(step);
    if (result != STEP_DONE || !step->wants_machine_code)
        return result;
    buffer_truncate(&step->entry_file, 0);
    read_entry(step, SCRATCH_CANDIDATE);
    return trial(step) == STEP_DONE ? STEP_PROVEN : STEP_FAILED;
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
    file_replace((struct replacement){step->scratch, SCRATCH_REASON, SCRATCH_REASON, 0},
                 buffer_bytes(&text));
    buffer_free(&text);
}

enum step_result step_run(const char *name, const char *scratch)
{
    os_set_process_name("kiln-step");
    /* The process ends with the step, and takes the driver's objects with it. */
    static struct finisher_step step;
    bool is_trial = strcmp(name, "trial") == 0;
    step.plainly = strcmp(name, "export-plainly") == 0;
    step.scratch = open(scratch, O_RDONLY | O_DIRECTORY | O_CLOEXEC);
    if (!read_scratch(&step, is_trial ? SCRATCH_CANDIDATE : SCRATCH_ENTRY))
        return STEP_NOT_NEEDED;
    recorded_enter_folder(&step.recipe, scratch);
    /* Headers in memory are written to TMPDIR. The program's may be gone, and the task removes the
     * scratch folder even after a crash. */
    setenv("TMPDIR", scratch, 1);
    step.wants_machine_code = step.recipe.wanted & ENTRY_MACHINE_CODE_TRIED && !step.plainly;
    if (is_trial || step.plainly || step.wants_machine_code)
        empty_driver_cache(&step, scratch);
    enum step_result result;
    if (!find_device(&step))
        result = STEP_POSTPONED;
    else if (!target_has_compiler_of(&step.target, step.draft.manifest))
        result = STEP_OUTDATED;
    else
        result = is_trial ? trial(&step) : export_and_maybe_try(&step);
    /* A recipe of 0.1.0 names no compiler. No build has its key any more, so it is no failure. */
    if (step.error.code || step.outdated.size ||
        (result == STEP_OUTDATED && fields_find(step.draft.manifest, MANIFEST_COMPILER).size))
        write_reason(&step);
    return step.is_postponed || compiler_ran_short(step.error.code) ? STEP_POSTPONED : result;
}
