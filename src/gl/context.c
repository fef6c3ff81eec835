/* Finding the thread's current OpenGL context. */
#include "gl/gl.h"

#include "os/library.h"

#include <string.h>

/* Calls a function of a library, if the program has loaded that. libepoxy is no use here: it would
 * load the library itself, and abort if there is none. */
static void *call_if_loaded(const char *library, const char *name)
{
    void *symbol = os_loaded_symbol(library, name);
    void *(*function)(void);
    memcpy(&function, &symbol, sizeof function);
    return function ? function() : NULL;
}

struct gl_context context_current(void)
{
    static const struct {
        const char *library, *context, *display;
        bool is_egl;
    } systems[] = {{"libEGL.so.1", "eglGetCurrentContext", "eglGetCurrentDisplay", true},
                   {"libGLX.so.0", "glXGetCurrentContext", "glXGetCurrentDisplay", false},
                   {"libGL.so.1", "glXGetCurrentContext", "glXGetCurrentDisplay", false}};
    for (size_t i = 0; i < COUNT_OF(systems); i++) {
        void *handle = call_if_loaded(systems[i].library, systems[i].context);
        if (handle)
            return (struct gl_context){
                handle, call_if_loaded(systems[i].library, systems[i].display), systems[i].is_egl};
    }
    return (struct gl_context){0};
}
