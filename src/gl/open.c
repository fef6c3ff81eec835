/* Opening a kiln for an OpenGL context, with sharing where a device says that it has it. */
#include "gl/gl.h"

#include "base/settings.h"

#include <stdio.h>
#include <string.h>

#define NO_CONTEXT CL_INVALID_GL_SHAREGROUP_REFERENCE_KHR

static const kiln_object_kind interop_kind = {sizeof interop_kind, sizeof(struct gl_interop), NULL};

const struct gl_interop *interop_of(kiln *k, const char *operation)
{
    if (report_status(k))
        return NULL;
    const struct gl_interop *interop = kiln_object_find(k, k, &interop_kind);
    if (!interop)
        kiln_fail(k, operation, CL_INVALID_CONTEXT, "the kiln was not opened with kiln_gl_open()");
    else if (context_current().handle != interop->context.handle)
        kiln_fail(k, operation, NO_CONTEXT,
                  "the kiln's OpenGL context is not current on this thread");
    return kiln_status(k) ? NULL : interop;
}

bool kiln_gl_is_sharing(const kiln *k)
{
    const struct gl_interop *interop = kiln_object_find(k, k, &interop_kind);
    return interop && interop->is_sharing;
}

struct gl_properties {
    cl_context_properties list[7];
};

static struct gl_properties properties_for(struct gl_context gl, cl_platform_id platform)
{
    return (struct gl_properties){{CL_GL_CONTEXT_KHR, (cl_context_properties)gl.handle,
                                   gl.is_egl ? CL_EGL_DISPLAY_KHR : CL_GLX_DISPLAY_KHR,
                                   (cl_context_properties)gl.display, CL_CONTEXT_PLATFORM,
                                   (cl_context_properties)platform, 0}};
}

/* Only a device that lists the extension is asked: PoCL ends the process in a sharing function, and
 * NVIDIA's driver crashes. */
static bool can_share(const kiln_device_info *device, struct gl_context gl)
{
    if (!kiln_device_matches(device, "ext=cl_khr_gl_sharing"))
        return false;
    void *address =
        clGetExtensionFunctionAddressForPlatform(device->platform, "clGetGLContextInfoKHR");
    clGetGLContextInfoKHR_fn ask;
    memcpy(&ask, &address, sizeof ask);
    cl_device_id driver = NULL;
    return ask &&
           !ask(properties_for(gl, device->platform).list, CL_CURRENT_DEVICE_FOR_GL_CONTEXT_KHR,
                sizeof driver, &driver, NULL) &&
           driver == device->id;
}

/* Whether the current OpenGL context runs on this device. The UUID tells two cards of one kind
 * apart. Without one, the name is compared. */
static bool is_renderer(const kiln_device_info *device)
{
    if (!*device->uuid || !epoxy_has_gl_extension("GL_EXT_memory_object"))
        return *device->name && strstr((const char *)glGetString(GL_RENDERER), device->name);
    GLubyte uuid[GL_UUID_SIZE_EXT] = {0};
    char selector[8 + 2 * sizeof uuid] = "uuid=";
    glGetUnsignedBytei_vEXT(GL_DEVICE_UUID_EXT, 0, uuid);
    for (size_t i = 0; i < sizeof uuid; i++)
        snprintf(selector + strlen(selector), 3, "%02x", uuid[i]);
    return kiln_device_matches(device, selector);
}

struct gl_device_choice {
    cl_device_id device; /* NULL leaves it to the options */
    cl_platform_id platform;
    bool shares;
};

static struct gl_device_choice choose(const kiln_options *options, struct gl_context gl,
                                      kiln_switch sharing)
{
    bool is_selected =
        options->device || options->score || options->devices || settings_variable("KILN_DEVICE");
    cl_device_id selected = is_selected ? kiln_device_select(options) : NULL;
    const kiln_device_info *const *devices = kiln_devices_find(NULL);
    struct gl_device_choice choice = {0};
    for (size_t i = 0; devices && devices[i] && !choice.shares; i++) {
        const kiln_device_info *device = devices[i];
        if (is_selected && device->id != selected)
            continue;
        bool shares = sharing != KILN_OFF && can_share(device, gl);
        if (shares || (!choice.device && !is_selected && is_renderer(device)))
            choice = (struct gl_device_choice){device->id, device->platform, shares};
    }
    kiln_devices_free(devices);
    return choice;
}

static cl_int check_request(const kiln_gl_options *own, const kiln_options *options,
                            struct gl_context gl, struct error *error)
{
    if ((unsigned)own->sharing > KILN_OFF)
        error_set(error, CL_INVALID_VALUE, "sharing must be KILN_ON, KILN_OFF or zero");
    if (options->context || options->queue)
        error_set(error, CL_INVALID_VALUE, "a context or queue cannot be adopted here");
    if (!gl.handle)
        return error_set(error, NO_CONTEXT, "no OpenGL context is current on this thread");
    if (!epoxy_is_desktop_gl() || epoxy_gl_version() < 32)
        error_set(error, NO_CONTEXT,
                  "the context is '%s', but desktop OpenGL 3.2 or later is needed",
                  glGetString(GL_VERSION));
    return error->code;
}

/* If the driver refuses a sharing context after all, objects are copied, unless the caller demanded
 * sharing. */
static kiln *open_on(kiln_options options, struct gl_device_choice *choice, struct gl_context gl,
                     kiln_switch sharing, struct error *error)
{
    cl_int status = CL_SUCCESS;
    if (choice->shares)
        options.context = clCreateContext(properties_for(gl, choice->platform).list, 1,
                                          &choice->device, NULL, NULL, &status);
    choice->shares = options.context != NULL;
    if (sharing == KILN_ON && !choice->shares) {
        error_set(error, CL_INVALID_OPERATION, "sharing was demanded, but %s%s",
                  status ? "the driver refuses a context for it with "
                         : "no device in question has cl_khr_gl_sharing for this OpenGL context",
                  status ? kiln_code_name(status) : "");
        return NULL;
    }
    if (choice->device && (choice->shares || !options.all_devices)) {
        options.devices = &choice->device;
        options.device_count = 1;
    }
    kiln *k = kiln_open(&options);
    if (options.context)
        clReleaseContext(options.context);
    return k;
}

kiln *kiln_gl_open(const kiln_gl_options *options)
{
    struct error error = {0};
    kiln_gl_options own;
    kiln_options inner;
    struct gl_context gl = context_current();
    struct gl_device_choice choice = {0};
    kiln *k = NULL;
    sized_read(&own, sizeof own, options, SIZE_THROUGH(kiln_gl_options, sharing), &error);
    settings_read_options(&inner, own.options, &error);
    inner.struct_size = sizeof inner;
    if (!check_request(&own, &inner, gl, &error)) {
        choice = choose(&inner, gl, own.sharing);
        k = open_on(inner, &choice, gl, own.sharing, &error);
    }
    struct gl_interop *interop = k ? kiln_object_attach(k, k, &interop_kind) : NULL;
    if (interop) {
        *interop = (struct gl_interop){
            gl, choice.shares, kiln_device_matches(kiln_device_describe(k), "ext=cl_khr_gl_event")};
        return k;
    }
    if (k)
        error_out_of_memory(&error);
    kiln_close(k);
    report_error(NULL, __func__, &error);
    return NULL;
}
