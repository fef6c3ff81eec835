/* kiln build: compiles files into the cache. */
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/output.h"
#include "cli/progress.h"
#include "cli/run/number.h"
#include "cli/workers.h"
#include "formats/output_file.h"

#include <stdlib.h>
#include <sys/stat.h>

static const struct command_option jobs_option = {
    .name = "jobs",
    .letter = 'j',
    .value = "N",
    .help = "Build in this many processes at once",
};
static const struct command_option link_option = {
    .name = "link",
    .help = "Compile each file and link them into one program",
};
static const struct command_option output_option = {
    .name = "output",
    .letter = 'o',
    .value = "BINARY",
    .help = "Save the program, for kiln run and kiln_program_file()",
};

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

static void print_result(const char *path, const kiln_program_info *info, bool is_object)
{
    printf("%s: %s", path, outcome_name(info->outcome));
    if (*info->reason)
        printf(" (%s)", info->reason);
    printf(", %s", format_seconds(info->seconds).text);
    if (!is_object)
        printf(", %zu kernel%s", info->kernel_count, plural(info->kernel_count));
    for (size_t i = 0; i < info->kernel_count; i++)
        printf("%s %s", i ? "," : ":", info->kernel_names[i]);
    putchar('\n');
    fflush(stdout);
}

static enum status describe(kiln *k, const char *name, cl_program program, bool is_object)
{
    const kiln_program_info *info = kiln_program_describe(k, program);
    if (info) {
        show_warnings(name, info->log);
        print_result(name, info, is_object);
    }
    return library_check(k);
}

static cl_program make(kiln *k, const struct command_line *line, size_t place)
{
    kiln_program_options options = library_program_options(line, &line->operands.items[place]);
    progress_start("building %s", *options.files);
    cl_program program = option_value(line, &link_option) ? kiln_compile(k, &options)
                                                          : kiln_program_create(k, &options);
    progress_stop();
    return program;
}

/* The entry comes first: on PoCL, saving is then left little to compile. */
static enum status finish(kiln *k, const struct command_line *line, cl_program program)
{
    progress_start("finishing the cache entry");
    kiln_cache_finish(k);
    progress_stop();
    const char *path = option_value(line, &output_option);
    size_t size = 0;
    const void *saved = path && program ? kiln_program_export(k, program, &size) : NULL;
    if (!saved)
        return library_check(k);
    struct output_file file;
    struct format_error error;
    if (output_file_open(&file, path, &error)) {
        fwrite(saved, 1, size, file.stream);
        if (output_file_commit(&file, &error))
            return STATUS_DONE;
    }
    return FAIL("%s: %s", path, error.text);
}

static enum status build_one(kiln *k, const struct command_line *line, size_t place)
{
    bool is_object = option_value(line, &link_option) != NULL;
    cl_program program = make(k, line, place);
    enum status status = describe(k, line->operands.items[place], program, is_object);
    if (!status)
        status = finish(k, line, is_object ? NULL : program);
    kiln_release(k, program);
    return status;
}

/* The objects are in the cache by now if workers have compiled and described them. */
static enum status link_all(const struct command_line *line, bool had_workers)
{
    kiln *k;
    enum status status = library_open(line, &k);
    if (status)
        return status;
    size_t count = line->operands.count;
    cl_program *objects = allocate(count, sizeof *objects);
    for (size_t i = 0; i < count; i++) {
        objects[i] = make(k, line, i);
        if (had_workers ? library_check(k) : describe(k, line->operands.items[i], objects[i], true))
            status = STATUS_FAILED;
    }
    if (!status) {
        progress_start("linking");
        cl_program program = kiln_link(k, objects, count, NULL);
        progress_stop();
        status = describe(k, "linked", program, false);
        if (!status)
            status = finish(k, line, program);
    }
    free(objects);
    kiln_close(k);
    return status;
}

static enum status check_output(const struct command_line *line)
{
    const char *path = option_value(line, &output_option);
    if (!path)
        return STATUS_DONE;
    if (line->operands.count > 1 && !option_value(line, &link_option))
        return FAIL_USAGE("-o saves one program; give one FILE, or --link");
    struct stat output, input;
    for (size_t i = 0; i < line->operands.count; i++)
        if (!stat(path, &output) && !stat(line->operands.items[i], &input) &&
            output.st_dev == input.st_dev && output.st_ino == input.st_ino)
            return FAIL_USAGE("-o %s would overwrite an input", path);
    struct format_error error;
    return output_file_check(path, &error) ? STATUS_DONE : FAIL("%s: %s", path, error.text);
}

static enum status build_files(const struct command_line *line)
{
    if (line->operands.count == 0)
        return FAIL_USAGE("build needs a FILE; see 'kiln build --help'");
    size_t jobs = 1;
    const char *given = option_value(line, &jobs_option);
    if (given &&
        (number_parse_counts(given, ',', &jobs, 1) != 1 || jobs < 1 || jobs > MOST_WORKERS))
        return FAIL_USAGE("-j is '%s', but must be a number from 1 to %d", given, MOST_WORKERS);
    if (jobs > line->operands.count)
        jobs = line->operands.count;
    bool links = option_value(line, &link_option) != NULL;
    enum status status = check_output(line);
    if (!status && (jobs > 1 || !links))
        status = workers_run(line, jobs, build_one);
    return status || !links ? status : link_all(line, jobs > 1);
}

const struct command build_command = {
    .name = "build",
    .summary = "Compile OpenCL C or SPIR-V files into the cache",
    .operands = "FILE...",
    .options = (const struct command_option *const[]){BUILD_OPTIONS, &jobs_option, &link_option,
                                                      &output_option, &device_option, NULL},
    .details = "Each file is a program of its own, unless --link is given.\n"
               "One that fails does not stop the others.\n"
               "The command returns when the cache entries are finished.\n",
    .run = build_files,
};
