/* Running a call of a primitive: its options, its queue and its launches. */
#include "algo/primitives/run.h"

#include "algo/common/groups.h"
#include "algo/primitives/programs.h"
#include "algo/primitives/state.h"
#include "algo/primitives/variables.h"
#include "base/sized.h"

extern const char primitives_elements_text[];

/* As for any command, a call that fails leaves no event. */
static void clear_event(const void *own, size_t first_size)
{
    const kiln_when *const *given = (const void *)((const char *)own + first_size);
    kiln_when when;
    struct error ignored = {0};
    sized_read(&when, sizeof when, given[-1], SIZE_THROUGH(kiln_when, queue), &ignored);
    error_clear(&ignored);
    if (when.event)
        *when.event = NULL;
}

/* The struct is large, so only what is read before it is written is set. */
bool call_begin(struct call *call, kiln *k, const char *operation, void *own, size_t own_size,
                const void *options, size_t first_size)
{
    call->k = k;
    call->operation = operation;
    call->error = (struct error){0};
    call->count = call->variable_count = call->function_count = call->setting_count = 0;
    call->text_count = call->result_count = 0;
    call->program = NULL;
    call_add_text(call, primitives_elements_text);
    sized_read(own, own_size, options, first_size, &call->error);
    if (report_status(k))
        error_clear(&call->error);
    else if (!report_error(k, operation, &call->error))
        return true;
    clear_event(own, first_size);
    return false;
}

static void find_device(struct call *call)
{
    cl_command_queue queue = call->when.queue;
    cl_command_queue_properties properties = 0;
    cl_context context = NULL;
    cl_device_id id = NULL;
    call->device = kiln_device_describe(call->k);
    clGetCommandQueueInfo(queue, CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        error_set(&call->error, CL_INVALID_COMMAND_QUEUE, "the queue must be in order");
    if (queue == kiln_queue(call->k))
        return;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof context, &context, NULL);
    clGetCommandQueueInfo(queue, CL_QUEUE_DEVICE, sizeof id, &id, NULL);
    const kiln_device_info *const *devices = kiln_device_list(call->k);
    while (*devices && (*devices)->id != id)
        devices++;
    if (context != kiln_context(call->k))
        error_set(&call->error, CL_INVALID_COMMAND_QUEUE, "the queue belongs to another context");
    else if (*devices)
        call->device = *devices;
    else if (id != call->device->id)
        error_set(&call->error, CL_INVALID_COMMAND_QUEUE, "the queue's device is not the kiln's");
}

static void choose_family(struct call *call)
{
    const kiln_device_info *device = call->device;
    const struct primitives_state *state = primitives_state_of(call->k);
    bool can_pass_once = device->takes_ptx && device->starts_groups_in_order;
    bool can_loop = device->type & CL_DEVICE_TYPE_CPU && !device->limits_loops;
    call->family = state ? state->family : KILN_KERNELS_BEST;
    if (call->family == KILN_KERNELS_BEST && can_pass_once)
        call->family = KILN_KERNELS_SINGLE_PASS;
    else if (call->family == KILN_KERNELS_BEST)
        call->family = can_loop ? KILN_KERNELS_CPU : KILN_KERNELS_PORTABLE;
    else if (call->family == KILN_KERNELS_SINGLE_PASS
                 ? !can_pass_once
                 : call->family == KILN_KERNELS_CPU && !can_loop)
        error_set(&call->error, CL_INVALID_OPERATION,
                  "%s cannot run the kernels that kiln_primitives_use chose", device->name);
}

void call_take_options(struct call *call, const kiln_when *when, const char *source,
                       const kiln_variables *variables)
{
    sized_read(&call->when, sizeof call->when, when, SIZE_THROUGH(kiln_when, queue), &call->error);
    call->when.struct_size = sizeof call->when;
    if (!call->when.queue)
        call->when.queue = kiln_queue(call->k);
    call->source = source ? source : "";
    find_device(call);
    choose_family(call);
    if (call->when.event && call->when.replace)
        call_refuse(call, "give either event or replace, not both");
    if (variables)
        variables_add_users(call, variables);
}

cl_int call_end(struct call *call)
{
    for (size_t i = 0; i < call->variable_count; i++)
        if (call->variables[i].is_scratch)
            kiln_release(call->k, call->variables[i].argument.value.memory);
    cl_int status = report_error(call->k, call->operation, &call->error);
    if (status && call->when.event)
        *call->when.event = NULL;
    return status;
}

void call_set_shape(struct call *call, struct launch_shape shape)
{
    call->shape = shape;
    variables_check(call);
    variables_add_number(call, "n", KILN_LONG, call->count);
    variables_add_number(call, "span", KILN_LONG, shape.span);
}

static void read_results(struct call *call)
{
    for (size_t i = 0; i < call->result_count; i++) {
        const struct variable *from = call->results[i].from;
        kiln_read_at_typed(call->k, from->argument.value.memory, 0, KILN_UNTYPED,
                           call->results[i].to, from->element.size,
                           i + 1 == call->result_count ? &call->when
                                                       : KILN_ASYNC(.queue = call->when.queue));
    }
}

/* Every launch gets the wait list. If an event in it fails, a driver may drop only the commands
 * that name it, and the others would go on with scratch memory that nothing has written. */
void call_launch(struct call *call, const char *kernel, size_t groups, enum launch_place place)
{
    if (call_has_failed(call))
        return;
    kiln_argument arguments[MOST_VARIABLES];
    for (size_t i = 0; i < call->variable_count; i++)
        arguments[i] = call->variables[i].argument;
    kiln_when when = call->when;
    if (place != LAUNCH_LAST || call->result_count) {
        when.async = true;
        when.event = when.replace = NULL;
    }
    cl_kernel handle = programs_find_kernel(call, kernel);
    kiln_range range = range_of_groups(groups, call->shape.group);
    if (handle)
        kiln_launch_when(call->k, handle, &range, arguments, call->variable_count, &when);
    if (handle && place == LAUNCH_LAST)
        read_results(call);
}
