/* Getting any -I folder through an option string. */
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

/* Up here a descriptor most likely has the same number in the finisher, so that the driver sees
 * the same options and finds its earlier work. */
#define LOWEST_DESCRIPTOR 200

struct alias {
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
    char *copy = strdup(shown);
    struct alias *alias = copy ? buffer_extend(&aliases->list, sizeof *alias) : NULL;
    if (!alias) {
        free(copy);
        close(file);
        error_out_of_memory(error);
        return none;
    }
    *alias = (struct alias){file, descriptor_mark(file), copy, none};
    snprintf(alias->name.text, sizeof alias->name.text, OS_DESCRIPTOR_FOLDER "%d/", file);
    return alias->name;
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
        const struct alias *found = NULL;
        for (size_t i = 0; i < BUFFER_COUNT(&aliases->list, struct alias); i++)
            if (bytes_start_with(log, BUFFER_ITEMS(&aliases->list, struct alias)[i].name.text))
                found = &BUFFER_ITEMS(&aliases->list, struct alias)[i];
        buffer_add_text(restored, found ? found->shown : "/");
        log = bytes_after(log, found ? strlen(found->name.text) : 1);
    }
    buffer_add(restored, log);
}

void folder_aliases_close(struct folder_aliases *aliases)
{
    for (size_t i = 0; i < BUFFER_COUNT(&aliases->list, struct alias); i++) {
        struct alias *alias = &BUFFER_ITEMS(&aliases->list, struct alias)[i];
        descriptor_close(alias->file, &alias->mark);
        free(alias->shown);
    }
    buffer_free(&aliases->list);
}
