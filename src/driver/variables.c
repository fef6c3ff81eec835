/* The environment variables and settings files that drivers obey. */
#include "driver/variables.h"

#include "base/array.h"
#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"

#include <pthread.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

/* For each driver, its variables and the settings file that it had, if any, when drivers started.
 */
static struct {
    struct digest variables;
    const char *file;
} at_start[DRIVER_COUNT];

static bool applies(const struct driver *row, const struct driver *driver)
{
    return row == driver || driver->is_unknown;
}

/* Enough of a variable to match any prefix in the table. Values can be long. */
static struct bytes start_of(const char *variable)
{
    return (struct bytes){variable, strnlen(variable, 64)};
}

static bool changes_code(const struct driver *row, const char *variable)
{
    return bytes_start_with_any(start_of(variable), row->code_variables) &&
           !bytes_start_with_any(start_of(variable), row->harmless_variables);
}

/* A debug key is a variable with a name in CamelCase. Intel's GPU driver has a thousand of them,
 * each also with either of two prefixes. */
static bool may_be_debug_key(const char *variable)
{
    variable += strncmp(variable, "NEO_OCL_", 8) == 0 ? 8 : strncmp(variable, "NEO_", 4) ? 0 : 4;
    bool has_small_letter = false;
    for (const char *at = variable; *at && *at != '='; at++) {
        if (*at == '_')
            return false;
        has_small_letter |= *at >= 'a' && *at <= 'z';
    }
    return has_small_letter && *variable >= 'A' && *variable <= 'Z';
}

static bool reads_debug_keys(const struct driver *row)
{
    return row->debug_switch && getenv(row->debug_switch);
}

static int compare_texts(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Only a digest of the value is stored: an unrelated variable with a secret may look like a debug
 * key, and entries are shared. */
static void add_debug_key(const char *variable, struct buffer *manifest)
{
    struct digest whole = digest_of(bytes_of(variable));
    size_t begun = fields_begin(manifest, MANIFEST_DEBUG_KEY);
    buffer_format(manifest, "%.*s=%s", (int)strcspn(variable, "="), variable,
                  digest_name(&whole).text);
    fields_end(manifest, begun);
}

static void add_fields(const struct driver *row, struct buffer *manifest)
{
    bool has_debug_keys = reads_debug_keys(row);
    ARRAY(const char *) list = {0};
    for (char **variable = environ; variable && *variable; variable++)
        if (changes_code(row, *variable) || (has_debug_keys && may_be_debug_key(*variable)))
            ARRAY_PUSH(&list, *variable);
    if (list.count)
        qsort(list.items, list.count, sizeof *list.items, compare_texts);
    for (size_t i = 0; i < list.count; i++) {
        const char *variable = list.items[i];
        if (changes_code(row, variable))
            fields_add(manifest, MANIFEST_VARIABLE, bytes_of(variable));
        else
            add_debug_key(variable, manifest);
    }
    manifest->failed |= list.failed;
    ARRAY_FREE(&list);
}

void variables_add_fields(const struct driver *driver, struct buffer *manifest)
{
    for (size_t i = 0; i < DRIVER_COUNT; i++)
        if (applies(drivers[i], driver))
            add_fields(drivers[i], manifest);
}

void variables_add_options(const struct driver *driver, struct buffer *options)
{
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        const char *const *name = applies(drivers[i], driver) ? drivers[i]->option_variables : NULL;
        for (; name && *name; name++) {
            buffer_add_text(options, getenv(*name));
            buffer_add_text(options, " ");
        }
    }
}

static struct digest digest_variables(const struct driver *row)
{
    struct buffer fields = {0};
    add_fields(row, &fields);
    struct digest digest = fields.size ? digest_of(buffer_bytes(&fields)) : (struct digest){0};
    buffer_free(&fields);
    return digest;
}

static const char *find_settings_file(const struct driver *row)
{
    struct stat status;
    for (const char *const *path = row->settings_files; path && *path; path++)
        if (stat(*path, &status) == 0)
            return *path;
    return NULL;
}

static void note_start(void)
{
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        at_start[i].variables = digest_variables(drivers[i]);
        at_start[i].file = find_settings_file(drivers[i]);
    }
}

void variables_note_start(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, note_start);
}

static const char *find_bypass_variable(const struct driver *row)
{
    for (char **variable = environ; variable && *variable; variable++)
        if (bytes_start_with_any(start_of(*variable), row->bypass_variables))
            return *variable;
    return NULL;
}

static void find_bypass_reason(size_t index, struct buffer *reason)
{
    const struct driver *row = drivers[index];
    const char *own = row->bypass_reason ? row->bypass_reason() : NULL;
    const char *file = at_start[index].file ? at_start[index].file : find_settings_file(row);
    const char *variable = find_bypass_variable(row);
    struct digest now = digest_variables(row);
    if (own)
        buffer_add_text(reason, own);
    else if (file)
        buffer_format(reason, "the driver takes settings from %s", file);
    else if (variable)
        buffer_format(reason, "%.*s makes the driver use other files", (int)strcspn(variable, "="),
                      variable);
    else if (!digest_equal(&now, &at_start[index].variables))
        buffer_add_text(reason, "the driver's variables were changed after it had started");
}

void variables_find_bypass_reason(const struct driver *driver, struct buffer *reason)
{
    variables_note_start();
    for (size_t i = 0; i < DRIVER_COUNT && !reason->size; i++)
        if (applies(drivers[i], driver))
            find_bypass_reason(i, reason);
}

/* Whether a variable is passed on to the finisher. It is stored in a recipe for that, so none that
 * may hold a secret belongs here. */
static bool is_listed(const char *variable)
{
    struct bytes start = start_of(variable);
    bool listed = bytes_start_with_any(
        start, LIST("OCL_", "OPENCL_", "LD_LIBRARY_PATH=", "LD_PRELOAD=", "PATH=", "HOME=",
                    "XDG_CACHE_HOME=", "CPATH=", "C_INCLUDE_PATH="));
    for (size_t i = 0; i < DRIVER_COUNT && !listed; i++)
        listed = bytes_start_with_any(start, drivers[i]->code_variables) ||
                 bytes_start_with_any(start, drivers[i]->device_variables) ||
                 bytes_start_with_any(start, drivers[i]->bypass_variables);
    return listed;
}

bool variables_concern_drivers(const char *variable)
{
    return is_listed(variable) || may_be_debug_key(variable);
}

void variables_record(struct buffer *environment)
{
    bool has_debug_keys = false;
    for (size_t i = 0; i < DRIVER_COUNT; i++)
        has_debug_keys |= reads_debug_keys(drivers[i]);
    for (char **variable = environ; variable && *variable; variable++) {
        if (!is_listed(*variable) && !(has_debug_keys && may_be_debug_key(*variable)))
            continue;
        buffer_add_text(environment, *variable);
        buffer_append(environment, "", 1);
    }
}

void variables_move_caches(const char *folder)
{
    for (size_t i = 0; i < DRIVER_COUNT; i++) {
        for (const char *const *name = drivers[i]->cache_variables; name && *name; name++)
            setenv(*name, folder, 1);
        for (const char *const *name = drivers[i]->cache_limiters; name && *name; name++)
            unsetenv(*name);
    }
}
