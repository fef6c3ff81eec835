/* What the primitives keep for a kiln from one call to the next. */
#include "algo/primitives/state.h"

#include "algo/primitives/variables.h"

#include <sys/param.h>

/* A tag has one bit more. */
#define MOST_LAUNCHES INT32_MAX

extern const char primitives_tagged_text[];

static void destroy(void *object)
{
    struct primitives_state *state = object;
    for (size_t i = 0; i < MOST_TAGGED_QUEUES && state->tagged[i].queue; i++)
        clReleaseCommandQueue(state->tagged[i].queue);
}

static const kiln_object_kind kind = {sizeof kind, sizeof(struct primitives_state), destroy};

struct primitives_state *primitives_state_of(kiln *k)
{
    struct primitives_state *state = kiln_object_find(k, k, &kind);
    return state ? state : kiln_object_attach(k, k, &kind);
}

cl_int kiln_primitives_use(kiln *k, kiln_kernel_family family)
{
    if ((unsigned)family > KILN_KERNELS_SINGLE_PASS && !report_status(k))
        kiln_fail(k, __func__, CL_INVALID_VALUE, "the family is no kiln_kernel_family");
    struct primitives_state *state = report_status(k) ? NULL : primitives_state_of(k);
    if (state)
        state->family = family;
    return kiln_status(k);
}

static struct tagged_memory *find_tagged(kiln *k, struct primitives_state *state,
                                         cl_command_queue queue)
{
    size_t i = 0;
    while (i + 1 < MOST_TAGGED_QUEUES && state->tagged[i].queue && state->tagged[i].queue != queue)
        i++;
    struct tagged_memory found = state->tagged[i];
    if (found.queue != queue) {
        if (found.queue)
            clReleaseCommandQueue(found.queue);
        kiln_release(k, found.buffer);
        clRetainCommandQueue(queue);
        found = (struct tagged_memory){.queue = queue};
    }
    memmove(state->tagged + 1, state->tagged, i * sizeof found);
    state->tagged[0] = found;
    return state->tagged;
}

void primitives_add_tagged(struct call *call, size_t count, size_t size)
{
    kiln *k = call->k;
    struct primitives_state *state = call_has_failed(call) ? NULL : primitives_state_of(k);
    if (!state)
        return;
    struct tagged_memory *memory = find_tagged(k, state, call->when.queue);
    size_t words = MAX(count * howmany(size, 4), 32);
    if (words > memory->words || memory->launches == MOST_LAUNCHES) {
        words += words / 8;
        kiln_release(k, memory->buffer);
        memory->buffer =
            kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = KILN_ULONG, .count = words,
                                                      .scratch_queue = call->when.queue));
        kiln_fill(k, memory->buffer, 0, &(cl_ulong){0}, words * sizeof(cl_ulong),
                  KILN_ASYNC(.queue = call->when.queue));
        memory->words = kiln_status(k) ? 0 : words;
        memory->launches = 0;
    }
    variables_add_buffer(call, "tagged", memory->buffer, NULL, READS_ANY | WRITES_ANY);
    variables_add_number(call, "launch", KILN_UINT, ++memory->launches);
    call_add_text(call, primitives_tagged_text);
}
