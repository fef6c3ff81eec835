/* Opens the library and builds programs as the command line asks. */
#include "cli/library.h"

#include "cli/files.h"
#include "cli/output.h"
#include "cli/progress.h"

#include <stdlib.h>

const struct command_option device_option = {
    .name = "device",
    .value = "SELECTOR",
    .help = "Such as gpu, cpu, 1 or name=h100",
};
const struct command_option define_option = {
    .name = "define",
    .letter = 'D',
    .value = "NAME[=VALUE]",
    .repeats = true,
    .help = "Define a macro",
};
const struct command_option include_option = {
    .name = "include-dir",
    .letter = 'I',
    .value = "DIR",
    .repeats = true,
    .help = "Search a folder for included files",
};
const struct command_option compiler_option = {
    .name = "options",
    .value = "TEXT",
    .help = "Pass options to the OpenCL compiler",
};

const char *variable_value(const char *name)
{
    const char *value = getenv(name);
    return value && *value ? value : NULL;
}

static void log_warning(kiln_log_level level, const char *message, void *user_data)
{
    (void)level, (void)user_data;
    report("warning: %s", message);
}

kiln_options library_options(const struct command_line *line)
{
    kiln_options options = {.struct_size = sizeof options,
                            .device = option_value(line, &device_option)};
    if (!variable_value("KILN_LOG")) {
        options.log_level = KILN_LOG_WARN;
        options.log = log_warning;
    }
    return options;
}

const char *library_error(const kiln *k)
{
    const char *message = kiln_error(k);
    size_t length = strspn(message, "abcdefghijklmnopqrstuvwxyz_");
    bool names_function = !strncmp(message, "kiln_", 5) && !strncmp(message + length, ": ", 2);
    return names_function ? message + length + 2 : message;
}

static void report_error(const kiln *k)
{
    const char *message = library_error(k);
    report("%.*s", trimmed_length(message), message);
}

enum status library_fail(void)
{
    report_error(NULL);
    /* The only values that such calls get are the user's selector and settings. */
    return kiln_status(NULL) == CL_INVALID_VALUE ? STATUS_USAGE : STATUS_FAILED;
}

enum status library_check(kiln *k)
{
    if (kiln_status(k) == CL_SUCCESS)
        return STATUS_DONE;
    report_error(k);
    kiln_error_clear(k);
    return STATUS_FAILED;
}

enum status library_open(const struct command_line *line, kiln **k)
{
    kiln_options options = library_options(line);
    progress_start("opening the device");
    *k = kiln_open(&options);
    progress_stop();
    return *k ? STATUS_DONE : library_fail();
}

void library_close(kiln *k)
{
    progress_start("finishing the cache entry");
    kiln_close(k);
    progress_stop();
}

cl_program library_build(kiln *k, const struct command_line *line, const char *name,
                         program_maker *make)
{
    const char *path = file_input_path(name);
    struct words defines = option_values(line, &define_option);
    struct words include_dirs = option_values(line, &include_option);
    kiln_program_options options = {
        .struct_size = sizeof options,
        .files = &path,
        .file_count = 1,
        .options = option_value(line, &compiler_option),
        .defines = defines.items,
        .define_count = defines.count,
        .include_dirs = include_dirs.items,
        .include_dir_count = include_dirs.count,
    };
    progress_start("building %s", name);
    cl_program program = make(k, &options);
    progress_stop();
    return program;
}
