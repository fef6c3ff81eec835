/* The driver's own compiler and loader. */
#include "compile/native/compiler.h"

#include "cache/format/fields.h"
#include "compile/native/folder_alias.h"
#include "compile/native/tree_build.h"
#include "driver/cache_folder.h"
#include "driver/query.h"
#include "os/children.h"

#include <stdlib.h>

/* Replaces a program that failed to build, and its logs, if the driver's row can repair its binary.
 */
static bool mend(const struct backend *backend, const struct request *request, cl_program *program,
                 struct buffer logs[MOST_TARGETS])
{
    struct buffer mended[MOST_TARGETS] = {0}, binary = {0};
    struct bytes binaries[MOST_TARGETS] = {0};
    struct error ignored = {0};
    bool possible = backend_driver(backend)->repair_binary != NULL;
    for (size_t i = 0; i < backend->target_count && possible; i++) {
        buffer_truncate(&binary, 0);
        possible =
            !compiler_export(backend, *program, backend->targets[i]->device, &binary, &ignored) &&
            backend_driver(backend)->repair_binary(buffer_bytes(&binary), &mended[i], &logs[i]);
        binaries[i] = buffer_bytes(&mended[i]);
    }
    cl_program loaded = possible ? compiler_load(backend, request, binaries, &ignored) : NULL;
    if (loaded) {
        backend->cl->clReleaseProgram(*program);
        *program = loaded;
    }
    for (size_t i = 0; i < backend->target_count; i++)
        buffer_free(&mended[i]);
    buffer_free(&binary);
    error_clear(&ignored);
    return loaded != NULL;
}

static void explain(const struct request *request, cl_int status, struct error *error)
{
    static const char *const verbs[] = {
        [STEP_BUILD] = "build", [STEP_COMPILE] = "compile", [STEP_LINK] = "link"};
    if (status == CL_INVALID_BUILD_OPTIONS || status == CL_INVALID_COMPILER_OPTIONS ||
        status == CL_INVALID_LINKER_OPTIONS)
        error_set(error, status, "the driver refuses the options '%.*s' for %.*s",
                  BYTES_FORMAT(request->options), BYTES_FORMAT(request->name));
    else if (status)
        error_set(error, status, "%.*s does not %s", BYTES_FORMAT(request->name),
                  verbs[request->step]);
}

static cl_int run_directly(const struct backend *backend, const struct request *request,
                           struct given_handles given, struct folder_aliases *aliases,
                           cl_program *program, struct buffer logs[MOST_TARGETS],
                           struct error *error)
{
    struct buffer options = {0};
    folder_aliases_add_options(aliases, request->folders, &options, error);
    buffer_add(&options, request->options);
    const char *text = options.size ? options.data : NULL;
    cl_int status = options.failed ? error_out_of_memory(error) : error->code;
    if (given.has_empty_options && !given.marked_options)
        text = "";
    if (!status)
        status = call_step(backend, request, given, text, program, error);
    call_read_logs(backend, *program, logs);
    buffer_free(&options);
    return status;
}

cl_int compiler_run(const struct backend *backend, const struct request *request,
                    const struct given_handles *given, cl_program *program, struct buffer *logs,
                    struct error *error)
{
    struct given_handles handles = given ? *given : (struct given_handles){0};
    struct folder_aliases aliases = {0};
    struct buffer own_logs[MOST_TARGETS] = {0};
    struct request marked = *request;
    if (handles.marked_options)
        marked.options = bytes_of(handles.marked_options);
    *program = NULL;
    /* A call that an application made itself goes to the driver in any case. */
    if (!handles.call && cache_folder_check(backend_driver(backend), error))
        return error->code;
    struct buffer text = {0};
    if (request->definitions_size) {
        request_write_source(request, &text);
        marked.source = buffer_bytes(&text);
    }
    if (text.failed) {
        buffer_free(&text);
        return error_out_of_memory(error);
    }
    children_keep_statuses(); /* PoCL runs programs to read SPIR-V */
    cl_int status =
        request->has_tree
            ? tree_build(backend, &marked, &aliases, program, own_logs, error)
            : run_directly(backend, &marked, handles, &aliases, program, own_logs, error);
    children_restore();
    buffer_free(&text);
    if (status != CL_BUILD_PROGRAM_FAILURE || given_is_foreign(given) ||
        !mend(backend, request, program, own_logs))
        explain(request, status, error);

    for (size_t i = 0; i < backend->target_count; i++) {
        size_t begun = fields_begin(logs, (uint32_t)i);
        folder_aliases_restore(&aliases, buffer_bytes(&own_logs[i]), logs);
        fields_end(logs, begun);
        buffer_free(&own_logs[i]);
    }
    folder_aliases_close(&aliases);
    return error->code;
}

cl_program compiler_load(const struct backend *backend, const struct request *request,
                         const struct bytes *binaries, struct error *error)
{
    cl_program program = call_create_from_binaries(backend, binaries, error);
    if (!program || !request_is_executable(request))
        return program;
    /* Drivers keep some options, such as flushing denormals, with the program and not the code. */
    char *options = bytes_copy(request->options);
    cl_device_id devices[MOST_TARGETS];
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (options)
        status = backend->cl->clBuildProgram(program, backend_devices(backend, devices), devices,
                                             *options ? options : NULL, NULL, NULL);
    free(options);
    if (error_check(error, status, "clBuildProgram") == CL_SUCCESS)
        return program;
    backend->cl->clReleaseProgram(program);
    return NULL;
}

/* Which device one of a program's `count` binaries is for, or NULL if that is not known. `listed`
 * is the answer to CL_PROGRAM_DEVICES. */
static cl_device_id device_of_binary(const struct backend *backend, const struct buffer *listed,
                                     size_t count, size_t index)
{
    const cl_device_id *devices = (const void *)listed->data;
    size_t device_count = listed->size / sizeof(cl_device_id);
    /* PoCL 3.1 lists all of a program's devices, but has binaries only for those it built for. */
    if (count < device_count)
        return count == backend->target_count ? backend->targets[index]->device : NULL;
    return index < device_count ? devices[index] : NULL;
}

static cl_int export_binary(const struct backend *backend, cl_program program, cl_device_id device,
                            struct buffer *binary, struct error *error)
{
    const cl_icd_dispatch *cl = backend->cl;
    struct buffer devices = {0}, answer = {0}, others = {0};
    cl_int status = query_program_array(cl, program, CL_PROGRAM_DEVICES, &devices);
    if (!status)
        status = query_program_array(cl, program, CL_PROGRAM_BINARY_SIZES, &answer);
    const size_t *sizes = (const void *)answer.data;
    size_t count = answer.size / sizeof *sizes, largest = 0;
    for (size_t i = 0; i < count; i++)
        if (sizes[i] > largest)
            largest = sizes[i];

    /* The specification lets a NULL skip a device, but PoCL 3.1 writes through it. */
    void *ignored = buffer_extend(&others, count > 1 ? largest : 0);
    void **outputs = calloc(count + 1, sizeof *outputs);
    for (size_t i = 0; outputs && i < count; i++) {
        bool wanted = device_of_binary(backend, &devices, count, i) == device;
        outputs[i] = wanted ? buffer_extend(binary, sizes[i]) : ignored;
    }
    if (!outputs || !ignored || binary->failed)
        error_out_of_memory(error);
    else if (!status && binary->size == 0)
        error_set(error, CL_INVALID_PROGRAM_EXECUTABLE, "the driver has no binary for the device");
    else if (!status)
        status = cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *outputs,
                                      outputs, NULL);
    error_check(error, status, "clGetProgramInfo");
    free(outputs);
    buffer_free(&devices);
    buffer_free(&answer);
    buffer_free(&others);
    return error->code;
}

/* A driver may give the binary that a program was loaded from, without what it has compiled since.
 */
static void add_launch_code(const struct launch_code *code, struct buffer *binary)
{
    struct buffer folder = {0};
    size_t count;
    if (code && code->locate(buffer_bytes(binary), &folder, &count))
        code->add(binary, buffer_text(&folder));
    buffer_free(&folder);
}

/* PoCL runs a linker as a child process here, and needs its exit status. */
cl_int compiler_export(const struct backend *backend, cl_program program, cl_device_id device,
                       struct buffer *binary, struct error *error)
{
    children_keep_statuses();
    cl_int status = export_binary(backend, program, device, binary, error);
    children_restore();
    if (!status)
        add_launch_code(backend_driver(backend)->launch_code, binary);
    return binary->failed ? error_out_of_memory(error) : status;
}
