/* The programs that a kiln owns. */
#include "runtime/program/program.h"

#include "base/array.h"
#include "cache/format/fields.h"
#include "compile/native/loader.h"
#include "compile/native/signature.h"
#include "runtime/kernel/kernel.h"

#include <stdlib.h>

struct program {
    struct owned owned;
    kiln_program_info info;
    struct buffer log;
    ARRAY(const char *) kernel_names; /* pointers into the live program's signatures */
    ARRAY(struct digest_name) key_names;
    ARRAY(const char *) keys;           /* pointers into those */
    struct buffer included_paths;       /* each followed by a NUL */
    ARRAY(const char *) included_files; /* pointers into those */
};

static void destroy_program(kiln *k, struct owned *owned)
{
    struct program *program = (struct program *)owned;
    kernel_drop_idle(k, owned->handle);
    buffer_free(&program->log);
    ARRAY_FREE(&program->kernel_names);
    ARRAY_FREE(&program->key_names);
    ARRAY_FREE(&program->keys);
    buffer_free(&program->included_paths);
    ARRAY_FREE(&program->included_files);
    free(program);
}

static const struct owned_kind program_kind = {.destroy = destroy_program};

static void describe(struct program *program, const struct built *built)
{
    struct bytes rest = buffer_bytes(&built->signatures);
    for (struct bytes kernel; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel);)
        ARRAY_PUSH(&program->kernel_names, signature_text(kernel, CL_KERNEL_FUNCTION_NAME));
    program->info.log = buffer_text(&program->log);
    program->info.kernel_names = program->kernel_names.items;
    program->info.kernel_count = program->kernel_names.count;
}

static void name_keys(struct program *program, const struct live_program *live)
{
    for (size_t i = 0; live->built.matches_plan && i < live->keys.count; i++)
        ARRAY_PUSH(&program->key_names, digest_name(&live->keys.items[i]));
    for (size_t i = 0; i < program->key_names.count; i++)
        ARRAY_PUSH(&program->keys, program->key_names.items[i].text);
    program->info.keys = program->keys.items;
    program->info.key_count = program->keys.count;
}

/* Takes over the result's list. One program may be asked for from several folders. */
static void list_included_files(struct program *program, const struct program_result *result)
{
    buffer_free(&program->included_paths);
    ARRAY_FREE(&program->included_files);
    program->included_paths = result->included_files;
    struct bytes rest = buffer_bytes(&program->included_paths);
    for (struct bytes path; bytes_split(&rest, '\0', &path);)
        ARRAY_PUSH(&program->included_files, path.data);
    program->info.included_files = program->included_files.items;
    program->info.included_file_count = program->included_files.count;
    program->info.may_include_others = result->may_include_others || program->included_files.failed;
}

/* Takes over the result's program and log. */
static struct program *own(kiln *k, const char *operation, struct program_result result)
{
    const struct built *built = &result.live->built;
    struct program *program = (struct program *)owned_find(k, built->program, &program_kind);
    if (program) {
        program->owned.holds++;
    } else if ((program = calloc(1, sizeof *program))) {
        program->owned =
            (struct owned){.handle = built->program, .kind = &program_kind, .live = result.live};
        program->log = result.log;
        describe(program, built);
        name_keys(program, result.live);
        return owned_add(k, operation, &program->owned) ? NULL : program;
    } else {
        state_out_of_memory(k, operation);
    }
    live_leave(&k->context->programs, result.live, LIVE_DONE);
    buffer_free(&result.log);
    return program;
}

void program_result_free(struct program_result *result)
{
    buffer_free(&result->log);
    buffer_free(&result->included_files);
}

struct program_result program_adopt(struct context *context, struct built *built,
                                    const char *origin, struct error *error)
{
    struct program_result result = {0};
    if (origin) {
        built->outcome = KILN_BYPASS;
        buffer_add_text(&built->reason, origin);
    }
    if (error->code)
        build_free(&loader_dispatch, built);
    else if (!(result.live = live_adopt(&context->programs, built)))
        error_out_of_memory(error);
    return result;
}

cl_program program_own(kiln *k, const char *operation, struct program_result result,
                       struct error *error)
{
    state_report(k, operation, error);
    struct program *program = result.live ? own(k, operation, result) : NULL;
    if (!program) {
        buffer_free(&result.included_files);
        return NULL;
    }
    if (result.included_files.data || result.may_include_others)
        list_included_files(program, &result);
    const struct built *built = &program->owned.live->built;
    program->info.outcome = result.was_live ? KILN_LIVE_HIT : built->outcome;
    program->info.reason = result.was_live ? "" : buffer_text(&built->reason);
    program->info.seconds = result.seconds;
    return built->program;
}

void program_learn_kernels(kiln *k, cl_program handle)
{
    struct program *program = (struct program *)owned_find(k, handle, &program_kind);
    struct built *built = program ? &program->owned.live->built : NULL;
    if (built && !built->signatures.size) {
        signature_of_program(&loader_dispatch, handle, &built->signatures);
        describe(program, built);
    }
}

const kiln_program_info *kiln_program_describe(kiln *k, cl_program program)
{
    if (state_check(k))
        return NULL;
    const struct program *found = (const struct program *)owned_find(k, program, &program_kind);
    if (!found)
        state_fail(k, __func__, CL_INVALID_PROGRAM, "this kiln does not own that program");
    return found ? &found->info : NULL;
}

cl_program kiln_kernel_program(kiln *k, cl_kernel kernel)
{
    struct built built = {0};
    if (state_check(k) ||
        state_check_call(
            k, __func__,
            clGetKernelInfo(kernel, CL_KERNEL_PROGRAM, sizeof built.program, &built.program, NULL),
            "clGetKernelInfo"))
        return NULL;
    struct error error = {0};
    struct program_result result = {.live = live_find(&k->context->programs, built.program),
                                    .was_live = true};
    if (!result.live) {
        clRetainProgram(built.program);
        signature_of_program(&loader_dispatch, built.program, &built.signatures);
        result = program_adopt(k->context, &built, "it was built elsewhere", &error);
    }
    return program_own(k, __func__, result, &error);
}
