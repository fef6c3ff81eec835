/* A layer that plays a driver with cl_khr_gl_sharing. Its objects are plain ones, unknown to
 * OpenGL, and it adds a line to the file `calls` for each call that matters to sharing.
 * OCL_TEST_SHARING has the extensions to list, and may have these words:
 *
 *   elsewhere    another device drives the OpenGL context
 *   no-context   refuse a context that shares
 *   no-object    refuse OpenGL's objects */
#include "layer.h"

#include <stdarg.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static const char *setting(void)
{
    const char *text = getenv("OCL_TEST_SHARING");
    return text ? text : "";
}

__attribute__((format(printf, 1, 2))) static void note(const char *format, ...)
{
    FILE *file = fopen("calls", "a");
    if (!file)
        abort();
    va_list arguments;
    va_start(arguments, format);
    vfprintf(file, format, arguments);
    va_end(arguments);
    fclose(file);
}

static cl_int describe_device(cl_device_id device, cl_device_info name, size_t room, void *value,
                              size_t *size)
{
    if (name == CL_DEVICE_EXTENSIONS)
        return answer_text((struct reply){room, value, size}, setting());
    return real->clGetDeviceInfo(device, name, room, value, size);
}

/* Returns the platform. */
static cl_platform_id note_properties(const char *call, const cl_context_properties *properties)
{
    void *platform = NULL;
    note("%s", call);
    for (; *properties; properties += 2)
        if (*properties == CL_CONTEXT_PLATFORM)
            memcpy(&platform, &properties[1], sizeof platform);
        else
            note(" %zx=%zx", (size_t)properties[0], (size_t)properties[1]);
    note("\n");
    return platform;
}

static cl_int describe_gl_context(const cl_context_properties *properties, cl_gl_context_info name,
                                  size_t room, void *value, size_t *size)
{
    cl_platform_id platform = note_properties("ask", properties);
    cl_device_id device = NULL;
    if (!platform || name != CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR)
        return CL_INVALID_VALUE;
    real->clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL);
    return answer((struct reply){room, value, size}, &device,
                  strstr(setting(), "elsewhere") ? 0 : sizeof device);
}

static void *find_function(cl_platform_id platform, const char *name)
{
    if (strcmp(name, "clGetGLContextInfoKHR") != 0)
        return real->clGetExtensionFunctionAddressForPlatform(platform, name);
    void *address;
    memcpy(&address, &own.clGetGLContextInfoKHR, sizeof address);
    return address;
}

static cl_context create_context(const cl_context_properties *properties, cl_uint count,
                                 const cl_device_id *devices,
                                 void (*notify)(const char *, const void *, size_t, void *),
                                 void *data, cl_int *status)
{
    if (!properties || *properties != CL_GL_CONTEXT_KHR)
        return real->clCreateContext(properties, count, devices, notify, data, status);
    if (note_properties("context", properties) && !strstr(setting(), "no-context"))
        return real->clCreateContext(NULL, count, devices, notify, data, status);
    *status = CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR;
    return NULL;
}

static cl_mem create(cl_context context, cl_mem_flags flags, bool is_image, cl_int *status)
{
    static const cl_image_format format = {CL_RGBA, CL_UNORM_INT8};
    static const cl_image_desc shape = {CL_MEM_OBJECT_IMAGE2D, .image_width = 4, .image_height = 4};
    *status = CL_INVALID_GL_OBJECT;
    if (strstr(setting(), "no-object"))
        return NULL;
    return is_image ? real->clCreateImage(context, flags, &format, &shape, NULL, status)
                    : real->clCreateBuffer(context, flags, 16, NULL, status);
}

static cl_mem from_buffer(cl_context context, cl_mem_flags flags, cl_GLuint name, cl_int *status)
{
    note("buffer %u flags %d\n", name, (int)flags);
    return create(context, flags, false, status);
}

static cl_mem from_texture(cl_context context, cl_mem_flags flags, cl_GLenum target, cl_GLint level,
                           cl_GLuint name, cl_int *status)
{
    note("texture %u flags %d target %x level %d\n", name, (int)flags, target, level);
    return create(context, flags, true, status);
}

static cl_mem from_renderbuffer(cl_context context, cl_mem_flags flags, cl_GLuint name,
                                cl_int *status)
{
    note("renderbuffer %u flags %d\n", name, (int)flags);
    return create(context, flags, true, status);
}

static cl_int acquire(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    note("acquire %u\n", objects ? count : 0);
    return real->clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

static cl_int release(cl_command_queue queue, cl_uint count, const cl_mem *objects,
                      cl_uint wait_count, const cl_event *waits, cl_event *event)
{
    note("release %u\n", objects ? count : 0);
    return real->clEnqueueMarkerWithWaitList(queue, wait_count, waits, event);
}

static cl_int barrier(cl_command_queue queue, cl_uint wait_count, const cl_event *waits,
                      cl_event *event)
{
    note("barrier\n");
    return real->clEnqueueBarrierWithWaitList(queue, wait_count, waits, event);
}

static cl_int flush(cl_command_queue queue)
{
    note("clFlush\n");
    return real->clFlush(queue);
}

static cl_int finish(cl_command_queue queue)
{
    note("clFinish\n");
    return real->clFinish(queue);
}

const cl_icd_dispatch own = {
    .clGetDeviceInfo = describe_device,
    .clGetGLContextInfoKHR = describe_gl_context,
    .clGetExtensionFunctionAddressForPlatform = find_function,
    .clCreateContext = create_context,
    .clCreateFromGLBuffer = from_buffer,
    .clCreateFromGLTexture = from_texture,
    .clCreateFromGLRenderbuffer = from_renderbuffer,
    .clEnqueueAcquireGLObjects = acquire,
    .clEnqueueReleaseGLObjects = release,
    .clEnqueueBarrierWithWaitList = barrier,
    .clFlush = flush,
    .clFinish = finish,
};
