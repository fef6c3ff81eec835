/* An OpenGL context without a window, a kiln for it, and objects to try. */
#include "gl/fixture.h"

#include <stdlib.h>

static EGLDisplay display;
static EGLContext first_context;

static EGLDisplay open_display(void)
{
    EGLDeviceEXT devices[16];
    EGLint count = 0;
    if (epoxy_has_egl_extension(EGL_NO_DISPLAY, "EGL_EXT_platform_device"))
        eglQueryDevicesEXT(COUNT_OF(devices), devices, &count);
    for (EGLint i = 0; i < count; i++) {
        const char *extensions = eglQueryDeviceStringEXT(devices[i], EGL_EXTENSIONS);
        if (!extensions || strstr(extensions, "EGL_MESA_device_software"))
            continue;
        EGLDisplay found = eglGetPlatformDisplayEXT(EGL_PLATFORM_DEVICE_EXT, devices[i], NULL);
        if (eglInitialize(found, NULL, NULL))
            return found;
    }
    EGLDisplay found = eglGetPlatformDisplayEXT(EGL_PLATFORM_SURFACELESS_MESA, NULL, NULL);
    assert_true(eglInitialize(found, NULL, NULL));
    return found;
}

EGLContext context_create(void)
{
    static const EGLint core[] = {EGL_CONTEXT_MAJOR_VERSION, 4, EGL_CONTEXT_MINOR_VERSION, 5,
                                  EGL_NONE};
    /* It is never terminated: the leaks of a driver that is unloaded cannot be told from ours. */
    if (!display)
        display = open_display();
    assert_true(eglBindAPI(EGL_OPENGL_API));
    EGLContext context = eglCreateContext(display, EGL_NO_CONFIG_KHR, EGL_NO_CONTEXT, core);
    assert_non_null(context);
    return context;
}

void context_use(EGLContext context)
{
    assert_true(eglMakeCurrent(display, EGL_NO_SURFACE, EGL_NO_SURFACE, context));
}

int gl_enter(void **state)
{
    scratch_enter(state);
    setenv("KILN_CACHE", "off", 1);
    setenv("MESA_SHADER_CACHE_DISABLE", "true", 1);
    keep_driver_cache();
    return 0;
}

int gl_open(void **state)
{
    gl_enter(state);
    bool is_first = !display;
    context_use(first_context = context_create());
    k = kiln_gl_open(
        KILN_GL_OPTIONS(.options = KILN_OPTIONS(.profile = true), .sharing = KILN_OFF));
    if (!k)
        fail_msg("%s", kiln_error(NULL));
    if (is_first)
        print_message("OpenGL: %s, %s\nOpenCL: %s\n", glGetString(GL_RENDERER),
                      glGetString(GL_VERSION), kiln_device_describe(k)->name);
    return 0;
}

int gl_close(void **state)
{
    context_use(first_context);
    int failed = fixture_close(state);
    assert_int_equal(glGetError(), GL_NO_ERROR);
    context_use(EGL_NO_CONTEXT);
    eglDestroyContext(display, first_context);
    return failed;
}

GLuint buffer_of(const void *data, size_t size)
{
    GLuint name = 0;
    glGenBuffers(1, &name);
    glBindBuffer(GL_ARRAY_BUFFER, name);
    glBufferData(GL_ARRAY_BUFFER, (GLsizeiptr)size, data, GL_STATIC_DRAW);
    return name;
}

GLuint texture_of(GLenum internal, int width, int height, int levels)
{
    GLuint name = 0;
    glGenTextures(1, &name);
    glBindTexture(GL_TEXTURE_2D, name);
    glTexStorage2D(GL_TEXTURE_2D, levels, internal, width, height);
    return name;
}

GLuint renderbuffer_of(GLenum internal, int width, int height)
{
    GLuint name = 0;
    glGenRenderbuffers(1, &name);
    glBindRenderbuffer(GL_RENDERBUFFER, name);
    glRenderbufferStorage(GL_RENDERBUFFER, internal, width, height);
    return name;
}

cl_mem small_buffer(void)
{
    return kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.type = KILN_INT, .count = 4));
}

void check_buffer(GLuint name, const void *wanted, size_t size)
{
    void *found = scratch_keep(calloc(size, 1));
    assert_fine(k);
    glGetNamedBufferSubData(name, 0, (GLsizeiptr)size, found);
    assert_memory_equal(found, wanted, size);
}

static uint64_t count_commands(const char *part)
{
    uint64_t count = 0;
    kiln_wait(k);
    assert_fine(k);
    for (const kiln_profile_row *const *row = kiln_profile(k); *row; row++)
        count += strstr((*row)->name, part) ? (*row)->count : 0;
    return count;
}

uint64_t copies_in(void)
{
    return count_commands("write");
}

uint64_t copies_out(void)
{
    return count_commands("read");
}

cl_kernel kernel_named(const char *name)
{
    return kiln_kernel(k, kiln_program_file(k, SOURCE_DIR "/tests/gl/kernels.cl", NULL), name);
}

static GLuint framebuffer_of(GLuint renderbuffer)
{
    GLuint name = 0;
    glCreateFramebuffers(1, &name);
    glNamedFramebufferRenderbuffer(name, GL_COLOR_ATTACHMENT0, GL_RENDERBUFFER, renderbuffer);
    return name;
}

void check_frame_through_kernel(void)
{
    enum {
        WIDTH = 7,
        HEIGHT = 5
    };
    GLuint scene = renderbuffer_of(GL_RGBA8, WIDTH, HEIGHT), target = framebuffer_of(scene),
           texture = texture_of(GL_RGBA8, WIDTH, HEIGHT, 1), source = framebuffer_of(0);
    glNamedFramebufferTexture(source, GL_COLOR_ATTACHMENT0, texture, 0);
    cl_mem both[] = {kiln_gl_wrap_renderbuffer(k, scene, CL_MEM_READ_ONLY),
                     kiln_gl_wrap_texture(k, texture, 0, CL_MEM_WRITE_ONLY)};
    cl_kernel paint = kernel_named("paint");
    glBindFramebuffer(GL_FRAMEBUFFER, target);
    for (int frame = 1; frame < 4; frame++) {
        glClearColor(0, 0, 0, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        glEnable(GL_SCISSOR_TEST);
        glScissor(0, 0, 3, frame);
        glClearColor(1, 0, 0, 0);
        glClear(GL_COLOR_BUFFER_BIT);
        kiln_gl_acquire(k, both, 2);
        kiln_run(k, paint, kiln_2d(WIDTH, HEIGHT), both[0], both[1]);
        kiln_gl_release(k, both, 2);
        assert_fine(k);
        glDisable(GL_SCISSOR_TEST);
        glBlitNamedFramebuffer(source, target, 0, 0, WIDTH, HEIGHT, 0, 0, WIDTH, HEIGHT,
                               GL_COLOR_BUFFER_BIT, GL_NEAREST);
        uint8_t pixels[HEIGHT][WIDTH][4];
        glReadPixels(0, 0, WIDTH, HEIGHT, GL_RGBA, GL_UNSIGNED_BYTE, pixels);
        for (int y = 0; y < HEIGHT; y++)
            for (int x = 0; x < WIDTH; x++) {
                uint8_t wanted[] = {(uint8_t)x, (uint8_t)y, x < 3 && y < frame ? 255 : 0, 255};
                assert_memory_equal(pixels[y][x], wanted, sizeof wanted);
            }
    }
}
