/* One trip through the cache. */
#include "layer/twin.h"

#include "base/clock.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"
#include "compile/native/guarded.h"
#include "layer/layer.h"
#include "layer/report.h"

#include <stdlib.h>

static bool describe_backend(struct twin *twin, cl_context context, const struct buffer *devices)
{
    size_t count = BUFFER_COUNT(devices, cl_device_id);
    if (count == 0 || count > MOST_TARGETS)
        return false;
    const struct target **targets = calloc(count, sizeof(struct target *));
    twin->targets = calloc(count, sizeof *twin->targets);
    twin->backend = (struct backend){&next, context, targets, 0, &layer_settings};
    struct error error = {0};
    for (size_t i = 0; targets && twin->targets && i < count && !error.code; i++) {
        targets[twin->backend.target_count++] = &twin->targets[i];
        target_describe(&twin->targets[i], &next, BUFFER_ITEMS(devices, cl_device_id)[i], &error);
    }
    bool described = twin->backend.target_count == count && !error.code;
    error_clear(&error);
    return described;
}

struct twin *twin_prepare(cl_context context, const struct buffer *devices, enum request_step step,
                          const char *options)
{
    struct twin *twin = calloc(1, sizeof *twin);
    if (!twin)
        return NULL;
    atomic_init(&twin->users, 1);
    twin->built.keeps_binary_frames = true;
    /* A request cannot tell "" from NULL, but PoCL does: only NULL gives argument information. */
    twin->has_empty_options = options && !*options;
    buffer_add_text(&twin->options, twin->has_empty_options ? " " : options);
    report_name(&twin->name);
    twin->request = (struct request){.step = step,
                                     .name = buffer_bytes(&twin->name),
                                     .source = bytes_of(""),
                                     .options = buffer_bytes(&twin->options),
                                     .folders = bytes_of("")};
    if (describe_backend(twin, context, devices))
        return twin;
    twin_leave(twin);
    return NULL;
}

void twin_run(struct twin *twin, const struct given_handles *given)
{
    if (twin->options.failed || twin->parts.failed)
        return;
    double start = clock_now();
    struct plan plan;
    struct error error = {0};
    twin->request.parts = buffer_bytes(&twin->parts);
    if (!plan_make(&plan, &twin->backend, &twin->request, &error)) {
        twin->key = plan.items[0].key;
        build_run(&plan, given, &twin->built, &error);
        report_build(&twin->built, start);
    }
    plan_free(&plan);
    error_clear(&error);
}

void twin_compile(const struct twin *twin, const struct given_handles *given)
{
    struct plan plan;
    struct error ignored = {0};
    struct buffer logs = {0};
    cl_program program = NULL;
    if (!plan_make(&plan, &twin->backend, &twin->request, &ignored))
        guarded_compile(&plan, given, &program, &logs, &ignored);
    if (program)
        next.clReleaseProgram(program);
    plan_free(&plan);
    buffer_free(&logs);
    error_clear(&ignored);
}

bool twin_is_current(const struct twin *twin)
{
    struct plan plan;
    struct error error = {0};
    bool is_current = !plan_make(&plan, &twin->backend, &twin->request, &error) &&
                      digest_equal(&plan.items[0].key, &twin->key);
    plan_free(&plan);
    error_clear(&error);
    return is_current;
}

void twin_forget_program(struct twin *twin)
{
    if (twin->built.program)
        next.clReleaseProgram(twin->built.program);
    twin->built.program = NULL;
}

struct twin *twin_use(struct twin *twin)
{
    if (twin)
        atomic_fetch_add(&twin->users, 1);
    return twin;
}

void twin_leave(struct twin *twin)
{
    if (!twin || atomic_fetch_sub(&twin->users, 1) > 1)
        return;
    build_free(&next, &twin->built);
    for (size_t i = 0; i < twin->backend.target_count; i++)
        target_free(&twin->targets[i]);
    free(twin->targets);
    free((void *)twin->backend.targets);
    buffer_free(&twin->name);
    buffer_free(&twin->options);
    buffer_free(&twin->parts);
    free(twin);
}

size_t twin_place(const struct twin *twin, cl_device_id device)
{
    size_t place = 0;
    while (place < twin->backend.target_count && twin->targets[place].device != device)
        place++;
    return place;
}

size_t twin_nearest_place(const struct twin *twin, cl_device_id device)
{
    while (device && twin_place(twin, device) == twin->backend.target_count) {
        cl_device_id parent = NULL;
        next.clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL);
        device = parent;
    }
    return device ? twin_place(twin, device) : 0;
}

bool twin_binary(const struct twin *twin, size_t place, struct buffer *binary)
{
    return record_expand(binary,
                         fields_find(buffer_bytes(&twin->built.binary_frames), (uint32_t)place));
}
