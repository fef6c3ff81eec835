/* How much memory a process has, and how it is paged, on Linux. */
#include "os/machine.h"

#include <limits.h>
#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/param.h>
#include <unistd.h>

/* The lowest limit of a control group and of those above it. It shortens `group`. */
static size_t lowest_limit(const char *root, char *group, const char *name)
{
    size_t lowest = SIZE_MAX;
    for (char *end = group + strlen(group); end; end = strrchr(group, '/')) {
        *end = '\0';
        char path[PATH_MAX], text[32];
        bool fits = snprintf(path, sizeof path, "%s%s/%s", root, group, name) < PATH_MAX;
        FILE *file = fits ? fopen(path, "re") : NULL;
        if (!file)
            continue;
        size_t limit = fgets(text, sizeof text, file) ? strtoul(text, NULL, 10) : 0;
        lowest = limit ? MIN(lowest, limit) : lowest;
        fclose(file);
    }
    return lowest;
}

size_t os_memory_size(void)
{
    size_t size = (size_t)sysconf(_SC_PHYS_PAGES) * (size_t)sysconf(_SC_PAGESIZE);
    FILE *groups = fopen("/proc/self/cgroup", "re");
    if (!groups)
        return size;
    for (char line[PATH_MAX]; fgets(line, sizeof line, groups);) {
        line[strcspn(line, "\n")] = '\0';
        char *group = strchr(line, '/');
        size_t limit = SIZE_MAX;
        if (group && strncmp(line, "0::", 3) == 0)
            limit = lowest_limit("/sys/fs/cgroup", group, "memory.max");
        else if (group && strstr(line, ":memory:"))
            limit = lowest_limit("/sys/fs/cgroup/memory", group, "memory.limit_in_bytes");
        size = MIN(size, limit);
    }
    fclose(groups);
    return size;
}

bool os_can_allocate(size_t size)
{
    void *trial = mmap(NULL, size, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return trial != MAP_FAILED && munmap(trial, size) == 0;
}

void os_prefer_large_pages(void *memory, size_t size)
{
    const size_t large_page = (size_t)2 << 20;
    size_t skipped = -(uintptr_t)memory % large_page;
    if (memory && size >= skipped + large_page)
        madvise((char *)memory + skipped, (size - skipped) / large_page * large_page,
                MADV_HUGEPAGE);
}
