/* The table of drivers, and the questions that are answered from a row of it. */
#include "driver/driver.h"

#include "base/ascii.h"

#include <ctype.h>
#include <stdlib.h>
#include <string.h>

const struct driver *const drivers[DRIVER_COUNT] = {
    &driver_pocl, &driver_nvidia,  &driver_intel_gpu, &driver_intel_cpu,
    &driver_amd,  &driver_rusticl, &driver_generic};

static bool has_part(const char *text, const char *part)
{
    return !part || ascii_contains(text, part);
}

const struct driver *driver_for(struct driver_names names)
{
    const struct driver *const *row = drivers;
    while (!has_part(names.platform, (*row)->names.platform) ||
           !has_part(names.vendor, (*row)->names.vendor) ||
           !has_part(names.version, (*row)->names.version) ||
           !has_part(names.device_version, (*row)->names.device_version))
        row++;
    return *row;
}

bool driver_names_source(const struct driver *driver, struct bytes path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    struct bytes name = slash ? bytes_between(slash + 1, path.data + path.size) : path;
    size_t digits = 0;
    while (digits < name.size && isdigit((unsigned char)name.data[digits]))
        digits++;
    return (driver->numbers_sources && digits &&
            bytes_start_with(bytes_after(name, digits), ":")) ||
           bytes_start_with_any(name, driver->source_names);
}

void driver_list_system_folders(const struct driver *driver, struct buffer *folders)
{
    for (const char *const *name = driver->folder_variables; name && *name; name++) {
        for (struct bytes rest = bytes_of(getenv(*name)), folder;
             bytes_split(&rest, ':', &folder);) {
            buffer_add(folders, folder);
            buffer_append(folders, "", 1);
        }
    }
    for (const char *const *folder = driver->system_folders; folder && *folder; folder++)
        buffer_append(folders, *folder, strlen(*folder) + 1);
}
