/* The module that `kiln exec` puts into every process, to replace OpenCL loaders that take no
 * layers. os/auditor.h says how it gets to choose. */
#include "os/auditor.h"
#include "base/printable.h"
#include "cli/exec/inspect.h"
#include "cli/exec/swap.h"
#include "os/process.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <unistd.h>

static char replacement[PATH_MAX];
static bool is_verbose;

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

const char *auditor_choose_library(const char *path)
{
    /* Bundlers change the rest of the name, as in libOpenCL-1a2b3c4d.so.1.0.0. */
    const char *slash = strrchr(path, '/');
    if (!replacement[0] || !slash || strncmp(slash, "/libOpenCL", strlen("/libOpenCL")) != 0)
        return path;
    struct loader_traits traits = inspect_loader(path);
    if (!traits.is_loader || traits.takes_layers)
        return path;
    /* One that sorts is an old ocl-icd, which finds its drivers as a new one does. */
    if (!traits.sorts_platforms)
        apply_swap_variables();
    if (is_verbose) {
        struct buffer line = {0};
        printable_format(&line, "kiln: %s takes no layers, so %s is used\n", path, replacement);
        dprintf(STDERR_FILENO, "%s", buffer_text(&line));
        buffer_free(&line);
    }
    return replacement;
}
