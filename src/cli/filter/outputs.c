/* Names the outputs of a batch, and makes sure that none of them destroys another file of it. */
#include "base/file.h"
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/memory.h"

#include <stdlib.h>
#include <string.h>

enum status outputs_name(struct filter_task *tasks, size_t count, const char *folder,
                         const char *extension)
{
    const char *slash = folder[strlen(folder) - 1] == '/' ? "" : "/";
    for (struct filter_task *task = tasks; task < tasks + count; task++) {
        if (input_file_is_standard(task->input))
            return FAIL_USAGE("- is standard input, which has no name for --output-dir to use");
        const char *name = basename(task->input);
        bool has_extension = picture_format_of_name(name) != PICTURE_UNKNOWN;
        int stem = has_extension ? (int)(strrchr(name, '.') - name) : (int)strlen(name);
        if (extension && *name)
            task->output = format_text("%s%s%.*s.%s", folder, slash, stem, name, extension);
        else if (has_extension)
            task->output = format_text("%s%s%s", folder, slash, name);
        task->format = task->output ? picture_format_of_name(task->output) : PICTURE_UNKNOWN;
    }
    return STATUS_DONE;
}

/* A file of the batch, however its path is spelled. */
struct batch_file {
    struct output_identity identity;
    const char *path;
    const struct filter_task *writer; /* NULL for an input */
};

/* A memory card or a shared folder may not tell capitals from small letters. */
static int compare_identities(const struct output_identity *a, const struct output_identity *b)
{
    if (a->device != b->device)
        return a->device < b->device ? -1 : 1;
    if (a->inode != b->inode)
        return a->inode < b->inode ? -1 : 1;
    return strcasecmp(a->name, b->name);
}

/* Among the names of one file, inputs come first, and then outputs in the order of the line. */
static int compare_files(const void *one, const void *other)
{
    const struct batch_file *a = one, *b = other;
    int order = compare_identities(&a->identity, &b->identity);
    uintptr_t first = (uintptr_t)a->writer, second = (uintptr_t)b->writer;
    return order ? order : (first > second) - (first < second);
}

static void add_file(struct batch_file *files, size_t *count, const char *path,
                     const struct filter_task *writer)
{
    files[*count] = (struct batch_file){.path = path, .writer = writer};
    *count += path && output_identify(file_input_path(path), &files[*count].identity);
}

static enum status refuse_pair(const struct batch_file *first, const struct batch_file *second)
{
    if (!first->writer)
        return FAIL_USAGE("writing %s would overwrite the input %s; choose another --output-dir",
                          second->path, first->path);
    if (strcmp(first->path, second->path) == 0)
        return FAIL_USAGE("%s and %s would both be written to %s", first->writer->input,
                          second->writer->input, first->path);
    return FAIL_USAGE("%s and %s would be written to %s and %s, which may be one file",
                      first->writer->input, second->writer->input, first->path, second->path);
}

enum status outputs_prepare(const struct filter_task *tasks, size_t count, const char *folder,
                            const char *weights)
{
    struct stat status;
    int failure = file_make_folders(AT_FDCWD, folder, 0);
    if (!failure)
        failure = stat(folder, &status) ? errno : S_ISDIR(status.st_mode) ? 0 : ENOTDIR;
    if (failure)
        return FAIL("cannot write to %s: %s", folder, strerror(failure));

    struct batch_file *files = allocate(2 * count + 1, sizeof *files);
    size_t file_count = 0;
    add_file(files, &file_count, weights, NULL);
    for (size_t i = 0; i < count; i++) {
        add_file(files, &file_count, tasks[i].input, NULL);
        add_file(files, &file_count, tasks[i].output, &tasks[i]);
    }
    qsort(files, file_count, sizeof *files, compare_files);
    enum status result = STATUS_DONE;
    for (size_t i = 1; !result && i < file_count; i++)
        if (files[i].writer && !compare_identities(&files[i - 1].identity, &files[i].identity))
            result = refuse_pair(&files[i - 1], &files[i]);
    free(files);
    return result;
}
