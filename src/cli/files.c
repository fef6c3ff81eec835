/* Checks the files that a command line names, and reports their failures. */
#include "cli/files.h"

#include "formats/input_file.h"
#include "formats/output_file.h"

#include <stdlib.h>
#include <string.h>

const char *file_input_path(const char *name)
{
    return input_file_is_standard(name) ? "/dev/stdin" : name;
}

bool file_is_same(const char *one, const char *other)
{
    return one && other && output_is_same(file_input_path(one), file_input_path(other));
}

enum status file_protect_input(const char *output, const char *input)
{
    return file_is_same(output, input)
               ? FAIL_USAGE("writing %s would overwrite the input %s", output, input)
               : STATUS_DONE;
}

static bool holds_text(const char *path)
{
    char start[512];
    FILE *stream = output_replaces(path) ? fopen(path, "rbe") : NULL;
    if (!stream)
        return false;
    size_t size = fread(start, 1, sizeof start, stream);
    fclose(stream);
    return size > 0 && !memchr(start, '\0', size);
}

enum status file_protect_headers(const char *output, const kiln_program_info *program)
{
    for (size_t i = 0; output && i < program->included_file_count; i++)
        if (file_protect_input(output, program->included_files[i]))
            return STATUS_USAGE;
    /* Saved programs and .npy files have a NUL near the start, so those can still be replaced. */
    if (output && program->may_include_others && holds_text(output))
        return FAIL_USAGE("writing %s would overwrite a text file, which may be one of the "
                          "program's headers; remove it first, or give another name",
                          output);
    return STATUS_DONE;
}

/* Any command may use these files, though its command line does not name them. */
static enum status protect_unnamed_files(const char *path)
{
    static const char *const variables[] = {"KILN_TRACE", "KILN_REMOTE_SECRET_FILE",
                                            "KILN_REMOTE_CA_FILE"};
    for (size_t i = 0; i < COUNT_OF(variables); i++) {
        const char *value = getenv(variables[i]);
        if (value && *value && output_is_same(path, value))
            return FAIL_USAGE("writing %s would overwrite the file of %s", path, variables[i]);
    }
    bool is_output = output_is_same(path, "/dev/stdout");
    if ((is_output || output_is_same(path, "/dev/stderr")) && output_replaces(path))
        return FAIL_USAGE("writing %s would overwrite what goes to standard %s", path,
                          is_output ? "output" : "error");
    return STATUS_DONE;
}

enum status file_check_output(const char *path)
{
    struct format_error error;
    if (input_file_is_standard(path))
        return FAIL_USAGE("- is standard input, so it is no output; name a file, or /dev/stdout");
    if (protect_unnamed_files(path))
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
