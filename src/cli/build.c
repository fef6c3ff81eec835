/* kiln build: compiles files into the cache. */
#include "cli/display.h"
#include "cli/files.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/progress.h"
#include "cli/workers.h"
#include "formats/output_file.h"

#include <stdlib.h>
#include <sys/stat.h>

static const struct command_option jobs_option = {
    .name = "jobs",
    .letter = 'j',
    .value = "N",
    .most = MOST_WORKERS,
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

static void print_kernels(const kiln_program_info *info)
{
    print(", %zu kernel%s", info->kernel_count, plural(info->kernel_count));
    for (size_t i = 0; i < info->kernel_count; i++)
        print("%s %s", i ? "," : ":", info->kernel_names[i]);
}

enum build_output {
    OUTPUT_OBJECT,
    OUTPUT_PROGRAM
};

static enum status describe(kiln *k, const char *name, cl_program program, enum build_output output)
{
    const kiln_program_info *info = kiln_program_describe(k, program);
    if (!info)
        return library_check(k);
    show_warnings(name, info->log);
    print("%s: %s", name, outcome_name(info->outcome));
    if (*info->reason)
        print(" (%s)", info->reason);
    print(", %s", format_seconds(info->seconds).text);
    if (output == OUTPUT_PROGRAM)
        print_kernels(info);
    putchar('\n');
    fflush(stdout);
    return STATUS_DONE;
}

static enum status protect_headers(kiln *k, const struct command_line *line, cl_program program)
{
    const kiln_program_info *info = kiln_program_describe(k, program);
    return info ? file_protect_headers(option_value(line, &output_option), info) : library_check(k);
}

/* The cache entry is finished before the program is saved. On PoCL that leaves little for the
 * saving to compile. */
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
    return file_fail_to_write(path, &error);
}

static enum status build_one(kiln *k, const struct command_line *line, const char *name)
{
    cl_program program = library_build(k, line, name, kiln_program_create);
    enum status status = protect_headers(k, line, program);
    if (!status)
        status = describe(k, name, program, OUTPUT_PROGRAM);
    if (!status)
        status = finish(k, line, program);
    kiln_release(k, program);
    return status;
}

static enum status compile_one(kiln *k, const struct command_line *line, const char *name)
{
    cl_program object = library_build(k, line, name, kiln_compile);
    enum status status = describe(k, name, object, OUTPUT_OBJECT);
    if (!status)
        status = finish(k, line, NULL);
    kiln_release(k, object);
    return status;
}

/* Several jobs compile and describe the objects first, and leave them in the cache. */
static enum status link_all(const struct command_line *line, size_t jobs)
{
    kiln *k;
    enum status status = jobs > 1 ? workers_run(line, jobs, compile_one) : STATUS_DONE;
    if (!status)
        status = library_open(line, &k);
    if (status)
        return status;
    size_t count = line->operands.count;
    cl_program *objects = allocate(count, sizeof *objects);
    for (size_t i = 0; i < count; i++) {
        const char *name = line->operands.items[i];
        objects[i] = library_build(k, line, name, kiln_compile);
        if (jobs > 1 ? library_check(k) : describe(k, name, objects[i], OUTPUT_OBJECT))
            status = STATUS_FAILED;
        if (!status)
            status = protect_headers(k, line, objects[i]);
    }
    if (!status) {
        progress_start("linking");
        cl_program program = kiln_link(k, objects, count, NULL);
        progress_stop();
        status = describe(k, "linked", program, OUTPUT_PROGRAM);
        if (!status)
            status = finish(k, line, program);
    }
    free(objects);
    kiln_close(k);
    return status;
}

/* A pipe that a worker has read would be empty for the link. */
static bool can_be_read_twice(struct word_list names)
{
    struct stat file;
    for (size_t i = 0; i < names.count; i++)
        if (stat(file_input_path(names.items[i]), &file) == 0 && !S_ISREG(file.st_mode))
            return false;
    return true;
}

static enum status check_output(const struct command_line *line)
{
    const char *path = option_value(line, &output_option);
    if (!path)
        return STATUS_DONE;
    if (line->operands.count > 1 && !option_is_given(line, &link_option))
        return FAIL_USAGE("-o saves one program; give one FILE, or --link");
    for (size_t i = 0; i < line->operands.count; i++)
        if (file_protect_input(path, line->operands.items[i]))
            return STATUS_USAGE;
    return file_check_output(path);
}

static enum status build_files(const struct command_line *line)
{
    if (line->operands.count == 0)
        return FAIL_USAGE("build needs a FILE; see 'kiln build --help'");
    size_t jobs = 1;
    enum status status = option_count(line, &jobs_option, &jobs);
    if (!status)
        status = check_output(line);
    if (status)
        return status;
    if (jobs > line->operands.count)
        jobs = line->operands.count;
    if (!option_is_given(line, &link_option))
        return workers_run(line, jobs, build_one);
    return link_all(line, can_be_read_twice(line->operands) ? jobs : 1);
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
