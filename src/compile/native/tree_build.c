/* Building or compiling a request whose headers are a tree. */
#include "compile/native/tree_build.h"

#include "cache/scan/option_list.h"
#include "compile/key/tree.h"
#include "compile/native/driver_cache.h"
#include "compile/native/tree_files.h"

#include <stdio.h>
#include <unistd.h>

/* Finds the tree's headers that a file of the same name in the working folder would shadow. For
 * each, appends a one-line header that includes the tree's. */
static void list_shadowed_headers(const struct request *request, const char *tree,
                                  struct buffer *parts)
{
    struct buffer folders = {0};
    tree_list_folders(request, &folders);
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
static cl_int link_object(const struct backend *backend, const struct request *request,
                          cl_program *program, struct error *error)
{
    struct buffer options = {0};
    struct bytes rest = request->options;
    /* A link may be given this option too, and drivers keep it with the program, not the code. */
    for (struct build_option option; option_next(&rest, &option);)
        if (bytes_are(option.text, "-cl-denorms-are-zero") ||
            (backend_driver(backend)->links_take_definitions &&
             (bytes_start_with(option.text, DRIVER_CACHE_MARK) ||
              bytes_are(option.text, "-cl-kernel-arg-info"))))
            buffer_format(&options, "%.*s ", BYTES_FORMAT(option.text));
    cl_program object = *program;
    *program = NULL;
    cl_int status = call_step(backend, &(struct request){.step = STEP_LINK},
                              (struct given_handles){.inputs = &object, .input_count = 1},
                              buffer_text(&options), program, error);
    backend->cl->clReleaseProgram(object);
    buffer_free(&options);
    return status;
}

/* Explains a failed link to a user who asked for a build. Some programs build but do not link: on
 * NVIDIA 580, those with a kernel without parameters. */
static void explain_link_failure(const struct request *request, struct bytes shadowed,
                                 struct error *error)
{
    struct bytes name, text;
    if (request_next_header(&shadowed, &name, &text))
        error_set(error, CL_BUILD_PROGRAM_FAILURE,
                  "%.*s does not link. It has to be linked only because the working folder has a "
                  "file %.*s, like one of its headers; move that, or run elsewhere",
                  BYTES_FORMAT(request->name), BYTES_FORMAT(name));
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
 * working folder, on PoCL and on NVIDIA 580, so if a file there would shadow a header, the build
 * becomes a compile and a link. */
static cl_int run_wrapper(const struct backend *backend, const struct request *request,
                          const char *tree, const char *options, cl_program *program,
                          struct buffer logs[MOST_TARGETS], struct error *error)
{
    struct buffer line = {0}, shadowed = {0};
    /* The digests are for drivers whose own cache goes by this text alone. */
    struct digest source = digest_of(request->source), parts = digest_of(request->parts);
    buffer_format(&line, "#include \"%s" TREE_SOURCE_NAME "\"\n#define KILN_TREE_%s%s\n", tree,
                  digest_name(&source).text, digest_name(&parts).text);
    if (backend_driver(backend)->searches_working_folder_first)
        list_shadowed_headers(request, tree, &shadowed);
    struct request wrapper = {.step = shadowed.size ? STEP_COMPILE : request->step,
                              .source = buffer_bytes(&line),
                              .parts = buffer_bytes(&shadowed)};
    cl_int status =
        line.failed || shadowed.failed
            ? error_out_of_memory(error)
            : call_step(backend, &wrapper, (struct given_handles){0}, options, program, error);
    call_read_logs(backend, *program, logs);
    if (wrapper.step != request->step) {
        if (!status && (status = link_object(backend, request, program, error))) {
            call_read_logs(backend, *program, logs);
            explain_link_failure(request, buffer_bytes(&shadowed), error);
        }
        if (status == CL_COMPILE_PROGRAM_FAILURE || status == CL_LINK_PROGRAM_FAILURE)
            status = CL_BUILD_PROGRAM_FAILURE;
    }
    for (size_t i = 0; i < backend->target_count; i++)
        hide_wrapper(backend_driver(backend), &logs[i]);
    buffer_free(&line);
    buffer_free(&shadowed);
    return status;
}

static void write_options(const struct request *request, const char *tree,
                          struct folder_aliases *aliases, struct buffer *options,
                          struct error *error)
{
    struct buffer folders = {0};
    tree_list_folders(request, &folders);
    for (struct bytes rest = buffer_bytes(&folders), folder; bytes_split(&rest, '\0', &folder);) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", tree, folder.data);
        folder_aliases_add_option(aliases, path, folder.data, options, error);
    }
    folder_aliases_add_options(aliases, request->folders, options, error);
    /* Some drivers search the working folder only as the folder of the text that they are given. */
    buffer_add_text(options, "-I. ");
    buffer_add(options, request->options);
    if (options->failed || folders.failed)
        error_out_of_memory(error);
    buffer_free(&folders);
}

cl_int tree_build(const struct backend *backend, const struct request *request,
                  struct folder_aliases *aliases, cl_program *program,
                  struct buffer logs[MOST_TARGETS], struct error *error)
{
    struct tree_files files = {0};
    struct buffer options = {0};
    struct alias_name tree = {""};
    if (!tree_files_write(&files, request, error))
        tree = folder_aliases_open(aliases, buffer_text(&files.top), "", error);
    if (tree.text[0])
        write_options(request, tree.text, aliases, &options, error);
    else /* or the working folder would be taken for the tree */
        error_set(error, KILN_FILE_ERROR, "the headers' temporary folder has gone");
    cl_int status = error->code;
    if (!status)
        status = run_wrapper(backend, request, tree.text, options.data, program, logs, error);
    buffer_free(&options);
    tree_files_remove(&files);
    return status;
}
