/* Getting any -I folder through an option string. */
#include "compile/folder_alias.h"

#include "cache/option_list.h"

#include <errno.h>
#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <unistd.h>

#define PREFIX "/proc/self/fd/"

/* Up here a descriptor most likely has the same number in the finisher, so that the driver sees
 * the same options and finds its earlier work. */
#define LOWEST_DESCRIPTOR 200

struct alias {
    int file;
    struct bytes folder;
    char name[32]; /* with a closing slash */
};

cl_int folder_aliases_open(struct folder_aliases *aliases, struct bytes folders,
                           struct buffer *options, struct error *error)
{
    for (struct bytes folder; bytes_split(&folders, '\0', &folder);) {
        if (option_is_plain(folder) && !strchr("-=", folder.data[0])) {
            buffer_format(options, "-I%s ", folder.data);
            continue;
        }
        int opened = open(folder.data, O_PATH | O_DIRECTORY | O_CLOEXEC);
        if (opened < 0 && (errno == ENOENT || errno == ENOTDIR))
            continue; /* as compilers do */
        int file = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
        int failure = errno;
        if (opened >= 0)
            close(opened);
        if (file < 0)
            return error_set(error, KILN_FILE_ERROR, "cannot open the folder %s: %s", folder.data,
                             strerror(failure));
        struct alias alias = {file, folder, ""};
        snprintf(alias.name, sizeof alias.name, PREFIX "%d/", file);
        buffer_format(options, "-I%s ", alias.name);
        buffer_append(&aliases->list, &alias, sizeof alias);
        if (aliases->list.failed) {
            close(file);
            return error_out_of_memory(error);
        }
    }
    return CL_SUCCESS;
}

void folder_aliases_restore(const struct folder_aliases *aliases, struct bytes log,
                            struct buffer *restored)
{
    for (const char *at; (at = memmem(log.data, log.size, PREFIX, strlen(PREFIX)));) {
        buffer_add(restored, bytes_between(log.data, at));
        log = bytes_between(at, log.data + log.size);
        const struct alias *found = NULL;
        for (size_t i = 0; i < BUFFER_COUNT(&aliases->list, struct alias); i++)
            if (bytes_start_with(log, BUFFER_ITEMS(&aliases->list, struct alias)[i].name))
                found = &BUFFER_ITEMS(&aliases->list, struct alias)[i];
        buffer_format(restored, "%s/", found ? found->folder.data : "");
        log = bytes_after(log, found ? strlen(found->name) : 1);
    }
    buffer_add(restored, log);
}

void folder_aliases_close(struct folder_aliases *aliases)
{
    for (size_t i = 0; i < BUFFER_COUNT(&aliases->list, struct alias); i++)
        close(BUFFER_ITEMS(&aliases->list, struct alias)[i].file);
    buffer_free(&aliases->list);
}
