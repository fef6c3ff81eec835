/* kiln_gl_acquire() and kiln_gl_release(), for shared and for copied objects. */
#include "gl/gl.h"

/* One call of either. */
struct gl_transfer {
    kiln *k;
    const char *operation;
    const struct gl_interop *interop;
    const cl_mem *objects;
    size_t count;
    bool acquires;
};

static void check_one(const struct gl_transfer *transfer, size_t index, struct error *error)
{
    struct gl_object *object = object_find(transfer->k, transfer->objects[index]);
    if (!object) {
        error_set(error, CL_INVALID_GL_OBJECT, "objects[%zu] is none of this kiln's OpenGL objects",
                  index);
        return;
    }
    struct gl_storage now = object_measure(&object->info), *then = &object->storage;
    if (object->is_listed)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is in the list twice", index);
    else if (object->info.is_acquired == transfer->acquires)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is %s", index,
                  transfer->acquires ? "acquired already" : "not acquired");
    else if (now.size != then->size || now.width != then->width || now.internal != then->internal ||
             now.samples)
        error_set(error, CL_INVALID_GL_OBJECT,
                  "OpenGL has deleted objects[%zu], or changed its size or format; wrap it again",
                  index);
    else if (now.is_mapped)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is mapped in OpenGL", index);
    then->map_flags = now.map_flags;
    object->is_listed = true;
}

static cl_int check_all(const struct gl_transfer *transfer)
{
    struct error error = {0};
    if (!transfer->objects || transfer->count > UINT32_MAX)
        return kiln_fail(transfer->k, transfer->operation, CL_INVALID_VALUE,
                         "the list of objects is NULL, or too long");
    size_t checked = 0;
    while (checked < transfer->count && !error.code)
        check_one(transfer, checked++, &error);
    while (checked-- > 0) {
        struct gl_object *object = object_find(transfer->k, transfer->objects[checked]);
        if (object)
            object->is_listed = false;
    }
    return report_error(transfer->k, transfer->operation, &error);
}

/* On an out-of-order queue, only a barrier keeps kernels between the acquire and the release. */
static void keep_order(kiln *k)
{
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(kiln_queue(k), CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        kiln_barrier(k, KILN_ASYNC());
}

/* Without cl_khr_gl_event, the specification leaves it to the caller to finish one API's work
 * before the other's begins. */
static void share(const struct gl_transfer *transfer)
{
    kiln *k = transfer->k;
    cl_command_queue queue = kiln_queue(k);
    cl_uint count = (cl_uint)transfer->count;
    if (transfer->acquires && !transfer->interop->has_implicit_sync)
        glFinish();
    if (kiln_check(k, transfer->operation,
                   (transfer->acquires ? clEnqueueAcquireGLObjects : clEnqueueReleaseGLObjects)(
                       queue, count, transfer->objects, 0, NULL, NULL)))
        return;
    for (size_t i = 0; i < count; i++)
        object_set_acquired(k, transfer->objects[i], object_find(k, transfer->objects[i]),
                            transfer->acquires);
    if (!transfer->acquires)
        kiln_check(k, transfer->operation,
                   (transfer->interop->has_implicit_sync ? clFlush : clFinish)(queue));
}

/* An object that kernels only write is copied in once, so that what they leave out is kept. */
static void copy(const struct gl_transfer *transfer, cl_mem memory)
{
    kiln *k = transfer->k;
    struct gl_object *object = object_find(k, memory);
    if (transfer->acquires) {
        object_set_acquired(k, memory, object, true);
        if (object->info.access != CL_MEM_WRITE_ONLY || !object->has_contents)
            copy_to_opencl(k, memory, object);
        object->has_contents |= !kiln_status(k);
    } else if (object->info.access != CL_MEM_READ_ONLY) {
        copy_to_opengl(k, memory, object);
    }
    object_set_acquired(k, memory, object,
                        kiln_status(k) ? !transfer->acquires : transfer->acquires);
}

static cl_int run_transfer(struct gl_transfer transfer)
{
    kiln *k = transfer.k;
    if (!(transfer.interop = interop_of(k, transfer.operation)) || transfer.count == 0)
        return kiln_status(k);
    struct gl_state state;
    state_save(&state);
    if (!check_all(&transfer)) {
        keep_order(k);
        if (transfer.interop->is_sharing)
            share(&transfer);
        for (size_t i = 0; !transfer.interop->is_sharing && i < transfer.count && !kiln_status(k);
             i++)
            copy(&transfer, transfer.objects[i]);
        keep_order(k);
    }
    state_restore(&state);
    return kiln_status(k);
}

cl_int kiln_gl_acquire(kiln *k, const cl_mem *objects, size_t count)
{
    return run_transfer((struct gl_transfer){k, __func__, NULL, objects, count, true});
}

cl_int kiln_gl_release(kiln *k, const cl_mem *objects, size_t count)
{
    return run_transfer((struct gl_transfer){k, __func__, NULL, objects, count, false});
}
