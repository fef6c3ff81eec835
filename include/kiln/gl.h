/* Buffers and textures that kernels and OpenGL both use. Link with libkiln-gl.
 *
 *   kiln *k = kiln_gl_open(NULL);
 *   cl_mem points = kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = size));
 *   kiln_gl_acquire(k, &points, 1);
 *   kiln_run(k, move, kiln_1d(n), points);
 *   kiln_gl_release(k, &points, 1);
 *   glBindBuffer(GL_ARRAY_BUFFER, kiln_gl_describe(k, points)->name);
 *
 * Where the driver cannot share, Kiln copies, and the code is the same. An object is OpenGL's until
 * it is acquired: a launch or a transfer then fails with CL_INVALID_OPERATION. While it is
 * acquired, OpenGL must leave it alone.
 *
 * These functions take a kiln from kiln_gl_open(), and any other is CL_INVALID_CONTEXT. Unless its
 * OpenGL context is current they fail with CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR. They leave
 * OpenGL's bindings, pixel-store state and pending errors as they were. This header includes none
 * of OpenGL's, so it goes with any loader. */
#ifndef KILN_GL_H
#define KILN_GL_H

#include <kiln/buffer.h>

#include <CL/cl_gl.h>

typedef struct kiln_gl_options {
    size_t struct_size;
    const kiln_options *options; /* as for kiln_open(), but with no context or queue to adopt */
    kiln_switch sharing;         /* KILN_ON fails rather than copy, and KILN_OFF always copies */
} kiln_gl_options;

#define KILN_GL_OPTIONS(...) KILN_SIZED_(kiln_gl_options, __VA_ARGS__)

/* Opens a kiln for the thread's current context, of EGL or GLX, with desktop OpenGL 3.2 or later.
 * Its device is the one that drives that context; or the best one, if OpenCL does not have that; or
 * the one that the options or KILN_DEVICE select. `options` may be NULL. It fails as kiln_open()
 * does. Sharing that is demanded and not to be had is CL_INVALID_OPERATION. */
KILN_API kiln *kiln_gl_open(const kiln_gl_options *options);

/* Whether objects are shared, and not copied. Never fails. */
KILN_API bool kiln_gl_is_sharing(const kiln *k);

/* `access` is the kernels', as in kiln_buffer_options, and says which way the contents must go.
 * With CL_MEM_WRITE_ONLY, what OpenGL writes after the first acquire may be lost. */
typedef struct kiln_gl_buffer_options {
    size_t struct_size;
    kiln_type type; /* for checked launches; KILN_UNTYPED counts bytes */
    size_t count;
    const void *data; /* the first contents; zeros by default */
    cl_GLenum usage;  /* GL_DYNAMIC_DRAW */
    cl_mem_flags access;
} kiln_gl_buffer_options;

#define KILN_GL_BUFFER_OPTIONS(...) KILN_SIZED_(kiln_gl_buffer_options, __VA_ARGS__)

/* Creates an OpenGL buffer. That is deleted when the result is given to kiln_release() or the kiln
 * closes, if the context is current then. It fails like kiln_buffer_create(). */
KILN_API cl_mem kiln_gl_buffer_create(kiln *k, const kiln_gl_buffer_options *options);

/* These wrap the caller's objects, which must keep their size and format until the result is
 * released. A texture is a GL_TEXTURE_2D, and gives an image of one level; so does a renderbuffer,
 * which may not be multisampled. Row 0 is OpenGL's, the bottom one.
 *
 * A name that is no such object, or has no storage, is CL_INVALID_GL_OBJECT. A format that is not
 * one of R, RG or RGBA with channels of 8, 16 or 32 bits is CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, and
 * one that the device lacks is CL_IMAGE_FORMAT_NOT_SUPPORTED. Refusing another kind of texture
 * leaves GL_INVALID_OPERATION pending, except in a core profile of OpenGL 4.5 or later. */
KILN_API cl_mem kiln_gl_wrap_buffer(kiln *k, cl_GLuint buffer, kiln_type type, cl_mem_flags access);
KILN_API cl_mem kiln_gl_wrap_texture(kiln *k, cl_GLuint texture, cl_GLint level,
                                     cl_mem_flags access);
KILN_API cl_mem kiln_gl_wrap_renderbuffer(kiln *k, cl_GLuint renderbuffer, cl_mem_flags access);

/* Hand objects to OpenCL and back, on the active queue. Later commands of that queue see what
 * OpenGL did before the acquire, and OpenGL sees what the queue did before the release. Work on
 * other queues must be waited for first.
 *
 * All objects are checked before any changes hands. One that is not from this header is
 * CL_INVALID_GL_OBJECT, as is one that OpenGL has deleted or resized. One that is acquired twice,
 * is released without being acquired, or is mapped in OpenGL is CL_INVALID_OPERATION. */
KILN_API cl_int kiln_gl_acquire(kiln *k, const cl_mem *objects, size_t count);
KILN_API cl_int kiln_gl_release(kiln *k, const cl_mem *objects, size_t count);

/* Made by Kiln only; later releases add fields at the end. */
typedef struct kiln_gl_info {
    cl_gl_object_type type; /* CL_GL_OBJECT_BUFFER, _TEXTURE2D or _RENDERBUFFER */
    cl_GLuint name;
    cl_GLint level;
    cl_mem_flags access;
    bool is_acquired;
} kiln_gl_info;

/* The OpenGL object behind one of this kiln's, valid and current as long as that is. NULL for any
 * other cl_mem. Never fails, and needs no current context. */
KILN_API const kiln_gl_info *kiln_gl_describe(const kiln *k, cl_mem object);

#endif
