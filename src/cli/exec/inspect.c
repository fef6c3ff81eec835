/* Tells a loader's features by searching its file for the names of variables and functions. */
#include "cli/exec/inspect.h"

#include "os/library.h"

#include <fcntl.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/stat.h>
#include <unistd.h>

static bool holds(const void *file, size_t size, const char *text)
{
    return memmem(file, size, text, strlen(text)) != NULL;
}

/* Copies the first string that is an absolute path and ends in OpenCL/vendors, with or without a
 * slash. conda writes the environment's path there when it installs a loader. */
static void find_vendors_folder(const char *file, size_t size, char folder[PATH_MAX])
{
    static const char ending[] = "OpenCL/vendors";
    const char *limit = file + size;
    for (const char *at = file; (at = memmem(at, (size_t)(limit - at), ending, strlen(ending)));) {
        const char *before = memrchr(file, '\0', (size_t)(at - file));
        at += strlen(ending);
        const char *end = at + (at < limit && *at == '/');
        if (before && before[1] == '/' && end < limit && !*end && at - before < PATH_MAX) {
            memcpy(folder, before + 1, (size_t)(at - before - 1));
            return;
        }
    }
}

struct loader_traits inspect_loader(const char *path)
{
    struct loader_traits traits = {0};
    int descriptor = open(path, O_RDONLY | O_CLOEXEC | O_NONBLOCK);
    if (descriptor < 0)
        return traits;
    struct stat status;
    size_t size = fstat(descriptor, &status) ? 0 : (size_t)status.st_size;
    void *file = mmap(NULL, size, PROT_READ, MAP_PRIVATE, descriptor, 0);
    close(descriptor);
    if (file == MAP_FAILED)
        return traits;
    if (size > strlen(OS_LIBRARY_MAGIC) &&
        !memcmp(file, OS_LIBRARY_MAGIC, strlen(OS_LIBRARY_MAGIC))) {
        traits.is_loader = holds(file, size, "OpenCL/vendors") || holds(file, size, "OCL_ICD_");
        traits.takes_layers = traits.is_loader && holds(file, size, "OPENCL_LAYERS") &&
                              holds(file, size, "clInitLayer");
        traits.takes_filenames = holds(file, size, "OCL_ICD_FILENAMES");
        traits.sorts_platforms = holds(file, size, "OCL_ICD_PLATFORM_SORT");
        traits.serves_wheel = holds(file, size, "PYOPENCL_HOME");
        traits.searches_own_folder = holds(file, size, "$ORIGIN");
        find_vendors_folder(file, size, traits.vendors_folder);
    }
    munmap(file, size);
    return traits;
}
