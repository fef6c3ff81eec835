/* One build, from the caller's options to a live program. */
#include "runtime/program/program.h"

#include "base/clock.h"
#include "base/sized.h"
#include "compile/loader.h"
#include "compile/query.h"
#include "runtime/device/device.h"
#include "runtime/program/binary.h"
#include "runtime/program/build_log.h"

struct workshop program_workshop(const kiln *k)
{
    return (struct workshop){k->context, &k->settings, k->devices};
}

/* Returns their count. They come in the context's order, whatever the caller's. */
static size_t choose_targets(struct workshop workshop, const kiln_program_options *options,
                             const struct target *targets[MOST_TARGETS], struct error *error)
{
    const struct context *context = workshop.context;
    bool chosen[MOST_TARGETS] = {false};
    for (size_t i = 0; i < options->device_count; i++) {
        const kiln_device_info *device =
            options->devices ? device_find(context->devices, options->devices[i]) : NULL;
        if (device)
            chosen[device->index] = true;
        else
            error_set(error, CL_INVALID_DEVICE, "devices[%zu] is not one of the context's", i);
    }
    for (size_t i = 0; !options->device_count && workshop.devices[i]; i++)
        chosen[workshop.devices[i]->index] = true;
    size_t count = 0;
    for (size_t i = 0; context->devices[i]; i++)
        if (chosen[i])
            targets[count++] = &context->targets[i];
    return count;
}

cl_int order_place(struct order *order, struct workshop workshop,
                   const kiln_program_options *options, struct error *error)
{
    order->start = clock_now();
    order->context = workshop.context;
    order->is_private = options->private_program;
    order->site =
        (struct site){&loader_dispatch, workshop.context->handle, order->targets,
                      choose_targets(workshop, options, order->targets, error), workshop.settings};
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
        source_assemble(&order->source, &own, step, site_driver(&order->site), error))
        return error->code;
    for (size_t i = 0; order->source.request.is_il && i < order->site.target_count; i++)
        check_spirv_support(device_find(workshop.context->devices, order->targets[i]->device),
                            &order->source.request, error);
    return error->code;
}

static struct program_result through_the_cache(struct order *order, struct error *error)
{
    const struct site *site = &order->site;
    const struct source *source = &order->source;
    struct plan plan = {0};
    struct live_answer answer = {0};
    if (!plan_make(&plan, site, &source->request, error))
        answer = live_get(&order->context->programs,
                          &(struct live_request){&plan, &order->given, order->is_private}, error);

    struct program_result result = {.live = answer.program, .was_live = answer.was_live};
    if (result.live)
        build_log_present(site, source, buffer_bytes(&result.live->built.logs), HEADINGS_IF_SEVERAL,
                          &result.log);
    else
        build_log_present(site, source, buffer_bytes(&answer.failed_logs), HEADINGS_ALWAYS,
                          &error->message);
    if (result.was_live)
        log_info(&site->settings->log, "hit: %s: live in this process", buffer_text(&source->name));
    buffer_free(&answer.failed_logs);
    plan_free(&plan);
    return result;
}

struct program_result order_carry_out(struct order *order, struct error *error)
{
    if (error->code)
        return (struct program_result){0};
    struct program_result result = order->source.is_saved_program ? binary_load_order(order, error)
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

struct program_result program_adopt(struct context *context, struct built *built,
                                    const char *origin, struct error *error)
{
    struct program_result result = {0};
    built->outcome = KILN_BYPASS;
    buffer_add_text(&built->reason, origin);
    if (error->code)
        build_free(&loader_dispatch, built);
    else if (!(result.live = live_adopt(&context->programs, built)))
        error_out_of_memory(error);
    return result;
}

struct site program_site(struct context *context, cl_program program,
                         const struct target *targets[MOST_TARGETS])
{
    struct site site = {.cl = &loader_dispatch, .context = context->handle, .targets = targets};
    struct live_program *live = live_find(&context->programs, program);
    if (live) {
        site.target_count = BUFFER_COUNT(&live->targets, const struct target *);
        memcpy(targets, buffer_text(&live->targets), live->targets.size);
        live_leave(&context->programs, live, LIVE_HANDED_OUT);
    }
    struct buffer listed = {0};
    if (program && site.target_count == 0)
        query_program_array(site.cl, program, CL_PROGRAM_DEVICES, &listed);
    for (size_t i = 0; i < BUFFER_COUNT(&listed, cl_device_id) && i < MOST_TARGETS; i++) {
        const kiln_device_info *device =
            device_find(context->devices, BUFFER_ITEMS(&listed, cl_device_id)[i]);
        if (device)
            targets[site.target_count++] = &context->targets[device->index];
    }
    buffer_free(&listed);
    return site;
}

cl_int program_export(struct context *context, cl_program program, const struct target *target,
                      struct buffer *binary, struct error *error)
{
    struct live_program *live = live_find(&context->programs, program);
    struct bytes rest = live ? buffer_bytes(&live->built.binaries) : bytes_of(""), kept;
    if (request_next_input(&rest, &target->identity_digest, &kept)) {
        buffer_add(binary, kept);
    } else {
        const struct target *targets[MOST_TARGETS];
        struct site site = program_site(context, program, targets);
        compiler_export(&site, program, target->device, binary, error);
    }
    if (live)
        live_leave(&context->programs, live, LIVE_HANDED_OUT);
    return binary->failed ? error_out_of_memory(error) : error->code;
}
