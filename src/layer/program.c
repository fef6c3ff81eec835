/* The table of tracked programs, and the calls that create, retain and release programs. */
#include "layer/program.h"

#include "layer/layer.h"
#include "layer/parts.h"

#include <stdlib.h>
#include <string.h>

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct tracked_program *programs;

static void destroy(struct tracked_program *program)
{
    cached_build_release(program->cached);
    next.clReleaseProgram(program->handle);
    pthread_mutex_destroy(&program->building);
    buffer_free(&program->source);
    buffer_free(&program->constants);
    free(program);
}

/* Adds a copy of `draft` to the table. Takes over its source, and on success its cached build. */
static bool track(struct tracked_program draft)
{
    struct tracked_program *program = draft.source.failed ? NULL : malloc(sizeof *program);
    if (!program) {
        buffer_free(&draft.source);
        return false;
    }
    *program = draft;
    program->references = 1;
    pthread_mutex_init(&program->building, NULL);
    next.clRetainProgram(program->handle);
    pthread_mutex_lock(&mutex);
    HASH_ADD_PTR(programs, handle, program);
    bool added = TABLE_ADDED(program);
    pthread_mutex_unlock(&mutex);
    if (!added) {
        program->cached = NULL;
        destroy(program);
    }
    return added;
}

bool program_track_link(cl_program handle, struct cached_build *cached)
{
    return track((struct tracked_program){
        .handle = handle, .context = cached->backend.context, .cached = cached});
}

struct tracked_program *program_use(cl_program handle)
{
    struct tracked_program *program;
    pthread_mutex_lock(&mutex);
    HASH_FIND_PTR(programs, &handle, program);
    if (program)
        program->users++;
    pthread_mutex_unlock(&mutex);
    return program;
}

void program_leave(struct tracked_program *program)
{
    if (!program)
        return;
    pthread_mutex_lock(&mutex);
    bool is_unused = --program->users == 0 && program->references == 0;
    if (is_unused) /* NOLINTNEXTLINE(clang-analyzer-core.NullDereference): it is in the table. */
        HASH_DEL(programs, program);
    pthread_mutex_unlock(&mutex);
    if (is_unused)
        destroy(program);
}

struct cached_build *program_cached_build(struct tracked_program *program)
{
    if (!program)
        return NULL;
    pthread_mutex_lock(&mutex);
    struct cached_build *cached = cached_build_retain(program->cached);
    pthread_mutex_unlock(&mutex);
    return cached;
}

struct cached_build *program_cache_hit(struct tracked_program *program)
{
    struct cached_build *cached = program_cached_build(program);
    if (cached_build_is_hit(cached))
        return cached;
    cached_build_release(cached);
    return NULL;
}

void program_set_cached_build(struct tracked_program *program, struct cached_build *cached)
{
    pthread_mutex_lock(&mutex);
    struct cached_build *old = program->cached;
    program->cached = cached;
    pthread_mutex_unlock(&mutex);
    cached_build_release(old);
}

void program_run_skipped_build(struct tracked_program *program)
{
    struct cached_build *cached = program_cache_hit(program);
    if (cached && cached->request.step != STEP_LINK) {
        cached_build_compile(
            cached, &(struct given_handles){.program = program->handle,
                                            .has_empty_options = cached->has_empty_options});
        program_set_cached_build(program, NULL);
    }
    cached_build_release(cached);
}

void program_lock_and_run_skipped_build(struct tracked_program *program)
{
    pthread_mutex_lock(&program->building);
    program_run_skipped_build(program);
    pthread_mutex_unlock(&program->building);
}

size_t program_count_hidden(cl_context context)
{
    size_t count = 0;
    pthread_mutex_lock(&mutex);
    for (const struct tracked_program *program = programs; program; program = program->hh.next)
        count += program->context == context && cached_build_is_hit(program->cached) &&
                 program->cached->built.program != program->handle;
    pthread_mutex_unlock(&mutex);
    return count;
}

/* Joins a program's strings, and returns whether the result can be cached. Drivers disagree about a
 * NUL inside a string, so only trailing ones, which are common and harmless, are accepted. */
static bool join_strings(struct buffer *source, cl_uint count, const char **strings,
                         const size_t *lengths)
{
    for (cl_uint i = 0; i < count && strings[i] && source->size <= SOURCE_SIZE_LIMIT; i++)
        buffer_append(source, strings[i], lengths && lengths[i] ? lengths[i] : strlen(strings[i]));
    size_t length = strlen(buffer_text(source));
    for (size_t i = length; i < source->size; i++)
        if (source->data[i])
            return false;
    buffer_truncate(source, length);
    return length > 0 && length <= SOURCE_SIZE_LIMIT;
}

static cl_program CL_API_CALL create_with_source(cl_context context, cl_uint count,
                                                 const char **strings, const size_t *lengths,
                                                 cl_int *status)
{
    struct tracked_program draft = {
        .handle = next.clCreateProgramWithSource(context, count, strings, lengths, status),
        .context = context};
    cl_program handle = draft.handle;
    if (handle && !layer_stands_aside() && join_strings(&draft.source, count, strings, lengths))
        track(draft);
    else
        buffer_free(&draft.source);
    return handle;
}

static cl_program CL_API_CALL create_with_il(cl_context context, const void *il, size_t size,
                                             cl_int *status)
{
    cl_program handle = next.clCreateProgramWithIL(context, il, size, status);
    if (handle && !layer_stands_aside() && size <= SOURCE_SIZE_LIMIT) {
        struct tracked_program draft = {.handle = handle, .context = context, .is_il = true};
        buffer_append(&draft.source, il, size);
        track(draft);
    }
    return handle;
}

/* Whether every device has the same binary, and it is one that gains from the cache. */
static bool is_worth_tracking(cl_uint count, const cl_device_id *devices, const size_t *sizes,
                              const unsigned char **binaries)
{
    if (!count || !devices || !sizes || !binaries)
        return false;
    for (cl_uint i = 0; i < count; i++)
        if (!binaries[i] || sizes[i] != sizes[0] ||
            (binaries[i] != binaries[0] && memcmp(binaries[i], binaries[0], sizes[0]) != 0))
            return false;
    return plan_takes_binary(target_driver_of(&next, devices[0]), &layer_settings,
                             (struct bytes){(const char *)binaries[0], sizes[0]});
}

static cl_program CL_API_CALL create_with_binary(cl_context context, cl_uint count,
                                                 const cl_device_id *devices, const size_t *sizes,
                                                 const unsigned char **binaries, cl_int *statuses,
                                                 cl_int *status)
{
    cl_program handle =
        next.clCreateProgramWithBinary(context, count, devices, sizes, binaries, statuses, status);
    if (handle && !layer_stands_aside() && layer_settings.cache != KILN_CACHE_OFF &&
        is_worth_tracking(count, devices, sizes, binaries)) {
        struct tracked_program draft = {.handle = handle, .context = context, .is_binary = true};
        buffer_append(&draft.source, binaries[0], sizes[0]);
        track(draft);
    }
    return handle;
}

static void replace_constant(struct buffer *constants, uint32_t id, struct bytes value)
{
    struct buffer changed = {.failed = constants->failed};
    struct bytes rest = buffer_bytes(constants), other_value;
    for (uint32_t other; request_next_constant(&rest, &other, &other_value);)
        if (other != id)
            request_add_constant(&changed, other, other_value);
    request_add_constant(&changed, id, value);
    buffer_free(constants);
    *constants = changed;
}

static cl_int CL_API_CALL set_constant(cl_program handle, cl_uint id, size_t size,
                                       const void *value)
{
    struct tracked_program *program = program_use(handle);
    if (!program)
        return next.clSetProgramSpecializationConstant(handle, id, size, value);
    pthread_mutex_lock(&program->building);
    cl_int status = next.clSetProgramSpecializationConstant(handle, id, size, value);
    if (!status)
        replace_constant(&program->constants, id, (struct bytes){value, size});
    pthread_mutex_unlock(&program->building);
    program_leave(program);
    return status;
}

static cl_int CL_API_CALL retain(cl_program handle)
{
    cl_int status = next.clRetainProgram(handle);
    struct tracked_program *program;
    pthread_mutex_lock(&mutex);
    HASH_FIND_PTR(programs, &handle, program);
    if (program && !status)
        program->references++;
    pthread_mutex_unlock(&mutex);
    return status;
}

static cl_int CL_API_CALL release(cl_program handle)
{
    struct tracked_program *program = program_use(handle);
    if (!program)
        return next.clReleaseProgram(handle);
    pthread_mutex_lock(&mutex);
    bool is_owed = program->references > 0;
    program->references -= is_owed;
    pthread_mutex_unlock(&mutex);
    /* One release too many would take the layer's own reference. */
    cl_int status = is_owed ? next.clReleaseProgram(handle) : CL_INVALID_PROGRAM;
    program_leave(program);
    return status;
}

void program_forget_all(void)
{
    struct tracked_program *program = programs;
    HASH_CLEAR(hh, programs);
    for (struct tracked_program *following; program; program = following) {
        following = program->hh.next;
        destroy(program);
    }
}

void program_install(cl_icd_dispatch *table)
{
    table->clCreateProgramWithSource = create_with_source;
    table->clCreateProgramWithIL = create_with_il;
    table->clCreateProgramWithBinary = create_with_binary;
    table->clSetProgramSpecializationConstant = set_constant;
    table->clRetainProgram = retain;
    table->clReleaseProgram = release;
}
