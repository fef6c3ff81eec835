/* A kiln that lasts for a group of tests. */
#include "runtime/group.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

void keep_driver_cache(void)
{
    mkdir(DRIVER_CACHE, 0755);
    if (access(DRIVER_CACHE, W_OK) == 0)
        setenv("POCL_CACHE_DIR", DRIVER_CACHE, 1);
}

int group_open(void **state)
{
    scratch_enter(state);
    setenv("KILN_CACHE", "off", 1);
    keep_driver_cache();
    k = kiln_open(KILN_OPTIONS(.profile = true));
    if (!k)
        print_error("%s\n", kiln_error(NULL));
    return k ? 0 : -1;
}

int group_test_end(void **state)
{
    if (kiln_status(k))
        print_error("left behind: %s\n", kiln_error(k));
    return kiln_error_clear(k) || scratch_leave(state) ? -1 : 0;
}
