/* KILN_CHECK=bounds: guard zones that show when a kernel writes outside a buffer. */
#include "runtime/kernel/bounds.h"

#include "base/array.h"
#include "base/type.h"
#include "runtime/kernel/argument.h"
#include "runtime/memory/check.h"

#include <pthread.h>
#include <stdlib.h>
#include <sys/param.h>

/* Zone sizes in bytes. LEAST_ZONE is a multiple of any device's alignment. */
#define LEAST_ZONE ((size_t)64 << 10)
#define MOST_BEFORE ((size_t)1 << 20)
#define MOST_AFTER ((size_t)64 << 20)

/* A part of a buffer's storage that one or more arguments cover, and its copy. Arguments that
 * overlap must share a copy, since each sees what the other writes. */
struct copy {
    cl_mem root;
    size_t start, end; /* in the root */
    size_t ends[2];    /* the arguments that reach lowest and highest */
    bool is_written;
    cl_mem memory;   /* a zone, the data and a zone */
    size_t sizes[2]; /* of the zones */
    char *zones[2];  /* as they were read back */
    uint64_t canary;
};

struct guarded_argument {
    struct operand buffer; /* its handle is NULL if the argument is no buffer */
    struct copy *copy;
    cl_mem view; /* of the copy, which the kernel is given */
    char *label; /* such as "2 'y'" */
};

struct guarded_launch {
    struct completion_hook hook;
    char *kernel;
    bool waits;
    cl_command_queue queue;
    cl_uint after_count; /* what the next command waits for */
    const cl_event *after;
    cl_event next, last;
    ARRAY(cl_event) events; /* all that were made here */
    struct copy *copies;    /* as many as arguments; those without a root are unused */
    size_t count;
    struct guarded_argument arguments[];
};

/* Held while a launch that waits is under way, so that it copies nothing back over the results of
 * another thread's launch. */
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

/* Each command waits for the one before, since the queue may be out of order. NEXT gives a
 * clEnqueue function its last three arguments, and chain() takes its result. */
#define NEXT(guarded) (guarded)->after_count, (guarded)->after, &(guarded)->next

static cl_int chain(struct guarded_launch *guarded, cl_int status)
{
    if (status)
        return status;
    guarded->last = guarded->next;
    guarded->after = &guarded->last;
    guarded->after_count = 1;
    ARRAY_PUSH(&guarded->events, guarded->last);
    return CL_SUCCESS;
}

static void destroy(kiln *k, struct guarded_launch *guarded, bool has_failed)
{
    /* The kiln keeps failed events until it closes: see retire() in queue/monitor.c. */
    for (size_t i = 0; i < guarded->events.count; i++) {
        if (has_failed)
            ARRAY_PUSH(&k->monitor.failed, guarded->events.items[i]);
        else
            clReleaseEvent(guarded->events.items[i]);
    }
    for (size_t i = 0; i < guarded->count; i++) {
        if (guarded->arguments[i].view)
            clReleaseMemObject(guarded->arguments[i].view);
        free(guarded->arguments[i].label);
    }
    for (size_t i = 0; i < guarded->count; i++) {
        if (guarded->copies[i].memory)
            clReleaseMemObject(guarded->copies[i].memory);
        free(guarded->copies[i].zones[0]);
    }
    ARRAY_FREE(&guarded->events);
    free(guarded->copies);
    free(guarded->kernel);
    free(guarded);
}

/* Makes `other` part of `copy`, if they share a byte. */
static void join(struct guarded_launch *guarded, struct copy *copy, struct copy *other)
{
    if (other->root != copy->root || other->start >= copy->end || copy->start >= other->end)
        return;
    if (other->start < copy->start || (other->start == copy->start && !copy->is_written))
        copy->ends[0] = other->ends[0];
    if (other->end > copy->end || (other->end == copy->end && !copy->is_written))
        copy->ends[1] = other->ends[1];
    copy->start = MIN(copy->start, other->start);
    copy->end = MAX(copy->end, other->end);
    copy->is_written |= other->is_written;
    *other = (struct copy){0};
    for (size_t i = 0; i < guarded->count; i++)
        if (guarded->arguments[i].copy == other)
            guarded->arguments[i].copy = copy;
}

static cl_int add_argument(kiln *k, struct guarded_launch *guarded,
                           const struct kernel_launch *launch, size_t index)
{
    const kiln_argument *given = &launch->arguments[index];
    const kiln_parameter *parameter = &launch->kernel->parameters.list[index];
    if (given->kind != KILN_ARGUMENT_MEMORY && given->kind != KILN_ARGUMENT_UNTYPED_MEMORY)
        return CL_SUCCESS;
    struct operand buffer = {.handle = given->value.memory};
    if (!buffer.handle || memory_examine(k, LAUNCH_OPERATION, buffer.handle, &buffer.facts) ||
        buffer.facts.is_image)
        return kiln_status(k);
    struct copy *copy = &guarded->copies[index];
    *copy = (struct copy){.root = operand_root(&buffer),
                          .start = buffer.facts.origin,
                          .end = buffer.facts.origin + buffer.facts.size,
                          .ends = {index, index},
                          .is_written = !parameter_only_reads(parameter)};
    guarded->arguments[index] = (struct guarded_argument){.buffer = buffer, .copy = copy};
    for (size_t i = 0; i < index; i++)
        join(guarded, copy, &guarded->copies[i]);
    struct buffer label = {0};
    buffer_format(&label, "%zu '%s'", index + 1, parameter->name);
    guarded->arguments[index].label = label.data;
    return label.failed ? state_out_of_memory(k, LAUNCH_OPERATION) : CL_SUCCESS;
}

/* The pattern that fills the zones. For floating-point types it is a signalling NaN, which any
 * arithmetic changes. Each seed gives another pattern, so that copying between zones is noticed
 * too. */
static uint64_t make_canary(kiln_type type, uint8_t seed)
{
    switch (type_size(type_scalar(type))) {
    case 1:
        return (0xa5U ^ seed) * UINT64_C(0x0101010101010101);
    case 2:
        return (0x7d00U | seed) * UINT64_C(0x0001000100010001);
    case 4:
        return (0x7fa5a500U | seed) * UINT64_C(0x0000000100000001);
    default:
        return UINT64_C(0x7ff5a5a57fa5a500) | seed;
    }
}

/* Sizes the zones to hold one element for each work-item, which is the usual overrun. Returns false
 * if the device cannot allocate any. */
static bool size_zones(struct copy *copy, const kiln_range *range, kiln_type type, uint64_t limit)
{
    size_t size = copy->end - copy->start;
    double reach = type ? (double)type_size(type) : sizeof(cl_float4);
    for (cl_uint i = 0; i < range->dimensions; i++)
        reach *= (double)range->offset[i] + (double)range->global[i];
    size_t wanted = (size_t)MIN(MAX(reach, (double)size), (double)MOST_AFTER);
    size_t spare = limit > size + LEAST_ZONE ? (limit - size - LEAST_ZONE) / 2 : 0;
    size_t zone = MIN(roundup(MAX(wanted, 1), LEAST_ZONE), spare - spare % LEAST_ZONE);
    copy->sizes[0] = MIN(zone, MOST_BEFORE);
    copy->sizes[1] = zone + roundup(size, sizeof copy->canary) - size;
    return zone != 0;
}

static size_t whole_size(const struct copy *copy)
{
    return copy->sizes[0] + (copy->end - copy->start) + copy->sizes[1];
}

static cl_int make_copy(kiln *k, struct guarded_launch *guarded, struct copy *copy,
                        const struct kernel_launch *launch, const kiln_device_info *device)
{
    size_t index = copy->ends[1], size = copy->end - copy->start;
    kiln_type type = launch->kernel->parameters.list[index].type;
    type = type ? type : guarded->arguments[index].buffer.facts.type;
    copy->canary = make_canary(type, (uint8_t)index);
    if (!size_zones(copy, launch->range, type, device->max_allocation))
        return CL_INVALID_BUFFER_SIZE;
    if (!(copy->zones[0] = malloc(copy->sizes[0] + copy->sizes[1])))
        return CL_OUT_OF_HOST_MEMORY;
    copy->zones[1] = copy->zones[0] + copy->sizes[0];
    cl_int status = CL_SUCCESS;
    copy->memory = clCreateBuffer(kiln_context(k), 0, whole_size(copy), NULL, &status);
    if (!status)
        status = chain(guarded, clEnqueueFillBuffer(guarded->queue, copy->memory, &copy->canary,
                                                    sizeof copy->canary, 0, whole_size(copy),
                                                    NEXT(guarded)));
    if (!status && size)
        status =
            chain(guarded, clEnqueueCopyBuffer(guarded->queue, copy->root, copy->memory,
                                               copy->start, copy->sizes[0], size, NEXT(guarded)));
    return status;
}

static cl_int pass_copy(kiln *k, struct guarded_launch *guarded, const struct kernel_launch *launch,
                        const kiln_device_info *device, size_t index)
{
    struct guarded_argument *argument = &guarded->arguments[index];
    struct copy *copy = argument->copy;
    if (!copy || !copy->is_written)
        return CL_SUCCESS;
    cl_int status = copy->memory ? CL_SUCCESS : make_copy(k, guarded, copy, launch, device);
    size_t origin = copy->sizes[0] + argument->buffer.facts.origin - copy->start;
    cl_buffer_region region = {origin, whole_size(copy) - origin};
    if (!status)
        argument->view =
            clCreateSubBuffer(copy->memory, 0, CL_BUFFER_CREATE_TYPE_REGION, &region, &status);
    if (!status)
        status =
            clSetKernelArg(launch->kernel->handle, (cl_uint)index, sizeof(cl_mem), &argument->view);
    if (!status)
        return status;
    return state_fail(k, LAUNCH_OPERATION, status,
                      "%s: cannot copy argument %s between guard zones, as KILN_CHECK=bounds asks",
                      guarded->kernel, argument->label);
}

/* The caller may go on to launch the kernel with raw calls, on the arguments that it gave. */
static void restore_arguments(const struct guarded_launch *guarded, cl_kernel kernel)
{
    for (cl_uint i = 0; i < guarded->count; i++)
        if (guarded->arguments[i].view)
            clSetKernelArg(kernel, i, sizeof(cl_mem), &guarded->arguments[i].buffer.handle);
}

/* The offset in the copy of a zone's first changed byte, or SIZE_MAX. */
static size_t find_damage(const struct copy *copy, size_t zone)
{
    size_t offset = zone ? whole_size(copy) - copy->sizes[1] : 0;
    const char *canary = (const char *)&copy->canary;
    for (size_t i = 0; i < copy->sizes[zone]; i++)
        if (copy->zones[zone][i] != canary[(offset + i) % sizeof copy->canary])
            return offset + i;
    return SIZE_MAX;
}

static void check_zone(const struct guarded_launch *guarded, const struct copy *copy, size_t zone,
                       struct error *error)
{
    size_t damage = find_damage(copy, zone);
    if (damage == SIZE_MAX)
        return;
    const struct guarded_argument *argument = &guarded->arguments[copy->ends[zone]];
    const struct memory_facts *facts = &argument->buffer.facts;
    ptrdiff_t byte = (ptrdiff_t)(damage + copy->start - copy->sizes[0] - facts->origin);
    ptrdiff_t element = facts->type ? (ptrdiff_t)type_size(facts->type) : 1;
    error_set(error, CL_OUT_OF_RESOURCES, "%s wrote outside argument %s: at %s %td of %zu",
              guarded->kernel, argument->label, facts->type ? "element" : "byte",
              (byte < 0 ? byte - element + 1 : byte) / element, facts->size / (size_t)element);
}

/* The completion hook. It leaves any failure for the next blocking call. */
static void check_zones(kiln *k, struct completion_hook *hook, cl_int status)
{
    struct guarded_launch *guarded = (struct guarded_launch *)hook;
    /* A closing kiln gives up on launches on queues that it does not own. The driver may still
     * write to their zones, so those are deliberately never freed. */
    for (size_t i = 0; i < guarded->count && status > CL_COMPLETE; i++)
        guarded->copies[i].zones[0] = NULL;
    struct error cause = {0};
    for (size_t i = 0; i < guarded->count && status == CL_COMPLETE; i++)
        for (size_t zone = 0; zone < 2 && guarded->copies[i].memory; zone++)
            check_zone(guarded, &guarded->copies[i], zone, &cause);
    error_report(&k->monitor.unreported, LAUNCH_OPERATION, &cause);
    destroy(k, guarded, status != CL_COMPLETE);
}

cl_int bounds_begin(kiln *k, struct queue_command *command, const struct kernel_launch *launch)
{
    struct guarded_launch *guarded =
        calloc(1, sizeof *guarded + launch->count * sizeof *guarded->arguments);
    if (!guarded)
        return state_out_of_memory(k, LAUNCH_OPERATION);
    *guarded =
        (struct guarded_launch){.hook = {check_zones},
                                .kernel = strdup(command->kernel),
                                .waits = !command->awaits_events && !k->monitor.awaiting_count,
                                .queue = command->queue,
                                .after_count = command->after_count,
                                .after = command->after,
                                .copies = calloc(launch->count + 1, sizeof(struct copy))};
    if (guarded->kernel && guarded->copies)
        guarded->count = launch->count;
    else
        state_out_of_memory(k, LAUNCH_OPERATION);
    if (guarded->waits)
        pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < guarded->count && !kiln_status(k); i++)
        add_argument(k, guarded, launch, i);
    for (size_t i = 0; i < guarded->count && !kiln_status(k); i++)
        pass_copy(k, guarded, launch, command->device, i);
    command->on_end = &guarded->hook;
    command->after_count = guarded->after_count;
    command->after = guarded->after;
    return kiln_status(k) ? bounds_end(k, command, launch) : CL_SUCCESS;
}

static cl_int enqueue_copy_back(struct guarded_launch *guarded, const struct copy *copy)
{
    size_t size = copy->end - copy->start, offsets[] = {0, copy->sizes[0] + size};
    cl_int status = CL_SUCCESS;
    if (size)
        status =
            chain(guarded, clEnqueueCopyBuffer(guarded->queue, copy->memory, copy->root,
                                               copy->sizes[0], copy->start, size, NEXT(guarded)));
    for (size_t zone = 0; zone < 2 && !status; zone++)
        status = chain(guarded,
                       clEnqueueReadBuffer(guarded->queue, copy->memory, CL_FALSE, offsets[zone],
                                           copy->sizes[zone], copy->zones[zone], NEXT(guarded)));
    return status;
}

cl_int bounds_end(kiln *k, struct queue_command *command, const struct kernel_launch *launch)
{
    struct guarded_launch *guarded = (struct guarded_launch *)command->on_end;
    restore_arguments(guarded, launch->kernel->handle);
    if ((guarded->next = command->event))
        chain(guarded, CL_SUCCESS);
    for (size_t i = 0; i < guarded->count && !kiln_status(k); i++)
        if (guarded->copies[i].memory)
            state_check_call(k, LAUNCH_OPERATION, enqueue_copy_back(guarded, &guarded->copies[i]),
                             "reading the guard zones");
    /* After a failure, reads that were queued already must end before their memory is freed. */
    if (guarded->last && (guarded->waits || (kiln_status(k) && command->event)))
        clWaitForEvents(1, &guarded->last);
    if (guarded->waits)
        pthread_mutex_unlock(&mutex);
    if (kiln_status(k)) {
        destroy(k, guarded, true);
        return kiln_status(k);
    }
    /* The caller must not see the command end before the copy back has. After a wait that is so
     * already, and the kernel's own event is kept for its times. */
    if (guarded->waits)
        command->is_async = false;
    else
        command->event = guarded->last;
    clRetainEvent(command->event);
    return CL_SUCCESS;
}
