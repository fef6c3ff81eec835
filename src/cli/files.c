/* Checks the files that a command line names, and reports their failures. */
#include "cli/files.h"

#include "formats/input_file.h"
#include "formats/output_file.h"

#include <string.h>
#include <sys/stat.h>

const char *file_input_path(const char *name)
{
    return input_file_is_standard(name) ? "/dev/stdin" : name;
}

bool file_is_same(const char *one, const char *other)
{
    struct stat first, second;
    if (!one || !other)
        return false;
    if (stat(file_input_path(one), &first) != 0 || stat(file_input_path(other), &second) != 0)
        return strcmp(one, other) == 0;
    return S_ISREG(first.st_mode) && first.st_dev == second.st_dev && first.st_ino == second.st_ino;
}

enum status file_check_output_name(const char *path)
{
    if (!input_file_is_standard(path))
        return STATUS_DONE;
    return FAIL_USAGE("- is standard input, so it is no output; name a file, or /dev/stdout");
}

enum status file_check_output(const char *path)
{
    struct format_error error;
    if (file_check_output_name(path))
        return STATUS_USAGE;
    return output_file_check(path, &error) ? STATUS_DONE : file_fail_to_write(path, &error);
}

enum status file_fail_to_read(const char *path, const struct format_error *error)
{
    return FAIL("cannot read %s: %s", path, error->text);
}

enum status file_fail_to_write(const char *path, const struct format_error *error)
{
    return FAIL("cannot write %s: %s", path, error->text);
}
