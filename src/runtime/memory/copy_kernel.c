/* Copying a rectangle with a kernel, where that beats the driver's own call. */
#include "runtime/memory/copy_kernel.h"

#include "runtime/memory/route.h"

#include <sys/param.h>

#define PROGRAM_NAME "<kiln>/copy_kernel.cl"
#define UNITS_PER_ITEM 4 /* as in the kernel */
#define WIDEST_UNIT 16
#define GROUP_SIZE 256

extern const char copy_kernel_source[];

struct copier {
    struct owned owned;
    bool was_built;
    cl_kernel kernel; /* the kiln owns it; NULL if the build failed */
};

static const struct owned_kind copier_kind = {0};

/* The kiln had no error when the command began, so any that is cleared here is the build's. */
static cl_kernel find_kernel(kiln *k, const char *operation)
{
    struct copier *copier = owned_singleton(k, operation, &copier_kind, sizeof *copier);
    if (copier && !copier->was_built) {
        copier->was_built = true;
        kiln_register(k, PROGRAM_NAME, copy_kernel_source);
        copier->kernel = kiln_lookup(k, PROGRAM_NAME, "copy_rectangle", NULL);
    }
    if (kiln_status(k)) {
        log_info(&k->settings.log, "rectangles are left to the driver: %s", kiln_error(k));
        error_clear(&k->error);
    }
    return copier ? copier->kernel : NULL;
}

/* ORs together every number that goes into the operand's addresses. The lowest set bit of the
 * result is their common alignment. */
static size_t address_bits(const struct operand *buffer, const struct rectangle_layout *layout,
                           const size_t extent[3])
{
    void *storage = NULL;
    if (buffer->facts.flags & CL_MEM_USE_HOST_PTR)
        clGetMemObjectInfo(buffer->handle, CL_MEM_HOST_PTR, sizeof storage, &storage, NULL);
    return (uintptr_t)storage | layout->start | extent[0] |
           (extent[1] > 1 ? layout->row_pitch : 0) | (extent[2] > 1 ? layout->slice_pitch : 0);
}

/* Division by multiplication, as divide() in the kernel does it. */
static cl_uint4 divisor_for(size_t value)
{
    cl_uint shift = 0;
    while ((UINT64_C(1) << shift) < value)
        shift++;
    uint64_t multiplier = (((UINT64_C(1) << shift) - value) << 32) / value + 1;
    return (cl_uint4){{(cl_uint)value, (cl_uint)multiplier, shift, 0}};
}

struct kernel_operand {
    cl_mem buffer;
    cl_ulong steps[4];
};

/* A kernel must not write one sub-buffer while it reads another that overlaps it. So operands that
 * share a parent buffer are both addressed through the parent. */
static struct kernel_operand operand_for(const struct operand *buffer, const struct operand *other,
                                         const struct rectangle_layout *layout, size_t unit)
{
    bool is_shared = operand_root(buffer) == operand_root(other);
    size_t start = layout->start + (is_shared ? buffer->facts.origin : 0);
    return (struct kernel_operand){
        is_shared ? operand_root(buffer) : buffer->handle,
        {start / unit, layout->row_pitch / unit, layout->slice_pitch / unit, 0}};
}

static cl_int launch(kiln *k, struct queue_command *command, cl_kernel kernel,
                     const struct geometry *geometry, struct kernel_operand to,
                     struct kernel_operand from, cl_uint unit)
{
    cl_uint4 width = divisor_for(geometry->extent[0] / unit);
    cl_uint4 height = divisor_for(geometry->extent[1]);
    cl_uint count = (cl_uint)(geometry->bytes / unit);
    const struct {
        size_t size;
        const void *value;
    } arguments[] = {{sizeof to.buffer, &to.buffer}, {sizeof from.buffer, &from.buffer},
                     {sizeof to.steps, to.steps},    {sizeof from.steps, from.steps},
                     {sizeof width, &width},         {sizeof height, &height},
                     {sizeof count, &count},         {sizeof unit, &unit}};
    for (cl_uint i = 0; i < sizeof arguments / sizeof *arguments; i++) {
        cl_int status = clSetKernelArg(kernel, i, arguments[i].size, arguments[i].value);
        if (status)
            return status;
    }
    size_t local = MIN(GROUP_SIZE, command->device->max_work_group_size);
    size_t global = howmany(count, local * UNITS_PER_ITEM) * local;
    return launch_enqueue(&k->launches, command->queue, kernel, 1, NULL, &global, &local,
                          COMMAND_EVENTS(command));
}

bool copy_kernel_try(kiln *k, struct queue_command *command, const struct geometry *geometry,
                     const struct operand *to, const struct operand *from)
{
    /* These flags restrict kernels, but not the driver's copies. */
    if (to->facts.flags & CL_MEM_READ_ONLY || from->facts.flags & CL_MEM_WRITE_ONLY)
        return false;
    size_t bits = WIDEST_UNIT | address_bits(to, &geometry->to, geometry->extent) |
                  address_bits(from, &geometry->from, geometry->extent);
    size_t unit = (size_t)1 << __builtin_ctzll(bits);
    if (geometry->bytes / unit > INT32_MAX || !route_wants_kernel(k, command, geometry, unit))
        return false;
    cl_kernel kernel = find_kernel(k, command->operation);
    return kernel &&
           !launch(k, command, kernel, geometry, operand_for(to, from, &geometry->to, unit),
                   operand_for(from, to, &geometry->from, unit), (cl_uint)unit);
}
