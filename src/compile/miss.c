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
#include "compile/native/parameter_types.h"
#include "compile/native/signature.h"
#include "compile/native/spirv.h"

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

static cl_int check_names_in_binary(const struct plan *plan, cl_program program,
                                    struct error *error)
{
    const struct target *target = plan->backend->targets[0];
    struct buffer binary = {0};
    struct error ignored = {0};
    if (target->driver->find_longest_kernel_name && request_is_executable(plan->request) &&
        !compiler_export(plan->backend, program, target->device, &binary, &ignored))
        check_kernel_name(plan, target->driver->find_longest_kernel_name(buffer_bytes(&binary)),
                          error);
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
    if (check_names_in_binary(plan, built->program, error)) {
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
        .compile_microseconds = (uint64_t)(built->compile_seconds * 1e6),
        .created = (uint64_t)clock_calendar(),
    };
}

static void export_entry(const struct plan *plan, size_t index, const struct store *store,
                         cl_program program, struct entry entry, struct error *error)
{
    const struct backend *backend = plan->backend;
    struct buffer binary = {0}, frame = {0}, file = {0};
    if (!compiler_export(backend, program, backend->targets[index]->device, &binary, error)) {
        bool compressed = record_compress(&frame, buffer_bytes(&binary), COMPRESS_QUICKLY);
        entry.binary = buffer_bytes(&frame);
        if (compressed && entry_encode(&entry, &file))
            space_put(store, AREA_ENTRIES, &plan->items[index].key, buffer_bytes(&file), error);
        else
            error_set(error, KILN_CACHE_ERROR, "its binary of %zu bytes is too large", binary.size);
    }
    buffer_free(&binary);
    buffer_free(&frame);
    buffer_free(&file);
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
    else if (!backend_driver(plan->backend)->exports_late || !request_is_executable(plan->request))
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
