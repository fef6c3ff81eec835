/* The programs that a kiln's primitives have built. */
#include "algo/primitives/programs.h"

#include "algo/primitives/explain.h"
#include "algo/primitives/generate.h"
#include "base/table.h"

#include <stdio.h>
#include <stdlib.h>

/* Beyond this the oldest is released, since a program may keep making up new expressions. */
#define MOST_PROGRAMS 256
#define MOST_KERNELS 4

struct cached_program {
    UT_hash_handle hh;
    cl_program handle;
    struct {
        const char *name;
        cl_kernel handle;
    } kernels[MOST_KERNELS];
    char key[];
};

struct program_table {
    struct cached_program *programs;
    struct buffer key; /* reused, so that a repeated call allocates little */
};

/* The kiln releases the programs itself. */
static void destroy_table(void *object)
{
    struct program_table *table = object;
    struct cached_program *program = table->programs;
    HASH_CLEAR(hh, table->programs);
    for (struct cached_program *following; program; program = following) {
        following = program->hh.next;
        free(program);
    }
    buffer_free(&table->key);
}

static struct program_table *table_of(kiln *k)
{
    static const kiln_object_kind kind = {sizeof kind, sizeof(struct program_table), destroy_table};
    struct program_table *table = kiln_object_find(k, k, &kind);
    return table ? table : kiln_object_attach(k, k, &kind);
}

static void evict_oldest(kiln *k, struct program_table *table)
{
    struct cached_program *oldest = table->programs;
    HASH_DEL(table->programs, oldest);
    for (size_t i = 0; i < MOST_KERNELS && oldest->kernels[i].handle; i++)
        kiln_release(k, oldest->kernels[i].handle);
    kiln_release(k, oldest->handle);
    free(oldest);
}

static cl_program build(struct call *call)
{
    struct buffer source = {0};
    char name[64], options[64] = "";
    generate_source(call, &source);
    snprintf(name, sizeof name, "<%s>", call->operation);
    if (call->shape.most_registers)
        snprintf(options, sizeof options, "-cl-nv-maxrregcount=%zu", call->shape.most_registers);
    cl_program program = NULL;
    if (source.failed)
        error_out_of_memory(&call->error);
    else
        program = kiln_program_create(
            call->k, KILN_PROGRAM_OPTIONS(.source = source.data, .name = name, .options = options,
                                          .devices = &call->device->id, .device_count = 1));
    if (kiln_status(call->k) == CL_BUILD_PROGRAM_FAILURE) {
        explain_build_failure(call, source.data, name, kiln_error(call->k));
        if (call->error.code)
            kiln_error_clear(call->k);
    }
    buffer_free(&source);
    return program;
}

static struct cached_program *find_program(struct call *call, struct program_table *table)
{
    struct buffer *key = &table->key;
    struct cached_program *program = NULL;
    buffer_truncate(key, 0);
    generate_key(call, key);
    if (!key->failed)
        HASH_FIND(hh, table->programs, key->data, key->size, program);
    cl_program handle = program || key->failed ? NULL : build(call);
    if (handle && (program = calloc(1, sizeof *program + key->size))) {
        if (HASH_COUNT(table->programs) == MOST_PROGRAMS)
            evict_oldest(call->k, table);
        program->handle = handle;
        memcpy(program->key, key->data, key->size);
        /* NOLINTNEXTLINE(clang-analyzer-unix.Malloc): HASH_DEL has moved the head on. */
        HASH_ADD(hh, table->programs, key, key->size, program);
    }
    if (program && TABLE_ADDED(program))
        return program;
    if (!call_has_failed(call))
        error_out_of_memory(&call->error);
    free(program);
    buffer_free(key);
    return NULL;
}

cl_kernel programs_find_kernel(struct call *call, const char *name)
{
    struct program_table *table = call->program ? NULL : table_of(call->k);
    if (table)
        call->program = find_program(call, table);
    struct cached_program *program = call->program;
    if (!program)
        return NULL;
    size_t i = 0;
    while (program->kernels[i].handle && strcmp(program->kernels[i].name, name) != 0)
        i++;
    if (!program->kernels[i].handle) {
        program->kernels[i].name = name;
        program->kernels[i].handle = kiln_kernel(call->k, program->handle, name);
    }
    return program->kernels[i].handle;
}
