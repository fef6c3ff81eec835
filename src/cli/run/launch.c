/* Launches the kernel, times it, and explains what went wrong. */
#include "cli/run/launch.h"

#include "cli/display.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "cli/run/crash.h"
#include "cli/run/guard.h"

#include <math.h>
#include <stdlib.h>

/* What a launch needs beside its values. Each array has an item for each parameter. */
struct binding {
    size_t count;
    kiln_argument *arguments;
    struct guarded_buffer *buffers;
    struct crash_region *regions;
    char *short_buffers; /* names those with fewer elements than there are work-items, or NULL */
    char *likely_cause;
};

struct launch_times {
    double first;
    double total; /* these two leave out the first, which may include compiling */
    double best;
};

static double work_items(const kiln_range *range)
{
    double items = 1;
    for (cl_uint i = 0; i < range->dimensions; i++)
        items *= (double)range->global[i];
    return items;
}

/* Many correct kernels have such buffers, so they are named only once something has gone wrong. */
static char *describe_short_buffers(const struct run_launch *launch)
{
    char *text = NULL;
    for (size_t i = 0; i < launch->signature->parameter_count; i++) {
        const struct value *value = &launch->values[i];
        if (parameter_is_buffer(value->parameter) &&
            (double)value->count < work_items(&launch->range))
            append_text(&text, "%s'%s' has %zu element%s", text ? ", " : "", value->parameter->name,
                        value->count, plural(value->count));
    }
    if (text)
        append_text(&text, " for a global size of %.0f", work_items(&launch->range));
    return text;
}

static char *describe_overrun(const struct run_launch *launch, const struct value *value,
                              const char *deed)
{
    return format_text("kernel '%s' %s '%s', which has %zu element%s; the global size is %.0f",
                       launch->signature->name, deed, value->parameter->name, value->count,
                       plural(value->count), work_items(&launch->range));
}

static void bind_buffer(const struct run_launch *launch, struct binding *binding, size_t index)
{
    struct guarded_buffer *buffer = &binding->buffers[index];
    guarded_buffer_create(launch->k, &launch->values[index], index, buffer);
    binding->arguments[index] = kiln_untyped(buffer->memory);
    char *overrun = describe_overrun(launch, &launch->values[index], "read or wrote outside");
    binding->regions[index] = (struct crash_region){.start = buffer->fenced,
                                                    .size = buffer->fenced_size,
                                                    .message = format_text("kiln: %s\n", overrun)};
    free(overrun);
}

static struct binding binding_create(const struct run_launch *launch)
{
    size_t count = launch->signature->parameter_count;
    struct binding binding = {
        .count = count,
        .arguments = allocate(count, sizeof *binding.arguments),
        .buffers = allocate(count, sizeof *binding.buffers),
        .regions = allocate(count, sizeof *binding.regions),
        .short_buffers = describe_short_buffers(launch),
        .likely_cause = format_text("the likely cause is an index outside a buffer or an array"),
    };
    if (binding.short_buffers)
        append_text(&binding.likely_cause, " (%s)", binding.short_buffers);

    for (size_t i = 0; i < count; i++) {
        const struct value *value = &launch->values[i];
        kiln_type declared = value->parameter->type;
        if (parameter_is_buffer(value->parameter))
            bind_buffer(launch, &binding, i);
        else if (value->parameter->kind == KILN_PARAMETER_LOCAL)
            binding.arguments[i] = kiln_local(value->type, value->count);
        else
            binding.arguments[i] =
                kiln_argument_make(KILN_ARGUMENT_VALUE, declared, value_size(value), value->data);
    }
    return binding;
}

static void binding_destroy(struct binding *binding)
{
    for (size_t i = 0; i < binding->count; i++) {
        guarded_buffer_destroy(&binding->buffers[i]);
        free(binding->regions[i].message);
    }
    free(binding->arguments);
    free(binding->buffers);
    free(binding->regions);
    free(binding->short_buffers);
    free(binding->likely_cause);
}

/* The kiln has failed to queue the kernel. */
static enum status explain_refusal(kiln *k)
{
    cl_int code = kiln_status(k);
    enum status status = library_check(k);
    bool is_from_command_line = code == CL_INVALID_ARG_SIZE || code == CL_INVALID_ARG_VALUE ||
                                code == CL_INVALID_WORK_GROUP_SIZE ||
                                code == CL_INVALID_WORK_ITEM_SIZE ||
                                code == CL_INVALID_GLOBAL_WORK_SIZE;
    return is_from_command_line ? STATUS_USAGE : status;
}

static enum status launch_and_wait(const struct run_launch *launch, const struct binding *binding)
{
    if (kiln_launch(launch->k, launch->kernel, &launch->range, binding->arguments, binding->count))
        return explain_refusal(launch->k);
    if (kiln_wait(launch->k) == CL_SUCCESS)
        return STATUS_DONE;
    library_check(launch->k);
    /* On a CPU a bad index is a crash, and never a failed command. */
    if (kiln_device_describe(launch->k)->type & CL_DEVICE_TYPE_CPU)
        return FAIL("the driver could not compile, link or start kernel '%s'",
                    launch->signature->name);
    return FAIL("kernel '%s' failed on the device; %s", launch->signature->name,
                binding->likely_cause);
}

static enum status launch_repeatedly(const struct run_launch *launch, const struct binding *binding,
                                     struct launch_times *timing)
{
    double start = seconds_now();
    enum status status = launch_and_wait(launch, binding);
    *timing = (struct launch_times){.first = seconds_now() - start, .best = INFINITY};
    for (size_t done = 1; done < launch->repeat && !status; done++) {
        start = seconds_now();
        status = launch_and_wait(launch, binding);
        double seconds = seconds_now() - start;
        timing->total += seconds;
        timing->best = fmin(timing->best, seconds);
    }
    return status;
}

static void report_timing(const struct run_launch *launch, const struct launch_times *timing)
{
    const char *name = launch->signature->name;
    if (launch->repeat == 1)
        report("%s: 1 launch: %s", name, format_seconds(timing->first).text);
    else if (launch->repeat > 1)
        report("%s: %zu launches: the first %s, the others %s on average and %s at best", name,
               launch->repeat, format_seconds(timing->first).text,
               format_seconds(timing->total / (double)(launch->repeat - 1)).text,
               format_seconds(timing->best).text);
}

static enum status check_margins(const struct run_launch *launch, const struct binding *binding)
{
    enum status status = STATUS_DONE;
    for (size_t i = 0; i < binding->count; i++) {
        if (!guarded_buffer_was_overrun(launch->k, &binding->buffers[i]))
            continue;
        char *overrun = describe_overrun(launch, &launch->values[i], "wrote past the end of");
        status = FAIL("%s", overrun);
        free(overrun);
    }
    return status ? status : library_check(launch->k);
}

static enum status read_results(const struct run_launch *launch, const struct binding *binding)
{
    for (size_t i = 0; i < binding->count; i++) {
        const struct value *value = &launch->values[i];
        if (!launch->is_result[i] || value->count == 0)
            continue;
        if (kiln_read(launch->k, binding->buffers[i].memory, value->data, value_size(value)))
            break;
        if (binding->short_buffers && value_has_nan(value))
            report("warning: '%s' holds NaN, which a read past the end of a buffer would give (%s)",
                   value->parameter->name, binding->short_buffers);
    }
    return library_check(launch->k);
}

static enum status run_watched(const struct run_launch *launch, const struct binding *binding)
{
    const char *name = launch->signature->name;
    struct crash_messages crash = {
        .of_driver = format_text("kiln: the driver failed while it compiled, linked or started "
                                 "kernel '%s'; any message above is the driver's\n",
                                 name),
        .of_kernel = format_text("kiln: kernel '%s' crashed; %s\n", name, binding->likely_cause)};
    struct launch_times timing;
    crash_watch_start(binding->regions, binding->count, crash);
    progress_start("running %s", launch->signature->name);
    enum status status = launch_repeatedly(launch, binding, &timing);
    progress_stop();
    if (!status)
        status = check_margins(launch, binding);
    if (!status)
        status = read_results(launch, binding);
    crash_watch_stop();
    free(crash.of_driver);
    free(crash.of_kernel);
    if (!status)
        report_timing(launch, &timing);
    return status;
}

enum status launch_run(const struct run_launch *launch)
{
    struct binding binding = binding_create(launch);
    enum status status = library_check(launch->k);
    if (!status)
        status = run_watched(launch, &binding);
    /* Even a blocking write may reach a buffer's memory later, as on Intel's CPU runtime. */
    clFinish(kiln_queue(launch->k));
    binding_destroy(&binding);
    return status;
}
