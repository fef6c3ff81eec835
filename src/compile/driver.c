/* Questions that concern all drivers. */
#include "compile/driver.h"

#include <string.h>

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

bool driver_names_source(const struct driver *driver, struct bytes path)
{
    const char *slash = memrchr(path.data, '/', path.size);
    struct bytes name = slash ? bytes_between(slash + 1, path.data + path.size) : path;
    return bytes_start_with_any(name, driver->source_names);
}
