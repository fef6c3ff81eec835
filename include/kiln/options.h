/* Everything that can be chosen when a kiln is opened. */
#ifndef KILN_OPTIONS_H
#define KILN_OPTIONS_H

#include <kiln/base.h>

struct kiln_device_info;

typedef enum kiln_cache_mode {
    KILN_CACHE_DEFAULT,  /* KILN_CACHE, else on */
    KILN_CACHE_ON,       /* read and write */
    KILN_CACHE_OFF,      /* no cache I/O at all */
    KILN_CACHE_READONLY, /* use entries and change nothing */
    KILN_CACHE_REFRESH   /* compile again and replace the entries */
} kiln_cache_mode;

/* The finisher is a process that does the slow part of storing a build (docs/cache.md). */
typedef enum kiln_finish_mode {
    KILN_FINISH_DEFAULT,    /* KILN_FINISH, else background */
    KILN_FINISH_BACKGROUND, /* beside the program; kiln_close() and exit() wait a minute at most */
    KILN_FINISH_WAIT,       /* when a program is released, and with no time limit */
    KILN_FINISH_OFF         /* start no process */
} kiln_finish_mode;

typedef enum kiln_log_level {
    KILN_LOG_DEFAULT, /* KILN_LOG, else warn if there is a log function, else off */
    KILN_LOG_OFF,
    KILN_LOG_WARN, /* the cache cannot do its job; said once in a process */
    KILN_LOG_INFO  /* also hit, miss or bypass for each build, and why */
} kiln_log_level;

/* Checks for debugging, which slow launches down (docs/library.md). */
typedef enum kiln_check_mode {
    KILN_CHECK_DEFAULT, /* KILN_CHECK, else off */
    KILN_CHECK_OFF,
    KILN_CHECK_BOUNDS /* a launch fails if its kernel writes outside a buffer */
} kiln_check_mode;

typedef enum kiln_switch {
    KILN_SWITCH_DEFAULT,
    KILN_ON,
    KILN_OFF
} kiln_switch;

/* Rates a device. The highest score wins, and a negative one rules the device out. */
typedef double kiln_score_function(const struct kiln_device_info *device, void *user_data);

/* Receives one message, without a line end, on whichever thread is building. */
typedef void kiln_log_function(kiln_log_level level, const char *message, void *user_data);

/* A field that is set wins over the environment variable named beside it. */
typedef struct kiln_options {
    size_t struct_size;

    const char *device;         /* a selector (kiln/device.h); KILN_DEVICE */
    kiln_score_function *score; /* ranks the devices that match the selector */
    void *score_data;
    bool all_devices;            /* every match on the best one's platform, not the best alone */
    const cl_device_id *devices; /* exactly these devices, of one platform, with no selection */
    size_t device_count;

    /* Adopt a context: the kiln uses all its devices, or those selected above. KILN_DEVICE does
     * not apply. Or adopt a queue, with its context and device. The kiln retains both. */
    cl_context context;
    cl_command_queue queue;

    size_t program_limit; /* released programs kept for the context; 64 */
    size_t kernel_limit;  /* released kernels kept for this kiln; 256 */

    const char *cache_dir;           /* KILN_CACHE_DIR */
    const char *cache_readonly_dirs; /* tried next, with colons between; KILN_CACHE_READONLY_DIRS */
    kiln_cache_mode cache;           /* KILN_CACHE */
    uint64_t cache_size;             /* in bytes; KILN_CACHE_SIZE */
    const char *cache_salt;          /* text that becomes part of every key; KILN_CACHE_SALT */
    kiln_switch cache_group;  /* trust a folder that its group can write; KILN_CACHE_GROUP; off */
    uint32_t lock_wait_ms;    /* longest wait for another's compile; KILN_LOCK_WAIT; 20 s */
    kiln_finish_mode finish;  /* KILN_FINISH */
    const char *finisher;     /* its path; KILN_FINISHER; found as docs/install.md says */
    kiln_switch machine_code; /* on NVIDIA, cache machine code too; KILN_MACHINE_CODE; on */

    kiln_log_level log_level; /* KILN_LOG */
    kiln_log_function *log;   /* standard error if NULL; kept while the kiln's programs live */
    void *log_data;

    bool profile;      /* keep a summary of kernels and transfers (kiln/profile.h) */
    const char *trace; /* a file that a timeline is added to; KILN_TRACE */

    /* Split the selected device in one of three ways, and open its parts as the kiln's devices.
     * A way that the device lacks is CL_DEVICE_PARTITION_FAILED. An adopted context cannot be
     * split. */
    cl_uint split_units_each;   /* as many parts as fit, with so many compute units each */
    size_t split_count;         /* so many parts, */
    const cl_uint *split_units; /* with these compute units; by default, equal shares */
    cl_device_affinity_domain split_affinity; /* such as CL_DEVICE_AFFINITY_DOMAIN_NUMA */

    /* The team's store (docs/team.md). */
    const char *remote;             /* its URL, or "off"; KILN_REMOTE */
    const char *remote_secret;      /* which authenticates entries; KILN_REMOTE_SECRET */
    const char *remote_secret_file; /* in its place; KILN_REMOTE_SECRET_FILE */
    const char *remote_namespace;   /* starts each key and channel; KILN_REMOTE_NAMESPACE; "kiln" */
    const char *remote_ca_file;     /* certificates that TLS trusts; KILN_REMOTE_CA_FILE */
    kiln_switch remote_readonly;    /* write nothing there; KILN_REMOTE_READONLY; off */

    uint32_t remote_expiry_s;   /* once unused, UINT32_MAX for never; KILN_REMOTE_EXPIRY; 30 days */
    uint32_t remote_wait_ms;    /* for another machine's compile; KILN_REMOTE_WAIT; none */
    uint32_t remote_timeout_ms; /* for an answer; KILN_REMOTE_TIMEOUT; 200 */
    uint32_t remote_pause_ms;   /* after a failure; KILN_REMOTE_PAUSE; 60 s */

    uint64_t check; /* a kiln_check_mode; KILN_CHECK */
} kiln_options;

/* kiln_open(KILN_OPTIONS(.device = "gpu")) */
#define KILN_OPTIONS(...) KILN_SIZED_(kiln_options, __VA_ARGS__)

#endif
