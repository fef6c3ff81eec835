/* Facts about the machine, on Linux. processor.c describes the processor. */
#include "os/machine.h"

#include <errno.h>
#include <fcntl.h>
#include <sched.h>
#include <sys/random.h>
#include <unistd.h>

struct os_text os_boot_id(void)
{
    struct os_text id = {""};
    int file = open("/proc/sys/kernel/random/boot_id", O_RDONLY | O_CLOEXEC);
    if (file < 0)
        return id;
    ssize_t size = read(file, id.text, sizeof id.text - 1);
    close(file);
    return size > 0 ? id : (struct os_text){""};
}

size_t os_usable_cores(void)
{
    cpu_set_t cores;
    return sched_getaffinity(0, sizeof cores, &cores) ? 1 : (size_t)CPU_COUNT(&cores);
}

int os_random(void *bytes, size_t size)
{
    return getrandom(bytes, size, 0) < 0 ? errno : 0;
}
