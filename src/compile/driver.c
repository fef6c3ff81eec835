/* Questions that concern all drivers. */
#include "compile/driver.h"

#include "compile/request.h"

#include <ctype.h>
#include <dlfcn.h>
#include <string.h>
#include <unistd.h>

static const struct driver *const drivers[] = {&driver_pocl, &driver_nvidia, &driver_other};

const struct driver *driver_for(const char *platform_version)
{
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        if (drivers[i]->platform_version_has &&
            strcasestr(platform_version, drivers[i]->platform_version_has))
            return drivers[i];
    return &driver_other;
}

bool driver_depends_on(const char *variable)
{
    /* Recipes store these, so nothing that may hold a secret belongs here. */
    static const char *const general[] = {
        "OCL_",  "OPENCL_", "LD_LIBRARY_PATH=", "HOME=", "XDG_CACHE_HOME=", "LD_PRELOAD=",
        "PATH=", NULL};
    struct bytes text = bytes_of(variable);
    bool depends = bytes_start_with_any(text, general);
    for (size_t i = 0; i < COUNT_OF(drivers); i++)
        depends |= bytes_start_with_any(text, drivers[i]->own_variables) ||
                   bytes_start_with_any(text, drivers[i]->code_variables);
    return depends;
}

/* Every object of an installable driver begins with the address of that driver's functions. */
static const char *library_of(cl_device_id device)
{
    const cl_icd_dispatch *functions = *(const cl_icd_dispatch *const *)(void *)device;
    void *address;
    Dl_info library;
    memcpy(&address, &functions->clGetDeviceInfo, sizeof address);
    return dladdr(address, &library) ? library.dli_fname : NULL;
}

void driver_record_environment(cl_device_id device, struct buffer *environment)
{
    for (char **variable = environ; variable && *variable; variable++) {
        if (!driver_depends_on(*variable))
            continue;
        /* The CUDA toolkit's loader cuts this list off, in place, after its first item. */
        const char *library =
            bytes_start_with(bytes_of(*variable), "OCL_ICD_FILENAMES=") ? library_of(device) : NULL;
        if (library)
            buffer_format(environment, "OCL_ICD_FILENAMES=%s", library);
        else
            buffer_add_text(environment, *variable);
        buffer_append(environment, "", 1);
    }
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
           bytes_start_with(name, TREE_SOURCE_NAME ":") ||
           bytes_start_with_any(name, driver->source_names);
}
