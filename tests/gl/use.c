/* What libkiln-gl refuses, and what it deletes. */
#include "gl/fixture.h"

#define NO_CONTEXT CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR
#define BOTH CL_MEM_READ_WRITE

static void opening_needs_a_context_and_sound_options(void **state)
{
    (void)state;
    assert_null(kiln_gl_open(KILN_GL_OPTIONS(.sharing = (kiln_switch)7)));
    assert_failed(NULL, CL_INVALID_VALUE, "sharing must be");
    assert_null(kiln_gl_open(KILN_GL_OPTIONS(.options = KILN_OPTIONS(.queue = kiln_queue(k)))));
    assert_failed(NULL, CL_INVALID_VALUE, "cannot be adopted");
    assert_null(kiln_gl_open(KILN_GL_OPTIONS(.options = KILN_OPTIONS(.device = "no such one"))));
    assert_failed(NULL, CL_DEVICE_NOT_FOUND, "no such one");
    context_use(EGL_NO_CONTEXT);
    assert_null(kiln_gl_open(NULL));
    assert_failed(NULL, NO_CONTEXT, "no OpenGL context is current");
}

static void calls_need_their_kiln_and_its_context(void **state)
{
    (void)state;
    cl_mem memory = small_buffer();
    kiln *plain = kiln_open(NULL);
    kiln_gl_acquire(plain, &memory, 1);
    assert_failed(plain, CL_INVALID_CONTEXT, "not opened with kiln_gl_open()");
    assert_null(kiln_gl_describe(plain, memory));
    kiln_close(plain);
    assert_null(kiln_gl_buffer_create(NULL, NULL));
    assert_int_not_equal(kiln_gl_acquire(NULL, &memory, 1), CL_SUCCESS);
    assert_false(kiln_gl_is_sharing(NULL));
    EGLContext others[] = {context_create(), EGL_NO_CONTEXT};
    for (size_t i = 0; i < COUNT_OF(others); i++) {
        context_use(others[i]);
        kiln_gl_acquire(k, &memory, 1);
        assert_failed(k, NO_CONTEXT, "is not current");
        assert_null(small_buffer());
        assert_failed(k, NO_CONTEXT, "is not current");
        assert_null(kiln_gl_wrap_texture(k, 1, 0, BOTH));
        assert_failed(k, NO_CONTEXT, "is not current");
        assert_int_equal(kiln_gl_describe(k, memory)->type, CL_GL_OBJECT_BUFFER);
    }
}

static void unfit_buffers_are_refused(void **state)
{
    (void)state;
    kiln_gl_buffer_create(k, NULL);
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "0 elements");
    kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.type = KILN_INT, .count = SIZE_MAX));
    assert_failed(k, CL_INVALID_BUFFER_SIZE, "more than the device allows");
    kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = 1, .usage = GL_RGBA));
    assert_failed(k, CL_INVALID_VALUE, "usage");
    kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = 1, .access = CL_MEM_HOST_NO_ACCESS));
    assert_failed(k, CL_INVALID_VALUE, "the access");
    kiln_gl_wrap_buffer(k, 99, KILN_INT, BOTH);
    assert_failed(k, CL_INVALID_GL_OBJECT, "99 is no buffer");
    kiln_gl_wrap_buffer(k, buffer_of(NULL, 0), KILN_INT, BOTH);
    assert_failed(k, CL_INVALID_GL_OBJECT, "that has storage");
    kiln_gl_wrap_buffer(k, buffer_of(NULL, 6), KILN_INT, BOTH);
    assert_failed(k, CL_INVALID_VALUE, "6 bytes are no whole number of int");
}

static void unfit_images_are_refused(void **state)
{
    (void)state;
    static const GLint levels[] = {-1, 2, 30, INT32_MAX};
    for (size_t i = 0; i < COUNT_OF(levels); i++) {
        kiln_gl_wrap_texture(k, texture_of(GL_RGBA8, 4, 4, 2), levels[i], BOTH);
        assert_failed(k, CL_INVALID_GL_OBJECT, "at that level");
    }
    GLuint cube = 0;
    glCreateTextures(GL_TEXTURE_CUBE_MAP, 1, &cube);
    glTextureStorage2D(cube, 1, GL_RGBA8, 4, 4);
    kiln_gl_wrap_texture(k, cube, 0, BOTH);
    assert_failed(k, CL_INVALID_GL_OBJECT, "is no 2D texture");
    kiln_gl_wrap_texture(k, texture_of(GL_RGB8, 4, 4, 1), 0, BOTH);
    assert_failed(k, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "0x8051");
    kiln_gl_wrap_renderbuffer(k, 0, BOTH);
    assert_failed(k, CL_INVALID_GL_OBJECT, "0 is no renderbuffer");
    GLuint renderbuffer = renderbuffer_of(GL_DEPTH24_STENCIL8, 4, 4);
    kiln_gl_wrap_renderbuffer(k, renderbuffer, BOTH);
    assert_failed(k, CL_INVALID_IMAGE_FORMAT_DESCRIPTOR, "GL_RGBA8");
    glRenderbufferStorageMultisample(GL_RENDERBUFFER, 4, GL_RGBA8, 4, 4);
    kiln_gl_wrap_renderbuffer(k, renderbuffer, BOTH);
    assert_failed(k, CL_INVALID_OPERATION, "multisampled");
}

#define assert_withheld(call)                                                                      \
    do {                                                                                           \
        call;                                                                                      \
        assert_failed(k, CL_INVALID_OPERATION, "until it is acquired with kiln_gl_acquire()");     \
    } while (0)

static void commands_are_refused_before_an_acquire_and_after_a_release(void **state)
{
    (void)state;
    int values[4] = {0};
    cl_kernel twice = kernel_named("twice"), paint = kernel_named("paint");
    cl_mem both[] = {small_buffer(),
                     kiln_gl_wrap_texture(k, texture_of(GL_RGBA8, 2, 2, 1), 0, BOTH)},
           plain = kiln_array(k, values, 4),
           image = kiln_image_create(k, KILN_IMAGE_OPTIONS(.width = 2, .height = 2));
    assert_withheld(kiln_sub_buffer(k, both[0], 0, 8));
    kiln_gl_acquire(k, both, 1);
    cl_mem part = kiln_sub_buffer(k, both[0], 0, 8);
    kiln_gl_release(k, both, 1);
    assert_fine(k);
    for (int round = 0; round < 2; round++) {
        assert_withheld(kiln_run(k, twice, kiln_1d(2), both[0]));
        assert_withheld(kiln_run(k, twice, kiln_1d(2), part));
        assert_withheld(kiln_run(k, paint, kiln_2d(2, 2), image, both[1]));
        assert_withheld(kiln_read(k, both[0], values, sizeof values));
        assert_withheld(kiln_migrate(k, both, 2, 0, NULL));
        assert_withheld(kiln_write(k, part, values, 8));
        assert_withheld(kiln_copy(k, plain, 0, both[0], 0, 4, NULL));
        assert_withheld(kiln_fill(k, both[0], 0, values, 4, NULL));
        assert_withheld(kiln_map(k, both[0], 0, 4, CL_MAP_READ, NULL));
        assert_withheld(kiln_image_read(k, both[1], values, sizeof values, NULL, NULL));
        assert_withheld(kiln_image_copy(k, image, both[1], NULL, NULL));
        assert_withheld(kiln_image_to_buffer(k, both[0], image, NULL, NULL));
        assert_withheld(kiln_image_map(k, both[1], CL_MAP_READ, NULL, NULL));
        kiln_gl_acquire(k, both, 2);
        kiln_run(k, twice, kiln_1d(2), both[0]);
        kiln_gl_release(k, both, 2);
        assert_fine(k);
    }
}

static void one_unfit_object_keeps_all_from_changing_hands(void **state)
{
    (void)state;
    cl_mem good = small_buffer(), other = small_buffer(), pair[] = {good, other};
    GLuint name = kiln_gl_describe(k, other)->name;
    kiln_gl_acquire(k, NULL, 1);
    assert_failed(k, CL_INVALID_VALUE, "NULL");
    kiln_gl_acquire(k, (cl_mem[]){good, kiln_zeros(k, KILN_INT, 1)}, 2);
    assert_failed(k, CL_INVALID_GL_OBJECT, "objects[1] is none of");
    kiln_gl_acquire(k, (cl_mem[]){good, good}, 2);
    assert_failed(k, CL_INVALID_OPERATION, "objects[1] is in the list twice");
    kiln_gl_acquire(k, &other, 1);
    kiln_gl_acquire(k, pair, 2);
    assert_failed(k, CL_INVALID_OPERATION, "objects[1] is acquired already");
    kiln_gl_release(k, (cl_mem[]){other, good}, 2);
    assert_failed(k, CL_INVALID_OPERATION, "objects[1] is not acquired");
    assert_true(kiln_gl_describe(k, other)->is_acquired);
    kiln_gl_release(k, &other, 1);
    glMapNamedBuffer(name, GL_READ_ONLY);
    kiln_gl_acquire(k, pair, 2);
    assert_failed(k, CL_INVALID_OPERATION, "objects[1] is mapped in OpenGL");
    glNamedBufferData(name, 8, NULL, GL_STATIC_DRAW);
    kiln_gl_acquire(k, pair, 2);
    assert_failed(k, CL_INVALID_GL_OBJECT, "changed its size");
    glDeleteBuffers(1, &name);
    kiln_gl_acquire(k, pair, 2);
    assert_failed(k, CL_INVALID_GL_OBJECT, "deleted objects[1]");
    assert_false(kiln_gl_describe(k, good)->is_acquired);
}

static int count_names(GLboolean (*exists)(GLuint))
{
    int count = 0;
    for (GLuint name = 1; name < 100; name++)
        count += exists(name);
    return count;
}

static void release_and_close_delete_only_what_kiln_made(void **state)
{
    (void)state;
    GLuint buffer = buffer_of(NULL, 4), texture = texture_of(GL_RGBA8, 2, 2, 1),
           renderbuffer = renderbuffer_of(GL_RGBA8, 2, 2);
    for (int closes = 0; closes < 2; closes++) {
        cl_mem objects[] = {small_buffer(), kiln_gl_wrap_buffer(k, buffer, KILN_INT, BOTH),
                            kiln_gl_wrap_texture(k, texture, 0, BOTH),
                            kiln_gl_wrap_renderbuffer(k, renderbuffer, BOTH)};
        kiln_gl_acquire(k, objects, 4);
        kiln_gl_release(k, objects, 4);
        assert_fine(k);
        assert_true(count_names(glIsBuffer) > 2 && count_names(glIsTexture) > 1);
        for (size_t i = 0; !closes && i < COUNT_OF(objects); i++)
            kiln_release(k, objects[i]);
        if (closes) {
            kiln_close(k);
            k = NULL;
        }
        assert_true(glIsBuffer(buffer) && glIsTexture(texture) && glIsRenderbuffer(renderbuffer));
        assert_int_equal(count_names(glIsBuffer), 1);
        assert_int_equal(count_names(glIsTexture), 1);
    }
}

static void release_in_another_context_spares_its_names(void **state)
{
    (void)state;
    cl_mem memory = small_buffer();
    context_use(context_create());
    GLuint name = buffer_of(NULL, 4);
    assert_int_equal(name, kiln_gl_describe(k, memory)->name);
    kiln_release(k, memory);
    assert_true(glIsBuffer(name));
}

static void options_of_a_later_release_are_read(void **state)
{
    (void)state;
    struct {
        kiln_options known;
        char later[256];
    } longer = {.known.struct_size = sizeof longer};
    kiln *other = kiln_gl_open(KILN_GL_OPTIONS(.options = &longer.known));
    assert_fine(other);
    kiln_close(other);
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        GL_TEST(opening_needs_a_context_and_sound_options),
        GL_TEST(calls_need_their_kiln_and_its_context),
        GL_TEST(unfit_buffers_are_refused),
        GL_TEST(unfit_images_are_refused),
        GL_TEST(commands_are_refused_before_an_acquire_and_after_a_release),
        GL_TEST(one_unfit_object_keeps_all_from_changing_hands),
        GL_TEST(release_and_close_delete_only_what_kiln_made),
        GL_TEST(release_in_another_context_spares_its_names),
        GL_TEST(options_of_a_later_release_are_read),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
