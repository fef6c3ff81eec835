/* Acquiring objects and releasing them, on either path. */
#include "gl/gl.h"

struct handover {
    kiln *k;
    const char *operation;
    const struct link *link;
    const cl_mem *objects;
    size_t count;
    bool acquires;
};

static void check_one(const struct handover *handover, size_t place, struct error *error)
{
    struct object *object = object_find(handover->k, handover->objects[place]);
    if (!object) {
        error_set(error, CL_INVALID_GL_OBJECT, "objects[%zu] is none of this kiln's OpenGL objects",
                  place);
        return;
    }
    struct storage now = object_measure(&object->info), *then = &object->storage;
    if (object->is_listed)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is in the list twice", place);
    else if (object->info.is_acquired == handover->acquires)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is %s", place,
                  handover->acquires ? "acquired already" : "not acquired");
    else if (now.size != then->size || now.width != then->width || now.internal != then->internal ||
             now.samples)
        error_set(error, CL_INVALID_GL_OBJECT,
                  "OpenGL has deleted objects[%zu], or changed its size or format; wrap it again",
                  place);
    else if (now.is_mapped)
        error_set(error, CL_INVALID_OPERATION, "objects[%zu] is mapped in OpenGL", place);
    then->map_flags = now.map_flags;
    object->is_listed = true;
}

static cl_int check_all(const struct handover *handover)
{
    struct error error = {0};
    if (!handover->objects || handover->count > UINT32_MAX)
        return kiln_fail(handover->k, handover->operation, CL_INVALID_VALUE,
                         "the list of objects is NULL, or too long");
    size_t checked = 0;
    while (checked < handover->count && !error.code)
        check_one(handover, checked++, &error);
    while (checked-- > 0) {
        struct object *object = object_find(handover->k, handover->objects[checked]);
        if (object)
            object->is_listed = false;
    }
    return report_error(handover->k, handover->operation, &error);
}

/* On a queue that is out of order, nothing else would keep the kernels between the two. */
static void keep_order(kiln *k)
{
    cl_command_queue_properties properties = 0;
    clGetCommandQueueInfo(kiln_queue(k), CL_QUEUE_PROPERTIES, sizeof properties, &properties, NULL);
    if (properties & CL_QUEUE_OUT_OF_ORDER_EXEC_MODE_ENABLE)
        kiln_barrier(k, KILN_ASYNC());
}

/* Without cl_khr_gl_event, the specification leaves it to the caller to finish one side's work
 * before the other's begins. */
static void share(const struct handover *handover)
{
    kiln *k = handover->k;
    cl_command_queue queue = kiln_queue(k);
    cl_uint count = (cl_uint)handover->count;
    if (handover->acquires && !handover->link->syncs_itself)
        glFinish();
    if (kiln_check(k, handover->operation,
                   (handover->acquires ? clEnqueueAcquireGLObjects : clEnqueueReleaseGLObjects)(
                       queue, count, handover->objects, 0, NULL, NULL)))
        return;
    for (size_t i = 0; i < count; i++)
        object_set_acquired(k, handover->objects[i], object_find(k, handover->objects[i]),
                            handover->acquires);
    if (!handover->acquires)
        kiln_check(k, handover->operation,
                   (handover->link->syncs_itself ? clFlush : clFinish)(queue));
}

/* An object that kernels only write is copied in once, so that what they leave out is kept. */
static void copy(const struct handover *handover, cl_mem memory)
{
    kiln *k = handover->k;
    struct object *object = object_find(k, memory);
    if (handover->acquires) {
        object_set_acquired(k, memory, object, true);
        if (object->info.access != CL_MEM_WRITE_ONLY || !object->has_contents)
            copy_to_opencl(k, memory, object);
        object->has_contents |= !kiln_status(k);
    } else if (object->info.access != CL_MEM_READ_ONLY) {
        copy_to_opengl(k, memory, object);
    }
    object_set_acquired(k, memory, object,
                        kiln_status(k) ? !handover->acquires : handover->acquires);
}

static cl_int hand_over(struct handover handover)
{
    kiln *k = handover.k;
    if (!(handover.link = link_of(k, handover.operation)) || handover.count == 0)
        return kiln_status(k);
    struct state state;
    state_save(&state);
    if (!check_all(&handover)) {
        keep_order(k);
        if (handover.link->is_sharing)
            share(&handover);
        for (size_t i = 0; !handover.link->is_sharing && i < handover.count && !kiln_status(k); i++)
            copy(&handover, handover.objects[i]);
        keep_order(k);
    }
    state_restore(&state);
    return kiln_status(k);
}

cl_int kiln_gl_acquire(kiln *k, const cl_mem *objects, size_t count)
{
    return hand_over((struct handover){k, __func__, NULL, objects, count, true});
}

cl_int kiln_gl_release(kiln *k, const cl_mem *objects, size_t count)
{
    return hand_over((struct handover){k, __func__, NULL, objects, count, false});
}
