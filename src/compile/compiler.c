/* The driver's own compiler and loader. */
#include "compile/compiler.h"

#include "cache/fields.h"
#include "cache/option_list.h"
#include "compile/folder_alias.h"
#include "compile/query.h"

#include <stdlib.h>
#include <unistd.h>

static cl_program create_from_text(const struct site *site, struct bytes text, struct error *error)
{
    /* A length of zero would mean a string, and some drivers refuse an empty one. */
    if (text.size == 0)
        text = bytes_of("\n");
    cl_int status = CL_SUCCESS;
    cl_program program =
        site->cl->clCreateProgramWithSource(site->context, 1, &text.data, &text.size, &status);
    error_check(error, status, "clCreateProgramWithSource");
    return program;
}

static cl_program create_from_il(const struct site *site, const struct request *request,
                                 struct error *error)
{
    cl_int status = CL_SUCCESS;
    cl_program program = site->cl->clCreateProgramWithIL(site->context, request->source.data,
                                                         request->source.size, &status);
    error_check(error, status, "clCreateProgramWithIL");
    struct bytes rest = request->parts, value;
    for (uint32_t id; !status && request_next_constant(&rest, &id, &value);) {
        status = site->cl->clSetProgramSpecializationConstant(program, id, value.size, value.data);
        if (status == CL_INVALID_SPEC_ID)
            error_set(error, status, "the module has no specialization constant %u", id);
        else if (status)
            error_set(error, status, "specialization constant %u cannot be set to %zu bytes", id,
                      value.size);
    }
    return program;
}

static cl_program create_from_binaries(const struct site *site, const struct bytes *binaries,
                                       struct error *error)
{
    cl_device_id devices[MOST_TARGETS];
    size_t sizes[MOST_TARGETS];
    const unsigned char *starts[MOST_TARGETS];
    for (size_t i = 0; i < site->target_count; i++) {
        sizes[i] = binaries[i].size;
        starts[i] = (const unsigned char *)binaries[i].data;
    }
    cl_int status = CL_SUCCESS;
    cl_program program = site->cl->clCreateProgramWithBinary(
        site->context, site_devices(site, devices), devices, sizes, starts, NULL, &status);
    error_check(error, status, "clCreateProgramWithBinary");
    return program;
}

static void keep_program(const struct site *site, struct buffer *programs, cl_program program,
                         struct error *error)
{
    if (program)
        buffer_append(programs, &program, sizeof program);
    if (program && programs->failed) {
        site->cl->clReleaseProgram(program);
        error_out_of_memory(error);
    }
}

static void release_programs(const struct site *site, struct buffer *programs)
{
    for (size_t i = 0; i < BUFFER_COUNT(programs, cl_program); i++)
        site->cl->clReleaseProgram(BUFFER_ITEMS(programs, cl_program)[i]);
    buffer_free(programs);
}

static cl_int compile_with_headers(const struct site *site, const struct request *request,
                                   cl_program program, const char *options, struct error *error)
{
    struct buffer headers = {0}, names = {0};
    struct bytes rest = request->parts, name, text;
    while (!error->code && request_next_header(&rest, &name, &text)) {
        keep_program(site, &headers, create_from_text(site, text, error), error);
        char **room = buffer_extend(&names, sizeof *room);
        if (!room || !(*room = bytes_copy(name)))
            error_out_of_memory(error);
    }
    cl_device_id devices[MOST_TARGETS];
    cl_int status = error->code;
    if (!status)
        status = site->cl->clCompileProgram(program, site_devices(site, devices), devices, options,
                                            (cl_uint)BUFFER_COUNT(&headers, cl_program),
                                            BUFFER_ITEMS(&headers, cl_program),
                                            BUFFER_ITEMS(&names, const char *), NULL, NULL);
    for (size_t i = 0; i < BUFFER_COUNT(&names, char *); i++)
        free(BUFFER_ITEMS(&names, char *)[i]);
    buffer_free(&names);
    release_programs(site, &headers);
    return status;
}

static cl_int link_inputs(const struct site *site, const struct request *request,
                          struct given_handles given, const char *options, cl_program *program,
                          struct error *error)
{
    /* Only the finisher has no handles, and it builds for one device. */
    struct buffer loaded = {0};
    if (!given.inputs) {
        struct bytes rest = request->parts, binary;
        while (site->target_count == 1 && !error->code &&
               request_next_input(&rest, &site->targets[0]->identity_digest, &binary))
            keep_program(site, &loaded, create_from_binaries(site, &binary, error), error);
        given.inputs = BUFFER_ITEMS(&loaded, cl_program);
        given.input_count = BUFFER_COUNT(&loaded, cl_program);
    }
    cl_device_id devices[MOST_TARGETS];
    cl_int status = error->code;
    if (!status)
        *program =
            site->cl->clLinkProgram(site->context, site_devices(site, devices), devices, options,
                                    (cl_uint)given.input_count, given.inputs, NULL, NULL, &status);
    release_programs(site, &loaded);
    return status;
}

static cl_int run_step(const struct site *site, const struct request *request,
                       struct given_handles given, const char *options, cl_program *program,
                       struct error *error)
{
    if (given.call)
        return given.call(given.call_data, site, program);
    if (request->step == STEP_LINK)
        return link_inputs(site, request, given, options, program, error);
    if (given.program)
        site->cl->clRetainProgram(*program = given.program);
    else if (request->is_il)
        *program = create_from_il(site, request, error);
    else
        *program = create_from_text(site, request->source, error);
    if (error->code)
        return error->code;
    if (request->step == STEP_COMPILE)
        return compile_with_headers(site, request, *program, options, error);
    cl_device_id devices[MOST_TARGETS];
    return site->cl->clBuildProgram(*program, site_devices(site, devices), devices, options, NULL,
                                    NULL);
}

/* Lists, as headers that lead into the tree, its names that the working folder has too. */
static void list_namesakes(const struct request *request, const char *tree, struct buffer *parts)
{
    struct buffer folders = {0};
    request_tree_folders(request, &folders);
    for (struct bytes rest = buffer_bytes(&folders), folder; bytes_split(&rest, '\0', &folder);) {
        for (struct bytes headers = request->parts, name, text;
             request_next_header(&headers, &name, &text);) {
            if (!bytes_start_with(name, folder.data))
                continue;
            struct buffer spelling = {0}, line = {0};
            buffer_add(&spelling, bytes_after(name, folder.size));
            buffer_format(&line, "#include \"%s%.*s\"\n", tree, BYTES_FORMAT(name));
            bool is_listed = false;
            for (struct bytes listed = buffer_bytes(parts), other;
                 !is_listed && request_next_header(&listed, &other, &text);)
                is_listed = bytes_equal(other, buffer_bytes(&spelling));
            if (!is_listed && access(buffer_text(&spelling), F_OK) == 0)
                request_add_header(parts, buffer_bytes(&spelling), buffer_bytes(&line));
            parts->failed |= spelling.failed || line.failed;
            buffer_free(&spelling);
            buffer_free(&line);
        }
    }
    parts->failed |= folders.failed;
    buffer_free(&folders);
}

/* Ends a build that began as a compile. The object's logs have been read already. */
static cl_int link_object(const struct site *site, const struct request *request,
                          cl_program *program, struct error *error)
{
    struct buffer options = {0};
    struct bytes rest = request->options;
    /* The one option that PoCL keeps with the program and not in the code. */
    for (struct build_option option; option_next(&rest, &option);)
        if (bytes_are(option.text, "-cl-denorms-are-zero"))
            buffer_format(&options, "%.*s ", BYTES_FORMAT(option.text));
    cl_program object = *program;
    cl_int status =
        link_inputs(site, request, (struct given_handles){.inputs = &object, .input_count = 1},
                    buffer_text(&options), program, error);
    site->cl->clReleaseProgram(object);
    buffer_free(&options);
    return status;
}

static void read_logs(const struct site *site, cl_program program, struct buffer logs[MOST_TARGETS])
{
    for (size_t i = 0; program && i < site->target_count; i++)
        query_build_log(site->cl, program, site->targets[i]->device, &logs[i]);
}

/* Drops the lines that tell how the driver's own text included the tree's source. */
static void hide_wrapper(const struct driver *driver, struct buffer *log)
{
    static const char start[] = "In file included from ";
    struct buffer kept = {0};
    for (struct bytes rest = buffer_bytes(log), line; bytes_split(&rest, '\n', &line);)
        if (!bytes_start_with(line, start) || bytes_contain(line, TREE_SOURCE_NAME) ||
            !driver_names_source(driver, bytes_after(line, sizeof start - 1)))
            buffer_format(&kept, "%.*s\n", BYTES_FORMAT(line));
    buffer_free(log);
    *log = kept;
}

/* The driver gets one line, which includes the source from the tree. So each file finds its
 * neighbours first, and the build is an ordinary one. Only a compile's headers come before the
 * working folder of some drivers, so there a namesake makes it a compile and a link. */
static cl_int run_in_tree(const struct site *site, const struct request *request, const char *tree,
                          const char *options, cl_program *program,
                          struct buffer logs[MOST_TARGETS], struct error *error)
{
    struct buffer line = {0}, namesakes = {0};
    /* The digests are for drivers whose own cache goes by this text alone. */
    struct digest source = digest_of(request->source), parts = digest_of(request->parts);
    buffer_format(&line, "#include \"%s" TREE_SOURCE_NAME "\"\n#define KILN_TREE_%s%s\n", tree,
                  digest_name(&source).text, digest_name(&parts).text);
    if (site_driver(site)->prefers_working_folder)
        list_namesakes(request, tree, &namesakes);
    struct request wrapper = {.step = namesakes.size ? STEP_COMPILE : request->step,
                              .source = buffer_bytes(&line),
                              .parts = buffer_bytes(&namesakes)};
    cl_int status =
        line.failed || namesakes.failed
            ? error_out_of_memory(error)
            : run_step(site, &wrapper, (struct given_handles){0}, options, program, error);
    read_logs(site, *program, logs);
    if (wrapper.step != request->step) {
        if (!status && (status = link_object(site, request, program, error)))
            read_logs(site, *program, logs);
        if (status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE)
            status = CL_BUILD_PROGRAM_FAILURE;
    }
    for (size_t i = 0; i < site->target_count; i++)
        hide_wrapper(site_driver(site), &logs[i]);
    buffer_free(&line);
    buffer_free(&namesakes);
    return status;
}

/* Replaces a program that failed to build, and its logs, if the driver's file knows how. */
static bool mend(const struct site *site, const struct request *request, cl_program *program,
                 struct buffer logs[MOST_TARGETS])
{
    struct buffer mended[MOST_TARGETS] = {0}, binary = {0};
    struct bytes binaries[MOST_TARGETS] = {0};
    struct error ignored = {0};
    bool possible = site_driver(site)->mend_binary != NULL;
    for (size_t i = 0; i < site->target_count && possible; i++) {
        buffer_truncate(&binary, 0);
        possible = !compiler_export(site, *program, site->targets[i]->device, &binary, &ignored) &&
                   site_driver(site)->mend_binary(buffer_bytes(&binary), &mended[i], &logs[i]);
        binaries[i] = buffer_bytes(&mended[i]);
    }
    cl_program loaded = possible ? compiler_load(site, request, binaries, &ignored) : NULL;
    if (loaded) {
        site->cl->clReleaseProgram(*program);
        *program = loaded;
    }
    for (size_t i = 0; i < site->target_count; i++)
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

cl_int compiler_run(const struct site *site, const struct request *request,
                    const struct given_handles *given, cl_program *program, struct buffer *logs,
                    struct error *error)
{
    struct given_handles handles = given ? *given : (struct given_handles){0};
    struct folder_aliases aliases = {0};
    struct buffer options = {0}, own_logs[MOST_TARGETS] = {0};
    *program = NULL;
    if (request->has_tree)
        folder_aliases_open_tree(&aliases, request, &options, error);
    folder_aliases_open(&aliases, request->folders, &options, error);
    /* Some drivers search the working folder only as the folder of the text that they are given. */
    if (request->has_tree)
        buffer_add_text(&options, "-I. ");
    buffer_add(&options, request->options);
    if (options.failed)
        error_out_of_memory(error);

    cl_int status = error->code;
    const char *text = options.size ? options.data : NULL;
    if (!status && request->has_tree) {
        status = run_in_tree(site, request, aliases.tree, text, program, own_logs, error);
    } else if (!status) {
        status =
            run_step(site, request, handles, handles.has_empty_options ? "" : text, program, error);
        read_logs(site, *program, own_logs);
    }
    if (status != CL_BUILD_PROGRAM_FAILURE || given_is_foreign(given) ||
        !mend(site, request, program, own_logs))
        explain(request, status, error);

    for (size_t i = 0; i < site->target_count; i++) {
        size_t begun = fields_begin(logs, (uint32_t)i);
        folder_aliases_restore(&aliases, buffer_bytes(&own_logs[i]), logs);
        fields_end(logs, begun);
        buffer_free(&own_logs[i]);
    }
    buffer_free(&options);
    folder_aliases_close(&aliases);
    return error->code;
}

cl_program compiler_load(const struct site *site, const struct request *request,
                         const struct bytes *binaries, struct error *error)
{
    cl_program program = create_from_binaries(site, binaries, error);
    if (!program || !request_is_executable(request))
        return program;
    /* Drivers keep some options, such as flushing denormals, with the program and not the code. */
    char *options = bytes_copy(request->options);
    cl_device_id devices[MOST_TARGETS];
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    if (options)
        status = site->cl->clBuildProgram(program, site_devices(site, devices), devices,
                                          *options ? options : NULL, NULL, NULL);
    free(options);
    if (error_check(error, status, "clBuildProgram") == CL_SUCCESS)
        return program;
    site->cl->clReleaseProgram(program);
    return NULL;
}

cl_int compiler_export(const struct site *site, cl_program program, cl_device_id device,
                       struct buffer *binary, struct error *error)
{
    const cl_icd_dispatch *cl = site->cl;
    struct buffer devices = {0}, sizes = {0}, others = {0};
    cl_int status = query_program_array(cl, program, CL_PROGRAM_DEVICES, &devices);
    if (!status)
        status = query_program_array(cl, program, CL_PROGRAM_BINARY_SIZES, &sizes);
    size_t count = BUFFER_COUNT(&sizes, size_t), largest = 0, start = binary->size;
    /* PoCL 3.1 lists all of a program's devices, but gives sizes only for those that it built for.
     */
    if (count < BUFFER_COUNT(&devices, cl_device_id)) {
        buffer_truncate(&devices, 0);
        for (size_t i = 0; i < count && count == site->target_count; i++)
            buffer_append(&devices, &site->targets[i]->device, sizeof(cl_device_id));
    }
    for (size_t i = 0; i < count; i++)
        if (BUFFER_ITEMS(&sizes, size_t)[i] > largest)
            largest = BUFFER_ITEMS(&sizes, size_t)[i];

    /* The specification lets a NULL skip a device, but PoCL 3.1 writes through it. */
    void *ignored = buffer_extend(&others, count > 1 ? largest : 0);
    void **places = calloc(count + 1, sizeof *places);
    for (size_t i = 0; places && i < count; i++) {
        bool wanted = i < BUFFER_COUNT(&devices, cl_device_id) &&
                      BUFFER_ITEMS(&devices, cl_device_id)[i] == device;
        places[i] = wanted ? buffer_extend(binary, BUFFER_ITEMS(&sizes, size_t)[i]) : ignored;
    }
    if (!places || !ignored || binary->failed)
        error_out_of_memory(error);
    else if (!status && binary->size == start)
        error_set(error, CL_INVALID_PROGRAM_EXECUTABLE, "the driver has no binary for the device");
    else if (!status)
        status = cl->clGetProgramInfo(program, CL_PROGRAM_BINARIES, count * sizeof *places, places,
                                      NULL);
    error_check(error, status, "clGetProgramInfo");
    free(places);
    buffer_free(&devices);
    buffer_free(&sizes);
    buffer_free(&others);
    return error->code;
}
