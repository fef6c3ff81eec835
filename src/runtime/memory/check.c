/* The checks that commands on buffers share. */
#include "runtime/memory/check.h"

#include "base/type.h"

cl_int check_buffer(kiln *k, const char *operation, struct operand *buffer)
{
    if (!buffer->handle)
        return state_fail(k, operation, CL_INVALID_MEM_OBJECT, "%s is NULL", buffer->name);
    cl_int status = memory_examine(k, operation, buffer->handle, &buffer->facts);
    if (!status && buffer->facts.is_image)
        return state_fail(k, operation, CL_INVALID_MEM_OBJECT, "%s is an image", buffer->name);
    bool may_be_withheld = buffer->facts.withheld || buffer->facts.parent;
    return status || !may_be_withheld
               ? status
               : memory_check_available(k, operation, buffer->name, buffer->handle);
}

cl_int check_range(kiln *k, const char *operation, struct operand *buffer, size_t offset,
                   size_t size)
{
    cl_int status = check_buffer(k, operation, buffer);
    size_t limit = buffer->facts.size;
    if (status || (offset <= limit && size <= limit - offset))
        return status;
    if (offset == 0)
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "%zu bytes were asked for, but %s has %zu", size, buffer->name, limit);
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "%zu bytes at offset %zu were asked for, but %s has %zu", size, offset,
                      buffer->name, limit);
}

cl_int check_host_access(kiln *k, const char *operation, const struct operand *buffer,
                         enum direction direction)
{
    cl_mem_flags opposite = direction == TO_HOST ? CL_MEM_HOST_WRITE_ONLY : CL_MEM_HOST_READ_ONLY;
    if (!(buffer->facts.flags & (opposite | CL_MEM_HOST_NO_ACCESS)))
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_OPERATION,
                      "%s was made so that the host cannot %s it", buffer->name,
                      direction == TO_HOST ? "read" : "write");
}

static bool is_bytes(kiln_type type)
{
    type = type_scalar(type);
    return type == KILN_UNTYPED || type == KILN_CHAR || type == KILN_UCHAR;
}

/* On the host, cl_half is the same type as cl_ushort. */
static bool type_fits(kiln_type given, kiln_type held)
{
    given = type_scalar(given);
    held = type_scalar(held);
    return given == held || held == KILN_UNTYPED || is_bytes(given) ||
           (given == KILN_USHORT && held == KILN_HALF);
}

cl_int check_host_pointer(kiln *k, const char *operation, const struct operand *buffer,
                          kiln_type host_type, const void *host, size_t size)
{
    if (!host && size)
        return state_fail(k, operation, CL_INVALID_VALUE, "the host pointer is NULL");
    if (!type_fits(host_type, buffer->facts.type))
        return state_fail(k, operation, CL_INVALID_VALUE,
                          "%s holds %s, but the host pointer is to %s", buffer->name,
                          type_name(buffer->facts.type), type_name(host_type));
    return CL_SUCCESS;
}

cl_int check_copy_types(kiln *k, const char *operation, const struct operand *to,
                        const struct operand *from)
{
    if (type_fits(from->facts.type, to->facts.type) || type_fits(to->facts.type, from->facts.type))
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_VALUE, "%s holds %s, but %s holds %s", from->name,
                      type_name(from->facts.type), to->name, type_name(to->facts.type));
}

cl_int check_whole_scalars(kiln *k, const char *operation, const struct operand *buffer,
                           kiln_type other, size_t offset, size_t size)
{
    if (is_bytes(buffer->facts.type) || is_bytes(other))
        return CL_SUCCESS;
    kiln_type scalar = type_scalar(buffer->facts.type);
    if ((offset | size) % type_size(scalar) == 0)
        return CL_SUCCESS;
    return state_fail(k, operation, CL_INVALID_VALUE,
                      "%zu bytes at offset %zu would split a %s of %s; both count bytes, not "
                      "elements",
                      size, offset, type_name(scalar), buffer->name);
}
