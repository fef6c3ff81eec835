/* What Kiln knows about each OpenCL driver: how it is recognised, what decides its code, and what
 * it can and cannot do. Each driver is one file with one struct driver. Code elsewhere asks for a
 * field, and never which driver it is. */
#ifndef DRIVER_DRIVER_H
#define DRIVER_DRIVER_H

#include "base/error.h"

#include <CL/cl_icd.h>

#include <limits.h>

/* What a platform and its device say about themselves. */
struct driver_names {
    const char *platform, *vendor, *version, *device_version;
};

/* A clGetDeviceInfo query that identifies the chip, and how many bytes of its answer go into the
 * cache key. A list of them ends with zeros. */
struct chip_query {
    cl_device_info name;
    size_t size;
};
#define WHOLE_ANSWER SIZE_MAX

/* Files that belong to a compiler: a glob pattern, taken from the folder of the library whose name
 * starts with `beside`. */
struct compiler_files {
    const char *beside, *pattern;
};

/* For a driver that compiles code at a launch, and keeps it in a folder for each program: how that
 * code gets into a binary without the driver. Each function that takes a binary returns false for
 * one that it does not know, which may be anything at all. */
struct launch_code {
    /* Appends the binary's folder, and counts the pieces of code that the binary has. */
    bool (*locate)(struct bytes binary, struct buffer *folder, size_t *count);

    /* How many pieces a folder has. */
    size_t (*count)(const char *folder);

    /* Adds the pieces that the binary lacks, and returns whether there were any. */
    bool (*add)(struct buffer *binary, const char *folder);

    /* Appends what all binaries of one build share, whichever pieces they have. */
    bool (*identify)(struct bytes binary, struct buffer *identity);
};

/* For a driver that turns its binaries into machine code, and keeps that in a cache of its own: how
 * Kiln reads it there. That cache's key has parts that only the driver knows. They are learnt from
 * a probe, a tiny binary that no process has built before. */
struct code_cache {
    /* Appends a probe that is of the same kind as `binary`, with one kernel of the given name. */
    bool (*write_probe)(struct bytes binary, const char *name, struct buffer *probe);

    /* Appends the pattern of the key under which the driver has just stored the probe's code. */
    bool (*learn)(struct bytes probe, struct buffer *pattern);

    /* Appends the code whose key is that pattern with `binary` in the probe's place. */
    bool (*find)(struct bytes pattern, struct bytes binary, struct buffer *code);
};

/* A list of texts, which ends with NULL. */
#define LIST(...) ((const char *const[]){__VA_ARGS__, NULL})

/* One row of the table of drivers. Any list or function may be NULL. Each binary and source that is
 * passed to one of the functions is followed by a NUL. */
/* NOLINTNEXTLINE(clang-analyzer-optin.performance.Padding): grouped by topic, and there are few. */
struct driver {
    /* How it is recognised: a substring of each name, in any letter case. NULL matches anything. */
    struct driver_names names;
    bool is_unknown; /* the last row: it may be any driver, or be derived from any */

    /* Prefixes of library names, by which it is detected before any of its devices is known. */
    const char *main_library;    /* is loaded if the driver is installed */
    const char *threads_library; /* is loaded once it has started threads, which a fork loses */

    /* What identifies its compiler (libraries.h), and the chip that it compiles for. */
    const char *const *opened_libraries; /* name prefixes of those that it loads with dlopen() */
    const struct compiler_files *files;  /* ends with zeros */
    bool is_patched_at_install;          /* so the time of its main library means nothing */
    const struct chip_query *chip_queries;

    /* Its environment variables (variables.h). Each is a prefix of NAME=VALUE, unless noted. */
    const char *const *code_variables;     /* change the code, and so are part of the cache key */
    const char *const *harmless_variables; /* exceptions to those */
    const char *const *device_variables;   /* choose devices, or change what these report */
    const char *const *option_variables;   /* whole names of those that add build options */
    const char *debug_switch; /* a variable that makes it obey others with names in CamelCase */

    /* When its builds bypass Kiln's cache, because no key could describe them. */
    const char *const *bypass_variables; /* prefixes of those that make it use other files */
    const char *const *settings_files;   /* paths of files that may change anything */
    const char *(*bypass_reason)(void);  /* any other reason that holds now, or NULL */

    /* A build option whose value in the first compile stays in force for the whole process. */
    const char *process_wide_option;

    /* Where it finds headers, besides the working folder and the -I folders. */
    const char *const *system_folders;   /* searched last */
    const char *const *folder_variables; /* whole names of variables that list more such folders */
    void (*source_folder)(struct buffer *folder); /* appends where it writes a source to compile */
    bool searches_working_folder_first;           /* before any -I, whichever file includes */
    bool assembler_reads_files;                   /* inline assembly may have .incbin */

    /* The driver's own cache of compiled code. */
    bool has_no_cache;
    const char *const *cache_variables; /* whole names of variables that say where it is */
    const char *const *cache_limiters;  /* and of those that could keep things out of it */
    bool cache_sees_headers;            /* its key covers the preprocessed source */
    bool links_take_definitions;        /* clLinkProgram accepts -D, and its key covers that */

    /* Appends its cache's folder, if it cannot work without writing there (cache_folder.h). */
    void (*needed_folder)(struct buffer *folder);

    /* Its build logs. */
    const char *const *source_names; /* what it calls the source file, after any folder */
    bool numbers_sources;            /* it calls each source by a number instead */
    const char *const *log_noise;    /* parts of lines that every log has, and that mean nothing */

    /* Its builds and binaries. */
    bool exports_late;       /* an executable's binary is slow to get, and better after a launch */
    bool compiles_at_launch; /* on a thread of its own, and perhaps for each work-group size */
    bool links_in_a_child;   /* that compile starts a process, and needs its exit status */
    bool needs_trial_load;   /* a binary is used only after it has loaded in another process */
    bool objects_lose_argument_info;      /* when they are loaded from binaries and then linked */
    bool null_options_give_argument_info; /* and any others do not, unless they ask for it */
    size_t longest_kernel_name;           /* in bytes; a longer one ends the process */
    long limits_kernel_names_before; /* the first major version without that limit; 0 if none */

    /* The longest kernel name in a binary, for a driver that must not be asked to list its kernels
     * until that name is known to be short enough. */
    struct bytes (*find_longest_kernel_name)(struct bytes binary);

    /* Its transfers and commands. */
    bool gains_from_staging; /* Kiln's own transfers of pageable memory are faster */
    bool crashes_on_sub_buffer_rectangles;
    bool hides_failed_waits; /* a command that is dropped for a failed event counts as complete */

    /* Its launches. A limit of zero is none, or one that the driver reports by itself. */
    bool ignores_value_sizes;      /* clSetKernelArg takes any size for a typedef or a struct */
    uint64_t largest_global_size;  /* along each axis */
    uint64_t most_groups;          /* in one launch */
    bool compiles_each_group_size; /* on a CPU, when a kernel is first launched with it */

    /* Its kernels. kiln_device_info has the meaning of these. */
    bool takes_ptx, starts_groups_in_order;
    bool limits_loops_on_cpu;
    long miscompiles_padding_through; /* a major version */

    /* How many launches of one kernel with different sizes may be in flight, by major version. */
    size_t (*most_overlapping_launches)(long release);

    /* For a build that failed because the driver could not read its own output: repairs that
     * output, and cuts the log down to what is about the source. False for any other failure. */
    bool (*repair_binary)(struct bytes binary, struct buffer *repaired, struct buffer *log);

    /* Whether an object that is compiled from this source with -cl-kernel-arg-info will link. */
    bool (*links_with_argument_info)(struct bytes source);

    /* Whether a binary, which may be anything and need not be followed by a NUL, is an executable
     * that each load turns into machine code. */
    bool (*lacks_machine_code)(struct bytes binary);

    /* Appends the form of `binary` that loads without compiling. The driver has just built the
     * binary on an empty cache, and that cache is the working folder. */
    bool (*find_machine_code)(struct bytes binary, struct buffer *code);

    const struct code_cache *code_cache;
    const struct launch_code *launch_code;
};

extern const struct driver driver_pocl, driver_nvidia, driver_intel_gpu, driver_intel_cpu,
    driver_amd, driver_rusticl, driver_generic;

/* The table, in driver.c. The generic driver matches anything, and so is the last. */
#define DRIVER_COUNT 7
extern const struct driver *const drivers[DRIVER_COUNT];

/* The first row that matches. Never NULL. */
const struct driver *driver_for(struct driver_names names);

/* Whether "PATH:" in a build log stands for the source that was handed to the driver. */
bool driver_names_source(const struct driver *driver, struct bytes path);

/* Appends the folders that it searches after those of -I, each followed by a NUL. */
void driver_list_system_folders(const struct driver *driver, struct buffer *folders);

#endif
