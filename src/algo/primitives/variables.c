/* Adding buffers and numbers to a call, and checking them. */
#include "algo/primitives/variables.h"

#include <inttypes.h>

static struct variable *add(struct call *call, struct bytes name)
{
    struct variable *variable = &call->variables[call->variable_count];
    call->variable_count += !call_has_failed(call);
    *variable = (struct variable){.element = element_of(KILN_UINT)};
    memcpy(variable->name, name.data, name.size < LONGEST_NAME ? name.size : LONGEST_NAME);
    return variable;
}

static void describe_buffer(struct call *call, struct variable *variable, kiln_argument argument,
                            struct bytes type_name)
{
    kiln_buffer_info info;
    variable->is_buffer = true;
    variable->argument = kiln_untyped(argument.value.memory);
    if (call_has_failed(call) ||
        algo_describe_buffer(call->k, variable->name, argument.value.memory, &info, &call->error))
        return;
    bool is_reinterpreted = argument.kind == KILN_ARGUMENT_UNTYPED_MEMORY && type_name.size;
    variable->element = element_resolve(variable->name, is_reinterpreted ? KILN_UNTYPED : info.type,
                                        info.element_size, type_name, &call->error);
    variable->count = info.size / variable->element.size;
    variable->flags = info.flags;
    variable->placement = algo_locate(&info);
    if (info.size % variable->element.size)
        call_refuse(call, "%s has %zu bytes, which is no whole number of elements of %zu",
                    variable->name, info.size, variable->element.size);
    call_check_precision(call, variable->name, variable->element);
}

static void add_user(struct call *call, struct bytes type_name, struct bytes name,
                     kiln_argument argument)
{
    for (size_t i = 0; i < call->variable_count; i++)
        if (bytes_are(name, call->variables[i].name))
            call_refuse(call, "two variables are called %.*s", BYTES_FORMAT(name));
    if (name.size > LONGEST_NAME || bytes_start_with(name, "kiln_"))
        call_refuse(call, "the name %.*s starts with kiln_, or has more than %d letters",
                    BYTES_FORMAT(name), LONGEST_NAME);
    struct variable *variable = add(call, name);
    variable->is_users = variable->is_visible = true;
    variable->argument = argument;
    if (argument.kind == KILN_ARGUMENT_MEMORY || argument.kind == KILN_ARGUMENT_UNTYPED_MEMORY) {
        describe_buffer(call, variable, argument, type_name);
    } else if (argument.kind == KILN_ARGUMENT_SCALAR || argument.kind == KILN_ARGUMENT_VALUE) {
        variable->element =
            element_resolve(variable->name, argument.type, argument.size, type_name, &call->error);
        call_check_precision(call, variable->name, variable->element);
    } else {
        call_refuse(call, "%s must be a buffer, a number, a vector or a struct", variable->name);
    }
    if (!variable->element.name.size)
        call_refuse(call,
                    "%s needs its type's name before it, as in KILN_NAMED(\"particle %s\", ...)",
                    variable->name, variable->name);
}

void variables_add_users(struct call *call, const kiln_variables *variables)
{
    if (variables->count > MOST_USER_VARIABLES || !variables->names || !variables->arguments) {
        call_refuse(call, "variables need names and arguments, and there are at most %d",
                    MOST_USER_VARIABLES);
        return;
    }
    const char *rest = variables->names;
    bool is_at_end = !variables->count;
    for (size_t i = 0; i < variables->count && !call_has_failed(call); i++) {
        struct bytes name = expression_next_token(&rest), type_name = {name.data, 0}, token;
        while (expression_is_name(token = expression_next_token(&rest)) &&
               expression_is_name(name)) {
            type_name = bytes_between(type_name.data, name.data + name.size);
            name = token;
        }
        is_at_end = !token.size;
        if (name.size && (!expression_is_name(name) || !(is_at_end || bytes_are(token, ","))))
            call_refuse(call, "\"%s\" is not a list of names; KILN_NAMED() can give them",
                        variables->names);
        else if (name.size)
            add_user(call, type_name, name, variables->arguments[i]);
    }
    if (!is_at_end || call->variable_count != variables->count)
        call_refuse(call, "\"%s\" must have one name for each of the %zu variables",
                    variables->names, variables->count);
}

struct variable *variables_add_buffer(struct call *call, const char *name, cl_mem buffer,
                                      const char *type_name, unsigned access)
{
    struct variable *variable = add(call, bytes_of(name));
    variable->access = access;
    describe_buffer(call, variable, KILN_ARGUMENT(buffer), bytes_of(type_name));
    return variable;
}

struct variable *variables_add_x(struct call *call, cl_mem buffer, const char *type_name)
{
    for (size_t i = 0; i < call->variable_count; i++)
        if (call->variables[i].is_users && strcmp(call->variables[i].name, "x") == 0)
            call_refuse(call, "x is the input's name, so no variable can have it");
    struct variable *x = variables_add_buffer(call, "x", buffer, type_name, 0);
    x->is_visible = true;
    call->count = x->count;
    return x;
}

struct variable *variables_add_indexes(struct call *call, const char *name, cl_mem buffer,
                                       size_t most, unsigned access)
{
    struct variable *variable = variables_add_buffer(call, name, buffer, NULL, access);
    struct element element = variable->element;
    if (!element_is_integer(element) || element.size < 4)
        call_refuse(call, "%s holds %s, but must hold integers of 32 or 64 bits", name,
                    kiln_type_name(element.type));
    else if (most > element_greatest(element))
        call_refuse(call, "%s holds %.*s, which cannot count to %zu", name,
                    BYTES_FORMAT(element.name), most);
    return variable;
}

struct variable *variables_add_scratch(struct call *call, const char *name, struct element element,
                                       size_t count)
{
    cl_mem buffer =
        call_has_failed(call)
            ? NULL
            : kiln_buffer_create(call->k, KILN_BUFFER_OPTIONS(.element_size = element.size,
                                                              .count = count ? count : 1,
                                                              .scratch_queue = call->when.queue));
    struct variable *variable = add(call, bytes_of(name));
    variable->is_buffer = variable->is_scratch = true;
    variable->element = element;
    variable->argument = kiln_untyped(buffer);
    variable->access = READS_ANY | WRITES_ANY;
    return variable;
}

struct variable *variables_add_result(struct call *call, const char *name, struct element element,
                                      void *host)
{
    struct variable *variable = variables_add_scratch(call, name, element, 1);
    algo_check_host(call->k, name, host, &call->error);
    call->results[call->result_count++] = (struct host_result){variable, host};
    return variable;
}

void variables_add_counts(struct call *call, struct count_outputs outputs)
{
    call_define(call, outputs.setting, (outputs.host ? 1U : 0) | (outputs.buffer ? 2U : 0));
    if (outputs.buffer)
        variables_need_room(call,
                            variables_add_indexes(call, outputs.buffer_name, outputs.buffer,
                                                  call->count, WRITES_ANY),
                            1);
    if (outputs.host)
        variables_add_result(call, outputs.name, element_of(KILN_TYPE_OF(outputs.host)),
                             outputs.host);
}

void variables_set_number(struct variable *variable, uint64_t number)
{
    kiln_type type = variable->element.type;
    variable->argument = variable->element.size == 4
                             ? kiln_scalar(type, &(uint32_t){(uint32_t)number}, 4)
                             : kiln_scalar(type, &number, 8);
}

struct variable *variables_add_number(struct call *call, const char *name, kiln_type type,
                                      uint64_t number)
{
    struct variable *variable = add(call, bytes_of(name));
    variable->element = element_of(type);
    variables_set_number(variable, number);
    return variable;
}

struct variable *variables_add_real(struct call *call, const char *name, kiln_type type,
                                    double number)
{
    struct variable *variable = add(call, bytes_of(name));
    variable->element = element_of(type);
    variable->argument = type == KILN_FLOAT ? KILN_ARGUMENT((float)number) : KILN_ARGUMENT(number);
    return variable;
}

void variables_need_room(struct call *call, const struct variable *buffer, size_t count)
{
    if (buffer->count < count)
        call_refuse(call, "%s has %zu elements, but %zu are needed", buffer->name, buffer->count,
                    count);
}

void variables_need_count(struct call *call, const struct variable *buffer)
{
    if (buffer->count != call->count)
        call_refuse(call, "%s has %zu elements, but the other buffers have %zu", buffer->name,
                    buffer->count, call->count);
}

static struct bytes words_for(struct element element)
{
    return element.name.size ? element.name : bytes_of("structs");
}

void variables_need_like(struct call *call, const struct variable *buffer,
                         const struct variable *like)
{
    struct element own = buffer->element, wanted = like->element;
    if (!bytes_equal(own.name, wanted.name))
        call_refuse(call, "%s holds %.*s, but %s holds %.*s", buffer->name,
                    BYTES_FORMAT(words_for(own)), like->name, BYTES_FORMAT(words_for(wanted)));
    else if (own.size != wanted.size)
        call_refuse(call, "%s has elements of %zu bytes, but %s has %zu", buffer->name, own.size,
                    like->name, wanted.size);
}

void variables_need_name(struct call *call, const struct variable *variable)
{
    if (!variable->element.name.size)
        call_refuse(call, "%s holds structs or plain bytes, so their type must be named",
                    variable->name);
}

/* Whether `i` may be something other than the index. That is const, so a text that writes to `i`
 * has declared one of its own. */
static bool hides_index(const struct call *call, const char *text)
{
    for (size_t i = 0; i < call->variable_count; i++)
        if (strcmp(call->variables[i].name, "i") == 0)
            return true;
    return expression_access(text, bytes_of("i")) & ACCESS_WRITES;
}

void variables_find_access(struct call *call)
{
    const unsigned own = READS_OWN | WRITES_OWN;
    for (size_t i = 0; i < call->variable_count; i++) {
        struct variable *variable = &call->variables[i];
        for (size_t j = 0; j < call->function_count && variable->is_visible; j++) {
            const struct user_function *function = &call->functions[j];
            unsigned access = expression_access(function->text, bytes_of(variable->name));
            if (access & own && hides_index(call, function->text))
                access = (access & ~own) | (access & own) << 2;
            if (function->kind != FUNCTION_STATEMENTS || !variable->is_buffer)
                access = (access & ~(unsigned)ACCESS_WRITES) | (access & ACCESS_WRITES) >> 1;
            if (function->kind == FUNCTION_OF_PAIR || function->kind == FUNCTION_CONSTANT)
                access &= ACCESS_SUBSCRIPT;
            variable->access |= access;
        }
    }
}

static void check_alone(struct call *call, const struct variable *buffer)
{
    unsigned access = buffer->access;
    bool is_written = access & ACCESS_WRITES;
    if (access & READS_ELEMENT || (access & WRITES_ELEMENT && buffer->is_users))
        variables_need_count(call, buffer);
    else if (access & (WRITES_ELEMENT | READS_OWN | WRITES_OWN))
        variables_need_room(call, buffer, call->count);
    /* Only host memory can be misaligned. PoCL uses it in place, and would crash. */
    if (buffer->element.type && buffer->placement.start % buffer->element.size)
        call_refuse(call,
                    "%s is backed by host memory that is not aligned to %zu bytes, as %.*s must be",
                    buffer->name, buffer->element.size, BYTES_FORMAT(buffer->element.name));
    if (buffer->flags & (is_written ? CL_MEM_READ_ONLY : 0))
        error_set(&call->error, CL_INVALID_OPERATION, "%s is read-only", buffer->name);
    if (buffer->flags & (access & ~(unsigned)ACCESS_WRITES ? CL_MEM_WRITE_ONLY : 0))
        error_set(&call->error, CL_INVALID_OPERATION, "%s is write-only", buffer->name);
    int kinds = !!(access & ACCESS_ELEMENT) + !!(access & (READS_OWN | WRITES_OWN)) +
                !!(access & (READS_ANY | WRITES_ANY));
    if (buffer->is_users && is_written && (kinds > 1 || access & READS_ANY))
        error_set(&call->error, CL_MEM_COPY_OVERLAP,
                  "%s is written, and also used at another index or in another way; write to a "
                  "second buffer",
                  buffer->name);
}

/* An element may replace the one that it was made from. */
static bool is_in_place(const struct variable *written, const struct variable *other)
{
    return !((written->access | other->access) & ACCESS_SUBSCRIPT) &&
           !(other->access & ACCESS_WRITES) && written->placement.start == other->placement.start &&
           written->element.size == other->element.size;
}

static bool overlap(const struct variable *a, const struct variable *b)
{
    return a->placement.storage == b->placement.storage &&
           a->placement.start < b->placement.start + b->count * b->element.size &&
           b->placement.start < a->placement.start + a->count * a->element.size;
}

static bool is_callers_buffer(const struct variable *variable)
{
    return variable->is_buffer && !variable->is_scratch && variable->access;
}

void variables_check(struct call *call)
{
    for (size_t i = 0; i < call->variable_count && !call_has_failed(call); i++) {
        const struct variable *buffer = &call->variables[i];
        if (!is_callers_buffer(buffer))
            continue;
        check_alone(call, buffer);
        for (size_t j = 0; j < call->variable_count && buffer->access & ACCESS_WRITES; j++) {
            const struct variable *other = &call->variables[j];
            if (i != j && is_callers_buffer(other) && overlap(buffer, other) &&
                !is_in_place(buffer, other))
                error_set(&call->error, CL_MEM_COPY_OVERLAP, "%s overlaps %s", buffer->name,
                          other->name);
        }
    }
}
