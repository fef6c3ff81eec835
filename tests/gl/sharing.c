/* The calls of the sharing path and their order, as the test driver sees them. */
#include "gl/fixture.h"

#include <stdio.h>
#include <stdlib.h>

#define SHARING "cl_khr_gl_sharing"

static void note_finish(void)
{
    FILE *file = fopen("calls", "a");
    assert_non_null(file);
    fputs("glFinish\n", file);
    fclose(file);
}

/* Those since the last time. */
static const char *calls(void)
{
    const char *text = read_bytes("calls", NULL);
    write_text("calls", "");
    return text;
}

static void reopen(const char *driver, kiln_switch sharing)
{
    kiln_close(k);
    setenv("OCL_TEST_SHARING", driver, 1);
    write_text("calls", "");
    k = kiln_gl_open(KILN_GL_OPTIONS(.options = KILN_OPTIONS(.profile = true), .sharing = sharing));
}

static void context_names_the_egl_context_and_display(void **state)
{
    (void)state;
    reopen(SHARING, KILN_SWITCH_DEFAULT);
    assert_true(kiln_gl_is_sharing(k));
    const char *properties =
        text_of("%x=%zx %x=%zx", CL_GL_CONTEXT_KHR, (size_t)eglGetCurrentContext(),
                CL_EGL_DISPLAY_KHR, (size_t)eglGetCurrentDisplay());
    assert_string_equal(calls(), text_of("ask %s\ncontext %s\n", properties, properties));
}

static void objects_come_from_the_driver_and_are_never_copied(void **state)
{
    (void)state;
    reopen(SHARING, KILN_ON);
    GLuint texture = texture_of(GL_RGBA8, 8, 8, 2), renderbuffer = renderbuffer_of(GL_RGBA8, 4, 4);
    calls();
    cl_mem objects[] = {small_buffer(), kiln_gl_wrap_texture(k, texture, 1, CL_MEM_READ_ONLY),
                        kiln_gl_wrap_renderbuffer(k, renderbuffer, CL_MEM_WRITE_ONLY)};
    assert_fine(k);
    GLuint buffer = kiln_gl_describe(k, objects[0])->name;
    assert_string_equal(calls(), text_of("glFinish\nbuffer %u flags %d\n"
                                         "glFinish\ntexture %u flags %d target %x level 1\n"
                                         "glFinish\nrenderbuffer %u flags %d\n",
                                         buffer, CL_MEM_READ_WRITE, texture, CL_MEM_READ_ONLY,
                                         GL_TEXTURE_2D, renderbuffer, CL_MEM_WRITE_ONLY));
    assert_int_equal(kiln_buffer_type(k, objects[0]), KILN_INT);
    kiln_gl_acquire(k, objects, 3);
    assert_int_equal(kiln_fill(k, objects[0], 0, &(int){7}, 16, NULL), CL_SUCCESS);
    kiln_gl_release(k, objects, 3);
    assert_contains(calls(), "release 3\n");
    assert_int_equal(copies_in() + copies_out(), 0);
    check_buffer(buffer, (int[4]){0}, 16);
    kiln_fill(k, objects[0], 0, &(int){7}, 16, NULL);
    assert_failed(k, CL_INVALID_OPERATION, "until it is acquired");
    kiln_release(k, objects[0]);
    assert_false(glIsBuffer(buffer));
}

static void check_handover(const char *acquiring, const char *releasing)
{
    cl_mem memory = small_buffer();
    calls();
    kiln_gl_acquire(k, &memory, 1);
    assert_string_equal(calls(), acquiring);
    kiln_gl_acquire(k, &memory, 1);
    assert_failed(k, CL_INVALID_OPERATION, "acquired already");
    kiln_gl_release(k, &memory, 1);
    assert_string_equal(calls(), releasing);
}

static void each_side_is_finished_unless_the_driver_has_gl_events(void **state)
{
    (void)state;
    reopen(SHARING, KILN_ON);
    check_handover("glFinish\nacquire 1\n", "release 1\nclFinish\n");
    reopen(SHARING " cl_khr_gl_event", KILN_ON);
    check_handover("acquire 1\n", "release 1\nclFlush\n");
}

static void out_of_order_queue_gets_barriers(void **state)
{
    (void)state;
    reopen(SHARING, KILN_ON);
    kiln_queue_activate(k, kiln_queue_create(k, KILN_QUEUE_OPTIONS(.out_of_order = true)));
    check_handover("barrier\nglFinish\nacquire 1\nbarrier\n",
                   "barrier\nrelease 1\nclFinish\nbarrier\n");
}

static void check_copies(void)
{
    cl_mem memory = small_buffer();
    assert_false(kiln_gl_is_sharing(k));
    kiln_gl_acquire(k, &memory, 1);
    kiln_gl_release(k, &memory, 1);
    assert_int_equal(copies_in() + copies_out(), 2);
    const char *made = calls();
    assert_lacks(made, "buffer");
    assert_lacks(made, "acquire");
    assert_lacks(made, "release");
}

static void sharing_is_not_tried_unless_listed_and_allowed(void **state)
{
    (void)state;
    reopen("cl_khr_gl_event " SHARING "_not", KILN_SWITCH_DEFAULT);
    assert_string_equal(calls(), "");
    check_copies();
    reopen(SHARING, KILN_OFF);
    assert_string_equal(calls(), "");
    check_copies();
    reopen("", KILN_ON);
    assert_null(k);
    assert_failed(NULL, CL_INVALID_OPERATION, "sharing was demanded, but no device");
    assert_string_equal(calls(), "");
}

static void driver_that_declines_means_copying_unless_sharing_is_demanded(void **state)
{
    (void)state;
    static const char *const drivers[][2] = {{SHARING " elsewhere", "no device in question"},
                                             {SHARING " no-context", "refuses a context"}};
    for (size_t i = 0; i < COUNT_OF(drivers); i++) {
        reopen(drivers[i][0], KILN_SWITCH_DEFAULT);
        check_copies();
        reopen(drivers[i][0], KILN_ON);
        assert_null(k);
        assert_failed(NULL, CL_INVALID_OPERATION, drivers[i][1]);
    }
}

static void refused_object_is_reported_and_not_left_behind(void **state)
{
    (void)state;
    reopen(SHARING " no-object", KILN_ON);
    assert_null(small_buffer());
    assert_failed(k, CL_INVALID_GL_OBJECT, "will not share it");
    assert_contains(calls(), "buffer 1 ");
    assert_false(glIsBuffer(1));
    assert_null(kiln_gl_wrap_texture(k, texture_of(GL_RGBA8, 4, 4, 1), 0, CL_MEM_READ_ONLY));
    assert_failed(k, CL_INVALID_GL_OBJECT, "must be complete");
}

int main(void)
{
    setenv("OPENCL_LAYERS", SHARING_LAYER, 1);
    epoxy_glFinish = note_finish; /* which libkiln-gl calls through */
    const struct CMUnitTest tests[] = {
        GL_TEST(context_names_the_egl_context_and_display),
        GL_TEST(objects_come_from_the_driver_and_are_never_copied),
        GL_TEST(each_side_is_finished_unless_the_driver_has_gl_events),
        GL_TEST(out_of_order_queue_gets_barriers),
        GL_TEST(sharing_is_not_tried_unless_listed_and_allowed),
        GL_TEST(driver_that_declines_means_copying_unless_sharing_is_demanded),
        GL_TEST(refused_object_is_reported_and_not_left_behind),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
