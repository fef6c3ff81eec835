/* kiln filter: applies weights to pictures in files. */
#include "cli/display.h"
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/number.h"

#include <kiln/filter.h>

#include <stdlib.h>

#define DEFAULT_QUALITY 95

static const struct command_option preset_option = {
    .name = "preset",
    .value = "NAME[:PARAM]",
    .help = "One of the presets below",
};
static const struct command_option kernel_option = {
    .name = "kernel",
    .value = "FILE",
    .help = "Weights, as rows of numbers or .npy",
};
static const struct command_option border_option = {
    .name = "border",
    .value = "NAME",
    .help = "replicate (default), reflect, mirror, wrap or zero",
};
static const struct command_option anchor_option = {
    .name = "anchor",
    .value = "X,Y",
    .help = "The weight that lies on the pixel, from 0; the middle one",
};
static const struct command_option filter_alpha_option = {
    .name = "filter-alpha",
    .help = "Take the last channel for alpha, as in a PNG, and blur it too",
};
static const struct command_option keep_alpha_option = {
    .name = "keep-alpha",
    .help = "Take the last channel for alpha, and copy it",
};
static const struct command_option no_alpha_option = {
    .name = "no-alpha",
    .help = "Filter every channel by itself, as from .npy to .npy",
};
static const struct command_option output_dir_option = {
    .name = "output-dir",
    .value = "DIR",
    .help = "Take all operands for inputs, and write them to this folder",
};
static const struct command_option format_option = {
    .name = "format",
    .value = "png|jpg|jpeg|tif|tiff|npy",
    .help = "Of the files in that folder; each input's own",
};
static const struct command_option quality_option = {
    .name = "quality",
    .value = "N",
    .most = 100,
    .help = "Of a JPEG, from 1 to 100; 95",
};
static const struct command_option white_option = {
    .name = "white",
    .value = "X",
    .help = "The float that becomes white in a PNG or JPEG",
};

static enum status parse_filter(const struct command_line *line, kiln_filter_options *options)
{
    int border = KILN_BORDER_REPLICATE;
    if (option_choice(line, &border_option, "replicate|reflect|mirror|wrap|zero", &border))
        return STATUS_USAGE;
    options->border = (kiln_border)border;
    options->preset = option_value(line, &preset_option);
    if (!options->preset == !option_value(line, &kernel_option))
        return FAIL_USAGE("filter needs either --preset or --kernel; see 'kiln filter --help'");
    if (option_is_given(line, &filter_alpha_option) + option_is_given(line, &keep_alpha_option) +
            option_is_given(line, &no_alpha_option) >
        1)
        return FAIL_USAGE("give only one of --filter-alpha, --keep-alpha and --no-alpha");

    const char *anchor = option_value(line, &anchor_option);
    size_t position[2] = {0};
    if (anchor && number_parse_counts(anchor, ',', position, 2) != 2)
        return option_refuse(line, &anchor_option, "a column and a row, such as 0,0");
    options->has_anchor = anchor != NULL;
    options->anchor_x = position[0];
    options->anchor_y = position[1];
    return STATUS_DONE;
}

static enum status name_single_output(const struct command_line *line, struct filter_task *task)
{
    if (option_is_given(line, &format_option))
        return FAIL_USAGE(
            "--format needs --output-dir; otherwise OUT's extension gives the format");
    task->output = format_text("%s", line->operands.items[1]);
    task->format = picture_format_of_name(task->output);
    if (task->format == PICTURE_UNKNOWN)
        return FAIL_USAGE(
            "OUT must end in .png, .jpg, .jpeg, .tif, .tiff or .npy, unlike '%s'; for "
            "a folder, give --output-dir",
            task->output);
    return file_protect_input(task->output, option_value(line, &kernel_option));
}

static enum status name_outputs(const struct command_line *line, struct filter_task *tasks,
                                size_t count)
{
    const char *folder = option_value(line, &output_dir_option);
    if (!folder)
        return name_single_output(line, tasks);
    if (!*folder)
        return option_refuse(line, &output_dir_option, "a folder");
    if (option_choice(line, &format_option, format_option.value, &(int){0}))
        return STATUS_USAGE;
    return outputs_name(tasks, count, folder, option_value(line, &format_option));
}

/* An option that suits only some formats is a mistake if no output has one of them. */
static enum status parse_setup(const struct command_line *line, const struct filter_task *tasks,
                               size_t count, struct filter_setup *setup)
{
    setup->alpha = option_is_given(line, &filter_alpha_option) ? ALPHA_FILTERED
                   : option_is_given(line, &keep_alpha_option) ? ALPHA_KEPT
                   : option_is_given(line, &no_alpha_option)   ? ALPHA_NONE
                                                               : ALPHA_BY_FORMAT;
    size_t quality = DEFAULT_QUALITY;
    if (option_count(line, &quality_option, &quality) ||
        option_positive(line, &white_option, "a positive number, such as 255", &setup->white))
        return STATUS_USAGE;
    setup->quality = (int)quality;

    bool has_jpeg = false, has_png = false;
    for (size_t i = 0; i < count; i++) {
        has_jpeg |= tasks[i].format == PICTURE_JPEG;
        has_png |= tasks[i].format == PICTURE_PNG;
    }
    const char *outputs = count == 1 && tasks->output ? tasks->output : "these outputs";
    if (option_is_given(line, &quality_option) && !has_jpeg)
        return FAIL_USAGE("--quality is for JPEG only, not for %s", outputs);
    if (setup->white > 0 && !has_jpeg && !has_png)
        return FAIL_USAGE("--white is for PNG and JPEG only, not for %s", outputs);
    return STATUS_DONE;
}

/* What is wrong with one output of a batch is that file's failure, and is found in its turn. */
static enum status check_outputs(const struct command_line *line, const struct filter_task *tasks,
                                 size_t count)
{
    const char *folder = option_value(line, &output_dir_option);
    if (folder)
        return outputs_prepare(tasks, count, folder, option_value(line, &kernel_option));
    struct format_error error;
    return picture_check_format(tasks->format, &error) ? file_check_output(tasks->output)
                                                       : file_fail_to_write(tasks->output, &error);
}

static enum status create_filter(kiln *k, const struct command_line *line,
                                 kiln_filter_options options, kiln_filter **filter)
{
    const char *path = option_value(line, &kernel_option);
    struct grid weights = {0};
    if (path && weights_load(path, &weights))
        return STATUS_FAILED;
    options.double_weights = weights.values;
    options.width = weights.width;
    options.height = weights.height;
    *filter = kiln_filter_create(k, &options);
    free(weights.values);
    bool is_anchor_outside = options.has_anchor && (options.anchor_x >= weights.width ||
                                                    options.anchor_y >= weights.height);
    if (kiln_status(k) == CL_INVALID_VALUE && (!path || is_anchor_outside))
        return FAIL_USAGE("%s", library_error(k));
    return library_check(k);
}

static enum status summarise(const struct filter_task *tasks, size_t count)
{
    size_t failed = 0;
    for (size_t i = 0; i < count; i++)
        failed += tasks[i].status != STATUS_DONE;
    if (!failed)
        return STATUS_DONE;
    report("%zu of %zu file%s failed:", failed, count, plural(count));
    for (size_t i = 0; i < count; i++)
        if (tasks[i].status)
            report("  %s", tasks[i].input);
    return STATUS_FAILED;
}

/* The device opens before any file does, as formats/picture/tiff/file.h asks. */
static enum status filter_files(const struct command_line *line, kiln_filter_options options,
                                struct filter_task *tasks, size_t count)
{
    struct filter_setup setup = {.lock = PTHREAD_MUTEX_INITIALIZER};
    enum status status = name_outputs(line, tasks, count);
    if (!status)
        status = parse_setup(line, tasks, count, &setup);
    if (!status)
        status = check_outputs(line, tasks, count);
    if (!status)
        status = library_open(line, &setup.k);
    if (!status)
        status = create_filter(setup.k, line, options, &setup.filter);
    if (!status) {
        setup.device = kiln_device_describe(setup.k);
        setup.weights = weights_summarise(kiln_filter_describe(setup.k, setup.filter));
        batch_run(&setup, tasks, count);
    }
    library_close(setup.k);
    if (status)
        return status;
    return option_is_given(line, &output_dir_option) ? summarise(tasks, count) : tasks->status;
}

static enum status run_filter(const struct command_line *line)
{
    bool is_batch = option_is_given(line, &output_dir_option);
    if (is_batch ? line->operands.count == 0 : line->operands.count != 2)
        return FAIL_USAGE("filter needs IN and OUT, or inputs and --output-dir; see 'kiln filter "
                          "--help'");
    kiln_filter_options options = {.struct_size = sizeof options};
    if (parse_filter(line, &options))
        return STATUS_USAGE;
    size_t count = is_batch ? line->operands.count : 1;
    struct filter_task *tasks = allocate(count, sizeof *tasks);
    for (size_t i = 0; i < count; i++)
        tasks[i].input = line->operands.items[i];
    enum status status = filter_files(line, options, tasks, count);
    for (size_t i = 0; i < count; i++) {
        free(tasks[i].output);
        free(tasks[i].notes);
    }
    free(tasks);
    return status;
}

const struct command filter_command = {
    .name = "filter",
    .summary = "Blur, sharpen or otherwise filter PNG, JPEG, TIFF or .npy pictures",
    .operands = "IN... [OUT]",
    .options =
        (const struct command_option *const[]){
            &preset_option, &kernel_option, &border_option, &anchor_option, &filter_alpha_option,
            &keep_alpha_option, &no_alpha_option, &quality_option, &white_option,
            &output_dir_option, &format_option, &device_option, NULL},
    .details = "Presets: box[:SIZE], gaussian[:SIGMA], sharpen[:AMOUNT], sobel[:x|y],\n"
               "laplacian[:4|8] and emboss[:AMOUNT].\n"
               "Weights are applied as written: neither flipped nor normalised.\n"
               "Give one IN and OUT, whose extension gives its format, or many with --output-dir.\n"
               "A TIFF is filtered page by page. A page may have up to 2^30 pixels.\n"
               "\n"
               "Examples:\n"
               "  kiln filter photo.jpg soft.png --preset gaussian:2\n"
               "  kiln filter photos/*.jpg --output-dir soft --preset gaussian:2\n",
    .run = run_filter,
};
