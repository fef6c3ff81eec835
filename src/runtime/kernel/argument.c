/* Checking arguments against a signature, and setting them. */
#include "runtime/kernel/argument.h"

#include "base/type.h"
#include "runtime/image/format.h"
#include "runtime/memory/mapped.h"
#include "runtime/svm/allocation.h"

#include <inttypes.h>

#define MAPPED "is mapped; unmap it before the launch"

/* On the host, cl_float3 and its like are the same types as the vectors of four. */
static bool value_type_fits(kiln_type wanted, kiln_type passed)
{
    return wanted == passed || !wanted || !passed ||
           (wanted >> 8 == 3 && passed == KILN_VECTOR(type_scalar(wanted), 4));
}

/* On the host, cl_half is the same type as cl_ushort. */
static bool elements_fit(kiln_type wanted, kiln_type passed)
{
    wanted = type_scalar(wanted);
    passed = type_scalar(passed);
    return wanted == passed || !wanted || !passed || (wanted == KILN_HALF && passed == KILN_USHORT);
}

static bool is_pointer(const kiln_parameter *parameter)
{
    return parameter->kind == KILN_PARAMETER_GLOBAL || parameter->kind == KILN_PARAMETER_CONSTANT;
}

static bool memory_fits(const kiln *k, const kiln_parameter *parameter,
                        const kiln_argument *argument)
{
    if (!argument->value.memory)
        return false;
    struct memory_facts facts = memory_lookup(k, argument->value.memory);
    if (parameter->kind == KILN_PARAMETER_IMAGE)
        return !facts.is_known ||
               (facts.is_image && format_fits(argument->value.memory, parameter->type_name));
    return is_pointer(parameter) && !facts.is_image &&
           (argument->kind == KILN_ARGUMENT_UNTYPED_MEMORY ||
            elements_fit(parameter->type, facts.type));
}

static bool type_fits(const kiln *k, const kiln_parameter *parameter, const kiln_argument *argument)
{
    switch (argument->kind) {
    case KILN_ARGUMENT_SCALAR:
    case KILN_ARGUMENT_VALUE:
        return parameter->kind == KILN_PARAMETER_VALUE &&
               value_type_fits(parameter->type, argument->type);
    case KILN_ARGUMENT_MEMORY:
    case KILN_ARGUMENT_UNTYPED_MEMORY:
        return memory_fits(k, parameter, argument);
    case KILN_ARGUMENT_NULL:
    case KILN_ARGUMENT_SVM:
        return is_pointer(parameter) && elements_fit(parameter->type, argument->type);
    case KILN_ARGUMENT_LOCAL:
        return parameter->kind == KILN_PARAMETER_LOCAL &&
               elements_fit(parameter->type, argument->type);
    case KILN_ARGUMENT_SAMPLER: /* which may hide behind a typedef */
        return parameter->kind == KILN_PARAMETER_SAMPLER ||
               (parameter->kind == KILN_PARAMETER_VALUE && !parameter->type);
    default:
        return false;
    }
}

/* Integer parameters have no sign in SPIR-V. In kiln_type, each unsigned type directly follows its
 * signed one. */
static bool fits_with_other_sign(const kiln *k, kiln_parameter parameter,
                                 const kiln_argument *argument)
{
    kiln_type scalar = type_scalar(parameter.type);
    if (!parameter.any_sign || scalar == KILN_UNTYPED || scalar > KILN_ULONG)
        return false;
    parameter.type = scalar % 2 ? parameter.type + 1 : parameter.type - 1;
    return type_fits(k, &parameter, argument);
}

static bool is_integer(kiln_type type)
{
    return type >= KILN_CHAR && type <= KILN_ULONG;
}

static uint64_t top_bit(kiln_type integer)
{
    return UINT64_C(1) << (8 * type_size(integer) - 1) % 64;
}

static bool are_both_integers(const kiln_parameter *parameter, const kiln_argument *argument)
{
    return parameter->kind == KILN_PARAMETER_VALUE && is_integer(parameter->type) &&
           argument->kind == KILN_ARGUMENT_SCALAR && is_integer(argument->type) &&
           argument->size == type_size(argument->type);
}

/* Any value of any of OpenCL's integer types. */
struct integer {
    uint64_t bits; /* in two's complement */
    bool is_negative;
};

/* Scalars are read from the low bytes of a 64-bit word. */
_Static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "Kiln needs a little-endian host");
static struct integer integer_of(const kiln_argument *argument)
{
    uint64_t sign = top_bit(argument->type), mask = sign | (sign - 1);
    bool is_negative = argument->type % 2 && argument->value.bits & sign;
    return (struct integer){
        is_negative ? argument->value.bits | ~mask : argument->value.bits & mask, is_negative};
}

/* Gives an integer the parameter's type if that keeps its value, so that 64 serves for a uint.
 * Neither C nor a C++ template can tell a constant from a variable, so this goes by the value. */
static kiln_argument convert_if_exact(const kiln_parameter *parameter, kiln_argument argument)
{
    if (!are_both_integers(parameter, &argument))
        return argument;
    struct integer value = integer_of(&argument);
    uint64_t most_signed = top_bit(parameter->type) - 1;
    bool is_signed = parameter->type % 2;
    bool fits =
        value.is_negative
            ? (is_signed || parameter->any_sign) && ~value.bits <= most_signed
            : value.bits <= (is_signed && !parameter->any_sign ? most_signed : 2 * most_signed + 1);
    return fits ? kiln_scalar(parameter->type, &value.bits, parameter->size) : argument;
}

static cl_int check(const kiln *k, const kiln_parameter *parameter, const kiln_argument *argument)
{
    if (parameter->kind != KILN_PARAMETER_UNKNOWN && !type_fits(k, parameter, argument) &&
        !fits_with_other_sign(k, *parameter, argument))
        return CL_INVALID_ARG_VALUE;
    if (parameter->size && argument->kind != KILN_ARGUMENT_SAMPLER &&
        parameter->size != argument->size)
        return CL_INVALID_ARG_SIZE;
    return CL_SUCCESS;
}

static cl_int set(const kiln_device_info *device, cl_kernel kernel, cl_uint index,
                  const kiln_argument *argument)
{
    switch (argument->kind) {
    case KILN_ARGUMENT_SCALAR:
        if (argument->size > sizeof argument->value)
            return CL_INVALID_ARG_SIZE;
        return clSetKernelArg(kernel, index, argument->size, &argument->value);
    case KILN_ARGUMENT_VALUE:
        return clSetKernelArg(kernel, index, argument->size, argument->value.pointer);
    case KILN_ARGUMENT_MEMORY:
    case KILN_ARGUMENT_UNTYPED_MEMORY:
    case KILN_ARGUMENT_SAMPLER:
        return clSetKernelArg(kernel, index, sizeof argument->value.pointer, &argument->value);
    case KILN_ARGUMENT_NULL:
        return clSetKernelArg(kernel, index, sizeof(cl_mem), &(cl_mem){NULL});
    case KILN_ARGUMENT_LOCAL: /* OpenCL refuses a size of zero */
        return clSetKernelArg(kernel, index, argument->size ? argument->size : 1, NULL);
    case KILN_ARGUMENT_SVM:
        if (!device->svm)
            return CL_INVALID_OPERATION;
        return clSetKernelArgSVMPointer(kernel, index, argument->value.pointer);
    default:
        return CL_INVALID_ARG_VALUE;
    }
}

static void add_parameter_type(struct buffer *text, const kiln_parameter *parameter)
{
    static const char *const spaces[KILN_PARAMETER_SAMPLER + 1] = {
        [KILN_PARAMETER_GLOBAL] = "global ",
        [KILN_PARAMETER_CONSTANT] = "constant ",
        [KILN_PARAMETER_LOCAL] = "local "};
    buffer_add_text(text, spaces[parameter->kind]);
    buffer_add_text(text, *parameter->type_name ? parameter->type_name : "of an unknown type");
}

static void add_memory(const kiln *k, struct buffer *text, cl_mem memory)
{
    struct memory_facts facts = memory_lookup(k, memory);
    const struct image_type *image = facts.is_image ? format_type_of(memory) : NULL;
    if (!memory)
        buffer_add_text(text, "a NULL cl_mem");
    else if (image)
        buffer_format(text, "a %s", image->name);
    else
        buffer_format(text, "a buffer%s%s", facts.type ? " of " : "",
                      facts.type ? type_name(facts.type) : "");
}

static void add_argument(const kiln *k, struct buffer *text, const kiln_argument *argument)
{
    const char *type = argument->type ? type_name(argument->type) : "bytes";
    switch (argument->kind) {
    case KILN_ARGUMENT_SCALAR:
    case KILN_ARGUMENT_VALUE:
        buffer_add_text(text, argument->type ? type : "a struct");
        break;
    case KILN_ARGUMENT_MEMORY:
    case KILN_ARGUMENT_UNTYPED_MEMORY:
        add_memory(k, text, argument->value.memory);
        break;
    case KILN_ARGUMENT_NULL:
        buffer_add_text(text, "a null buffer");
        break;
    case KILN_ARGUMENT_LOCAL:
        buffer_format(text, "local memory of %s", type);
        break;
    case KILN_ARGUMENT_SAMPLER:
        buffer_add_text(text, "a sampler");
        break;
    case KILN_ARGUMENT_SVM:
        buffer_format(text, "an SVM pointer to %s", type);
        break;
    default:
        buffer_format(text, "an argument of the unknown kind %" PRIu32, argument->kind);
    }
}

static cl_int explain_mismatch(kiln *k, const kiln_device_info *device,
                               const kiln_signature *signature, size_t index,
                               const kiln_argument *argument, cl_int status)
{
    const kiln_parameter *parameter = signature->parameters[index];
    struct buffer text = {0};
    buffer_format(&text, "%s: argument %zu ", signature->name, index + 1);
    if (*parameter->name)
        buffer_format(&text, "'%s' ", parameter->name);
    buffer_add_text(&text, "is ");
    add_parameter_type(&text, parameter);
    if (parameter->type && !type_parse(bytes_of(parameter->type_name)))
        buffer_format(&text, " (%s%s)", type_name(parameter->type),
                      parameter->kind == KILN_PARAMETER_VALUE ? "" : "*");
    if (status == CL_INVALID_ARG_SIZE && parameter->size)
        buffer_format(&text, " (%zu bytes)", parameter->size);
    buffer_add_text(&text, ", but ");
    add_argument(k, &text, argument);
    if (status == CL_INVALID_ARG_SIZE)
        buffer_format(&text, " (%zu bytes)", argument->size);
    buffer_add_text(&text, " was passed");
    if (are_both_integers(parameter, argument) && argument->type != parameter->type) {
        struct integer value = integer_of(argument);
        buffer_format(&text, ", and %s%" PRIu64 " does not fit", value.is_negative ? "-" : "",
                      value.is_negative ? -value.bits : value.bits);
    }
    if (argument->kind == KILN_ARGUMENT_SVM && !device->svm)
        buffer_format(&text, ", and %s has no shared virtual memory", device->name);
    state_fail(k, LAUNCH_OPERATION, status, "%s", buffer_text(&text));
    buffer_free(&text);
    return status;
}

static cl_int explain_count(kiln *k, const kiln_signature *signature, size_t count)
{
    struct buffer list = {0};
    for (size_t i = 0; i < signature->parameter_count; i++) {
        buffer_add_text(&list, i ? ", " : "");
        add_parameter_type(&list, signature->parameters[i]);
        buffer_format(&list, " %s", signature->parameters[i]->name);
    }
    state_fail(k, LAUNCH_OPERATION, CL_INVALID_KERNEL_ARGS,
               "%s takes %zu argument%s (%s), but %zu %s passed", signature->name,
               signature->parameter_count, signature->parameter_count == 1 ? "" : "s",
               buffer_text(&list), count, count == 1 ? "was" : "were");
    buffer_free(&list);
    return CL_INVALID_KERNEL_ARGS;
}

/* The fast path, for a scalar or one of the kiln's buffers that has exactly the declared type.
 * Returns the size for clSetKernelArg, or zero if the argument needs the full checks. */
static size_t size_if_exact(const kiln *k, const kiln_parameter *parameter,
                            const kiln_argument *argument)
{
    if (argument->kind == KILN_ARGUMENT_MEMORY) {
        const struct memory *own =
            (const struct memory *)owned_find(k, argument->value.memory, &memory_kind);
        bool fits = own && is_pointer(parameter) && !own->facts.is_image &&
                    own->facts.type == parameter->type && !own->facts.withheld &&
                    !own->facts.parent &&
                    !atomic_load_explicit(&own->is_mapped, memory_order_relaxed);
        return fits ? sizeof(cl_mem) : 0;
    }
    bool fits = argument->kind == KILN_ARGUMENT_SCALAR && argument->type == parameter->type &&
                argument->size == parameter->size && argument->size <= sizeof argument->value;
    return fits ? argument->size : 0;
}

/* PoCL 3.1 ends the process when a launch runs out of local memory. */
static cl_int check_local_memory(kiln *k, const kiln_device_info *device,
                                 const struct kernel_facts *kernel, const kiln_argument *arguments,
                                 size_t last)
{
    uint64_t used = kernel->own_local_memory, limit = device->local_memory;
    for (size_t i = 0; i < last; i++)
        used += arguments[i].kind == KILN_ARGUMENT_LOCAL ? arguments[i].size : 0;
    uint64_t left = limit > used ? limit - used : 0;
    if (arguments[last].size <= left)
        return CL_SUCCESS;
    return state_fail(
        k, LAUNCH_OPERATION, CL_OUT_OF_RESOURCES,
        "%s: argument %zu '%s' asks for %zu bytes of local memory, but %s has %" PRIu64 " left",
        kernel->parameters.signature.name, last + 1, kernel->parameters.list[last].name,
        arguments[last].size, device->name, left);
}

static cl_int check_memory(kiln *k, const struct kernel_facts *kernel, size_t index, cl_mem memory)
{
    struct memory_facts facts = memory_lookup(k, memory);
    bool is_foreign = memory && !facts.is_known && memory_is_of_other_context(k, memory);
    const char *reason = is_foreign ? "belongs to another context" : NULL;
    if (facts.withheld || facts.parent)
        reason = memory_unavailable_reason(k, memory);
    if (!reason && mapped_forbids(k, memory, parameter_only_reads(&kernel->parameters.list[index])))
        reason = MAPPED;
    if (!reason)
        return CL_SUCCESS;
    return state_fail(k, LAUNCH_OPERATION, is_foreign ? CL_INVALID_CONTEXT : CL_INVALID_OPERATION,
                      "%s: argument %zu '%s' %s", kernel->parameters.signature.name, index + 1,
                      kernel->parameters.list[index].name, reason);
}

static cl_int check_svm(kiln *k, cl_command_queue queue, const struct kernel_facts *kernel,
                        size_t index, const void *pointer)
{
    const kiln_parameter *parameter = &kernel->parameters.list[index];
    struct allocation_position position;
    if (allocation_use(k, LAUNCH_OPERATION, pointer, queue, &position))
        return kiln_status(k);
    if (!position.mapped_for ||
        (position.mapped_for == CL_MAP_READ && parameter_only_reads(parameter)))
        return CL_SUCCESS;
    return state_fail(k, LAUNCH_OPERATION, CL_INVALID_OPERATION, "%s: argument %zu '%s' " MAPPED,
                      kernel->parameters.signature.name, index + 1, parameter->name);
}

__attribute__((noinline)) static cl_int check_and_set(kiln *k, cl_command_queue queue,
                                                      const kiln_device_info *device,
                                                      const struct kernel_facts *kernel,
                                                      const kiln_argument *arguments, size_t index)
{
    const kiln_argument converted =
        convert_if_exact(&kernel->parameters.list[index], arguments[index]);
    const kiln_argument *argument = &converted;
    cl_int status = check(k, &kernel->parameters.list[index], argument);
    if (!status && argument->kind == KILN_ARGUMENT_LOCAL &&
        check_local_memory(k, device, kernel, arguments, index))
        return kiln_status(k);
    bool is_memory =
        argument->kind == KILN_ARGUMENT_MEMORY || argument->kind == KILN_ARGUMENT_UNTYPED_MEMORY;
    if (!status && is_memory && check_memory(k, kernel, index, argument->value.memory))
        return kiln_status(k);
    if (!status && argument->kind == KILN_ARGUMENT_SVM &&
        check_svm(k, queue, kernel, index, argument->value.pointer))
        return kiln_status(k);
    if (!status)
        status = set(device, kernel->handle, (cl_uint)index, argument);
    if (status)
        explain_mismatch(k, device, &kernel->parameters.signature, index, argument, status);
    return status;
}

cl_int argument_set_all(kiln *k, cl_command_queue queue, const kiln_device_info *device,
                        const struct kernel_facts *kernel, const kiln_argument *arguments,
                        size_t count)
{
    const kiln_signature *signature = &kernel->parameters.signature;
    if (count != signature->parameter_count || (count && !arguments))
        return explain_count(k, signature, arguments ? count : 0);
    for (size_t i = 0; i < count; i++) {
        size_t size = size_if_exact(k, &kernel->parameters.list[i], &arguments[i]);
        if (size && !clSetKernelArg(kernel->handle, (cl_uint)i, size, &arguments[i].value))
            continue;
        cl_int status = check_and_set(k, queue, device, kernel, arguments, i);
        if (status)
            return status;
    }
    return CL_SUCCESS;
}
