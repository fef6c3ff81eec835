/* kiln devices: lists the devices, and marks the one that other commands would use. */
#include "cli/display.h"
#include "cli/library.h"

struct listing {
    const kiln_device_info *const *devices;
    const char *selector; /* or NULL, for all */
    cl_device_id chosen;
};

static bool is_listed(const struct listing *listing, const kiln_device_info *device)
{
    return !listing->selector || kiln_device_matches(device, listing->selector);
}

static json_t *extensions_as_json(const char *text)
{
    json_t *names = json_array();
    for (text += strspn(text, " "); *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        json_array_append_new(names, json_stringn(text, length));
        text += length;
    }
    return names;
}

static json_t *device_as_json(const struct listing *listing, const kiln_device_info *device,
                              json_error_t *error)
{
    /* clang-format off */
    return json_pack_ex(error, 0, "{sI sb ss ss ss ss ss ss ss sI sI sI sI sI sI sb sb so}",
        "index", (json_int_t)device->index,
        "default", device->id == listing->chosen,
        "type", device->type_name,
        "name", device->name,
        "vendor", device->vendor,
        "platform", device->platform_name,
        "version", device->version,
        "driver", device->driver,
        "uuid", device->uuid,
        "compute_units", (json_int_t)device->compute_units,
        "clock_mhz", (json_int_t)device->clock_mhz,
        "global_memory", (json_int_t)device->global_memory,
        "local_memory", (json_int_t)device->local_memory,
        "max_allocation", (json_int_t)device->max_allocation,
        "max_work_group_size", (json_int_t)device->max_work_group_size,
        "shares_host_memory", device->shares_host_memory,
        "has_double", device->has_double,
        "extensions", extensions_as_json(device->extensions));
    /* clang-format on */
}

static enum status print_as_json(const struct listing *listing)
{
    json_error_t error = {.text = "out of memory"};
    json_t *list = json_array();
    for (const kiln_device_info *const *device = listing->devices; *device; device++) {
        if (!is_listed(listing, *device))
            continue;
        json_t *item = device_as_json(listing, *device, &error);
        if (json_array_append_new(list, item) != 0) {
            json_decref(list);
            return print_json(NULL, &error);
        }
    }
    return print_json(list, &error);
}

static void print_device(const struct listing *listing, const kiln_device_info *device)
{
    print("%zu: %s (%s%s)\n", device->index, device->name, device->type_name,
          device->id == listing->chosen ? ", default" : "");
    print("   %s, driver %s\n   %s\n", device->platform_name, device->driver, device->version);
    print("   %u compute unit%s at %u MHz, %s of memory, %s double precision\n",
          device->compute_units, plural(device->compute_units), device->clock_mhz,
          format_bytes(device->global_memory).text, device->has_double ? "with" : "no");
    if (*device->uuid)
        print("   UUID %s\n", device->uuid);
}

static enum status print_as_text(const struct listing *listing)
{
    for (const kiln_device_info *const *device = listing->devices; *device; device++)
        if (is_listed(listing, *device))
            print_device(listing, *device);
    return STATUS_DONE;
}

static enum status list_devices(const struct command_line *line)
{
    kiln_options options = library_options(line);
    struct listing listing = {.devices = kiln_devices_find(NULL), .selector = options.device};
    if (!listing.devices)
        return library_fail();
    listing.chosen = kiln_device_select(&options);

    enum status status;
    if (!listing.chosen && (listing.selector || !listing.devices[0])) {
        status = library_fail();
    } else {
        /* A wrong KILN_DEVICE does not stop the listing, which is how a user finds the right one.
         */
        if (!listing.chosen)
            report("warning: there is no default device: %s", library_error(NULL));
        status =
            option_is_given(line, &json_option) ? print_as_json(&listing) : print_as_text(&listing);
    }
    kiln_devices_free(listing.devices);
    return status;
}

const struct command devices_command = {
    .name = "devices",
    .summary = "List the OpenCL devices, and mark the default one",
    .options = (const struct command_option *const[]){&json_option, &device_option, NULL},
    .details = "With --device, only the matches are listed, and the best of them is marked.\n"
               "A selector is terms with commas between them, all of which must match:\n"
               "  gpu, cpu, accelerator, any            the type\n"
               "  1                                     the index in this list\n"
               "  name=TEXT, vendor=TEXT, platform=TEXT part of that text\n"
               "  uuid=HEX                              the UUID or its start\n"
               "  ext=cl_khr_fp64                       has this extension\n"
               "  nvidia                                part of the name, vendor or platform\n",
    .run = list_devices,
};
