/* kiln run: launches one kernel on arguments from the command line. */
#include "cli/files.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/progress.h"
#include "cli/run/launch.h"
#include "cli/run/names.h"

#include <stdlib.h>

static const struct command_option global_option = {
    .name = "global",
    .value = "N[,N[,N]]",
    .help = "The number of work-items",
};
static const struct command_option local_option = {
    .name = "local",
    .value = "N[,N[,N]]",
    .help = "The size of a work-group",
};
static const struct command_option print_option = {
    .name = "print",
    .value = "NAME",
    .repeats = true,
    .help = "Print a buffer, one element a line",
};
static const struct command_option save_option = {
    .name = "save",
    .value = "NAME=FILE.npy",
    .repeats = true,
    .help = "Save a buffer",
};
static const struct command_option repeat_option = {
    .name = "repeat",
    .value = "N",
    .help = "Launch N times on the same buffers, and time that",
};

struct run_request {
    const char *path;
    const char *kernel_name;
    struct word_list assignments; /* NAME=VALUE */
    struct word_list prints;      /* NAME */
    struct word_list saves;       /* NAME=FILE */
};

/* Returns how many there are, or 0 unless all are positive. */
static cl_uint parse_positive_sizes(const char *text, size_t sizes[3])
{
    size_t count = number_parse_counts(text, ',', sizes, 3);
    for (size_t i = 0; i < count; i++)
        if (sizes[i] == 0)
            return 0;
    return (cl_uint)count;
}

static enum status parse_range(const struct command_line *line, kiln_range *range)
{
    const char *global = option_value(line, &global_option);
    const char *local = option_value(line, &local_option);
    if (!global)
        return FAIL_USAGE("run needs --global N, the number of work-items");
    *range = kiln_1d(1);
    range->dimensions = (cl_uint)number_parse_counts(global, ',', range->global, 3);
    if (!range->dimensions)
        return option_refuse(line, &global_option,
                             "one to three whole numbers, such as 1024 or 64,64");
    size_t items = 1;
    for (cl_uint i = 0; i < range->dimensions; i++)
        if (__builtin_mul_overflow(items, range->global[i], &items))
            return FAIL_USAGE("--global %s is too large", global);
    if (!local)
        return STATUS_DONE;

    cl_uint dimensions = parse_positive_sizes(local, range->local);
    if (!dimensions)
        return option_refuse(line, &local_option,
                             "one to three positive whole numbers, such as 64 or 8,8");
    if (dimensions != range->dimensions)
        return FAIL_USAGE("--local %s and --global %s differ in dimensions", local, global);
    return STATUS_DONE;
}

/* The file in NAME=@FILE or NAME=TYPE:@FILE, or NULL. */
static const char *file_of_assignment(const char *word)
{
    const char *at = strchr(assigned_text(word), '@');
    return at ? at + 1 : NULL;
}

/* A buffer may go back to the file that it came from, but to no other argument's. */
static enum status protect_arguments(struct word_list assignments, const char *save)
{
    const char *path = assigned_text(save), *input = NULL;
    for (size_t i = 0; i < assignments.count; i++) {
        const char *word = assignments.items[i];
        if (!file_is_same(path, file_of_assignment(word)))
            continue;
        if (strncmp(word, save, (size_t)(path - save)) == 0)
            return STATUS_DONE;
        input = file_of_assignment(word);
    }
    return file_protect_input(path, input);
}

static enum status check_outputs(const struct run_request *request)
{
    for (size_t i = 0; i < request->prints.count; i++)
        if (strchr(request->prints.items[i], '='))
            return FAIL_USAGE("--print takes a NAME, not '%s'", request->prints.items[i]);
    for (size_t i = 0; i < request->saves.count; i++) {
        const char *word = request->saves.items[i];
        const char *path = assigned_text(word);
        if (!is_assignment(word))
            return FAIL_USAGE("--save takes NAME=FILE.npy, not '%s'", word);
        for (size_t earlier = 0; earlier < i; earlier++)
            if (file_is_same(path, assigned_text(request->saves.items[earlier])))
                return FAIL_USAGE("--save names %s twice", path);
        if (file_protect_input(path, request->path) ||
            protect_arguments(request->assignments, word))
            return STATUS_USAGE;
        enum status status = file_check_output(path);
        if (status)
            return status;
    }
    return STATUS_DONE;
}

/* All that can be checked without the wait for a compiler. */
static enum status parse_request(const struct command_line *line, struct run_request *request,
                                 struct run_launch *launch)
{
    struct word_list operands = line->operands;
    if (operands.count < 2 || strchr(operands.items[1], '='))
        return FAIL_USAGE("run needs a FILE and a KERNEL; see 'kiln run --help'");
    *request = (struct run_request){
        .path = operands.items[0],
        .kernel_name = operands.items[1],
        .assignments = {operands.items + 2, operands.count - 2},
        .prints = option_values(line, &print_option),
        .saves = option_values(line, &save_option),
    };
    enum status status = option_count(line, &repeat_option, &launch->repeat);
    if (!status)
        status = parse_range(line, &launch->range);
    if (!status)
        status = check_assignments(request->assignments);
    return status ? status : check_outputs(request);
}

static enum status check_parameters(const kiln_signature *signature)
{
    for (size_t i = 0; i < signature->parameter_count; i++) {
        const kiln_parameter *parameter = signature->parameters[i];
        if (parameter->kind == KILN_PARAMETER_UNKNOWN)
            return FAIL("the driver does not tell the parameters of kernel '%s'", signature->name);
        if (parameter->kind == KILN_PARAMETER_IMAGE || parameter->kind == KILN_PARAMETER_SAMPLER)
            return FAIL_USAGE("argument '%s' is %s; run cannot pass images or samplers, so launch "
                              "kernel '%s' from C",
                              parameter->name, parameter->type_name, signature->name);
    }
    return STATUS_DONE;
}

/* SPIR-V need not keep names. The signature is then made in `named`. */
static enum status find_kernel(const struct command_line *line, const struct run_request *request,
                               struct run_launch *launch, struct named_signature *named)
{
    cl_program program = library_build(launch->k, line, request->path, kiln_program_create);
    launch->kernel = kiln_kernel(launch->k, program, request->kernel_name);
    const kiln_signature *signature = kiln_kernel_signature(launch->k, launch->kernel);
    if (!signature) {
        bool is_misnamed = kiln_status(launch->k) == CL_INVALID_KERNEL_NAME;
        library_check(launch->k);
        return is_misnamed ? STATUS_USAGE : STATUS_FAILED;
    }
    const kiln_program_info *info = kiln_program_describe(launch->k, program);
    for (size_t i = 0; info && i < request->saves.count; i++)
        if (file_protect_headers(assigned_text(request->saves.items[i]), info))
            return STATUS_USAGE;
    if (signature->parameter_count > 0 && !*signature->parameters[0]->name) {
        report("kernel '%s' has no names for its parameters, so the arguments are taken in order",
               signature->name);
        names_borrow(named, signature, request->assignments);
        signature = &named->signature;
    }
    launch->signature = signature;
    return check_parameters(signature);
}

static enum status mark_results(struct run_launch *launch, struct word_list words,
                                const char *problem)
{
    const kiln_signature *signature = launch->signature;
    for (size_t i = 0; i < words.count; i++) {
        size_t index = find_parameter(signature, words.items[i]);
        if (index == signature->parameter_count ||
            !parameter_is_buffer(signature->parameters[index]))
            return refuse_name(signature, problem, words.items[i]);
        launch->is_result[index] = true;
    }
    return STATUS_DONE;
}

static enum status prepare_values(const struct run_request *request, struct run_launch *launch)
{
    const kiln_signature *signature = launch->signature;
    enum status status = match_assignments(signature, request->assignments);
    if (!status)
        status = mark_results(launch, request->prints, "--print: there is no global buffer");
    if (!status)
        status = mark_results(launch, request->saves, "--save: there is no global buffer");
    progress_start("reading the arguments");
    for (size_t i = 0; i < signature->parameter_count && !status; i++) {
        const kiln_parameter *parameter = signature->parameters[i];
        status = value_parse(parameter, find_assignment(request->assignments, parameter),
                             kiln_device_list(launch->k)[0], &launch->values[i]);
    }
    progress_stop();
    return status;
}

/* Files come first, because a reader such as `head` may end the program while it prints. */
static enum status write_results(const struct run_request *request, const struct run_launch *launch)
{
    enum status status = STATUS_DONE;
    for (size_t i = 0; i < request->saves.count; i++) {
        const char *word = request->saves.items[i];
        progress_start("writing %s", assigned_text(word));
        if (value_save(&launch->values[find_parameter(launch->signature, word)],
                       assigned_text(word)))
            status = STATUS_FAILED;
        progress_stop();
    }
    for (size_t i = 0; i < request->prints.count; i++)
        value_print(&launch->values[find_parameter(launch->signature, request->prints.items[i])]);
    fflush(stdout);
    return status;
}

static enum status run_found_kernel(const struct run_request *request, struct run_launch *launch)
{
    size_t count = launch->signature->parameter_count;
    launch->values = allocate(count, sizeof *launch->values);
    launch->is_result = allocate(count, sizeof *launch->is_result);
    enum status status = prepare_values(request, launch);
    if (!status)
        status = launch_run(launch);
    if (!status)
        status = write_results(request, launch);
    for (size_t i = 0; i < count; i++)
        free(launch->values[i].data);
    free(launch->values);
    free(launch->is_result);
    return status;
}

static enum status run_kernel(const struct command_line *line)
{
    struct run_request request;
    struct run_launch launch = {0};
    struct named_signature named = {0};
    enum status status = parse_request(line, &request, &launch);
    if (!status)
        status = library_open(line, &launch.k);
    if (!status)
        status = find_kernel(line, &request, &launch, &named);
    if (!status)
        status = run_found_kernel(&request, &launch);
    names_free(&named);
    library_close(launch.k);
    return status;
}

const struct command run_command = {
    .name = "run",
    .summary = "Run a kernel on numbers and .npy files",
    .operands = "FILE KERNEL --global N[,N[,N]] NAME=VALUE...",
    .options = (const struct command_option *const[]){&global_option, &local_option, &print_option,
                                                      &save_option, &repeat_option, BUILD_OPTIONS,
                                                      &device_option, NULL},
    .details = "Each parameter of the kernel is given by its name. VALUE is one of:\n"
               "  2.5          a number\n"
               "  1,2,3        a list, for a buffer or a vector\n"
               "  @FILE.npy    an array as NumPy saves it\n"
               "  zeros:N      a buffer of N zeros; also a shape, such as zeros:4x3\n"
               "  local:N      local memory for N elements\n"
               "A prefix gives the type of a struct (f32:2.5), or converts a file (f32:@x.npy).\n"
               "The prefixes are i8, u8, i16, u16, i32, u32, i64, u64, f16, f32 and f64.\n"
               "\n"
               "Example:\n"
               "  kiln run saxpy.cl saxpy --global 3 a=2 x=1,2,3 y=10,20,30 --print y\n",
    .run = run_kernel,
};
