/* The one way to read a setting: the caller's option, else the variable, else the default. */
#ifndef BASE_SETTINGS_H
#define BASE_SETTINGS_H

#include "base/address.h"
#include "base/error.h"
#include "base/log.h"

#include <limits.h>

/* Holds secrets, which must reach no message and no file. Times are in seconds. */
struct remote_settings {
    bool is_set;
    struct address address;
    char secret[1024];
    char secret_file[PATH_MAX];    /* absolute; if it is set, `secret` is not */
    char authority_file[PATH_MAX]; /* absolute; empty for the system's certificates */
    char name_space[65];
    bool is_readonly;
    double expiry; /* zero for none */
    double wait, timeout, pause;
};

/* All settings, resolved. It owns no memory, so it can be copied. No field is left at its
 * ..._DEFAULT. */
struct settings {
    char cache_dir[PATH_MAX];     /* absolute; empty if the user has no home */
    char readonly_dirs[PATH_MAX]; /* absolute, each followed by a colon */
    char finisher[PATH_MAX];      /* absolute; empty for the one beside the library */
    char trace[PATH_MAX];         /* absolute; empty for no trace */
    char salt[1024];
    kiln_cache_mode cache;
    kiln_finish_mode finish;
    uint64_t cache_size;
    double lock_wait; /* seconds that a build waits for another's compile */
    bool group;
    bool machine_code;
    bool profile;
    bool checks_bounds;
    struct remote_settings remote;
    struct log log;
};

/* Copies the caller's options, which may be NULL or of another release, into `own`. */
cl_int settings_read_options(kiln_options *own, const kiln_options *given, struct error *error);

/* `options` may be NULL. A value that makes no sense is CL_INVALID_VALUE. */
cl_int settings_resolve(struct settings *settings, const kiln_options *options,
                        struct error *error);

static inline bool settings_allow_writing(const struct settings *settings)
{
    return settings->cache == KILN_CACHE_ON || settings->cache == KILN_CACHE_REFRESH;
}

/* Parses a size such as "500M". Zero if it is no size. */
uint64_t settings_parse_size(const char *text);

/* NULL if the variable is unset or empty, and always in a setuid or setgid program. */
const char *settings_variable(const char *name);

#endif
