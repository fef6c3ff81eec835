/* Making a cl_mem for an OpenGL object. */
#include "gl/gl.h"

#include <stdlib.h>

/* The cl_mem has been released by now. OpenGL's objects are deleted only if their context is
 * current, since in another one the same names mean other objects. */
static void destroy(void *memory)
{
    const struct gl_object *object = memory;
    if (!object->context.handle || context_current().handle != object->context.handle)
        return;
    glDeleteBuffers(1, &object->staging_buffer);
    glDeleteTextures(1, &object->staging_texture);
    if (object->owns_name)
        glDeleteBuffers(1, &object->info.name);
}

static const kiln_object_kind object_kind = {sizeof object_kind, sizeof(struct gl_object), destroy};

struct gl_object *object_find(const kiln *k, cl_mem memory)
{
    return kiln_object_find(k, memory, &object_kind);
}

const kiln_gl_info *kiln_gl_describe(const kiln *k, cl_mem object)
{
    const struct gl_object *found = object_find(k, object);
    return found ? &found->info : NULL;
}

void object_set_acquired(kiln *k, cl_mem memory, struct gl_object *object, bool is_acquired)
{
    object->info.is_acquired = is_acquired;
    kiln_memory_withhold(
        k, memory, is_acquired ? NULL : "is OpenGL's until it is acquired with kiln_gl_acquire()");
}

static struct gl_storage measure_buffer(GLuint name)
{
    GLint64 size = 0;
    GLint is_mapped = 0, flags = GL_MAP_READ_BIT | GL_MAP_WRITE_BIT, mapping = 0;
    glBindBuffer(GL_COPY_READ_BUFFER, name);
    glGetBufferParameteri64v(GL_COPY_READ_BUFFER, GL_BUFFER_SIZE, &size);
    glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_MAPPED, &is_mapped);
    glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_ACCESS_FLAGS, &mapping);
    if (epoxy_gl_version() >= 44 || epoxy_has_gl_extension("GL_ARB_buffer_storage"))
        glGetBufferParameteriv(GL_COPY_READ_BUFFER, GL_BUFFER_STORAGE_FLAGS, &flags);
    /* OpenGL can copy to and from a buffer that is mapped persistently, but not map it again. */
    return (struct gl_storage){.size = (size_t)size,
                               .is_mapped = is_mapped && !(mapping & GL_MAP_PERSISTENT_BIT),
                               .map_flags = is_mapped ? 0 : (GLbitfield)flags};
}

/* Binding a texture of another kind would leave the caller an error. Before OpenGL 4.5 there is no
 * other way to tell, and Mesa 22.3 takes the question for an error outside the core profile. */
static bool bind_texture(GLuint name)
{
    GLint target = GL_TEXTURE_2D, bound = 0, profile = 0;
    glGetIntegerv(GL_CONTEXT_PROFILE_MASK, &profile);
    if (epoxy_gl_version() >= 45 && profile & GL_CONTEXT_CORE_PROFILE_BIT)
        glGetTextureParameteriv(name, GL_TEXTURE_TARGET, &target);
    if (target == GL_TEXTURE_2D)
        glBindTexture(GL_TEXTURE_2D, name);
    glGetIntegerv(GL_TEXTURE_BINDING_2D, &bound);
    return (GLuint)bound == name;
}

static bool has_level(GLint level)
{
    GLint side = 0;
    glGetIntegerv(GL_MAX_TEXTURE_SIZE, &side);
    return level >= 0 && level < 31 && side >> level;
}

struct gl_storage object_measure(const kiln_gl_info *info)
{
    struct gl_storage storage = {0};
    GLint internal = 0;
    if (info->type == CL_GL_OBJECT_BUFFER)
        return glIsBuffer(info->name) ? measure_buffer(info->name) : storage;
    if (info->type == CL_GL_OBJECT_TEXTURE2D && glIsTexture(info->name) && has_level(info->level) &&
        bind_texture(info->name)) {
        glGetTexLevelParameteriv(GL_TEXTURE_2D, info->level, GL_TEXTURE_WIDTH, &storage.width);
        glGetTexLevelParameteriv(GL_TEXTURE_2D, info->level, GL_TEXTURE_HEIGHT, &storage.height);
        glGetTexLevelParameteriv(GL_TEXTURE_2D, info->level, GL_TEXTURE_INTERNAL_FORMAT, &internal);
    } else if (info->type == CL_GL_OBJECT_RENDERBUFFER && glIsRenderbuffer(info->name)) {
        glBindRenderbuffer(GL_RENDERBUFFER, info->name);
        glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_WIDTH, &storage.width);
        glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_HEIGHT, &storage.height);
        glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_SAMPLES, &storage.samples);
        glGetRenderbufferParameteriv(GL_RENDERBUFFER, GL_RENDERBUFFER_INTERNAL_FORMAT, &internal);
    }
    storage.internal = (GLenum)internal;
    const struct gl_format *format = format_find(storage.internal);
    storage.size =
        (size_t)storage.width * (size_t)storage.height * (format ? format->pixel_size : 1);
    return storage;
}

struct wrap_request {
    const char *operation;
    const struct gl_interop *interop;
    kiln_type type; /* of a buffer's elements */
    struct gl_object object;
    struct error error;
};

static cl_int check(struct wrap_request *request)
{
    kiln_gl_info *info = &request->object.info;
    const struct gl_storage *storage = &request->object.storage;
    struct error *error = &request->error;
    bool is_buffer = info->type == CL_GL_OBJECT_BUFFER,
         is_texture = info->type == CL_GL_OBJECT_TEXTURE2D;
    if (!info->access)
        info->access = CL_MEM_READ_WRITE;
    if (info->access != CL_MEM_READ_WRITE && info->access != CL_MEM_READ_ONLY &&
        info->access != CL_MEM_WRITE_ONLY)
        error_set(error, CL_INVALID_VALUE, "the access must be to read, to write or both");
    if (storage->size == 0)
        error_set(error, CL_INVALID_GL_OBJECT, "%u is no %s that has storage%s", info->name,
                  is_buffer    ? "buffer"
                  : is_texture ? "2D texture"
                               : "renderbuffer",
                  is_texture ? " at that level" : "");
    if (request->type &&
        (!kiln_type_size(request->type) || storage->size % kiln_type_size(request->type)))
        error_set(error, CL_INVALID_VALUE, "the buffer's %zu bytes are no whole number of %s",
                  storage->size, kiln_type_name(request->type));
    if (!is_buffer && !format_find(storage->internal))
        error_set(error, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR,
                  "OpenCL has nothing like the internal format 0x%04X; use one such as GL_RGBA8, "
                  "GL_RG16F or GL_R32F",
                  storage->internal);
    if (storage->samples > 0)
        error_set(error, CL_INVALID_OPERATION, "the renderbuffer is multisampled");
    if (!is_buffer && !is_texture && !request->interop->is_sharing &&
        !copy_can_reach_renderbuffers())
        error_set(error, CL_INVALID_OPERATION,
                  "copying a renderbuffer needs OpenGL 4.3 or GL_ARB_copy_image");
    return error->code;
}

static cl_mem create_shared(kiln *k, struct wrap_request *request)
{
    const kiln_gl_info *info = &request->object.info;
    cl_mem_flags flags = info->access;
    cl_int status = CL_SUCCESS;
    cl_mem memory;
    /* The driver must find the storage that OpenGL was asked for. */
    glFinish();
    if (info->type == CL_GL_OBJECT_BUFFER)
        memory = clCreateFromGLBuffer(kiln_context(k), flags, info->name, &status);
    else if (info->type == CL_GL_OBJECT_TEXTURE2D)
        memory = clCreateFromGLTexture(kiln_context(k), flags, GL_TEXTURE_2D, info->level,
                                       info->name, &status);
    else
        memory = clCreateFromGLRenderbuffer(kiln_context(k), flags, info->name, &status);
    if (memory)
        return kiln_memory_adopt(k, memory, request->type);
    error_set(
        &request->error, status ? status : CL_INVALID_GL_OBJECT, "the driver will not share it%s",
        info->type == CL_GL_OBJECT_TEXTURE2D ? "; a texture must be complete, so one with a single "
                                               "level needs a minifying filter without mipmaps"
                                             : "");
    return NULL;
}

static cl_mem create_copy(kiln *k, const struct wrap_request *request)
{
    const struct gl_object *object = &request->object;
    if (object->info.type != CL_GL_OBJECT_BUFFER)
        return kiln_image_create(
            k, KILN_IMAGE_OPTIONS(.width = (size_t)object->storage.width,
                                  .height = (size_t)object->storage.height,
                                  .format = format_find(object->storage.internal)->image,
                                  .access = object->info.access));
    size_t element = request->type ? kiln_type_size(request->type) : 1;
    return kiln_buffer_create(k, KILN_BUFFER_OPTIONS(.type = request->type,
                                                     .count = object->storage.size / element,
                                                     .access = object->info.access));
}

static cl_mem wrap(kiln *k, struct wrap_request request)
{
    if (!(request.interop = interop_of(k, request.operation)))
        return NULL;
    struct gl_state state;
    state_save(&state);
    request.object.storage = object_measure(&request.object.info);
    request.object.context = request.interop->context;
    state_restore(&state);
    cl_mem memory = NULL;
    if (!check(&request))
        memory =
            request.interop->is_sharing ? create_shared(k, &request) : create_copy(k, &request);
    report_error(k, request.operation, &request.error);
    struct gl_object *object = kiln_object_attach(k, memory, &object_kind);
    if (!object) {
        kiln_release(k, memory);
        return NULL;
    }
    *object = request.object;
    object_set_acquired(k, memory, object, false);
    return memory;
}

cl_mem kiln_gl_wrap_buffer(kiln *k, cl_GLuint buffer, kiln_type type, cl_mem_flags access)
{
    return wrap(
        k, (struct wrap_request){__func__, .type = type,
                                 .object.info = {CL_GL_OBJECT_BUFFER, buffer, 0, access, false}});
}

cl_mem kiln_gl_wrap_texture(kiln *k, cl_GLuint texture, cl_GLint level, cl_mem_flags access)
{
    return wrap(k, (struct wrap_request){__func__, .object.info = {CL_GL_OBJECT_TEXTURE2D, texture,
                                                                   level, access, false}});
}

cl_mem kiln_gl_wrap_renderbuffer(kiln *k, cl_GLuint renderbuffer, cl_mem_flags access)
{
    return wrap(k,
                (struct wrap_request){__func__, .object.info = {CL_GL_OBJECT_RENDERBUFFER,
                                                                renderbuffer, 0, access, false}});
}

static bool is_usage(GLenum usage)
{
    return usage >= GL_STREAM_DRAW && usage <= GL_DYNAMIC_COPY && usage % 4 != 3;
}

static GLuint create_buffer(const kiln *k, const kiln_gl_buffer_options *options,
                            struct error *error)
{
    size_t element = options->type ? kiln_type_size(options->type) : 1;
    GLenum usage = options->usage ? options->usage : GL_DYNAMIC_DRAW;
    if (!element || !is_usage(usage))
        error_set(error, CL_INVALID_VALUE, "the %s is not one", element ? "usage" : "type");
    else if (!options->count || options->count > kiln_device_describe(k)->max_allocation / element)
        error_set(error, CL_INVALID_BUFFER_SIZE,
                  "%zu elements are none, or more than the device allows", options->count);
    size_t size = error->code ? 0 : options->count * element;
    void *zeros = size && !options->data ? calloc(size, 1) : NULL;
    if (!options->data && !zeros)
        error_out_of_memory(error);
    if (error->code)
        return 0;
    GLuint name = 0;
    struct gl_state state;
    state_save(&state);
    glGenBuffers(1, &name);
    glBindBuffer(GL_COPY_WRITE_BUFFER, name);
    glBufferData(GL_COPY_WRITE_BUFFER, (GLsizeiptr)size, zeros ? zeros : options->data, usage);
    state_restore(&state);
    free(zeros);
    return name;
}

cl_mem kiln_gl_buffer_create(kiln *k, const kiln_gl_buffer_options *options)
{
    if (!interop_of(k, __func__))
        return NULL;
    struct error error = {0};
    kiln_gl_buffer_options own;
    sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_gl_buffer_options, access), &error);
    GLuint name = create_buffer(k, &own, &error);
    report_error(k, __func__, &error);
    cl_mem memory = wrap(k, (struct wrap_request){__func__, .type = own.type,
                                                  .object = {.info = {CL_GL_OBJECT_BUFFER, name, 0,
                                                                      own.access, false},
                                                             .owns_name = true}});
    if (!memory)
        glDeleteBuffers(1, &name);
    return memory;
}
