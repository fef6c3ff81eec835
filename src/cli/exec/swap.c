/* Finds a loader that takes layers, and sets the variables that the auditor acts on. */
#include "cli/exec/swap.h"

#include "cli/exec/drivers.h"
#include "cli/exec/environment.h"
#include "cli/exec/inspect.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "os/auditor.h"
#include "os/library.h"

#include <stdlib.h>
#include <string.h>
#include <strings.h>

#define LOADER_NAME "libOpenCL.so.1"
#define WHAT_TO_INSTALL                                                                            \
    "Install ocl-icd 2.3 or later (ocl-icd-libopencl1 on Debian and Ubuntu), or give the path "    \
    "of such a loader in " SWAP_LOADER_VARIABLE

static bool takes_layers(const char *path)
{
    return inspect_loader(path).takes_layers;
}

/* Not the loader that this process has, which may be the very one to replace. */
static enum status find_loader(const char *chosen, char **path)
{
    if (chosen) {
        *path = environment_absolute(chosen);
        if (takes_layers(*path))
            return STATUS_DONE;
        return FAIL(SWAP_LOADER_VARIABLE " is '%s', which is neither 'off' nor an OpenCL loader "
                                         "that takes layers. " WHAT_TO_INSTALL,
                    chosen);
    }
    if (takes_layers(SYSTEM_LOADER_FOLDER "/" LOADER_NAME))
        *path = format_text(SYSTEM_LOADER_FOLDER "/" LOADER_NAME);
    else
        *path = os_search_library(LOADER_NAME, takes_layers);
    return *path ? STATUS_DONE : FAIL("found no OpenCL loader that takes layers. " WHAT_TO_INSTALL);
}

/* Khronos's loader, which the CUDA toolkit's is, lists the drivers of OCL_ICD_FILENAMES and then
 * those of the folder. ocl-icd reads only a folder, and sorts the platforms by their devices. */
static enum status keep_drivers(struct loader_traits replacement)
{
    setenv(SWAP_PREFIX "OCL_ICD_PLATFORM_SORT", "none", 1);
    unsetenv(SWAP_PREFIX "OCL_ICD_VENDORS");
    /* The replacement may default to another folder, as conda's does. */
    if (!variable_value("OCL_ICD_VENDORS") &&
        (variable_value("OPENCL_VENDOR_PATH") ||
         strcmp(replacement.vendors_folder, STANDARD_VENDORS_FOLDER) != 0))
        setenv(SWAP_PREFIX "OCL_ICD_VENDORS", STANDARD_VENDORS_FOLDER, 1);
    if (replacement.takes_filenames || !variable_value("OCL_ICD_FILENAMES"))
        return STATUS_DONE;
    char *folder = NULL;
    enum status status = drivers_write_folder(&folder);
    if (!status)
        setenv(SWAP_PREFIX "OCL_ICD_VENDORS", folder, 1);
    free(folder);
    return status;
}

enum status swap_prepare(void)
{
    const char *chosen = variable_value(SWAP_LOADER_VARIABLE);
    if (chosen && strcasecmp(chosen, "off") == 0)
        return STATUS_DONE;
    char *loader = NULL;
    enum status status = find_loader(chosen, &loader);
    if (!status) {
        setenv(SWAP_LOADER_VARIABLE, loader, 1);
        status = keep_drivers(inspect_loader(loader));
    }
    free(loader);
    return status ? status : environment_list_first(OS_AUDITOR_VARIABLE, "kiln/libkiln-auditor.so");
}
