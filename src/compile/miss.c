/* Compiling a program that the cache does not have, and storing it. */
#include "compile/miss.h"

#include "base/clock.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/record.h"
#include "cache/store/entry_state.h"
#include "cache/store/space.h"
#include "compile/native/answer.h"
#include "compile/native/guarded.h"
#include "compile/native/machine_code.h"
#include "compile/native/parameter_types.h"
#include "compile/native/signature.h"
#include "compile/native/spirv.h"
#include "compile/native/trial.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* Some drivers end the process when they meet too long a kernel name. They do so at an export as
 * well as at a launch, so the build is refused. */
static cl_int check_kernel_name(const struct plan *plan, struct bytes name, struct error *error)
{
    const struct target *target = plan->backend->targets[0];
    size_t limit = target->driver->longest_kernel_name;
    if (!limit || name.size <= limit)
        return CL_SUCCESS;
    long mended_in = target->driver->limits_kernel_names_before;
    char version[16];
    snprintf(version, sizeof version, "%.*s",
             BYTES_FORMAT(fields_find(buffer_bytes(&target->identity), MANIFEST_DRIVER)));
    if (mended_in && strtol(version, NULL, 10) >= mended_in)
        return CL_SUCCESS;
    return error_set(error, CL_INVALID_KERNEL_NAME,
                     "%.*s: the name of the kernel %.40s... is %zu bytes long, but this driver "
                     "takes at most %zu",
                     BYTES_FORMAT(plan->request->name), name.data, name.size, limit);
}

static cl_int check_names_in_signatures(const struct plan *plan, const struct built *built,
                                        struct error *error)
{
    struct bytes rest = buffer_bytes(&built->signatures);
    for (struct bytes kernel; !error->code && fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel);)
        check_kernel_name(plan, bytes_of(signature_text(kernel, CL_KERNEL_FUNCTION_NAME)), error);
    return error->code;
}

/* The binary is kept for the first target's entry. */
static cl_int check_names_in_binary(const struct plan *plan, struct built *built,
                                    struct error *error)
{
    const struct target *target = plan->backend->targets[0];
    struct buffer binary = {0};
    struct error ignored = {0};
    if (target->driver->find_longest_kernel_name && request_is_executable(plan->request) &&
        !compiler_export(plan->backend, built->program, target->device, &binary, &ignored)) {
        check_kernel_name(plan, target->driver->find_longest_kernel_name(buffer_bytes(&binary)),
                          error);
        size_t begun = fields_begin(&built->binary_frames, 0);
        bool is_kept =
            record_compress(&built->binary_frames, buffer_bytes(&binary), COMPRESS_QUICKLY);
        fields_end(&built->binary_frames, begun);
        if (!is_kept || built->binary_frames.failed)
            buffer_free(&built->binary_frames);
    }
    error_clear(&ignored);
    buffer_free(&binary);
    return error->code;
}

const char *miss_compile(const struct plan *plan, const struct given_handles *given,
                         struct built *built, struct error *error)
{
    const struct backend *backend = plan->backend;
    const struct request *request = plan->request;
    double start = clock_now();
    const char *mismatch = guarded_compile(plan, given, &built->program, &built->logs, error);
    if (error->code)
        return mismatch;
    if (check_names_in_binary(plan, built, error)) {
        if (given_is_foreign(given)) /* an application that lists no kernels can still use it */
            error_clear(error);
        return "a kernel's name is too long for the driver";
    }
    bool described = true;
    if (request_is_executable(request))
        described = !signature_of_program(backend->cl, built->program, &built->signatures);
    if (request->is_il) {
        fields_add_number(&built->signatures, SIGNATURE_ANY_SIGN, true);
        spirv_add_names(request->source, &built->signatures);
    }
    answer_record_all(backend, request, built->program, &built->signatures);
    if (!given_is_foreign(given)) {
        if (check_names_in_signatures(plan, built, error))
            return mismatch;
        struct bytes objects = given && given->objects.size ? given->objects : bytes_of("");
        if (!parameter_types_find(plan, objects, &built->signatures) && !mismatch)
            mismatch = GUARDED_HEADER_CHANGED;
    }
    built->compile_seconds = clock_now() - start;
    if (!described || built->logs.failed || built->signatures.failed)
        mismatch = "its kernels cannot be described";
    built->matches_plan = !mismatch;
    return mismatch;
}

struct entry miss_draft(const struct plan *plan, size_t index, const struct built *built)
{
    return (struct entry){
        .manifest = buffer_bytes(&plan->items[index].manifest),
        .name = plan->request->name,
        .log = fields_find(buffer_bytes(&built->logs), (uint32_t)index),
        .signatures = buffer_bytes(&built->signatures),
        .binary = fields_find(buffer_bytes(&built->binary_frames), (uint32_t)index),
        .compile_microseconds = (uint64_t)(built->compile_seconds * 1e6),
        .created = (uint64_t)clock_calendar(),
    };
}

/* An entry that is being completed, with the memory that it borrows. */
struct new_entry {
    struct entry entry;
    struct buffer binary, binary_frame, code_frame;
};

/* A driver with launch code has just loaded the application's binary, which proves that one. */
static cl_int add_binary(const struct backend *backend, const struct request *request,
                         cl_program program, cl_device_id device, struct new_entry *made,
                         struct error *error)
{
    if (made->entry.binary.size)
        return record_expand(&made->binary, made->entry.binary) ? CL_SUCCESS
                                                                : error_out_of_memory(error);
    bool is_own = request->is_binary && backend_driver(backend)->launch_code;
    if (is_own)
        made->entry.flags |= ENTRY_PROVEN;
    else if (compiler_export(backend, program, device, &made->binary, error))
        return error->code;
    struct bytes binary = is_own ? request->source : buffer_bytes(&made->binary);
    if (!record_compress(&made->binary_frame, binary, COMPRESS_QUICKLY))
        error_set(error, KILN_CACHE_ERROR, "its binary of %zu bytes is too large", binary.size);
    made->entry.binary = buffer_bytes(&made->binary_frame);
    return error->code;
}

/* Completes the entry with the machine code that the driver has just made. The program runs that
 * same code, so its trial cannot do any new harm here. If this fails, the finisher makes the code.
 */
static void add_machine_code(const struct plan *plan, size_t index, struct new_entry *made)
{
    struct backend alone = *plan->backend;
    alone.targets += index;
    alone.target_count = 1;
    struct buffer code = {0};
    struct error ignored = {0};
    if (machine_code_take(&alone, plan->request, buffer_bytes(&made->binary), &code) &&
        !trial_load(&alone, plan->request, buffer_bytes(&code), made->entry.signatures, &ignored) &&
        record_compress(&made->code_frame, buffer_bytes(&code), COMPRESS_QUICKLY)) {
        made->entry.machine_code = buffer_bytes(&made->code_frame);
        made->entry.flags |= ENTRY_PROVEN | ENTRY_MACHINE_CODE_TRIED;
    }
    error_clear(&ignored);
    buffer_free(&code);
}

static void export_entry(const struct plan *plan, size_t index, const struct store *store,
                         cl_program program, struct entry draft, struct error *error)
{
    const struct backend *backend = plan->backend;
    struct new_entry made = {.entry = draft};
    struct buffer file = {0};
    if (!add_binary(backend, plan->request, program, backend->targets[index]->device, &made,
                    error)) {
        if (plan_wanted_flags(plan) & ENTRY_MACHINE_CODE_TRIED)
            add_machine_code(plan, index, &made);
        if (entry_encode(&made.entry, &file))
            space_put(store, AREA_ENTRIES, &plan->items[index].key, buffer_bytes(&file), error);
        else
            error_set(error, KILN_CACHE_ERROR, "its binary of %zu bytes is too large",
                      made.binary.size);
    }
    buffer_free(&made.binary);
    buffer_free(&made.binary_frame);
    buffer_free(&made.code_frame);
    buffer_free(&file);
}

/* Whether getting the binary would hold the program up. */
static bool is_slow_to_export(const struct plan *plan)
{
    return backend_driver(plan->backend)->exports_late && request_is_executable(plan->request) &&
           !plan->request->is_binary;
}

bool miss_store(const struct plan *plan, size_t index, const struct store *store,
                cl_program program, struct entry draft)
{
    const struct settings *settings = plan->backend->settings;
    const struct digest *key = &plan->items[index].key;
    if (settings->cache == KILN_CACHE_REFRESH)
        for (enum store_area area = 0; area < AREA_TEMPORARY; area++)
            space_remove(store, area, key);

    struct error error = {0};
    struct buffer reason = {0};
    bool has_failed =
        entry_state(store, key) == ENTRY_FAILED && entry_failure_reason(store, key, &reason);
    if (has_failed)
        error_set(&error, KILN_CACHE_ERROR, "%s; KILN_CACHE=refresh tries again",
                  buffer_text(&reason));
    else if (!is_slow_to_export(plan))
        export_entry(plan, index, store, program, draft, &error);
    bool succeeded = !error.code;
    if (!succeeded && !has_failed)
        entry_record_failure(store, key, FAILURE_PASSING, error_text(&error));
    if (!succeeded)
        log_warning(&settings->log, "a build is not cached: %s", error_text(&error));
    error_clear(&error);
    buffer_free(&reason);
    return succeeded;
}
