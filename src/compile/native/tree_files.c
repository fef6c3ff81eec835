/* Writing a request's tree to a temporary folder. */
#include "compile/native/tree_files.h"

#include "base/file.h"
#include "base/settings.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

/* The tree goes under TREE_DEPTH empty folders, so that an include with ".." cannot reach another
 * user's file in /tmp. */
static cl_int make_top(struct tree_files *files, struct error *error)
{
    const char *parent = settings_variable("TMPDIR");
    parent = parent ? parent : P_tmpdir;
    buffer_format(&files->temporary, "%s/kiln-XXXXXX", parent);
    if (files->temporary.failed || !mkdtemp(files->temporary.data)) {
        error_set(error, KILN_FILE_ERROR, "cannot write the headers to %s: %s; set TMPDIR", parent,
                  strerror(errno));
        buffer_free(&files->temporary);
        return error->code;
    }
    chmod(files->temporary.data, 0700); /* whatever the umask */
    buffer_add(&files->top, buffer_bytes(&files->temporary));
    for (int i = 0; i < TREE_DEPTH; i++)
        buffer_add_text(&files->top, "/_");
    return files->top.failed ? error_out_of_memory(error) : CL_SUCCESS;
}

/* Of two files with one name the first counts, as for clCompileProgram. */
static void write_file(const char *top, struct bytes name, struct bytes text, struct error *error)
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

cl_int tree_files_write(struct tree_files *files, const struct request *request,
                        struct error *error)
{
    if (make_top(files, error))
        return error->code;
    const char *top = buffer_text(&files->top);
    write_file(top, bytes_of(TREE_SOURCE_NAME), request->source, error);
    struct bytes rest = request->parts;
    for (struct bytes name, text; !error->code && request_next_header(&rest, &name, &text);)
        write_file(top, name, text, error);
    return error->code;
}

void tree_files_remove(struct tree_files *files)
{
    if (files->temporary.size)
        file_remove_tree(AT_FDCWD, files->temporary.data);
    buffer_free(&files->temporary);
    buffer_free(&files->top);
}
