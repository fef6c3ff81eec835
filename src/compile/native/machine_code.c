/* Taking machine code from the driver's own cache (struct code_cache in driver.h). */
#include "compile/native/machine_code.h"

#include "cache/scan/option_list.h"
#include "compile/native/compiler.h"
#include "os/machine.h"

#include <pthread.h>
#include <stdio.h>
#include <string.h>

/* What one probe has shown. */
struct key_pattern {
    struct digest subject; /* what it holds for */
    size_t size;           /* zero if the probe was not found, as when the cache is off */
    char bytes[1024];
};

/* The latest ones. */
static struct key_pattern patterns[32];
static size_t pattern_count;
static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;

static bool recall(struct key_pattern *pattern)
{
    bool found = false;
    pthread_mutex_lock(&mutex);
    for (size_t i = 0; i < COUNT_OF(patterns) && !found; i++)
        if ((found = digest_equal(&patterns[i].subject, &pattern->subject)))
            *pattern = patterns[i];
    pthread_mutex_unlock(&mutex);
    return found;
}

static void remember(const struct key_pattern *pattern)
{
    pthread_mutex_lock(&mutex);
    patterns[pattern_count++ % COUNT_OF(patterns)] = *pattern;
    pthread_mutex_unlock(&mutex);
}

/* Builds share a pattern if their probes differ only in name, and their options only in definitions
 * and include folders, which mean nothing once there is a binary. */
static bool name_subject(const struct target *target, const struct request *request,
                         struct bytes binary, struct digest *subject)
{
    struct buffer all = {0};
    bool has_probe = target->driver->code_cache->write_probe(binary, "", &all);
    buffer_add(&all, buffer_bytes(&target->identity));
    buffer_add(&all, buffer_bytes(&target->compiler));
    struct bytes rest = request->options;
    for (struct build_option option; option_next(&rest, &option);)
        if ((option.kind != OPTION_DEFINE && option.kind != OPTION_INCLUDE) ||
            bytes_contain(option.value, " -"))
            buffer_format(&all, " %.*s", BYTES_FORMAT(option.text));
    *subject = digest_of(buffer_bytes(&all));
    has_probe &= !all.failed;
    buffer_free(&all);
    return has_probe;
}

/* The probe's name is random, so the file that has it was written by this driver, for this device
 * and these options, whatever else shares the cache. */
static void run_probe(const struct backend *backend, const struct request *request,
                      struct bytes binary, struct key_pattern *pattern)
{
    const struct code_cache *cache = backend_driver(backend)->code_cache;
    struct digest random;
    if (os_random(&random, sizeof random))
        return;
    char name[40];
    snprintf(name, sizeof name, "kiln_%.32s", digest_name(&random).text);
    struct buffer probe = {0}, learnt = {0};
    struct error ignored = {0};
    cl_program program = NULL;
    if (cache->write_probe(binary, name, &probe))
        program = compiler_load(backend, request, (struct bytes[]){buffer_bytes(&probe)}, &ignored);
    if (program && cache->learn(buffer_bytes(&probe), &learnt) &&
        learnt.size <= sizeof pattern->bytes)
        memcpy(pattern->bytes, learnt.data, pattern->size = learnt.size);
    if (program)
        backend->cl->clReleaseProgram(program);
    error_clear(&ignored);
    buffer_free(&learnt);
    buffer_free(&probe);
}

bool machine_code_take(const struct backend *backend, const struct request *request,
                       struct bytes binary, struct buffer *code)
{
    const struct code_cache *cache = backend_driver(backend)->code_cache;
    struct key_pattern pattern = {0};
    if (!cache || !name_subject(backend->targets[0], request, binary, &pattern.subject))
        return false;
    if (!recall(&pattern)) {
        run_probe(backend, request, binary, &pattern);
        remember(&pattern);
    }
    return pattern.size && cache->find((struct bytes){pattern.bytes, pattern.size}, binary, code);
}
