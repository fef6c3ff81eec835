/* The module that `kiln exec` puts into every process, to replace OpenCL loaders that take no
 * layers. os/auditor.h says how it gets to choose. */
#include "os/auditor.h"
#include "base/printable.h"
#include "cli/exec/inspect.h"
#include "cli/exec/swap.h"
#include "os/process.h"

#include <dirent.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static char replacement[PATH_MAX];
static bool is_verbose;

/* The folder of the loader that was replaced, if that would have looked for drivers in it. */
static char replaced_folder[PATH_MAX];

/* The variables are read now, because some programs later reuse their memory. */
__attribute__((constructor)) static void read_variables(void)
{
    const char *loader = os_trusted_variable(SWAP_LOADER_VARIABLE), *level = getenv("KILN_LOG");
    if (loader && loader[0] == '/')
        snprintf(replacement, sizeof replacement, "%s", loader);
    is_verbose = level && strcasecmp(level, "info") == 0;
}

/* Our setenv() would not reach the program, so the variables are renamed in its own strings. */
static void apply_swap_variables(void)
{
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, SWAP_PREFIX, strlen(SWAP_PREFIX)) != 0)
            continue;
        const char *wanted = *variable + strlen(SWAP_PREFIX);
        for (char **other = environ; *other; other++)
            if (strncmp(*other, wanted, strcspn(wanted, "=") + 1) == 0)
                **other = '_';
        memmove(*variable, wanted, strlen(wanted) + 1);
    }
}

/* Bundlers change the rest of the name, as in libOpenCL-1a2b3c4d.so.1.0.0. */
static bool is_named_as_loader(const char *path)
{
    const char *slash = strrchr(path, '/');
    return slash && strncmp(slash, "/libOpenCL", strlen("/libOpenCL")) == 0;
}

static bool is_set(const char *variable)
{
    const char *value = getenv(variable);
    return value && *value;
}

static bool lists_drivers(const char *folder, const char *subfolder)
{
    char path[PATH_MAX];
    DIR *listing =
        snprintf(path, sizeof path, "%s%s", folder, subfolder) < PATH_MAX ? opendir(path) : NULL;
    if (!listing)
        return false;
    bool found = false;
    for (const struct dirent *item; !found && (item = readdir(listing));) {
        const char *ending = strrchr(item->d_name, '.');
        found = ending && strcmp(ending, ".icd") == 0;
    }
    closedir(listing);
    return found;
}

/* Whether a loader in `folder` reads .icd files that the replacement would not. A variable could
 * point the replacement to them, but the program's children would inherit it and lose their own. */
static bool has_own_drivers(const struct loader_traits *loader, const char *folder)
{
    if (loader->serves_wheel &&
        (lists_drivers(folder, "") || lists_drivers(folder, "/../pyopencl/.libs")))
        return true;
    if (is_set("OCL_ICD_VENDORS") || (loader->sorts_platforms && is_set("OPENCL_VENDOR_PATH")))
        return false;
    struct loader_traits other = inspect_loader(replacement);
    const char *read_instead =
        loader->sorts_platforms ? other.vendors_folder : STANDARD_VENDORS_FOLDER;
    return strcmp(loader->vendors_folder, read_instead) != 0 &&
           lists_drivers(loader->vendors_folder, "");
}

static const char *choose_loader(const char *path)
{
    struct loader_traits traits = inspect_loader(path);
    if (!traits.is_loader || traits.takes_layers)
        return path;
    char folder[PATH_MAX];
    snprintf(folder, sizeof folder, "%.*s", (int)(strrchr(path, '/') - path), path);
    bool is_kept = has_own_drivers(&traits, folder);
    if (is_verbose) {
        struct buffer line = {0};
        if (is_kept)
            printable_format(
                &line, "kiln: %s takes no layers, but is kept because it has drivers of its own\n",
                path);
        else
            printable_format(&line, "kiln: %s takes no layers, so %s is used\n", path, replacement);
        dprintf(STDERR_FILENO, "%s", buffer_text(&line));
        buffer_free(&line);
    }
    if (is_kept)
        return path;
    /* One that sorts is an old ocl-icd, which finds its drivers as a new one does. */
    if (!traits.sorts_platforms)
        apply_swap_variables();
    if (!traits.searches_own_folder || !realpath(folder, replaced_folder))
        replaced_folder[0] = '\0';
    return replacement;
}

/* The replacement lacks the RPATH of the loader that it stands in for. */
static const char *choose_driver(const char *name)
{
    static char path[PATH_MAX];
    bool is_there = replaced_folder[0] &&
                    snprintf(path, sizeof path, "%s/%s", replaced_folder, name) < PATH_MAX &&
                    access(path, R_OK) == 0;
    return is_there ? path : name;
}

const char *auditor_choose_library(const char *path, const char *requester)
{
    if (!replacement[0])
        return path;
    /* The linker lists the replacement under its own path, or under that of the replaced loader. */
    if (!strchr(path, '/'))
        return strcmp(requester, replacement) == 0 || is_named_as_loader(requester)
                   ? choose_driver(path)
                   : path;
    return is_named_as_loader(path) ? choose_loader(path) : path;
}
