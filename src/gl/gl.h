/* The inside of libkiln-gl, which lets kernels use OpenGL's buffers, textures and renderbuffers.
 * Where the driver has cl_khr_gl_sharing, both APIs share one object. Otherwise OpenCL has an
 * object of its own, and the contents are copied on each acquire and release. */
#ifndef GL_GL_H
#define GL_GL_H

#include "base/report.h"
#include "base/sized.h"

#include <epoxy/gl.h>
#include <kiln/gl.h>
#include <kiln/kiln.h>

/* context.c: the calling thread's OpenGL context. */
struct gl_context {
    void *handle; /* NULL if none is current */
    void *display;
    bool is_egl;
};
struct gl_context context_current(void);

/* open.c: what kiln_gl_open() attaches to a kiln. */
struct gl_interop {
    struct gl_context context;
    bool is_sharing;
    bool has_implicit_sync; /* with cl_khr_gl_event, the driver orders the two APIs' work */
};

/* Returns NULL, and fails `operation`, unless the kiln came from kiln_gl_open() and its OpenGL
 * context is current. Also returns NULL if the kiln has failed. */
const struct gl_interop *interop_of(kiln *k, const char *operation);

/* format.c: a pixel format, as each API names it. */
struct gl_format {
    GLenum internal, layout, channel; /* the last two as glTexSubImage2D takes them */
    cl_image_format image;
    size_t pixel_size;
};
const struct gl_format *format_find(GLenum internal);

/* object.c: an object's size, format and mapping, as OpenGL reports them. */
struct gl_storage {
    size_t size; /* in bytes; zero if the name has none */
    GLint width, height, samples;
    GLenum internal;
    bool is_mapped;
    GLbitfield map_flags; /* the ways in which a buffer can be mapped */
};

/* What is attached to the cl_mem of each wrapped object. */
struct gl_object {
    kiln_gl_info info;
    struct gl_storage storage; /* when it was wrapped */
    struct gl_context context;
    bool owns_name; /* Kiln created the OpenGL object, and deletes it */
    bool is_listed; /* set while a list is checked for duplicates */

    /* For copying. */
    bool has_contents; /* OpenGL's contents have been copied in at least once */
    GLuint staging_buffer, staging_texture;
};

struct gl_object *object_find(const kiln *k, cl_mem memory);

/* Asks OpenGL. This changes bindings, so call state_save() first. */
struct gl_storage object_measure(const kiln_gl_info *info);

/* Lets the kiln's commands use the memory, or keeps them from it. */
void object_set_acquired(kiln *k, cl_mem memory, struct gl_object *object, bool is_acquired);

/* state.c: all of OpenGL's state that this library changes. */
#define STATE_BUFFER_COUNT 4
#define STATE_STORE_COUNT 12
struct gl_state {
    GLint buffers[STATE_BUFFER_COUNT], texture, renderbuffer;
    GLint stores[STATE_STORE_COUNT];
};

/* Also packs rows tightly, until state_restore(). */
void state_save(struct gl_state *state);
void state_restore(const struct gl_state *state);

/* copy.c: the copies wait for both APIs, and change bindings. */
bool copy_can_reach_renderbuffers(void);
void copy_to_opencl(kiln *k, cl_mem memory, struct gl_object *object);
void copy_to_opengl(kiln *k, cl_mem memory, struct gl_object *object);

#endif
