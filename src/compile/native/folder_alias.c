/* Aliases for -I folders whose paths cannot be written in an option string. */
#include "compile/native/folder_alias.h"

#include "cache/scan/option_list.h"
#include "os/descriptor.h"
#include "os/files.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

/* A descriptor this high is most likely free in the finisher too. The driver then sees the same
 * options there, and finds its earlier work in its own cache. */
#define LOWEST_DESCRIPTOR 200

struct folder_alias {
    int file;
    struct descriptor_mark mark;
    char *shown;
    struct alias_name name;
};

struct alias_name folder_aliases_open(struct folder_aliases *aliases, const char *path,
                                      const char *shown, struct error *error)
{
    const struct alias_name none = {""};
    int opened = os_open_folder_reference(path);
    if (opened < 0 && (errno == ENOENT || errno == ENOTDIR))
        return none;
    int file = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (file < 0 && opened >= 0) /* the process may not have that many */
        file = fcntl(opened, F_DUPFD_CLOEXEC, STDERR_FILENO + 1);
    if (file < 0)
        error_set(error, KILN_FILE_ERROR, "cannot open the folder %s: %s", path, strerror(errno));
    if (opened >= 0)
        close(opened);
    if (file < 0)
        return none;
    struct folder_alias alias = {file, descriptor_mark(file), strdup(shown), none};
    snprintf(alias.name.text, sizeof alias.name.text, OS_DESCRIPTOR_FOLDER "%d/", file);
    if (!alias.shown || !ARRAY_PUSH(&aliases->list, alias)) {
        free(alias.shown);
        close(file);
        error_out_of_memory(error);
        return none;
    }
    return alias.name;
}

void folder_aliases_add_option(struct folder_aliases *aliases, const char *path, const char *shown,
                               struct buffer *options, struct error *error)
{
    if (option_is_plain(bytes_of(path)) && !strchr("-=", path[0])) {
        buffer_format(options, "-I%s ", path);
        return;
    }
    struct alias_name name = folder_aliases_open(aliases, path, shown, error);
    if (name.text[0])
        buffer_format(options, "-I%s ", name.text);
}

void folder_aliases_add_options(struct folder_aliases *aliases, struct bytes folders,
                                struct buffer *options, struct error *error)
{
    for (struct bytes folder; !error->code && bytes_split(&folders, '\0', &folder);) {
        char shown[PATH_MAX];
        snprintf(shown, sizeof shown, "%s/", folder.data);
        folder_aliases_add_option(aliases, folder.data, shown, options, error);
    }
}

void folder_aliases_restore(const struct folder_aliases *aliases, struct bytes log,
                            struct buffer *restored)
{
    for (const char *at;
         (at = memmem(log.data, log.size, OS_DESCRIPTOR_FOLDER, strlen(OS_DESCRIPTOR_FOLDER)));) {
        buffer_add(restored, bytes_between(log.data, at));
        log = bytes_between(at, log.data + log.size);
        const struct folder_alias *found = NULL;
        for (size_t i = 0; i < aliases->list.count; i++)
            if (bytes_start_with(log, aliases->list.items[i].name.text))
                found = &aliases->list.items[i];
        buffer_add_text(restored, found ? found->shown : "/");
        log = bytes_after(log, found ? strlen(found->name.text) : 1);
    }
    buffer_add(restored, log);
}

void folder_aliases_close(struct folder_aliases *aliases)
{
    for (size_t i = 0; i < aliases->list.count; i++) {
        struct folder_alias *alias = &aliases->list.items[i];
        descriptor_close(alias->file, &alias->mark);
        free(alias->shown);
    }
    ARRAY_FREE(&aliases->list);
}
