/* Getting any -I folder through an option string. */
#include "compile/folder_alias.h"

#include "base/file.h"
#include "cache/option_list.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

#define PREFIX "/proc/self/fd/"

/* Up here a descriptor most likely has the same number in the finisher, so that the driver sees
 * the same options and finds its earlier work. */
#define LOWEST_DESCRIPTOR 200

struct alias {
    int file;
    char *shown;   /* in logs; empty, or with a closing slash */
    char name[32]; /* with a closing slash */
};

/* Returns the alias's name until the next call, or NULL. A missing folder is no error, as it is
 * none for compilers. */
static const char *open_alias(struct folder_aliases *aliases, const char *path, const char *shown,
                              struct error *error)
{
    int opened = open(path, O_PATH | O_DIRECTORY | O_CLOEXEC);
    if (opened < 0 && (errno == ENOENT || errno == ENOTDIR))
        return NULL;
    int file = opened < 0 ? -1 : fcntl(opened, F_DUPFD_CLOEXEC, LOWEST_DESCRIPTOR);
    if (file < 0)
        error_set(error, KILN_FILE_ERROR, "cannot open the folder %s: %s", path, strerror(errno));
    if (opened >= 0)
        close(opened);
    if (file < 0)
        return NULL;
    char *copy = strdup(shown);
    struct alias *alias = copy ? buffer_extend(&aliases->list, sizeof *alias) : NULL;
    if (!alias) {
        free(copy);
        close(file);
        error_out_of_memory(error);
        return NULL;
    }
    *alias = (struct alias){file, copy, ""};
    snprintf(alias->name, sizeof alias->name, PREFIX "%d/", file);
    return alias->name;
}

static void add_option(struct folder_aliases *aliases, const char *path, const char *shown,
                       struct buffer *options, struct error *error)
{
    bool is_plain = option_is_plain(bytes_of(path)) && !strchr("-=", path[0]);
    const char *name = is_plain ? path : open_alias(aliases, path, shown, error);
    if (name)
        buffer_format(options, "-I%s ", name);
}

cl_int folder_aliases_open(struct folder_aliases *aliases, struct bytes folders,
                           struct buffer *options, struct error *error)
{
    for (struct bytes folder; !error->code && bytes_split(&folders, '\0', &folder);) {
        char shown[PATH_MAX];
        snprintf(shown, sizeof shown, "%s/", folder.data);
        add_option(aliases, folder.data, shown, options, error);
    }
    return error->code;
}

/* The tree lies deep, so that an include that goes up finds nobody else's file. */
static cl_int make_tree_top(struct folder_aliases *aliases, struct buffer *top, struct error *error)
{
    const char *parent = secure_getenv("TMPDIR");
    parent = parent && *parent ? parent : "/tmp";
    buffer_format(&aliases->temporary, "%s/kiln-XXXXXX", parent);
    if (aliases->temporary.failed || !mkdtemp(aliases->temporary.data)) {
        error_set(error, KILN_FILE_ERROR, "cannot write the headers to %s: %s; set TMPDIR", parent,
                  strerror(errno));
        buffer_free(&aliases->temporary);
        return error->code;
    }
    chmod(aliases->temporary.data, 0700); /* whatever the umask */
    buffer_add(top, buffer_bytes(&aliases->temporary));
    for (int i = 0; i < TREE_DEPTH; i++)
        buffer_add_text(top, "/_");
    return top->failed ? error_out_of_memory(error) : CL_SUCCESS;
}

/* Of two files with one name the first counts, as for clCompileProgram. */
static void write_tree_file(const char *top, struct bytes name, struct bytes text,
                            struct error *error)
{
    struct buffer path = {0}, folder = {0};
    struct stat status;
    buffer_format(&path, "%s/%.*s", top, BYTES_FORMAT(name));
    buffer_add(&folder, file_folder_of(buffer_bytes(&path)));
    int failure =
        path.failed || folder.failed ? ENOMEM : file_make_folders(AT_FDCWD, folder.data, 0700);
    if (!failure && (stat(path.data, &status) || !S_ISREG(status.st_mode)))
        failure = file_replace((struct replacement){AT_FDCWD, path.data, top, 0600}, text);
    if (failure)
        error_set(error, KILN_FILE_ERROR, "cannot write %.*s to a temporary folder: %s",
                  BYTES_FORMAT(name), strerror(failure));
    buffer_free(&path);
    buffer_free(&folder);
}

cl_int folder_aliases_open_tree(struct folder_aliases *aliases, const struct request *request,
                                struct buffer *options, struct error *error)
{
    struct buffer top = {0}, folders = {0};
    if (!make_tree_top(aliases, &top, error))
        write_tree_file(buffer_text(&top), bytes_of(TREE_SOURCE_NAME), request->source, error);
    struct bytes rest = request->parts;
    for (struct bytes name, text; !error->code && request_next_header(&rest, &name, &text);)
        write_tree_file(buffer_text(&top), name, text, error);
    const char *name = error->code ? NULL : open_alias(aliases, buffer_text(&top), "", error);
    snprintf(aliases->tree, sizeof aliases->tree, "%s", name ? name : "");

    request_tree_folders(request, &folders);
    options->failed |= folders.failed;
    rest = buffer_bytes(&folders);
    for (struct bytes folder; name && bytes_split(&rest, '\0', &folder);) {
        char path[PATH_MAX];
        snprintf(path, sizeof path, "%s%s", aliases->tree, folder.data);
        add_option(aliases, path, folder.data, options, error);
    }
    buffer_free(&top);
    buffer_free(&folders);
    return error->code;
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
        buffer_add_text(restored, found ? found->shown : "/");
        log = bytes_after(log, found ? strlen(found->name) : 1);
    }
    buffer_add(restored, log);
}

void folder_aliases_close(struct folder_aliases *aliases)
{
    for (size_t i = 0; i < BUFFER_COUNT(&aliases->list, struct alias); i++) {
        close(BUFFER_ITEMS(&aliases->list, struct alias)[i].file);
        free(BUFFER_ITEMS(&aliases->list, struct alias)[i].shown);
    }
    if (aliases->temporary.size)
        file_remove_tree(AT_FDCWD, aliases->temporary.data);
    buffer_free(&aliases->temporary);
    buffer_free(&aliases->list);
}
