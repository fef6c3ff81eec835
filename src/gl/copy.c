/* The copy path. OpenCL reads and writes a mapped OpenGL buffer: the object itself if it is one
 * that can be mapped, and otherwise a staging buffer that OpenGL copies it to or from. */
#include "gl/gl.h"

bool copy_can_reach_renderbuffers(void)
{
    return epoxy_gl_version() >= 43 || epoxy_has_gl_extension("GL_ARB_copy_image");
}

static bool is_buffer(const struct gl_object *object)
{
    return object->info.type == CL_GL_OBJECT_BUFFER;
}

static bool can_map_directly(const struct gl_object *object, GLbitfield way)
{
    return is_buffer(object) && object->storage.map_flags & way;
}

static void bind_staging(struct gl_object *object, GLenum target)
{
    bool is_new = !object->staging_buffer;
    if (is_new)
        glGenBuffers(1, &object->staging_buffer);
    glBindBuffer(target, object->staging_buffer);
    if (is_new)
        glBufferData(target, (GLsizeiptr)object->storage.size, NULL,
                     object->info.access == CL_MEM_READ_ONLY ? GL_STREAM_READ : GL_STREAM_DRAW);
}

/* A renderbuffer goes through a texture, because a framebuffer's transfers depend on much more of
 * the caller's state. Returns the level. */
static GLint bind_texture(struct gl_object *object)
{
    const struct gl_storage *storage = &object->storage;
    bool is_own = object->info.type == CL_GL_OBJECT_TEXTURE2D,
         is_new = !is_own && !object->staging_texture;
    if (is_new)
        glGenTextures(1, &object->staging_texture);
    glBindTexture(GL_TEXTURE_2D, is_own ? object->info.name : object->staging_texture);
    if (is_new) {
        const struct gl_format *format = format_find(storage->internal);
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, 0);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MIN_FILTER, GL_NEAREST);
        glTexParameteri(GL_TEXTURE_2D, GL_TEXTURE_MAG_FILTER, GL_NEAREST);
        glTexImage2D(GL_TEXTURE_2D, 0, (GLint)storage->internal, storage->width, storage->height, 0,
                     format->layout, format->channel, NULL);
    }
    return object->info.level;
}

static void fill_staging(struct gl_object *object)
{
    const struct gl_storage *storage = &object->storage;
    bind_staging(object, GL_PIXEL_PACK_BUFFER);
    if (is_buffer(object)) {
        glBindBuffer(GL_COPY_READ_BUFFER, object->info.name);
        glCopyBufferSubData(GL_COPY_READ_BUFFER, GL_PIXEL_PACK_BUFFER, 0, 0,
                            (GLsizeiptr)storage->size);
        return;
    }
    const struct gl_format *format = format_find(storage->internal);
    GLint level = bind_texture(object);
    if (object->staging_texture)
        glCopyImageSubData(object->info.name, GL_RENDERBUFFER, 0, 0, 0, 0, object->staging_texture,
                           GL_TEXTURE_2D, 0, 0, 0, 0, storage->width, storage->height, 1);
    glGetTexImage(GL_TEXTURE_2D, level, format->layout, format->channel, NULL);
}

static void drain_staging(struct gl_object *object)
{
    const struct gl_storage *storage = &object->storage;
    if (is_buffer(object)) {
        glBindBuffer(GL_COPY_WRITE_BUFFER, object->info.name);
        glCopyBufferSubData(GL_PIXEL_UNPACK_BUFFER, GL_COPY_WRITE_BUFFER, 0, 0,
                            (GLsizeiptr)storage->size);
        return;
    }
    const struct gl_format *format = format_find(storage->internal);
    GLint level = bind_texture(object);
    bind_staging(object, GL_PIXEL_UNPACK_BUFFER);
    glTexSubImage2D(GL_TEXTURE_2D, level, 0, 0, storage->width, storage->height, format->layout,
                    format->channel, NULL);
    if (object->staging_texture)
        glCopyImageSubData(object->staging_texture, GL_TEXTURE_2D, 0, 0, 0, 0, object->info.name,
                           GL_RENDERBUFFER, 0, 0, 0, 0, storage->width, storage->height, 1);
}

static void *map(kiln *k, const char *operation, GLenum target, size_t size, GLbitfield flags)
{
    void *mapped = glMapBufferRange(target, 0, (GLsizeiptr)size, flags);
    if (!mapped)
        kiln_fail(k, operation, CL_MAP_FAILURE, "OpenGL cannot map a buffer for the copy");
    return mapped;
}

static void unmap(kiln *k, const char *operation, GLenum target)
{
    if (!glUnmapBuffer(target))
        kiln_fail(k, operation, CL_MAP_FAILURE, "OpenGL lost a buffer's contents during the copy");
}

void copy_to_opencl(kiln *k, cl_mem memory, struct gl_object *object)
{
    const char *operation = "kiln_gl_acquire";
    size_t size = object->storage.size;
    /* What shaders have stored is not ordered with a transfer otherwise. */
    if (epoxy_gl_version() >= 42)
        glMemoryBarrier(GL_BUFFER_UPDATE_BARRIER_BIT | GL_TEXTURE_UPDATE_BARRIER_BIT);
    if (can_map_directly(object, GL_MAP_READ_BIT))
        glBindBuffer(GL_PIXEL_PACK_BUFFER, object->info.name);
    else
        fill_staging(object);
    const void *mapped = map(k, operation, GL_PIXEL_PACK_BUFFER, size, GL_MAP_READ_BIT);
    if (!mapped)
        return;
    if (is_buffer(object))
        kiln_write(k, memory, mapped, size);
    else
        kiln_image_write(k, memory, mapped, size, NULL, NULL);
    unmap(k, operation, GL_PIXEL_PACK_BUFFER);
}

void copy_to_opengl(kiln *k, cl_mem memory, struct gl_object *object)
{
    const char *operation = "kiln_gl_release";
    size_t size = object->storage.size;
    bool is_direct = can_map_directly(object, GL_MAP_WRITE_BIT);
    if (is_direct)
        glBindBuffer(GL_PIXEL_UNPACK_BUFFER, object->info.name);
    else
        bind_staging(object, GL_PIXEL_UNPACK_BUFFER);
    void *mapped = map(k, operation, GL_PIXEL_UNPACK_BUFFER, size,
                       GL_MAP_WRITE_BIT | GL_MAP_INVALIDATE_BUFFER_BIT);
    if (!mapped)
        return;
    if (is_buffer(object))
        kiln_read(k, memory, mapped, size);
    else
        kiln_image_read(k, memory, mapped, size, NULL, NULL);
    unmap(k, operation, GL_PIXEL_UNPACK_BUFFER);
    if (!is_direct && !kiln_status(k))
        drain_staging(object);
}
