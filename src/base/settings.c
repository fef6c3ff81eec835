/* Options, environment variables and defaults. docs/settings.md lists them for users. */
#include "base/settings.h"

#include "base/ascii.h"
#include "base/sized.h"
#include "os/process.h"

#include <ctype.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

#define DEFAULT_CACHE_SIZE (UINT64_C(2) << 30)
#define DEFAULT_LOCK_WAIT 20

const char *settings_variable(const char *name)
{
    const char *value = os_trusted_variable(name);
    return value && *value ? value : NULL;
}

/* A setting with a few values. `words` are separated by |, and each one's position, counted from 1,
 * is its value in the API. */
struct setting_choice {
    const char *variable;
    const char *words;
};

static unsigned choose(struct setting_choice choice, unsigned option, unsigned fallback,
                       struct error *error)
{
    const char *value = settings_variable(choice.variable);
    if (!option && !value)
        return fallback;
    struct bytes rest = bytes_of(choice.words), word;
    for (unsigned number = 1; bytes_split(&rest, '|', &word); number++)
        if (option ? option == number
                   : strlen(value) == word.size && ascii_same_start(value, word.data, word.size))
            return number;
    if (option)
        error_set(error, CL_INVALID_VALUE, "the option for %s is %u, which is none of its values",
                  choice.variable, option);
    else
        error_set(error, CL_INVALID_VALUE, "%s is '%s', but must be one of %s", choice.variable,
                  value, choice.words);
    return fallback;
}

static bool choose_switch(const char *variable, kiln_switch option, kiln_switch fallback,
                          struct error *error)
{
    return choose((struct setting_choice){variable, "on|off"}, option, fallback, error) == KILN_ON;
}

/* Reads a plain decimal number, with no sign or exponent. Returns what follows it, or NULL if there
 * is none. */
static const char *read_number(const char *text, double *number)
{
    char *end;
    *number = strtod_l(text, &end, ascii_locale());
    return isdigit((unsigned char)*text) && end <= text + strspn(text, "0123456789.") ? end : NULL;
}

uint64_t settings_parse_size(const char *text)
{
    static const char prefixes[] = "kmgt";
    double size = 0;
    const char *unit = read_number(text, &size);
    if (!unit)
        return 0;
    unit += strspn(unit, " ");
    const char *prefix = *unit ? strchr(prefixes, ascii_lower(*unit)) : NULL;
    if (prefix) {
        size *= (double)(UINT64_C(1024) << 10 * (prefix - prefixes));
        unit += ascii_lower(unit[1]) == 'i' ? 2 : 1;
    }
    return (!*unit || ascii_same(unit, "B")) && size < 0x1p62 ? (uint64_t)size : 0;
}

static uint64_t choose_size(uint64_t option, struct error *error)
{
    const char *value = settings_variable("KILN_CACHE_SIZE");
    if (option || !value)
        return option ? option : DEFAULT_CACHE_SIZE;
    uint64_t size = settings_parse_size(value);
    if (size)
        return size;
    error_set(error, CL_INVALID_VALUE,
              "KILN_CACHE_SIZE is '%s', but must be a size above zero, such as 500M or 2G", value);
    return DEFAULT_CACHE_SIZE;
}

/* The option is in milliseconds, and the variable in seconds. */
static double choose_seconds(const char *variable, uint32_t option, double fallback,
                             struct error *error)
{
    const char *value = settings_variable(variable);
    if (option || !value)
        return option ? option / 1000.0 : fallback;
    double seconds = 0;
    const char *rest = read_number(value, &seconds);
    if (rest && !*rest)
        return seconds;
    error_set(error, CL_INVALID_VALUE, "%s is '%s', but must be seconds, such as 2.5", variable,
              value);
    return fallback;
}

static const char *choose_text(const char *variable, const char *option)
{
    return option && *option ? option : settings_variable(variable);
}

/* Makes the path absolute, so that it survives a change of the working folder and means the same to
 * the finisher. */
static void set_path(char path[PATH_MAX], const char *value, const char *ending,
                     struct error *error)
{
    char working[PATH_MAX] = "";
    if (value[0] != '/' && !getcwd(working, sizeof working))
        error_set(error, CL_INVALID_VALUE, "'%s' is relative, and there is no working folder",
                  value);
    if (snprintf(path, PATH_MAX, "%s%s%s%s", working, *working ? "/" : "", value, ending) >=
        PATH_MAX)
        error_set(error, CL_INVALID_VALUE, "the path '%.60s...' is too long", value);
}

/* Leaves `path` empty if the setting is not given. */
static void choose_path(char path[PATH_MAX], const char *variable, const char *option,
                        struct error *error)
{
    const char *value = choose_text(variable, option);
    if (value)
        set_path(path, value, "", error);
}

static void choose_cache_dir(char path[PATH_MAX], const char *option, struct error *error)
{
    const char *chosen = choose_text("KILN_CACHE_DIR", option);
    const char *caches = settings_variable("XDG_CACHE_HOME");
    const char *home = settings_variable("HOME");
    if (chosen)
        set_path(path, chosen, "", error);
    else if (caches && caches[0] == '/') /* XDG's specification says to ignore a relative one. */
        set_path(path, caches, "/kiln", error);
    else if (home)
        set_path(path, home, "/.cache/kiln", error);
}

static void choose_readonly_dirs(char list[PATH_MAX], const char *option, struct error *error)
{
    struct bytes rest = bytes_of(choose_text("KILN_CACHE_READONLY_DIRS", option));
    size_t length = 0;
    for (struct bytes given; length < PATH_MAX && bytes_split(&rest, ':', &given);) {
        char one[PATH_MAX], absolute[PATH_MAX];
        if (given.size == 0)
            continue;
        snprintf(one, sizeof one, "%.*s", BYTES_FORMAT(given));
        set_path(absolute, one, ":", error);
        length += (size_t)snprintf(list + length, PATH_MAX - length, "%s", absolute);
    }
    if (length >= PATH_MAX)
        error_set(error, CL_INVALID_VALUE, "the read-only folders' paths pass %d bytes", PATH_MAX);
}

static void choose_secret(struct remote_settings *remote, const kiln_options *own,
                          struct error *error)
{
    bool is_option = (own->remote_secret && *own->remote_secret) ||
                     (own->remote_secret_file && *own->remote_secret_file);
    const char *secret = is_option ? own->remote_secret : settings_variable("KILN_REMOTE_SECRET");
    const char *file =
        is_option ? own->remote_secret_file : settings_variable("KILN_REMOTE_SECRET_FILE");
    bool has_secret = secret && *secret;
    if (has_secret ? strlen(secret) >= sizeof remote->secret : file && strlen(file) >= PATH_MAX / 2)
        error_set(error, CL_INVALID_VALUE, "the team's secret%s is too long",
                  has_secret ? "" : "'s path");
    else if (has_secret)
        snprintf(remote->secret, sizeof remote->secret, "%s", secret);
    else if (file && *file)
        set_path(remote->secret_file, file, "", error);
}

/* The namespace goes into Redis's keys and channel patterns, so it may have no character that is
 * special there. */
static void choose_namespace(struct remote_settings *remote, const char *option,
                             struct error *error)
{
    const char *name = choose_text("KILN_REMOTE_NAMESPACE", option);
    name = name ? name : "kiln";
    size_t length =
        strspn(name, "abcdefghijklmnopqrstuvwxyzABCDEFGHIJKLMNOPQRSTUVWXYZ0123456789._-/");
    if (name[length] || length >= sizeof remote->name_space)
        error_set(error, CL_INVALID_VALUE,
                  "KILN_REMOTE_NAMESPACE must be at most %zu letters, digits and signs of . _ - /",
                  sizeof remote->name_space - 1);
    snprintf(remote->name_space, sizeof remote->name_space, "%s", name);
}

static void choose_remote(struct remote_settings *remote, const kiln_options *own,
                          struct error *error)
{
    const char *url = choose_text("KILN_REMOTE", own->remote);
    if (!url || ascii_same(url, "off"))
        return;
    const char *fault = address_parse(&remote->address, url);
    if (fault)
        error_set(error, CL_INVALID_VALUE, "KILN_REMOTE %s", fault);
    remote->is_set = !fault;
    choose_secret(remote, own, error);
    choose_namespace(remote, own->remote_namespace, error);
    choose_path(remote->authority_file, "KILN_REMOTE_CA_FILE", own->remote_ca_file, error);
    remote->is_readonly =
        choose_switch("KILN_REMOTE_READONLY", own->remote_readonly, KILN_OFF, error);
    remote->wait = choose_seconds("KILN_REMOTE_WAIT", own->remote_wait_ms, 0, error);
    remote->timeout = choose_seconds("KILN_REMOTE_TIMEOUT", own->remote_timeout_ms, 0.2, error);
    remote->pause = choose_seconds("KILN_REMOTE_PAUSE", own->remote_pause_ms, 60, error);
    if (!own->remote_expiry_s)
        remote->expiry = choose_seconds("KILN_REMOTE_EXPIRY", 0, 30 * 24 * 3600, error);
    else if (own->remote_expiry_s < UINT32_MAX)
        remote->expiry = own->remote_expiry_s;
}

cl_int settings_read_options(kiln_options *own, const kiln_options *given, struct error *error)
{
    return sized_read(own, sizeof *own, given, SIZE_THROUGH(kiln_options, remote_pause_ms), error);
}

cl_int settings_resolve(struct settings *settings, const kiln_options *options, struct error *error)
{
    kiln_options own;
    settings_read_options(&own, options, error);
    *settings = (struct settings){
        .cache = choose((struct setting_choice){"KILN_CACHE", "on|off|readonly|refresh"}, own.cache,
                        KILN_CACHE_ON, error),
        .finish = choose((struct setting_choice){"KILN_FINISH", "background|wait|off"}, own.finish,
                         KILN_FINISH_BACKGROUND, error),
        .cache_size = choose_size(own.cache_size, error),
        .lock_wait = choose_seconds("KILN_LOCK_WAIT", own.lock_wait_ms, DEFAULT_LOCK_WAIT, error),
        .group = choose_switch("KILN_CACHE_GROUP", own.cache_group, KILN_OFF, error),
        .machine_code = choose_switch("KILN_MACHINE_CODE", own.machine_code, KILN_ON, error),
        .profile = own.profile,
        .checks_bounds = choose((struct setting_choice){"KILN_CHECK", "off|bounds"},
                                own.check > UINT_MAX ? UINT_MAX : (unsigned)own.check,
                                KILN_CHECK_OFF, error) == KILN_CHECK_BOUNDS,
        .log = {choose((struct setting_choice){"KILN_LOG", "off|warn|info"}, own.log_level,
                       own.log ? KILN_LOG_WARN : KILN_LOG_OFF, error),
                own.log, own.log_data},
    };
    choose_cache_dir(settings->cache_dir, own.cache_dir, error);
    choose_readonly_dirs(settings->readonly_dirs, own.cache_readonly_dirs, error);
    choose_remote(&settings->remote, &own, error);
    choose_path(settings->finisher, "KILN_FINISHER", own.finisher, error);
    choose_path(settings->trace, "KILN_TRACE", own.trace, error);
    /* The finisher would load drivers as the environment of an untrusted caller tells it to. */
    if (os_is_privileged())
        settings->finish = KILN_FINISH_OFF;

    const char *salt = choose_text("KILN_CACHE_SALT", own.cache_salt);
    if (salt &&
        snprintf(settings->salt, sizeof settings->salt, "%s", salt) >= (int)sizeof settings->salt)
        error_set(error, CL_INVALID_VALUE, "the cache's salt is longer than %zu bytes",
                  sizeof settings->salt - 1);
    return error->code;
}
