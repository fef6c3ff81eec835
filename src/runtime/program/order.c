/* One build, from the caller's options to a live program. */
#include "runtime/program/order.h"

#include "base/clock.h"
#include "base/printable.h"
#include "base/sized.h"
#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/device/device.h"
#include "runtime/program/binary.h"
#include "runtime/program/build_log.h"
#include "runtime/program/fingerprint.h"
#include "runtime/program/key_table.h"
#include "runtime/program/namesakes.h"

cl_int order_place(struct order *order, struct workshop workshop,
                   const kiln_program_options *options, struct error *error)
{
    order->start = clock_now();
    order->context = workshop.context;
    order->is_private = options->private_program;
    order->backend = program_choose_backend(workshop, options, order->targets, error);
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

cl_int order_prepare(struct order *order, struct workshop workshop,
                     const kiln_program_options *options, enum request_step step,
                     struct error *error)
{
    kiln_program_options own;
    if (sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_program_options, header_count),
                   error) ||
        order_place(order, workshop, &own, error) ||
        source_assemble(&order->source, &own, step, backend_driver(&order->backend), error))
        return error->code;
    for (size_t i = 0; order->source.request.is_il && i < order->backend.target_count; i++)
        check_spirv_support(device_find(workshop.context->devices, order->targets[i]->device),
                            &order->source.request, error);
    return error->code;
}

static struct program_result through_the_cache(struct order *order, struct error *error)
{
    const struct backend *backend = &order->backend;
    struct source *source = &order->source;
    struct plan plan = {0};
    struct live_answer answer = {0};
    if (!namesakes_plan(&plan, backend, source, error))
        answer = live_get(&order->context->programs,
                          &(struct live_request){&plan, &order->given, order->is_private}, error);

    struct program_result result = {.live = answer.program, .was_live = answer.was_live};
    if (result.live)
        build_log_present(backend, source, buffer_bytes(&result.live->built.logs),
                          HEADINGS_IF_SEVERAL, &result.log);
    else
        build_log_present(backend, source, buffer_bytes(&answer.failed_logs), HEADINGS_ALWAYS,
                          &error->message);
    /* A compiler calls a header missing when it may not enter the header's folder. */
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

struct program_result order_carry_out(struct order *order, struct error *error)
{
    if (error->code)
        return (struct program_result){0};
    struct program_result result =
        order->source.is_saved_program
            ? binary_load_request(order->context, &order->backend, &order->source.request, error)
            : through_the_cache(order, error);
    result.seconds = clock_now() - order->start;
    return result;
}

void order_free(struct order *order)
{
    source_free(&order->source);
}

struct program_result program_build(struct workshop workshop, const kiln_program_options *options,
                                    struct error *error)
{
    struct order order = {0};
    order_prepare(&order, workshop, options, STEP_BUILD, error);
    struct program_result result = order_carry_out(&order, error);
    order_free(&order);
    return result;
}

static cl_program create(kiln *k, const char *operation, const kiln_program_options *options)
{
    struct error error = {0};
    if (state_check(k))
        return NULL;
    return program_own(k, operation, program_build(program_workshop(k), options, &error), &error);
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
    struct order order = {0};
    struct plan plan = {0};
    if (!order_prepare(&order, program_workshop(k), options, STEP_BUILD, &error)) {
        order.targets[0] = &k->context->targets[k->device->index];
        order.backend.target_count = 1;
        if (!namesakes_plan(&plan, &order.backend, &order.source, &error) &&
            !plan_bypass_reason(&plan)) {
            const struct plan_item *item = &plan.items[0];
            struct digest fingerprint =
                digest_of((struct bytes){item->manifest.data, item->fingerprint_size});
            if (extent == WHOLE_KEY)
                key_table_add(k->context, &item->key, &fingerprint);
            memcpy(key, digest_name(extent == WHOLE_KEY ? &item->key : &fingerprint).text,
                   DIGEST_NAME_LENGTH + 1);
        }
    }
    plan_free(&plan);
    order_free(&order);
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
