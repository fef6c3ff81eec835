/* Which of a context's devices a program is for, and its binary for each. */
#include "runtime/program/backend.h"

#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/device/device.h"

struct build_environment program_environment(const kiln *k)
{
    return (struct build_environment){k->context, &k->settings, k->devices};
}

/* The targets come in the context's order, whatever the caller's. */
struct backend program_choose_backend(struct build_environment environment,
                                      const kiln_program_options *options,
                                      const struct target *targets[MOST_TARGETS],
                                      struct error *error)
{
    const struct context *context = environment.context;
    bool chosen[MOST_TARGETS] = {false};
    for (size_t i = 0; i < options->device_count; i++) {
        const kiln_device_info *device =
            options->devices ? device_find(context->devices, options->devices[i]) : NULL;
        if (device)
            chosen[device->index] = true;
        else
            error_set(error, CL_INVALID_DEVICE, "devices[%zu] is not one of the context's", i);
    }
    for (size_t i = 0; !options->device_count && environment.devices[i]; i++)
        chosen[environment.devices[i]->index] = true;
    size_t count = 0;
    for (size_t i = 0; context->devices[i]; i++)
        if (chosen[i])
            targets[count++] = &context->targets[i];
    return (struct backend){&loader_dispatch, context->handle, targets, count,
                            environment.settings};
}

struct backend program_backend(struct context *context, cl_program program,
                               const struct target *targets[MOST_TARGETS])
{
    struct backend backend = {
        .cl = &loader_dispatch, .context = context->handle, .targets = targets};
    struct live_program *live = live_find(&context->programs, program);
    if (live) {
        for (size_t i = 0; i < live->targets.count; i++)
            targets[backend.target_count++] = live->targets.items[i];
        live_leave(&context->programs, live, LIVE_HANDED_OUT);
    }
    device_ids listed = {0};
    if (program && backend.target_count == 0)
        query_program_devices(backend.cl, program, &listed);
    for (size_t i = 0; i < listed.count && i < MOST_TARGETS; i++) {
        const kiln_device_info *device = device_find(context->devices, listed.items[i]);
        if (device)
            targets[backend.target_count++] = &context->targets[device->index];
    }
    ARRAY_FREE(&listed);
    return backend;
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
        struct backend backend = program_backend(context, program, targets);
        compiler_export(&backend, program, target->device, binary, error);
    }
    if (live)
        live_leave(&context->programs, live, LIVE_HANDED_OUT);
    return binary->failed ? error_out_of_memory(error) : error->code;
}
