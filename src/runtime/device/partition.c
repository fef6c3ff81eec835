/* Splitting a device into sub-devices.
 *
 * Each split is made once and never released: PoCL 3.1's queues do not retain their device, and
 * its threads still use that after clFinish has returned. */
#include "runtime/device/partition.h"

#include "base/array.h"
#include "base/table.h"
#include "compile/native/loader.h"
#include "driver/query.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>

typedef ARRAY(cl_device_partition_property) property_list;

struct split {
    struct split *next;
    cl_device_id whole;
    property_list properties;
    cl_uint part_count;
    cl_device_id parts[];
};

static pthread_mutex_t mutex = PTHREAD_MUTEX_INITIALIZER;
static struct split *splits;

static int ways_asked(const kiln_options *options)
{
    return (options->split_units_each != 0) + (options->split_count != 0) +
           (options->split_affinity != 0);
}

bool partition_is_asked(const kiln_options *options)
{
    return ways_asked(options) > 0;
}

cl_device_id partition_root(cl_device_id device)
{
    cl_device_id parent = NULL;
    while (!clGetDeviceInfo(device, CL_DEVICE_PARENT_DEVICE, sizeof parent, &parent, NULL) &&
           parent)
        device = parent;
    return device;
}

static bool offers(cl_device_id device, cl_device_partition_property way)
{
    cl_device_partition_property ways[16] = {0};
    clGetDeviceInfo(device, CL_DEVICE_PARTITION_PROPERTIES, sizeof ways, ways, NULL);
    for (size_t i = 0; i < COUNT_OF(ways); i++)
        if (ways[i] == way)
            return true;
    return false;
}

struct split_request {
    cl_device_partition_property way;
    const char *words;
    uint64_t units; /* the fewest that the device must have */
};

static struct split_request read_request(const kiln_options *options, cl_uint units,
                                         property_list *properties, struct error *error)
{
    struct split_request request = {CL_DEVICE_PARTITION_BY_COUNTS, "by counts", 0};
    if (options->split_units_each)
        request = (struct split_request){CL_DEVICE_PARTITION_EQUALLY, "equally",
                                         options->split_units_each};
    if (options->split_affinity)
        request = (struct split_request){CL_DEVICE_PARTITION_BY_AFFINITY_DOMAIN, "by affinity", 0};
    ARRAY_PUSH(properties, request.way);
    if (options->split_count > units) {
        request.units = options->split_count;
        return request;
    }
    for (size_t i = 0; i < options->split_count; i++) {
        cl_uint part =
            options->split_units ? options->split_units[i] : units / (cl_uint)options->split_count;
        if (part == 0)
            error_set(error, CL_INVALID_DEVICE_PARTITION_COUNT, "split_units[%zu] is zero", i);
        request.units += part;
        ARRAY_PUSH(properties, part);
    }
    /* The value for an equal or affinity split. For a split by counts it is the zero that ends
     * them. */
    ARRAY_PUSH(properties,
               (cl_device_partition_property)(options->split_units_each | options->split_affinity));
    ARRAY_PUSH(properties, 0);
    if (properties->failed)
        error_out_of_memory(error);
    return request;
}

static cl_int check_request(cl_device_id device, cl_uint units, struct split_request request,
                            struct error *error)
{
    struct buffer name = {0};
    query_device_text(&loader_dispatch, device, CL_DEVICE_NAME, &name);
    if (!offers(device, request.way))
        error_set(error, CL_DEVICE_PARTITION_FAILED, "%s cannot be split %s", buffer_text(&name),
                  request.words);
    else if (request.units > units)
        error_set(error, CL_INVALID_DEVICE_PARTITION_COUNT,
                  "the split takes %llu compute units, but %s has %u",
                  (unsigned long long)request.units, buffer_text(&name), units);
    buffer_free(&name);
    return error->code;
}

/* Takes `properties` over if it makes a new split. */
static const struct split *find_or_make(cl_device_id whole, property_list *properties,
                                        struct error *error)
{
    for (const struct split *known = splits; known; known = known->next)
        if (known->whole == whole && known->properties.count == properties->count &&
            memcmp(known->properties.items, properties->items,
                   properties->count * sizeof *properties->items) == 0)
            return known;
    const cl_device_partition_property *list = properties->items;
    cl_uint count = 0;
    if (error_check(error, clCreateSubDevices(whole, list, 0, NULL, &count), "clCreateSubDevices"))
        return NULL;
    struct split *split = malloc(sizeof *split + count * sizeof(cl_device_id));
    if (!split || error_check(error, clCreateSubDevices(whole, list, count, split->parts, NULL),
                              "clCreateSubDevices")) {
        error_out_of_memory(error);
        free(split);
        return NULL;
    }
    split->whole = whole;
    split->properties = *properties;
    split->part_count = count;
    *properties = (property_list){0};
    LL_PREPEND(splits, split);
    return split;
}

cl_int partition_split(const kiln_options *options, device_ids *ids, struct error *error)
{
    if (ways_asked(options) > 1)
        return error_set(error, CL_INVALID_VALUE, "the options ask for more than one way to split");
    if (ids->count != 1)
        return error_set(error, CL_INVALID_VALUE, "one device can be split, but %zu are selected",
                         ids->count);
    cl_device_id whole = ids->items[0];
    property_list properties = {0};
    const struct split *split = NULL;
    cl_uint units = 0;
    clGetDeviceInfo(whole, CL_DEVICE_MAX_COMPUTE_UNITS, sizeof units, &units, NULL);
    if (!check_request(whole, units, read_request(options, units, &properties, error), error)) {
        pthread_mutex_lock(&mutex);
        split = find_or_make(whole, &properties, error);
        pthread_mutex_unlock(&mutex);
    }
    ARRAY_FREE(&properties);
    if (!split)
        return error->code;
    ids->count = 0;
    for (size_t i = 0; i < split->part_count; i++)
        ARRAY_PUSH(ids, split->parts[i]);
    return ids->failed ? error_out_of_memory(error) : CL_SUCCESS;
}
