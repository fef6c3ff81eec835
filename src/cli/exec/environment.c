/* Checks the settings, and edits the variables that hold paths. */
#include "cli/exec/environment.h"

#include "cli/library.h"
#include "cli/memory.h"
#include "os/library.h"

#include <errno.h>
#include <limits.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

char *environment_absolute(const char *path)
{
    char working[PATH_MAX];
    return path[0] != '/' && getcwd(working, sizeof working) ? format_text("%s/%s", working, path)
                                                             : format_text("%s", path);
}

char *environment_temporary_folder(void)
{
    const char *folder = variable_value("TMPDIR");
    return environment_absolute(folder ? folder : "/tmp");
}

static void anchor_path(const char *variable)
{
    const char *value = variable_value(variable);
    if (!value)
        return;
    char *path = environment_absolute(value);
    setenv(variable, path, 1);
    free(path);
}

static enum status anchor_list(const char *variable)
{
    const char *value = variable_value(variable);
    if (!value)
        return STATUS_DONE;
    enum status status = STATUS_DONE;
    char *given = format_text("%s", value), *list = NULL, *rest = NULL;
    for (char *item = strtok_r(given, ":", &rest); item; item = strtok_r(NULL, ":", &rest)) {
        char *path = environment_absolute(item);
        if (strchr(path, ':'))
            status = FAIL_USAGE("%s cannot hold %s: a colon ends a path there", variable, path);
        append_text(&list, "%s%s", list ? ":" : "", path);
        free(path);
    }
    setenv(variable, list ? list : "", 1);
    free(list);
    free(given);
    return status;
}

enum status environment_check_settings(void)
{
    /* Every cache function checks all settings first, so a call that has nothing to do serves as
     * the check. A problem with the cache folder does not keep the program from running. */
    kiln_options options = {.struct_size = sizeof options, .cache_dir = "/dev/null"};
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    if (kiln_cache_describe(&options, &stats) == CL_INVALID_VALUE)
        return library_fail();
    anchor_path("KILN_CACHE_DIR");
    anchor_path("KILN_FINISHER");
    anchor_path("KILN_TRACE");
    anchor_path("KILN_REMOTE_SECRET_FILE");
    anchor_path("KILN_REMOTE_CA_FILE");
    return anchor_list("KILN_CACHE_READONLY_DIRS");
}

static enum status find_beside_library(const char *name, char **path)
{
    char folder[PATH_MAX];
    /* The version's text lies in libkiln, while a function's address may be a stub of ours. */
    struct os_library library = os_library_at((uintptr_t)kiln_version());
    if (!os_library_real_path(&library, folder))
        return FAIL("cannot find the folder of libkiln, which holds %s", name);
    *strrchr(folder, '/') = '\0';
    *path = format_text("%s/%s", folder, name);
    return access(*path, R_OK) ? FAIL("cannot read %s: %s", *path, strerror(errno)) : STATUS_DONE;
}

enum status environment_list_first(const char *variable, const char *library)
{
    char *list = NULL;
    enum status status = find_beside_library(library, &list);
    if (!status && strchr(list, ':'))
        status = FAIL("%s cannot hold %s: a colon ends a path there. Move Kiln to a folder "
                      "whose path has none",
                      variable, list);
    if (!status) {
        const char *value = variable_value(variable);
        char *given = format_text("%s", value ? value : ""), *rest = NULL;
        for (char *item = strtok_r(given, ":", &rest); item; item = strtok_r(NULL, ":", &rest))
            if (strcmp(basename(item), basename(library)) != 0)
                append_text(&list, ":%s", item);
        setenv(variable, list, 1);
        free(given);
    }
    free(list);
    return status;
}
