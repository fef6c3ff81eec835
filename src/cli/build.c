/* kiln build: compiles files into the cache. */
#include "cli/library.h"
#include "cli/output.h"
#include "cli/progress.h"

static const char *outcome_name(kiln_outcome outcome)
{
    return outcome == KILN_MISS ? "miss" : outcome == KILN_BYPASS ? "bypass" : "hit";
}

static void show_warnings(const char *path, const char *log)
{
    int length = trimmed_length(log);
    if (length > 0)
        report("%s: the compiler says:\n%.*s", path, length, log);
}

static void print_result(const char *path, const kiln_program_info *info)
{
    printf("%s: %s", path, outcome_name(info->outcome));
    if (*info->reason)
        printf(" (%s)", info->reason);
    printf(", %s, %zu kernel%s", format_seconds(info->seconds).text, info->kernel_count,
           plural(info->kernel_count));
    for (size_t i = 0; i < info->kernel_count; i++)
        printf("%s %s", i ? "," : ":", info->kernel_names[i]);
    putchar('\n');
    fflush(stdout);
}

static enum status build_file(kiln *k, const struct command_line *line, const char *path)
{
    cl_program program;
    enum status status = library_build(k, line, path, &program);
    if (status)
        return status;
    const kiln_program_info *info = kiln_program_describe(k, program);
    if (info) {
        show_warnings(path, info->log);
        print_result(path, info);
    }
    return library_check(k);
}

static enum status build_files(const struct command_line *line)
{
    if (line->operands.count == 0)
        return FAIL_USAGE("build needs a FILE; see 'kiln build --help'");
    kiln *k;
    enum status status = library_open(line, &k);
    if (status)
        return status;
    for (size_t i = 0; i < line->operands.count; i++)
        if (build_file(k, line, line->operands.items[i]))
            status = STATUS_FAILED;

    progress_start("finishing the cache entries");
    kiln_finish_entries(k);
    progress_stop();
    if (library_check(k))
        status = STATUS_FAILED;
    kiln_close(k);
    return status;
}

const struct command build_command = {
    .name = "build",
    .summary = "Compile OpenCL C files into the cache",
    .operands = "FILE...",
    .options = (const struct command_option *const[]){BUILD_OPTIONS, &device_option, NULL},
    .details = "Each file is a program of its own. One that fails does not stop the others.\n"
               "The command returns when the cache entries are finished.\n",
    .run = build_files,
};
