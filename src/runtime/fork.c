/* Noticing that this process was forked from one that had started a driver. */
#include "runtime/fork.h"

#include "driver/driver.h"
#include "os/library.h"

#include <pthread.h>
#include <stdatomic.h>

bool fork_has_lost_drivers;
static atomic_bool has_driver;

void fork_note_driver(void)
{
    has_driver = true;
}

/* The application may have started one by itself, without Kiln. */
static void look_for_drivers(void)
{
    for (size_t i = 0; i < DRIVER_COUNT && !has_driver; i++)
        if (os_library_named(drivers[i]->threads_library).path)
            fork_note_driver();
}

static void note_child(void)
{
    fork_has_lost_drivers = has_driver;
}

__attribute__((constructor)) static void register_fork_handlers(void)
{
    pthread_atfork(look_for_drivers, NULL, note_child);
}

cl_int fork_check(struct error *error)
{
    if (!fork_has_lost_drivers)
        return CL_SUCCESS;
    return error_set(error, CL_INVALID_OPERATION,
                     "OpenCL cannot be used after fork(), because the parent had started the "
                     "driver; fork before the first OpenCL call, or exec a program in the child");
}
