/* The folder of a driver that cannot work without writing to it. */
#include "driver/cache_folder.h"

#include "base/file.h"
#include "os/library.h"

#include <string.h>
#include <sys/statvfs.h>
#include <unistd.h>

/* What PoCL 3.1 needs to compile and launch a small kernel, with some to spare. */
#define LEAST_BYTES (2 << 20)
#define LEAST_FILES 32

/* Returns 0 or an errno value. A missing folder is created, as the driver would create it. */
static int find_fault(const char *path, size_t bytes)
{
    int failure = access(path, F_OK) ? file_make_folders(AT_FDCWD, path, 0700) : 0;
    if (failure || faccessat(AT_FDCWD, path, W_OK | X_OK, AT_EACCESS))
        return failure ? failure : errno;
    struct statvfs disk;
    if (statvfs(path, &disk))
        return 0;
    /* A file system that has no limit gives a total of zero. Some blocks are kept for root. */
    uint64_t free_bytes = (uint64_t)(geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize;
    bool is_full =
        (disk.f_blocks && free_bytes < bytes) || (disk.f_files && disk.f_ffree < LEAST_FILES);
    return is_full ? ENOSPC : 0;
}

static cl_int check(const struct driver *driver, size_t bytes, struct error *error)
{
    if (!driver->needed_folder)
        return CL_SUCCESS;
    struct buffer folder = {0};
    driver->needed_folder(&folder);
    int failure = folder.failed ? 0 : find_fault(buffer_text(&folder), bytes);
    if (failure)
        error_set(error, CL_OUT_OF_RESOURCES,
                  "the driver cannot write to its own cache folder '%s': %s; %s can name another",
                  buffer_text(&folder), strerror(failure), driver->cache_variables[0]);
    buffer_free(&folder);
    return failure ? error->code : CL_SUCCESS;
}

cl_int cache_folder_check(const struct driver *driver, struct error *error)
{
    return check(driver, LEAST_BYTES, error);
}

cl_int cache_folder_check_load(const struct driver *driver, struct bytes binary,
                               struct error *error)
{
    struct buffer unpacked = {0};
    size_t count;
    bool is_unpacked = driver->launch_code &&
                       driver->launch_code->locate(binary, &unpacked, &count) &&
                       access(unpacked.data, F_OK) == 0;
    buffer_free(&unpacked);
    return is_unpacked ? CL_SUCCESS : check(driver, LEAST_BYTES + 2 * binary.size, error);
}

cl_int cache_folder_check_all(struct error *error)
{
    for (size_t i = 0; i < DRIVER_COUNT && !error->code; i++)
        if (os_library_named(drivers[i]->main_library).path)
            cache_folder_check(drivers[i], error);
    return error->code;
}
