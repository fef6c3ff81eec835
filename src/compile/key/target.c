/* A device's identity. It has no serial number, so machines of one kind share entries. */
#include "compile/key/target.h"

#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "driver/libraries.h"
#include "driver/query.h"
#include "driver/variables.h"
#include "os/machine.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

/* A digest of the device's extensions and limits, which a compiler turns into macros or uses to
 * size its code. */
static struct digest abilities_of(const cl_icd_dispatch *cl, cl_device_id device)
{
    static const cl_device_info numbers[] = {CL_DEVICE_ADDRESS_BITS, CL_DEVICE_ENDIAN_LITTLE,
                                             CL_DEVICE_IMAGE_SUPPORT, CL_DEVICE_SINGLE_FP_CONFIG,
                                             CL_DEVICE_MAX_WORK_GROUP_SIZE};
    struct buffer all = {0};
    query_device_text(cl, device, CL_DEVICE_EXTENSIONS, &all);
    query_device_text(cl, device, CL_DEVICE_OPENCL_C_VERSION, &all);
    for (size_t i = 0; i < COUNT_OF(numbers); i++) {
        uint64_t value = 0;
        cl->clGetDeviceInfo(device, numbers[i], sizeof value, &value, NULL);
        fields_add_number(&all, numbers[i], value);
    }
    struct digest digest = digest_of(buffer_bytes(&all));
    buffer_free(&all);
    return digest;
}

static const struct driver *recognise(const cl_icd_dispatch *cl, cl_platform_id platform,
                                      cl_device_id device)
{
    struct buffer texts[4] = {0};
    query_platform_text(cl, platform, CL_PLATFORM_NAME, &texts[0]);
    query_platform_text(cl, platform, CL_PLATFORM_VENDOR, &texts[1]);
    query_platform_text(cl, platform, CL_PLATFORM_VERSION, &texts[2]);
    query_device_text(cl, device, CL_DEVICE_VERSION, &texts[3]);
    const struct driver *driver =
        driver_for((struct driver_names){buffer_text(&texts[0]), buffer_text(&texts[1]),
                                         buffer_text(&texts[2]), buffer_text(&texts[3])});
    for (size_t i = 0; i < COUNT_OF(texts); i++)
        buffer_free(&texts[i]);
    return driver;
}

const struct driver *target_driver_of(const cl_icd_dispatch *cl, cl_device_id device)
{
    cl_platform_id platform = NULL;
    return cl->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL)
               ? &driver_generic
               : recognise(cl, platform, device);
}

/* Every object of an installable driver begins with the address of that driver's functions. Any
 * other driver is the OpenCL library itself. */
static uintptr_t find_driver_function(const cl_icd_dispatch *cl, cl_platform_id platform,
                                      cl_device_id device)
{
    struct buffer extensions = {0};
    query_platform_text(cl, platform, CL_PLATFORM_EXTENSIONS, &extensions);
    const cl_icd_dispatch *own = query_lists(buffer_text(&extensions), bytes_of("cl_khr_icd"))
                                     ? *(const cl_icd_dispatch *const *)(void *)device
                                     : NULL;
    buffer_free(&extensions);
    return (uintptr_t)(own ? own : cl)->clGetDeviceInfo;
}

static void add_answer(const struct target *target, const cl_icd_dispatch *cl,
                       struct chip_query query, struct buffer *text)
{
    struct buffer answer = {0};
    size_t size = 0;
    if (!cl->clGetDeviceInfo(target->device, query.name, 0, NULL, &size) &&
        buffer_extend(&answer, size)) {
        memset(answer.data, 0, size);
        cl->clGetDeviceInfo(target->device, query.name, size, answer.data, NULL);
        buffer_truncate(&answer, size < query.size ? size : query.size);
    }
    uint64_t number = 0;
    struct digest digest = digest_of(buffer_bytes(&answer));
    memcpy(&number, answer.size > sizeof number ? digest_bytes(&digest).data : buffer_text(&answer),
           answer.size > sizeof number ? sizeof number : answer.size);
    buffer_format(text, "%x:%" PRIx64 " ", query.name, number);
    text->failed |= answer.failed;
    buffer_free(&answer);
}

static void add_chip(const struct target *target, const cl_icd_dispatch *cl, struct buffer *fields)
{
    size_t begun = fields_begin(fields, MANIFEST_CHIP);
    for (const struct chip_query *query = target->driver->chip_queries; query && query->name;
         query++)
        add_answer(target, cl, *query, fields);
    cl_device_type type = 0;
    cl->clGetDeviceInfo(target->device, CL_DEVICE_TYPE, sizeof type, &type, NULL);
    if (type & CL_DEVICE_TYPE_CPU)
        buffer_format(fields, "%s", os_describe_processor().text);
    fields_end(fields, begun);
}

bool target_has_compiler_of(const struct target *target, struct bytes manifest)
{
    struct bytes own = buffer_bytes(&target->compiler);
    return memmem(manifest.data, manifest.size, own.data, own.size) != NULL;
}

bool target_is_current(const struct target *target, const cl_icd_dispatch *cl)
{
    struct buffer now = {0};
    libraries_describe(target->driver, target->driver_function, &now);
    add_chip(target, cl, &now);
    bool is_current = bytes_equal(buffer_bytes(&now), buffer_bytes(&target->compiler));
    buffer_free(&now);
    return is_current;
}

cl_int target_describe(struct target *target, const cl_icd_dispatch *cl, cl_device_id device,
                       struct error *error)
{
    static const struct {
        enum manifest_tag tag;
        bool of_platform;
        cl_uint name;
    } texts[] = {
        {MANIFEST_PLATFORM, true, CL_PLATFORM_NAME},
        {MANIFEST_PLATFORM_VERSION, true, CL_PLATFORM_VERSION},
        {MANIFEST_DEVICE, false, CL_DEVICE_NAME},
        {MANIFEST_VENDOR, false, CL_DEVICE_VENDOR},
        {MANIFEST_DEVICE_VERSION, false, CL_DEVICE_VERSION},
        {MANIFEST_DRIVER, false, CL_DRIVER_VERSION},
    };
    *target = (struct target){.device = device, .driver = &driver_generic};
    struct buffer *identity = &target->identity;
    cl_platform_id platform = NULL;
    cl_int status =
        cl->clGetDeviceInfo(device, CL_DEVICE_PLATFORM, sizeof platform, &platform, NULL);
    for (size_t i = 0; i < COUNT_OF(texts) && !status; i++) {
        size_t begun = fields_begin(identity, texts[i].tag);
        status = texts[i].of_platform ? query_platform_text(cl, platform, texts[i].name, identity)
                                      : query_device_text(cl, device, texts[i].name, identity);
        fields_end(identity, begun);
    }
    if (status)
        return error_set(error, status, "the driver does not describe its device");

    struct digest abilities = abilities_of(cl, device);
    fields_add(identity, MANIFEST_ABILITIES, digest_bytes(&abilities));
    target->identity_digest = digest_of(buffer_bytes(identity));
    buffer_add(&target->name, fields_find(buffer_bytes(identity), MANIFEST_DEVICE));

    variables_note_start();
    target->driver = recognise(cl, platform, device);
    target->driver_function = find_driver_function(cl, platform, device);
    libraries_describe_cached(target->driver, target->driver_function, &target->compiler);
    add_chip(target, cl, &target->compiler);
    return identity->failed || target->compiler.failed ? error_out_of_memory(error) : CL_SUCCESS;
}

void target_free(struct target *target)
{
    buffer_free(&target->name);
    buffer_free(&target->identity);
    buffer_free(&target->compiler);
}

const struct driver *backend_driver(const struct backend *backend)
{
    return backend->targets[0]->driver;
}

cl_uint backend_devices(const struct backend *backend, cl_device_id devices[MOST_TARGETS])
{
    for (size_t i = 0; i < backend->target_count; i++)
        devices[i] = backend->targets[i]->device;
    return (cl_uint)backend->target_count;
}

bool backend_repeats_identity(const struct backend *backend, size_t index)
{
    for (size_t i = 0; i < index; i++)
        if (digest_equal(&backend->targets[i]->identity_digest,
                         &backend->targets[index]->identity_digest))
            return true;
    return false;
}
