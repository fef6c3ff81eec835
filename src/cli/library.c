/* Opens the library and builds programs as the command line asks. */
#include "cli/library.h"

#include "cli/display.h"
#include "cli/files.h"
#include "cli/memory.h"
#include "cli/progress.h"

#include <stdlib.h>
#include <string.h>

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
    /* A bad value in a call without a kiln can only be the user's selector or settings. */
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

#define SPACES " \t\n\v\f\r"

/* Passes over one word of compiler options, which double quotes hold together, and its spaces. */
static const char *skip_word(const char *at)
{
    for (bool is_quoted = false; *at && (is_quoted || !strchr(SPACES, *at)); at++)
        is_quoted ^= *at == '"';
    return at + strspn(at, SPACES);
}

static bool is_defined_in(struct word_list defines, const char *definition)
{
    definition += *definition == '"';
    size_t length = strcspn(definition, "=(\"" SPACES);
    for (size_t i = 0; i < defines.count; i++)
        if (strcspn(defines.items[i], "=(") == length &&
            strncmp(defines.items[i], definition, length) == 0)
            return true;
    return false;
}

/* The text of --options, to be freed, or NULL. The library reads it after all the -D flags, so the
 * -D and -U in it that a later flag overrides are left out. */
static char *compiler_options(const struct command_line *line)
{
    const char *at = option_value(line, &compiler_option);
    if (!at)
        return NULL;
    struct word_list later = option_values_after(line, &define_option, at);
    char *kept = format_text("%s", "");
    for (const char *next; *at; at = next) {
        bool is_definition = at[0] == '-' && (at[1] == 'D' || at[1] == 'U');
        const char *value = is_definition ? at + 2 + strspn(at + 2, SPACES) : at;
        next = skip_word(value);
        if (!is_definition || !is_defined_in(later, value))
            append_text(&kept, "%.*s", (int)(next - at), at);
    }
    return kept;
}

cl_program library_build(kiln *k, const struct command_line *line, const char *name,
                         program_maker *make)
{
    const char *path = file_input_path(name);
    struct word_list defines = option_values(line, &define_option);
    struct word_list include_dirs = option_values(line, &include_option);
    char *compiler_text = compiler_options(line);
    kiln_program_options options = {
        .struct_size = sizeof options,
        .files = &path,
        .file_count = 1,
        .options = compiler_text,
        .defines = defines.items,
        .define_count = defines.count,
        .include_dirs = include_dirs.items,
        .include_dir_count = include_dirs.count,
    };
    progress_start("building %s", name);
    cl_program program = make(k, &options);
    progress_stop();
    free(compiler_text);
    return program;
}
