/* Writing and reading saved programs. */
#include "runtime/program/saved.h"

#include "base/output.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/record.h"
#include "cache/scan/option_list.h"
#include "compile/native/loader.h"
#include "compile/native/signature.h"
#include "driver/query.h"
#include "runtime/owned.h"
#include "runtime/program/backend.h"

#include <errno.h>
#include <stdlib.h>

#define MAGIC "KILNPROG"

/* These numbers are stored: never change or reuse one. */
enum {
    TAG_DEVICE = 1,   /* fields: the next two */
    TAG_IDENTITY = 2, /* as in a manifest */
    TAG_BINARY = 3,   /* a zstd frame */
    TAG_SIGNATURES = 4,
    TAG_OPTIONS = 5 /* those that a driver may keep with the program and not the code */
};

bool saved_is_recognised(struct bytes contents)
{
    return bytes_start_with(contents, MAGIC);
}

static void add_identity(struct buffer *text, struct bytes identity)
{
    buffer_format(text, "%.*s (driver %.*s)", BYTES_FORMAT(fields_find(identity, MANIFEST_DEVICE)),
                  BYTES_FORMAT(fields_find(identity, MANIFEST_DRIVER)));
}

cl_int saved_open(struct saved *saved, struct bytes file, const char *name,
                  const struct target *target, struct error *error)
{
    struct bytes fields, device;
    const char *fault = record_open(file, MAGIC, &fields);
    if (fault)
        return error_set(error, CL_INVALID_BINARY, "%s is %s", name, fault);
    saved->signatures = fields_find(fields, TAG_SIGNATURES);
    saved->options = fields_find(fields, TAG_OPTIONS);
    for (struct bytes rest = fields; fields_next_tagged(&rest, TAG_DEVICE, &device);) {
        if (!bytes_equal(fields_find(device, TAG_IDENTITY), buffer_bytes(&target->identity)))
            continue;
        if (!record_expand(&saved->binary, fields_find(device, TAG_BINARY)))
            error_set(error, CL_INVALID_BINARY, "%s is malformed", name);
        return error->code;
    }
    struct buffer text = {0};
    for (struct bytes rest = fields; fields_next_tagged(&rest, TAG_DEVICE, &device);) {
        add_identity(&text, fields_find(device, TAG_IDENTITY));
        buffer_add_text(&text, ", ");
    }
    buffer_add_text(&text, "not for this ");
    add_identity(&text, buffer_bytes(&target->identity));
    error_set(error, CL_INVALID_BINARY, "%s was saved for %s", name, buffer_text(&text));
    buffer_free(&text);
    return error->code;
}

static void add_device(struct buffer *file, struct context *context, cl_program program,
                       const struct target *target, struct error *error)
{
    struct buffer binary = {0};
    if (!program_export(context, program, target, &binary, error)) {
        size_t device = fields_begin(file, TAG_DEVICE);
        fields_add(file, TAG_IDENTITY, buffer_bytes(&target->identity));
        size_t frame = fields_begin(file, TAG_BINARY);
        file->failed |= !record_compress(file, buffer_bytes(&binary), COMPRESS_WELL);
        fields_end(file, frame);
        fields_end(file, device);
    }
    buffer_free(&binary);
}

/* Saves only the -cl- options. Definitions and include folders no longer matter, and may be
 * private. */
static void add_options(struct buffer *file, cl_program program, cl_device_id device)
{
    size_t size = 0;
    clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, 0, NULL, &size);
    char *all = calloc(size + 1, 1);
    if (all)
        clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_OPTIONS, size, all, NULL);
    size_t begun = fields_begin(file, TAG_OPTIONS);
    struct bytes rest = bytes_of(all);
    for (struct build_option option; option_next(&rest, &option);) {
        /* PoCL 3.1 reports -cl-denorms-are-zero in Clang's spelling. */
        if (bytes_start_with(option.text, "-fdenormal-fp-math="))
            option.text = bytes_of("-cl-denorms-are-zero");
        if (bytes_start_with(option.text, "-cl-"))
            buffer_format(file, "%.*s ", BYTES_FORMAT(option.text));
    }
    fields_end(file, begun);
    free(all);
}

static void add_signatures(kiln *k, struct buffer *file, cl_program program)
{
    size_t begun = fields_begin(file, TAG_SIGNATURES);
    struct live_program *live = live_find(&k->context->programs, program);
    if (live) {
        buffer_add(file, buffer_bytes(&live->built.signatures));
        live_leave(&k->context->programs, live, LIVE_HANDED_OUT);
    } else {
        signature_of_program(&loader_dispatch, program, file);
    }
    fields_end(file, begun);
}

static cl_int encode(kiln *k, cl_program program, struct buffer *file, struct error *error)
{
    cl_device_id last = NULL;
    record_begin(file, MAGIC);
    const struct target *targets[MOST_TARGETS];
    struct backend backend = program_backend(k->context, program, targets);
    for (size_t i = 0; i < backend.target_count && !error->code; i++) {
        if (query_binary_type(backend.cl, program, targets[i]->device) !=
            CL_PROGRAM_BINARY_TYPE_NONE) {
            last = targets[i]->device;
            add_device(file, k->context, program, targets[i], error);
        }
    }
    if (!last)
        return error_set(error, CL_INVALID_PROGRAM_EXECUTABLE,
                         "the program is built for none of the context's devices");
    add_options(file, program, last);
    add_signatures(k, file, program);
    return record_seal(file) ? error->code : error_out_of_memory(error);
}

cl_int kiln_program_save(kiln *k, cl_program program, const char *path)
{
    if (state_check(k))
        return kiln_status(k);
    struct error error = {0};
    struct buffer file = {0};
    if (!path)
        error_set(&error, CL_INVALID_VALUE, "the path is NULL");
    else if (!encode(k, program, &file, &error) && (errno = output_save(path, buffer_bytes(&file))))
        error_set(&error, KILN_FILE_ERROR, "cannot write %s: %s", path, strerror(errno));
    buffer_free(&file);
    return state_report(k, __func__, &error);
}

static void free_export(const void *handle)
{
    free((void *)handle);
}

static const struct owned_kind export_kind = {.release = free_export};

const void *kiln_program_export(kiln *k, cl_program program, size_t *size)
{
    if (size)
        *size = 0;
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct buffer file = {0};
    if (encode(k, program, &file, &error)) {
        buffer_free(&file);
        state_report(k, __func__, &error);
        return NULL;
    }
    if (owned_add_handle(k, __func__, file.data, &export_kind))
        return NULL;
    if (size)
        *size = file.size;
    return file.data;
}
