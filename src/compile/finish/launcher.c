/* Starting the finisher. */
#include "compile/finish/launcher.h"

#include "base/file.h"
#include "cache/store/lock.h"
#include "os/children.h"
#include "os/files.h"
#include "os/library.h"
#include "os/process.h"

#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

/* A handler or a thread of the application's has reaped the finisher first. */
#define STATUS_LOST (-1)

/* Where the finisher is. It is found from the file that holds this code: a shared library, or a
 * program that links libkiln.a. */
static struct {
    char finisher[PATH_MAX];
    char beside[PATH_MAX]; /* what lies beside that file: the finisher, or its folder */
    uid_t owner;           /* of that file */
    bool is_in_program;
    bool is_in_common_folder; /* such as /tmp, where others can add files but not replace any */
} location;

static void locate_finisher(void)
{
    struct os_library own = os_library_at((uintptr_t)&location);
    char file[PATH_MAX];
    struct stat status;
    if (!os_library_real_path(&own, file) || stat(file, &status))
        return;
    location.is_in_program = !own.path[0];
    location.owner = status.st_uid;
    char *name = strrchr(file, '/') + 1;
    *name = '\0';
    location.is_in_common_folder = !stat(file, &status) && (status.st_mode & S_ISVTX);
    int length = (int)(name - file);
    snprintf(location.beside, PATH_MAX, "%.*s%s", length, file,
             location.is_in_program ? "kiln-finisher" : "kiln");
    snprintf(location.finisher, PATH_MAX, "%.*s%skiln-finisher", length, file,
             location.is_in_program ? "" : "kiln/");
}

/* Why the finisher that was located must not be started, or NULL. */
static const char *check_location(void)
{
    struct stat status;
    if (!location.finisher[0])
        return "the file that holds Kiln is not found, so set KILN_FINISHER";
    if (lstat(location.beside, &status))
        return location.is_in_program
                   ? "a program that links libkiln.a needs a copy there, or a path in KILN_FINISHER"
                   : strerror(errno);
    bool is_foreign =
        status.st_uid != location.owner && status.st_uid != geteuid() && status.st_uid != 0;
    return location.is_in_common_folder && is_foreign ? "another user put it there" : NULL;
}

static const char *finisher_path(const struct settings *settings)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, locate_finisher);
    return settings->finisher[0] ? settings->finisher : location.finisher;
}

/* Returns the status that waitpid() gives, or STATUS_LOST. `key` and `task` may be NULL. */
static int run_and_wait(const struct settings *settings, const char *key, const char *task,
                        int input, struct error *error)
{
    const char *arguments[] = {finisher_path(settings),
                               settings->group ? "--group" : "--private",
                               settings->cache_dir,
                               key,
                               task,
                               NULL};
    pid_t child = 0;
    const char *fault = settings->finisher[0] ? NULL : check_location();
    children_keep_statuses();
    int status = 0, failure = fault ? 0 : os_spawn_detached(&child, arguments, input);
    if (fault || failure)
        error_set(error, KILN_CACHE_ERROR, "cannot start the finisher %s: %s", arguments[0],
                  fault ? fault : strerror(failure));
    else if (TEMP_FAILURE_RETRY(waitpid(child, &status, 0)) < 0)
        status = STATUS_LOST;
    children_restore();
    return status;
}

/* Without a key, the process that is started forks the real finisher and exits at once. */
static cl_int run(const struct settings *settings, const char *key, int input, struct error *error)
{
    int status = run_and_wait(settings, key, NULL, input, error);
    if (WIFEXITED(status) && WEXITSTATUS(status) == FINISHER_OUTDATED)
        error_set(error, KILN_CACHE_ERROR,
                  "its headers or its compiler changed before it was finished");
    else if (status != 0 && status != STATUS_LOST)
        error_set(error, KILN_CACHE_ERROR, "the finisher %s %s %d", finisher_path(settings),
                  WIFEXITED(status) ? "ended with status" : "was ended by signal",
                  WIFEXITED(status) ? WEXITSTATUS(status) : WTERMSIG(status));
    return error->code;
}

int launcher_warm(const struct settings *settings, const struct digest *key, struct error *error)
{
    int status = run_and_wait(settings, digest_name(key).text, "warm", -1, error);
    if (status == STATUS_LOST)
        error_set(error, KILN_CACHE_ERROR,
                  "the result is unknown, because the program's handling of SIGCHLD took it");
    return !error->code && WIFEXITED(status) ? WEXITSTATUS(status) : -1;
}

cl_int launcher_start(const struct store *store, const struct settings *settings,
                      struct error *error)
{
    return lock_is_held(store, LOCK_FINISHER, NULL) ? CL_SUCCESS : run(settings, NULL, -1, error);
}

cl_int launcher_finish(const struct settings *settings, const struct digest *key,
                       struct error *error)
{
    return run(settings, digest_name(key).text, -1, error);
}

/* The settings hold secrets, so they are passed in a file in memory, and not in arguments or
 * variables, which other users can read. "courier" is the finisher's command word for uploading. */
cl_int launcher_start_uploader(const struct settings *settings, struct error *error)
{
    int input = os_create_memory_file("kiln-settings");
    int failure =
        input < 0
            ? errno
            : file_write_at(input, 0, (struct bytes){(const char *)settings, sizeof *settings});
    if (failure)
        error_set(error, KILN_CACHE_ERROR, "cannot start the uploader: %s", strerror(failure));
    else
        run(settings, "courier", input, error);
    if (input >= 0)
        close(input);
    return error->code;
}
