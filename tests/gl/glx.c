/* Both paths with a GLX context, on an X server of the test's own. */
#include "gl/fixture.h"

#include <epoxy/glx.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

static struct process server;

/* It is never closed: the leaks of a driver that is unloaded cannot be told from ours. */
static Display *display;

/* The server picks a free display, and ends by itself when this process does. */
static void start_server(void)
{
    int ends[2];
    char number[16] = "";
    assert_int_equal(pipe(ends), 0);
    server = START("Xvfb", "-displayfd", text_of("%d", ends[1]), "-nolisten", "tcp", "-terminate",
                   "-screen", "0", "64x64x24");
    close(ends[1]);
    FILE *answer = fdopen(ends[0], "r");
    assert_non_null(answer);
    bool is_ready = fgets(number, sizeof number, answer) != NULL;
    fclose(answer);
    if (!is_ready) {
        struct process ended = process_finish(server);
        server.id = 0;
        if (ended.status == 127)
            skip_because("Xvfb is not installed");
        fail_msg("Xvfb did not start: %s", ended.err);
    }
    display = XOpenDisplay(text_of("unix:%.*s", (int)strcspn(number, "\n"), number));
    assert_non_null(display);
}

static int stop_server(void **state)
{
    kiln_close(k);
    if (server.id) {
        kill(server.id, SIGTERM);
        process_finish(server);
    }
    return scratch_leave(state);
}

static void use_new_context(void)
{
    int count = 0;
    GLXFBConfig *configurations =
        glXChooseFBConfig(display, 0, (int[]){GLX_DRAWABLE_TYPE, GLX_PBUFFER_BIT, None}, &count);
    assert_true(count > 0);
    GLXPbuffer surface = glXCreatePbuffer(
        display, *configurations, (int[]){GLX_PBUFFER_WIDTH, 1, GLX_PBUFFER_HEIGHT, 1, None});
    GLXContext context = glXCreateNewContext(display, *configurations, GLX_RGBA_TYPE, NULL, True);
    XFree(configurations);
    assert_true(glXMakeContextCurrent(display, surface, surface, context));
}

static void glx_context_is_copied_to_or_named_for_sharing(void **state)
{
    (void)state;
    start_server();
    use_new_context();
    k = kiln_gl_open(NULL);
    assert_non_null(k);
    assert_false(kiln_gl_is_sharing(k));
    check_frame_through_kernel();
    assert_int_equal(glGetError(), GL_NO_ERROR);
    kiln_close(k);

    setenv("OCL_TEST_SHARING", "cl_khr_gl_sharing", 1);
    k = kiln_gl_open(NULL);
    assert_true(kiln_gl_is_sharing(k));
    assert_contains(read_bytes("calls", NULL),
                    text_of("context %x=%zx %x=%zx\n", CL_GL_CONTEXT_KHR,
                            (size_t)glXGetCurrentContext(), CL_GLX_DISPLAY_KHR, (size_t)display));
    assert_true(glXMakeContextCurrent(display, None, None, NULL));
    assert_null(kiln_gl_buffer_create(k, KILN_GL_BUFFER_OPTIONS(.count = 1)));
    assert_failed(k, CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR, "is not current");
}

int main(void)
{
    setenv("OPENCL_LAYERS", SHARING_LAYER, 1);
    const struct CMUnitTest tests[] = {
        cmocka_unit_test_setup_teardown(glx_context_is_copied_to_or_named_for_sharing, gl_enter,
                                        stop_server),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
