/* Makes each source file get the right header when several folders have one of the same name.
 *
 * The driver gets the files' texts without their paths, and their folders as -I options. So it
 * looks for a header in the working folder, and then in one folder after the other, whichever file
 * includes it. Where that could find the wrong one, the driver is told to include the files
 * instead, and then treats them as a C compiler does. That is done only when needed, because it
 * puts their paths in the key. */
#include "runtime/program/header_conflicts.h"

#include "base/file.h"

#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

struct header {
    bool exists;
    struct stat status, folder_status;
    char path[PATH_MAX];
};

static bool look_in(struct bytes folder, struct bytes name, struct header *header)
{
    snprintf(header->path, sizeof header->path, "%.*s/%.*s", BYTES_FORMAT(folder),
             BYTES_FORMAT(name));
    header->exists = !stat(header->path, &header->status) && S_ISREG(header->status.st_mode);
    char own_folder[PATH_MAX];
    snprintf(own_folder, sizeof own_folder, "%.*s",
             BYTES_FORMAT(file_folder_of(bytes_of(header->path))));
    header->exists = header->exists && !stat(own_folder, &header->folder_status);
    return header->exists;
}

static bool are_same(const struct stat *a, const struct stat *b)
{
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

/* One file that is linked into two folders counts as two, since its own includes may differ. */
static bool are_two_files(const struct header *a, const struct header *b)
{
    return a->exists && b->exists &&
           !(are_same(&a->status, &b->status) && are_same(&a->folder_status, &b->folder_status));
}

/* The driver would take `wrong` for `right`. */
struct conflict {
    struct header wrong, right;
};

static bool is_hidden_by_working_folder(const struct source *source, struct bytes name,
                                        struct conflict *conflict)
{
    conflict->right.exists = false;
    struct bytes rest = source->request.folders;
    for (struct bytes folder; bytes_split(&rest, '\0', &folder);)
        if (look_in(folder, name, &conflict->right))
            break;
    look_in(bytes_of("."), name, &conflict->wrong);
    return are_two_files(&conflict->wrong, &conflict->right);
}

/* Whether a header beside one source file hides another of that name, which is beside a second
 * source file or in an include folder. */
static bool is_hidden_by_neighbour(const struct source *source, struct bytes name,
                                   struct conflict *conflict)
{
    struct bytes rest = source->request.folders, folder;
    conflict->wrong.exists = false;
    for (size_t i = 0; source->file_folder_count > 1 && i < source->file_folder_count &&
                       !conflict->wrong.exists && bytes_split(&rest, '\0', &folder);
         i++)
        look_in(folder, name, &conflict->wrong);
    while (conflict->wrong.exists && bytes_split(&rest, '\0', &folder))
        if (look_in(folder, name, &conflict->right) &&
            are_two_files(&conflict->wrong, &conflict->right))
            return true;
    return false;
}

typedef bool conflict_test(const struct source *source, struct bytes name,
                           struct conflict *conflict);

static bool find_conflict(const struct plan *plan, const struct source *source, conflict_test *test,
                          struct conflict *conflict)
{
    struct bytes rest = buffer_bytes(&plan->scan.ambiguous_names);
    for (struct bytes name; bytes_split(&rest, '\0', &name);)
        if (test(source, name, conflict))
            return true;
    return false;
}

static cl_int refuse(const struct source *source, const struct conflict *conflict,
                     struct error *error)
{
    return error_set(error, CL_BUILD_PROGRAM_FAILURE,
                     "%s has two headers of one name, and the driver would take %s in place of %s; "
                     "rename one, or run in another folder",
                     buffer_text(&source->name), conflict->wrong.path, conflict->right.path);
}

cl_int header_conflicts_plan(struct plan *plan, const struct backend *backend,
                             struct source *source, struct error *error)
{
    if (plan_make(plan, backend, &source->request, error) || !source->file_folder_count)
        return error->code;
    struct conflict conflict;
    bool has_conflict = find_conflict(plan, source, is_hidden_by_working_folder, &conflict) ||
                        find_conflict(plan, source, is_hidden_by_neighbour, &conflict);
    /* A scan that gave up has not seen every name. */
    if (!has_conflict && !plan_bypass_reason(plan))
        return CL_SUCCESS;
    /* Files cannot be included if there are in-memory headers, since the headers beside a file
     * would hide those. */
    if (source->request.has_tree || !source_include_files(source))
        return has_conflict && (plan->scan.same_name_files_differ || plan_bypass_reason(plan))
                   ? refuse(source, &conflict, error)
                   : CL_SUCCESS;
    plan_free(plan);
    if (!plan_make(plan, backend, &source->request, error) &&
        backend_driver(backend)->searches_working_folder_first &&
        plan->scan.same_name_files_differ &&
        find_conflict(plan, source, is_hidden_by_working_folder, &conflict))
        refuse(source, &conflict, error);
    return error->code;
}
