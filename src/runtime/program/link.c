/* Compiling and linking in separate steps. A link's key is made from its inputs' binaries, so it is
 * sound whatever they came from. */
#include "compile/native/parameter_types.h"
#include "driver/query.h"
#include "runtime/context.h"
#include "runtime/program/order.h"

static cl_program finish(kiln *k, const char *operation, struct order *order, struct error *error)
{
    struct program_result result = order_carry_out(order, error);
    order_free(order);
    return program_own(k, operation, result, error);
}

cl_program kiln_compile(kiln *k, const kiln_program_options *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct order order = {0};
    order_prepare(&order, program_workshop(k), options, STEP_COMPILE, &error);
    return finish(k, __func__, &order, &error);
}

static void add_inputs(struct order *order, const struct target *target, struct error *error)
{
    struct buffer binary = {0};
    for (size_t i = 0; i < order->given.input_count && !error->code; i++) {
        cl_program input = order->given.inputs[i];
        buffer_truncate(&binary, 0);
        if (!query_awaits_a_link(order->backend.cl, input, target->device))
            error_set(error, CL_INVALID_PROGRAM, "inputs[%zu] is no object or library for %s", i,
                      buffer_text(&target->name));
        else if (!program_export(order->context, input, target, &binary, error))
            request_add_input(&order->source.parts, &target->identity_digest,
                              buffer_bytes(&binary));
    }
    buffer_free(&binary);
}

static void list_objects(const struct order *order, struct buffer *objects)
{
    struct live_cache *programs = &order->context->programs;
    struct bytes rest = buffer_bytes(&order->source.parts), binary;
    for (size_t i = 0; request_next_input(&rest, &order->targets[0]->identity_digest, &binary);
         i++) {
        struct live_program *live = live_find(programs, order->given.inputs[i]);
        parameter_types_add_input(objects, live ? buffer_bytes(&live->built.origin) : bytes_of(""),
                                  binary);
        if (live)
            live_leave(programs, live, LIVE_HANDED_OUT);
    }
}

/* `kind` is the options that say what is to be made. */
static cl_program link_as(kiln *k, const char *operation, const char *kind,
                          struct given_handles given, const char *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct order order = {.given = given};
    struct source *source = &order.source;
    order_place(&order, program_workshop(k), &(kiln_program_options){0}, &error);
    if (!given.inputs || given.input_count == 0)
        error_set(&error, CL_INVALID_VALUE, "there is nothing to link");
    for (size_t i = 0; i < order.backend.target_count; i++)
        if (!backend_repeats_identity(&order.backend, i))
            add_inputs(&order, order.targets[i], &error);

    buffer_add_text(&source->options, kind);
    source_add_options(&source->options, options, &error);
    buffer_format(&source->name, "<%zu linked>", given.input_count);
    struct buffer objects = {0};
    if (!error.code)
        list_objects(&order, &objects);
    order.given.objects = buffer_bytes(&objects);
    if (source->options.failed || source->parts.failed || objects.failed)
        error_out_of_memory(&error);
    source->request = (struct request){.step = STEP_LINK,
                                       .name = buffer_bytes(&source->name),
                                       .source = bytes_of(""),
                                       .options = buffer_bytes(&source->options),
                                       .folders = bytes_of(""),
                                       .parts = buffer_bytes(&source->parts)};
    cl_program program = finish(k, operation, &order, &error);
    buffer_free(&objects);
    return program;
}

cl_program kiln_link(kiln *k, const cl_program *inputs, size_t count, const char *options)
{
    return link_as(k, __func__, "", (struct given_handles){.inputs = inputs, .input_count = count},
                   options);
}

cl_program kiln_link_library(kiln *k, const cl_program *inputs, size_t count, const char *options)
{
    return link_as(k, __func__, "-create-library",
                   (struct given_handles){.inputs = inputs, .input_count = count}, options);
}
