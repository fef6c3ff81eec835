/* One build, from the caller's options to a live program. */
#include "runtime/program/build_task.h"

#include "base/clock.h"
#include "base/printable.h"
#include "base/sized.h"
#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/device/device.h"
#include "runtime/program/binary.h"
#include "runtime/program/build_log.h"
#include "runtime/program/fingerprint.h"
#include "runtime/program/header_conflicts.h"
#include "runtime/program/key_table.h"

cl_int build_task_set_backend(struct build_task *task, struct build_environment environment,
                              const kiln_program_options *options, struct error *error)
{
    task->start = clock_now();
    task->context = environment.context;
    task->is_private = options->private_program;
    task->backend = program_choose_backend(environment, options, task->targets, error);
    return error->code;
}

static cl_int check_spirv_support(const kiln_device_info *device, const struct request *request,
                                  struct error *error)
{
    struct buffer languages = {0};
    if (device->opencl_version >= 210)
        query_device_text(&loader_dispatch, device->id, CL_DEVICE_IL_VERSION, &languages);
    struct bytes rest = request->parts, value;
    uint32_t id;
    if (!strstr(buffer_text(&languages), "SPIR-V"))
        error_set(error, CL_INVALID_OPERATION, "%.*s is SPIR-V, which %s does not take",
                  BYTES_FORMAT(request->name), device->name);
    else if (device->opencl_version < 220 && request_next_constant(&rest, &id, &value))
        error_set(error, CL_INVALID_OPERATION,
                  "specialization constants need OpenCL 2.2, which %s does not have", device->name);
    buffer_free(&languages);
    return error->code;
}

cl_int build_task_prepare(struct build_task *task, struct build_environment environment,
                          const kiln_program_options *options, enum request_step step,
                          struct error *error)
{
    kiln_program_options own;
    if (sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_program_options, header_count),
                   error) ||
        build_task_set_backend(task, environment, &own, error) ||
        source_assemble(&task->source, &own, step, backend_driver(&task->backend), error))
        return error->code;
    for (size_t i = 0; task->source.request.is_il && i < task->backend.target_count; i++)
        check_spirv_support(device_find(environment.context->devices, task->targets[i]->device),
                            &task->source.request, error);
    return error->code;
}

static struct program_result build_with_cache(struct build_task *task, struct error *error)
{
    const struct backend *backend = &task->backend;
    struct source *source = &task->source;
    struct plan plan = {0};
    struct live_answer answer = {0};
    if (!header_conflicts_plan(&plan, backend, source, error))
        answer = live_get(&task->context->programs,
                          &(struct live_request){&plan, &task->given, task->is_private}, error);

    struct program_result result = {.live = answer.program, .was_live = answer.was_live};
    if (result.live)
        build_log_present(backend, source, buffer_bytes(&result.live->built.logs),
                          HEADINGS_IF_SEVERAL, &result.log);
    else
        build_log_present(backend, source, buffer_bytes(&answer.failed_logs), HEADINGS_ALWAYS,
                          &error->message);
    /* A compiler reports a header as missing when its folder is unreadable, so add the real
     * cause. */
    if (!result.live && bytes_start_with(bytes_of(plan_bypass_reason(&plan)), "cannot "))
        printable_format(&error->message, "\nKiln %s", plan_bypass_reason(&plan));
    if (result.was_live)
        log_info(&backend->settings->log, "hit: %s: live in this process",
                 buffer_text(&source->name));
    if (result.live) {
        result.may_include_others = plan_bypass_reason(&plan) != NULL;
        result.included_files = plan.scan.files;
        plan.scan.files = (struct buffer){0};
    }
    buffer_free(&answer.failed_logs);
    plan_free(&plan);
    return result;
}

struct program_result build_task_run(struct build_task *task, struct error *error)
{
    if (error->code)
        return (struct program_result){0};
    struct program_result result =
        task->source.is_saved_program
            ? binary_load_request(task->context, &task->backend, &task->source.request, error)
            : build_with_cache(task, error);
    result.seconds = clock_now() - task->start;
    return result;
}

void build_task_free(struct build_task *task)
{
    source_free(&task->source);
}

struct program_result program_build(struct build_environment environment,
                                    const kiln_program_options *options, struct error *error)
{
    struct build_task task = {0};
    build_task_prepare(&task, environment, options, STEP_BUILD, error);
    struct program_result result = build_task_run(&task, error);
    build_task_free(&task);
    return result;
}

static cl_program create(kiln *k, const char *operation, const kiln_program_options *options)
{
    struct error error = {0};
    if (state_check(k))
        return NULL;
    return program_own(k, operation, program_build(program_environment(k), options, &error),
                       &error);
}

cl_program kiln_program_create(kiln *k, const kiln_program_options *options)
{
    return create(k, __func__, options);
}

cl_program kiln_program(kiln *k, const char *source, const char *options)
{
    return create(k, __func__, KILN_PROGRAM_OPTIONS(.source = source, .options = options));
}

cl_program kiln_program_file(kiln *k, const char *path, const char *options)
{
    return create(k, __func__,
                  KILN_PROGRAM_OPTIONS(.files = &path, .file_count = 1, .options = options));
}

enum key_extent {
    WHOLE_KEY,
    FINGERPRINT
};

static cl_int write_key(kiln *k, const kiln_program_options *options, enum key_extent extent,
                        char key[65])
{
    const char *operation = "kiln_program_key";
    if (key)
        key[0] = '\0';
    if (state_check(k))
        return kiln_status(k);
    if (!key)
        return state_fail(k, operation, CL_INVALID_VALUE, "the key is NULL");
    struct error error = {0};
    struct build_task task = {0};
    struct plan plan = {0};
    if (!build_task_prepare(&task, program_environment(k), options, STEP_BUILD, &error)) {
        task.targets[0] = &k->context->targets[k->device->index];
        task.backend.target_count = 1;
        if (!header_conflicts_plan(&plan, &task.backend, &task.source, &error) &&
            !plan_bypass_reason(&plan)) {
            const struct plan_item *item = &plan.items[0];
            struct digest fingerprint =
                digest_of((struct bytes){item->manifest.data, item->fingerprint_size});
            if (extent == WHOLE_KEY)
                key_table_add(&k->context->keys, &item->key, &fingerprint);
            memcpy(key, digest_name(extent == WHOLE_KEY ? &item->key : &fingerprint).text,
                   DIGEST_NAME_LENGTH + 1);
        }
    }
    plan_free(&plan);
    build_task_free(&task);
    return state_report(k, operation, &error);
}

cl_int kiln_program_key(kiln *k, const kiln_program_options *options, char key[65])
{
    return write_key(k, options, WHOLE_KEY, key);
}

cl_int program_fingerprint(kiln *k, const kiln_program_options *options, char fingerprint[65])
{
    return write_key(k, options, FINGERPRINT, fingerprint);
}
