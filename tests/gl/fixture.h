/* An OpenGL context without a window, a kiln for it, and objects to try. */
#ifndef TESTS_GL_FIXTURE_H
#define TESTS_GL_FIXTURE_H

#include "runtime/group.h"

#include <epoxy/egl.h>
#include <epoxy/gl.h>
#include <kiln/gl.h>

#define SHARING_LAYER BUILD_DIR "/tests/libtest_sharing.so"

/* scratch_enter(), with the caches set up for these tests. */
int gl_enter(void **state);

/* Each GL_TEST has a new context, and `k` for it, which copies and keeps a profile. The test fails
 * if it leaves an error in either. */
int gl_open(void **state);
int gl_close(void **state);
#define GL_TEST(name) cmocka_unit_test_setup_teardown(name, gl_open, gl_close)

/* A core context, on a GPU if there is one. */
EGLContext context_create(void);
void context_use(EGLContext context);

/* These leave the object bound. Each level of a texture is half the one before. */
GLuint buffer_of(const void *data, size_t size);
GLuint texture_of(GLenum internal, int width, int height, int levels);
GLuint renderbuffer_of(GLenum internal, int width, int height);

/* Four ints, made by Kiln. */
cl_mem small_buffer(void);

void check_buffer(GLuint name, const void *wanted, size_t size);

/* How many transfers `k` has made to OpenCL, and from it. */
uint64_t copies_in(void);
uint64_t copies_out(void);

/* OpenGL clears a renderbuffer, a kernel makes a texture of it, and OpenGL draws from that. */
void check_frame_through_kernel(void);

/* The kernels `twice`, on ints, and `paint`, from one image to another. */
cl_kernel kernel_named(const char *name);

#endif
