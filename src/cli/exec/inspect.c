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
    }
    munmap(file, size);
    return traits;
}
