/* A kiln's kernels, and the cache that finds them again. */
#include "runtime/kernel/kernel.h"

#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/context.h"

#include <inttypes.h>
#include <stdlib.h>

/* A cached kernel. Its key is a program's handle (NULL for a registered source) followed by the
 * three names of a kernel_key, each with its NUL. */
struct kernel {
    struct owned owned;
    struct kernel_facts facts;
    struct range_history history;
    UT_hash_handle hh;
    struct kernel *prev, *next; /* while idle; else prev is NULL */
    size_t name_sizes[3];
    char key[];
};

static const void *program_in_key(const struct kernel *kernel)
{
    const void *program;
    memcpy(&program, kernel->key, sizeof program);
    return program;
}

static void remove_from_idle(kiln *k, struct kernel *kernel)
{
    if (!kernel->prev)
        return;
    DL_DELETE(k->idle_kernels, kernel);
    kernel->prev = NULL;
    k->idle_kernel_count--;
}

/* Later lookups no longer find the kernel. It may have been removed already. */
static void remove_from_cache(kiln *k, struct kernel *kernel)
{
    memset(k->recent_kernels, 0, sizeof k->recent_kernels);
    if (k->kernels && TABLE_ADDED(kernel))
        HASH_DELETE(hh, k->kernels, kernel);
    kernel->hh.tbl = NULL;
}

static void destroy_kernel(kiln *k, struct owned *owned)
{
    struct kernel *kernel = (struct kernel *)owned;
    remove_from_idle(k, kernel);
    remove_from_cache(k, kernel);
    clReleaseKernel(kernel->facts.handle);
    parameters_free(&kernel->facts.parameters);
    free(kernel);
}

/* Keeps a released kernel for the next lookup. It is destroyed instead if its program has been
 * released or reloaded, so that it does not keep that alive. */
static void retire_kernel(kiln *k, struct owned *owned)
{
    struct kernel *kernel = (struct kernel *)owned;
    if (!TABLE_ADDED(kernel) ||
        (program_in_key(kernel) && !owned_find(k, program_in_key(kernel), NULL))) {
        owned_destroy(k, owned);
        return;
    }
    DL_APPEND(k->idle_kernels, kernel);
    if (++k->idle_kernel_count > k->kernel_limit)
        owned_destroy(k, &k->idle_kernels->owned);
}

static const struct owned_kind kernel_kind = {.destroy = destroy_kernel,
                                              .on_last_release = retire_kernel};

void kernel_drop_idle(kiln *k, const void *program)
{
    struct kernel *kernel, *next;
    DL_FOREACH_SAFE (k->idle_kernels, kernel, next)
        if (program_in_key(kernel) == program)
            owned_destroy(k, &kernel->owned);
}

void kernel_forget_registered(kiln *k, const char *program_name)
{
    for (struct owned *owned = k->owned; owned; owned = owned->hh.next) {
        struct kernel *kernel = owned->kind == &kernel_kind ? (struct kernel *)owned : NULL;
        if (kernel && !program_in_key(kernel) &&
            strcmp(kernel->key + sizeof(void *), program_name) == 0)
            remove_from_cache(k, kernel);
    }
    struct kernel *idle, *next;
    DL_FOREACH_SAFE (k->idle_kernels, idle, next)
        if (!TABLE_ADDED(idle))
            owned_destroy(k, &idle->owned);
}

const struct kernel_facts *kernel_find(const kiln *k, cl_kernel handle)
{
    const struct kernel *kernel = (const struct kernel *)owned_find(k, handle, &kernel_kind);
    return kernel ? &kernel->facts : NULL;
}

static cl_int gather_facts(const kiln *k, struct kernel_facts *facts, const char *name,
                           struct bytes stored)
{
    clGetKernelWorkGroupInfo(facts->handle, k->device->id, CL_KERNEL_COMPILE_WORK_GROUP_SIZE,
                             sizeof facts->required_group, facts->required_group, NULL);
    return parameters_read(&facts->parameters, facts->handle, name, stored);
}

/* Kiln cannot tell when a kernel that it did not make is gone, so all those share one history. */
struct foreign_kernels {
    struct owned owned;
    struct range_history history;
};

static const struct owned_kind foreign_kernels_kind = {0};

cl_int kernel_ask_driver(kiln *k, const char *operation, cl_kernel handle,
                         struct kernel_facts *facts)
{
    *facts = (struct kernel_facts){.handle = handle};
    struct foreign_kernels *all = owned_singleton(k, operation, &foreign_kernels_kind, sizeof *all);
    if (!all)
        return CL_OUT_OF_HOST_MEMORY;
    facts->history = &all->history;
    return state_check_call(k, operation, gather_facts(k, facts, "", bytes_of("")),
                            "clGetKernelInfo");
}

static bool has_key(const struct kernel *kernel, const struct kernel_key *key)
{
    const char *name = kernel->key + sizeof key->program;
    for (size_t i = 0; i < COUNT_OF(key->names); name += kernel->name_sizes[i++])
        if (strcmp(name, key->names[i]) != 0)
            return false;
    return program_in_key(kernel) == key->program;
}

static struct kernel *search(kiln *k, const struct kernel_key *key)
{
    buffer_truncate(&k->lookup_key, 0);
    buffer_append(&k->lookup_key, &key->program, sizeof key->program);
    for (size_t i = 0; i < COUNT_OF(key->names); i++)
        buffer_append(&k->lookup_key, key->names[i], strlen(key->names[i]) + 1);
    struct kernel *kernel = NULL;
    if (!k->lookup_key.failed)
        HASH_FIND(hh, k->kernels, k->lookup_key.data, k->lookup_key.size, kernel);
    return kernel;
}

/* Names are mostly string literals, so a small table indexed by their addresses usually has the
 * kernel. The texts are compared to confirm it. */
cl_kernel kernel_cache_find(kiln *k, const struct kernel_key *key)
{
    unsigned guess = owned_hash(key->program) + owned_hash(key->names[0]) +
                     owned_hash(key->names[1]) + owned_hash(key->names[2]);
    struct kernel **recent = &k->recent_kernels[(guess >> 27) % COUNT_OF(k->recent_kernels)];
    if (!*recent || !has_key(*recent, key))
        *recent = search(k, key);
    struct kernel *kernel = *recent;
    if (!kernel)
        return NULL;
    if (kernel->owned.holds++ == 0)
        remove_from_idle(k, kernel);
    return kernel->facts.handle;
}

static void explain_refusal(kiln *k, const char *operation, cl_program program, const char *name,
                            cl_int status)
{
    struct buffer list = {0}, names = {0};
    query_kernel_names(&loader_dispatch, program, &list);
    struct bytes rest = buffer_bytes(&list);
    for (struct bytes other; bytes_split(&rest, ';', &other);)
        buffer_format(&names, "%s%.*s", names.size ? ", " : "", BYTES_FORMAT(other));
    if (status == CL_INVALID_KERNEL_NAME)
        state_fail(k, operation, status, "there is no kernel '%s'; the program has %s", name,
                   names.size ? names.data : "none");
    else
        state_fail(k, operation, status, "cannot create the kernel '%s'", name);
    buffer_free(&list);
    buffer_free(&names);
}

cl_kernel kernel_create(kiln *k, const char *operation, cl_program program,
                        struct live_program *live, const char *name)
{
    cl_int status = CL_OUT_OF_HOST_MEMORY;
    size_t key_size = k->lookup_key.size;
    struct kernel *kernel = k->lookup_key.failed ? NULL : calloc(1, sizeof *kernel + key_size);
    cl_kernel handle = kernel ? clCreateKernel(program, name, &status) : NULL;
    if (!handle) {
        explain_refusal(k, operation, program, name, status);
        if (live)
            live_leave(&k->context->programs, live, LIVE_DONE);
        buffer_free(&k->lookup_key);
        free(kernel);
        return NULL;
    }
    kernel->owned = (struct owned){.handle = handle, .kind = &kernel_kind, .live = live};
    kernel->facts.handle = handle;
    first_launch_forget_shapes(&k->launches);
    kernel->facts.history = &kernel->history;
    memcpy(kernel->key, k->lookup_key.data, key_size);
    for (size_t i = 0, offset = sizeof program; i < COUNT_OF(kernel->name_sizes); i++)
        offset += kernel->name_sizes[i] = strlen(kernel->key + offset) + 1;
    HASH_ADD_KEYPTR(hh, k->kernels, kernel->key, key_size, kernel);
    if (owned_add(k, operation, &kernel->owned))
        return NULL;
    /* This is asked now, because later answers include the local memory of the arguments. */
    clGetKernelWorkGroupInfo(handle, k->device->id, CL_KERNEL_LOCAL_MEM_SIZE, sizeof(cl_ulong),
                             &kernel->facts.own_local_memory, NULL);
    status = gather_facts(k, &kernel->facts, name,
                          live ? buffer_bytes(&live->built.signatures) : bytes_of(""));
    /* PoCL 3.1 builds such a kernel, and ends the process at its launch. */
    if (kernel->facts.own_local_memory > k->device->local_memory)
        state_fail(k, operation, CL_OUT_OF_RESOURCES,
                   "%s declares %" PRIu64 " bytes of local memory, but %s has %" PRIu64, name,
                   kernel->facts.own_local_memory, k->device->name, k->device->local_memory);
    else if (!state_check_call(k, operation, status, "clGetKernelInfo"))
        return handle;
    owned_destroy(k, &kernel->owned);
    return NULL;
}

const kiln_signature *kiln_kernel_signature(kiln *k, cl_kernel kernel)
{
    if (state_check(k))
        return NULL;
    const struct kernel_facts *facts = kernel_find(k, kernel);
    if (!facts)
        state_fail(k, __func__, CL_INVALID_KERNEL, "this kiln did not create that kernel");
    return facts ? &facts->parameters.signature : NULL;
}
