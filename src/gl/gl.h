/* What libkiln-gl attaches to a kiln and to each object, and what its files do for each other. */
#ifndef GL_GL_H
#define GL_GL_H

#include "base/report.h"
#include "base/sized.h"

#include <epoxy/gl.h>
#include <kiln/gl.h>
#include <kiln/kiln.h>

/* context.c */
struct gl_context {
    void *handle; /* NULL if none is current */
    void *display;
    bool is_egl;
};
struct gl_context context_current(void);

/* open.c */
struct link {
    struct gl_context context;
    bool is_sharing;
    bool syncs_itself; /* cl_khr_gl_event */
};

/* The kiln's, if it has not failed and its context is current. Otherwise fails `operation`. */
const struct link *link_of(kiln *k, const char *operation);

/* format.c */
struct format {
    GLenum internal, layout, channel; /* the last two as glTexSubImage2D takes them */
    cl_image_format image;
    size_t pixel_size;
};
const struct format *format_find(GLenum internal);

/* object.c */
struct storage {
    size_t size; /* in bytes; zero if the name has none */
    GLint width, height, samples;
    GLenum internal;
    bool is_mapped;
    GLbitfield map_flags; /* the ways in which a buffer can be mapped */
};

struct object {
    kiln_gl_info info;
    struct storage storage; /* when it was wrapped */
    struct gl_context context;
    bool owns_name, is_listed;

    /* For copying. */
    bool has_contents; /* OpenCL's side has had OpenGL's once */
    GLuint staging_buffer, staging_texture;
};

struct object *object_find(const kiln *k, cl_mem memory);

/* Changes bindings, so state_save() comes first. */
struct storage object_measure(const kiln_gl_info *info);

/* Lets the kiln's commands use the memory, or keeps them from it. */
void object_set_acquired(kiln *k, cl_mem memory, struct object *object, bool is_acquired);

/* state.c: all of OpenGL's state that this library changes. */
#define STATE_BUFFER_COUNT 4
#define STATE_STORE_COUNT 12
struct state {
    GLint buffers[STATE_BUFFER_COUNT], texture, renderbuffer;
    GLint stores[STATE_STORE_COUNT];
};

/* Also packs rows tightly, until state_restore(). */
void state_save(struct state *state);
void state_restore(const struct state *state);

/* copy.c: these wait for both sides. They change bindings too. */
bool copy_can_reach_renderbuffers(void);
void copy_to_opencl(kiln *k, cl_mem memory, struct object *object);
void copy_to_opengl(kiln *k, cl_mem memory, struct object *object);

#endif
