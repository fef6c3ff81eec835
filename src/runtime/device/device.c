/* Lists devices and reads their properties. */
#include "runtime/device/device.h"

#include "compile/key/target.h"
#include "compile/native/loader.h"
#include "driver/query.h"
#include "runtime/state.h"

#include <ctype.h>
#include <stdlib.h>

struct description {
    kiln_device_info info;
    struct buffer texts; /* that `info` points into */
};

static const char *type_word(cl_device_type type)
{
    if (type & CL_DEVICE_TYPE_GPU)
        return "gpu";
    if (type & CL_DEVICE_TYPE_CPU)
        return "cpu";
    return type & CL_DEVICE_TYPE_ACCELERATOR ? "accelerator" : "custom";
}

static cl_int read_numbers(kiln_device_info *info, cl_bool *available)
{
    cl_bool unified = CL_FALSE;
    cl_device_fp_config doubles = 0;
    const struct {
        cl_device_info name;
        size_t size;
        void *value;
    } numbers[] = {
        {CL_DEVICE_PLATFORM, sizeof info->platform, &info->platform},
        {CL_DEVICE_TYPE, sizeof info->type, &info->type},
        {CL_DEVICE_AVAILABLE, sizeof *available, available},
        {CL_DEVICE_MAX_COMPUTE_UNITS, sizeof info->compute_units, &info->compute_units},
        {CL_DEVICE_MAX_CLOCK_FREQUENCY, sizeof info->clock_mhz, &info->clock_mhz},
        {CL_DEVICE_GLOBAL_MEM_SIZE, sizeof info->global_memory, &info->global_memory},
        {CL_DEVICE_LOCAL_MEM_SIZE, sizeof info->local_memory, &info->local_memory},
        {CL_DEVICE_MAX_MEM_ALLOC_SIZE, sizeof info->max_allocation, &info->max_allocation},
        {CL_DEVICE_MAX_WORK_GROUP_SIZE, sizeof info->max_work_group_size,
         &info->max_work_group_size},
    };
    cl_int status = CL_SUCCESS;
    for (size_t i = 0; i < COUNT_OF(numbers) && !status; i++)
        status =
            clGetDeviceInfo(info->id, numbers[i].name, numbers[i].size, numbers[i].value, NULL);
    /* A driver need not answer these two. */
    clGetDeviceInfo(info->id, CL_DEVICE_HOST_UNIFIED_MEMORY, sizeof unified, &unified, NULL);
    clGetDeviceInfo(info->id, CL_DEVICE_DOUBLE_FP_CONFIG, sizeof doubles, &doubles, NULL);
    info->shares_host_memory = unified;
    info->has_double = doubles != 0;
    info->type_name = type_word(info->type);
    return status;
}

static void add_uuid(cl_device_id id, struct buffer *texts)
{
    cl_uchar uuid[CL_UUID_SIZE_KHR];
    if (clGetDeviceInfo(id, CL_DEVICE_UUID_KHR, sizeof uuid, uuid, NULL) == CL_SUCCESS)
        for (size_t i = 0; i < sizeof uuid; i++)
            buffer_format(texts, "%s%02x", i >= 4 && i <= 10 && i % 2 == 0 ? "-" : "", uuid[i]);
}

static cl_int read_texts(kiln_device_info *info, struct buffer *texts)
{
    static const cl_device_info names[] = {CL_DEVICE_NAME, CL_DEVICE_VENDOR, CL_DEVICE_VERSION,
                                           CL_DRIVER_VERSION, CL_DEVICE_EXTENSIONS};
    const char **slots[] = {&info->platform_name, &info->name,       &info->vendor, &info->version,
                            &info->driver,        &info->extensions, &info->uuid};
    cl_int status = query_platform_text(&loader_dispatch, info->platform, CL_PLATFORM_NAME, texts);
    size_t start = 0;
    for (size_t i = 0; i < COUNT_OF(names) && !status; i++) {
        buffer_append(texts, "", 1);
        start = texts->size;
        status = query_device_text(&loader_dispatch, info->id, names[i], texts);
    }
    if (status || texts->failed)
        return status ? status : CL_OUT_OF_HOST_MEMORY;
    bool has_uuid = query_lists(texts->data + start, bytes_of("cl_khr_device_uuid"));
    buffer_append(texts, "", 1);
    if (has_uuid)
        add_uuid(info->id, texts);
    const char *text = texts->data;
    for (size_t i = 0; i < COUNT_OF(slots) && !texts->failed; i++, text += strlen(text) + 1)
        *slots[i] = text;
    return texts->failed ? CL_OUT_OF_HOST_MEMORY : CL_SUCCESS;
}

static void free_description(struct description *description)
{
    if (description)
        buffer_free(&description->texts);
    free(description);
}

/* The version's text is "OpenCL MAJOR.MINOR ...". A query from a later version is never made. */
static void read_newer_features(kiln_device_info *info)
{
    const char *number = info->version + strcspn(info->version, "0123456789");
    if (number[0] && number[1] == '.' && isdigit((unsigned char)number[2]))
        info->opencl_version = (cl_uint)((number[0] - '0') * 100 + (number[2] - '0') * 10);
    if (info->opencl_version >= 200)
        clGetDeviceInfo(info->id, CL_DEVICE_SVM_CAPABILITIES, sizeof info->svm, &info->svm, NULL);
}

static void read_driver_traits(kiln_device_info *info)
{
    const struct driver *driver = target_driver_of(&loader_dispatch, info->id);
    info->takes_ptx = driver->takes_ptx;
    info->starts_groups_in_order = driver->starts_groups_in_order;
    info->miscompiles_padding =
        driver->miscompiles_padding_through &&
        strtol(info->driver, NULL, 10) <= driver->miscompiles_padding_through;
    info->limits_loops = driver->limits_loops_on_cpu && (info->type & CL_DEVICE_TYPE_CPU);
}

/* NULL if the device is not available or does not answer. */
static const kiln_device_info *describe(cl_device_id id, size_t index)
{
    struct description *description = calloc(1, sizeof *description);
    if (!description)
        return NULL;
    description->info = (kiln_device_info){.id = id, .index = index};
    cl_bool available = CL_FALSE;
    if (!read_numbers(&description->info, &available) && available &&
        !read_texts(&description->info, &description->texts)) {
        read_newer_features(&description->info);
        read_driver_traits(&description->info);
        return &description->info;
    }
    free_description(description);
    return NULL;
}

const kiln_device_info *const *device_list(cl_context context, struct error *error)
{
    device_ids ids = {0};
    if (fork_check(error))
        return NULL;
    if (context)
        error_check(error, query_context_devices(&loader_dispatch, context, &ids),
                    "clGetContextInfo");
    else
        loader_list_devices(&ids);
    const kiln_device_info *const *devices = device_describe_all(&ids, error);
    ARRAY_FREE(&ids);
    return devices;
}

const kiln_device_info *const *device_describe_all(const device_ids *ids, struct error *error)
{
    size_t total = ids->count, count = 0;
    const kiln_device_info **devices =
        error->code || ids->failed ? NULL : calloc(total + 1, sizeof *devices);
    for (size_t i = 0; devices && i < total; i++)
        if ((devices[count] = describe(ids->items[i], count)))
            count++;
    if (total)
        fork_note_driver();
    if (!devices)
        error_out_of_memory(error);
    return devices;
}

size_t device_count(const kiln_device_info *const *devices)
{
    size_t count = 0;
    while (devices[count])
        count++;
    return count;
}

const kiln_device_info *device_find(const kiln_device_info *const *devices, cl_device_id id)
{
    while (*devices && (*devices)->id != id)
        devices++;
    return *devices;
}

const kiln_device_info *const *kiln_devices_find(cl_context context)
{
    struct error error = {0};
    const kiln_device_info *const *devices = device_list(context, &error);
    state_report(NULL, __func__, &error);
    return devices;
}

void kiln_devices_free(const kiln_device_info *const *devices)
{
    for (size_t i = 0; devices && devices[i]; i++)
        free_description((struct description *)devices[i]);
    free((void *)devices);
}
