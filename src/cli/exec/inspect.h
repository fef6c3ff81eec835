/* What an OpenCL loader can do, read from its file. Nothing is run, since a loader starts every
 * driver before any layer, and the auditor asks from inside the dynamic linker. */
#ifndef CLI_EXEC_INSPECT_H
#define CLI_EXEC_INSPECT_H

#include <limits.h>
#include <stdbool.h>

#define STANDARD_VENDORS_FOLDER "/etc/OpenCL/vendors"

struct loader_traits {
    bool is_loader; /* not a driver that goes by a loader's name */
    bool takes_layers;
    bool takes_filenames; /* OCL_ICD_FILENAMES */
    bool sorts_platforms;
    bool serves_wheel;             /* also reads the .icd files in PyOpenCL's wheel */
    bool searches_own_folder;      /* for a driver that is named without a path */
    char vendors_folder[PATH_MAX]; /* where it reads .icd files by default; empty if unknown */
};

/* All false for a file that cannot be read, or is no library. */
struct loader_traits inspect_loader(const char *path);

#endif
