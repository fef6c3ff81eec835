/* Programs from binaries. */
#include "runtime/program/binary.h"

#include "base/file.h"
#include "base/sized.h"
#include "cache/format/record.h"
#include "compile/native/loader.h"
#include "compile/native/signature.h"
#include "driver/cache_folder.h"
#include "driver/query.h"
#include "runtime/device/device.h"
#include "runtime/program/backend.h"
#include "runtime/program/options.h"
#include "runtime/program/saved.h"

#include <stdlib.h>

/* Zeros are added after each binary, because drivers read its header without checking the length,
 * and read PTX as a string. */
#define PADDING 256

struct binary_input {
    struct buffer file;
    struct saved saved; /* for a raw binary, only `binary` is set */
    size_t size;        /* of the binary, without its padding */
};

struct loading {
    struct context *context;
    const struct settings *settings;
    kiln_binary_options options;
    const char *name; /* of binaries in memory */
    struct binary_input *items;
    cl_device_id devices[MOST_TARGETS];
    cl_int statuses[MOST_TARGETS];
    bool uses_cache;
};

static cl_int read_item(const struct loading *loading, size_t index, struct error *error)
{
    const kiln_binary *given = &loading->options.binaries[index];
    struct binary_input *item = &loading->items[index];
    const char *name = given->data || !given->path ? loading->name : given->path;
    const kiln_device_info *device =
        device_find(loading->context->devices, loading->devices[index]);
    if (!device)
        return error_set(error, CL_INVALID_DEVICE,
                         "binaries[%zu] is for none of the context's devices", index);

    struct bytes contents = {given->data, given->size};
    if (!given->data) {
        int failure = given->path ? file_read(given->path, RECORD_SIZE_LIMIT, &item->file) : 0;
        if (failure)
            return error_set(error, KILN_FILE_ERROR, "cannot read %s: %s", name, strerror(failure));
        contents = buffer_bytes(&item->file);
    }
    if (contents.size == 0)
        return error_set(error, CL_INVALID_BINARY, "%s is empty", name);
    if (saved_is_recognised(contents))
        saved_open(&item->saved, contents, name, &loading->context->targets[device->index], error);
    else
        buffer_add(&item->saved.binary, contents);
    cache_folder_check_load(loading->context->targets[device->index].driver,
                            buffer_bytes(&item->saved.binary), error);
    item->size = item->saved.binary.size;
    buffer_append(&item->saved.binary, (char[PADDING]){0}, PADDING);
    return item->saved.binary.failed ? error_out_of_memory(error) : error->code;
}

/* Reads every binary even after a failure, so that each gets its status. The first failure is the
 * error. */
static cl_int read_items(struct loading *loading, struct error *error)
{
    for (size_t i = 0; i < loading->options.count; i++) {
        struct error own = {0};
        if ((loading->statuses[i] = read_item(loading, i, &own)))
            error_set(error, own.code, "%s", error_text(&own));
        error_clear(&own);
    }
    return error->code;
}

static cl_program create(struct loading *loading, struct error *error)
{
    size_t count = loading->options.count, sizes[MOST_TARGETS] = {0};
    const unsigned char *starts[MOST_TARGETS] = {0};
    for (size_t i = 0; i < count; i++) {
        sizes[i] = loading->items[i].size;
        starts[i] = (const unsigned char *)loading->items[i].saved.binary.data;
    }
    cl_int status = CL_SUCCESS;
    cl_program program = loader_dispatch.clCreateProgramWithBinary(
        loading->context->handle, (cl_uint)count, loading->devices, sizes, starts,
        loading->statuses, &status);
    for (size_t i = 0; status && i < count; i++)
        if (loading->statuses[i])
            error_set(error, status, "%s refuses its binary",
                      device_find(loading->context->devices, loading->devices[i])->name);
    error_check(error, status, "clCreateProgramWithBinary");
    return program;
}

cl_int binary_build(const struct context *context, cl_program program, const char *options,
                    struct error *error)
{
    struct buffer checked = {0}, log = {0};
    options_normalize(&checked, options, error); /* only for its checks */
    cl_int status = error->code ? CL_SUCCESS
                                : clBuildProgram(program, 0, NULL,
                                                 options && *options ? options : NULL, NULL, NULL);
    if (status)
        error_set(error, status, "the program does not build");
    for (size_t i = 0; status && context->devices[i]; i++) {
        buffer_truncate(&log, 0);
        if (!query_build_log(&loader_dispatch, program, context->devices[i]->id, &log) && log.size)
            buffer_format(&error->message, "\nOn %s:\n%s", context->devices[i]->name, log.data);
    }
    buffer_free(&checked);
    buffer_free(&log);
    return error->code;
}

static const struct target *target_of(const struct loading *loading, size_t index)
{
    const struct context *context = loading->context;
    return &context->targets[device_find(context->devices, loading->devices[index])->index];
}

/* Whether every device has the same binary, and it is one that gains from the cache. */
static bool is_worth_caching(const struct loading *loading, const struct driver *driver)
{
    struct bytes first = buffer_bytes(&loading->items[0].saved.binary);
    for (size_t i = 1; i < loading->options.count; i++)
        if (!bytes_equal(buffer_bytes(&loading->items[i].saved.binary), first))
            return false;
    return loading->settings->cache != KILN_CACHE_OFF &&
           plan_takes_binary(driver, loading->settings,
                             (struct bytes){first.data, loading->items[0].size});
}

/* The build that a miss makes. */
struct binary_call {
    const struct context *context;
    cl_program program;
    const char *options;
    struct error *error;
};

static cl_int build_for_cache(void *data, const struct backend *backend, const char *marked_options,
                              cl_program *program)
{
    const struct binary_call *call = data;
    (void)marked_options; /* a binary's have no mark */
    backend->cl->clRetainProgram(*program = call->program);
    return binary_build(call->context, call->program, call->options, call->error);
}

/* After a hit, the program that was loaded from the entry takes the place of the one in `built`.
 * A saved program's own signatures stay, since only they know the types behind typedefs. */
static void build_with_cache(const struct loading *loading, const struct backend *backend,
                             const char *options, struct built *built, struct error *error)
{
    const struct binary_input *item = &loading->items[0];
    const char *path = loading->options.binaries[0].data ? NULL : loading->options.binaries[0].path;
    struct request request = {.is_binary = true,
                              .name = bytes_of(path ? path : loading->name),
                              .source = {item->saved.binary.data, item->size},
                              .options = bytes_of(options),
                              .folders = bytes_of(""),
                              .parts = bytes_of("")};
    struct binary_call call = {loading->context, built->program, options, error};
    struct plan plan;
    struct built cached = {0};
    struct error general = {0};
    if (!plan_make(&plan, backend, &request, &general))
        build_run(&plan, &(struct given_handles){.call = build_for_cache, .call_data = &call},
                  &cached, &general);
    if (general.code)
        error_set(error, general.code, "%s", error_text(&general));
    if (built->signatures.size) {
        buffer_free(&cached.signatures);
        cached.signatures = built->signatures;
        built->signatures = (struct buffer){0};
    }
    build_free(backend->cl, built);
    *built = cached;
    error_clear(&general);
    plan_free(&plan);
}

static void build(struct loading *loading, struct built *built, struct error *error)
{
    const struct saved *saved = &loading->items[0].saved;
    buffer_add(&built->signatures, saved->signatures);
    bool awaits_a_link = query_awaits_a_link(&loader_dispatch, built->program, loading->devices[0]);
    for (size_t i = 0; awaits_a_link && i < loading->options.count; i++)
        request_add_input(
            &built->binaries, &target_of(loading, i)->identity_digest,
            (struct bytes){loading->items[i].saved.binary.data, loading->items[i].size});
    if (loading->options.create_only || awaits_a_link)
        return;
    char *own_options = bytes_copy(saved->options);
    const char *options = loading->options.options ? loading->options.options : own_options;
    const struct target *targets[MOST_TARGETS];
    for (size_t i = 0; i < loading->options.count; i++)
        targets[i] = target_of(loading, i);
    struct backend backend = {&loader_dispatch, loading->context->handle, targets,
                              loading->options.count, loading->settings};
    loading->uses_cache = is_worth_caching(loading, target_of(loading, 0)->driver);
    if (loading->uses_cache)
        build_with_cache(loading, &backend, options, built, error);
    else if (!binary_build(loading->context, built->program, options, error) &&
             !built->signatures.size)
        signature_of_program(&loader_dispatch, built->program, &built->signatures);
    free(own_options);
}

/* `loading` comes with its context, settings, options, name and devices. */
static struct program_result load(struct loading *loading, struct error *error)
{
    size_t count = loading->options.count;
    struct built built = {0};
    if (!(loading->items = calloc(count + 1, sizeof *loading->items)))
        error_out_of_memory(error);
    else if (!read_items(loading, error) && (built.program = create(loading, error)))
        build(loading, &built, error);
    for (size_t i = 0; loading->items && i < count; i++) {
        if (loading->options.statuses)
            loading->options.statuses[i] = loading->statuses[i];
        buffer_free(&loading->items[i].file);
        buffer_free(&loading->items[i].saved.binary);
    }
    free(loading->items);
    return program_adopt(loading->context, &built, loading->uses_cache ? NULL : "it is a binary",
                         error);
}

static struct program_result load_for_all(struct context *context, const struct backend *backend,
                                          struct bytes contents, const char *name,
                                          const char *options, struct error *error)
{
    kiln_binary binaries[MOST_TARGETS];
    struct loading loading = {.context = context, .settings = backend->settings, .name = name};
    loading.options = (kiln_binary_options){.binaries = binaries,
                                            .count = backend_devices(backend, loading.devices),
                                            .options = options};
    for (size_t i = 0; i < loading.options.count; i++)
        binaries[i] = (kiln_binary){.data = contents.data, .size = contents.size};
    return load(&loading, error);
}

struct program_result binary_load_request(struct context *context, const struct backend *backend,
                                          const struct request *request, struct error *error)
{
    bool has_own_options = !bytes_are(request->options, "-cl-kernel-arg-info");
    return load_for_all(context, backend, request->source, request->name.data,
                        has_own_options ? request->options.data : NULL, error);
}

cl_program kiln_program_binary(kiln *k, const void *data, size_t size, const char *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    const struct target *targets[MOST_TARGETS];
    struct backend backend =
        program_choose_backend(program_environment(k), &(kiln_program_options){0}, targets, &error);
    return program_own(k, __func__,
                       load_for_all(k->context, &backend, (struct bytes){data, size}, "the binary",
                                    options, &error),
                       &error);
}

cl_program kiln_program_binaries(kiln *k, const kiln_binary_options *options)
{
    if (state_check(k))
        return NULL;
    struct error error = {0};
    struct loading loading = {
        .context = k->context, .settings = program_environment(k).settings, .name = "the binary"};
    const kiln_binary_options *own = &loading.options;
    struct program_result result = {0};
    sized_read(&loading.options, sizeof *own, options,
               SIZE_THROUGH(kiln_binary_options, create_only), &error);
    if (!own->binaries || own->count == 0 || own->count > device_count(k->context->devices)) {
        error_set(&error, CL_INVALID_VALUE, "there are %zu binaries for a context of %zu devices",
                  own->binaries ? own->count : 0, device_count(k->context->devices));
    } else {
        for (size_t i = 0; i < own->count; i++)
            loading.devices[i] = own->binaries[i].device ? own->binaries[i].device : k->device->id;
        result = load(&loading, &error);
    }
    return program_own(k, __func__, result, &error);
}

cl_int kiln_program_build(kiln *k, cl_program program, const char *options)
{
    if (state_check(k))
        return kiln_status(k);
    struct error error = {0};
    struct live_program *live = live_find(&k->context->programs, program);
    if (live && live->is_shared)
        error_set(&error, CL_INVALID_OPERATION, "the program is built already, and shared");
    else if (!binary_build(k->context, program, options, &error))
        program_learn_kernels(k, program);
    if (live)
        live_leave(&k->context->programs, live, LIVE_HANDED_OUT);
    return state_report(k, __func__, &error);
}
