/* kiln filter: applies weights to a picture in a file. */
#include "cli/files.h"
#include "cli/filter/parts.h"
#include "cli/library.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/progress.h"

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

static enum status parse_destination(const struct command_line *line, struct destination *to)
{
    to->path = line->operands.items[1];
    to->format = picture_format_of_name(to->path);
    if (to->format == PICTURE_UNKNOWN)
        return FAIL_USAGE("OUT must end in .png, .jpg, .jpeg or .npy, unlike '%s'", to->path);

    if (file_protect_input(to->path, option_value(line, &kernel_option)))
        return STATUS_USAGE;

    size_t quality = DEFAULT_QUALITY;
    if (option_count(line, &quality_option, &quality) ||
        option_positive(line, &white_option, "a positive number, such as 255", &to->white))
        return STATUS_USAGE;
    to->quality = (int)quality;
    if (option_is_given(line, &quality_option) && to->format != PICTURE_JPEG)
        return FAIL_USAGE("--quality is for JPEG only, not for %s", to->path);
    if (to->white > 0 && to->format == PICTURE_NPY)
        return FAIL_USAGE("--white is for PNG and JPEG only, not for %s", to->path);

    struct format_error error;
    return picture_check_format(to->format, &error) ? file_check_output(to->path)
                                                    : file_fail_to_write(to->path, &error);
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

/* An array's channels may mean anything, until they go to or come from a picture format. */
static bool has_alpha(const struct command_line *line, const struct picture *picture,
                      const struct destination *destination)
{
    if (!picture_has_alpha(picture) || option_is_given(line, &no_alpha_option))
        return false;
    return picture->source != PICTURE_NPY || destination->format != PICTURE_NPY ||
           option_is_given(line, &keep_alpha_option) || option_is_given(line, &filter_alpha_option);
}

/* Replaces the picture's pixels, in place if their type stays. */
static enum status filter_picture(kiln *k, const struct command_line *line, kiln_filter *filter,
                                  const struct destination *destination, struct picture *picture)
{
    struct weights_summary weights = weights_summarise(kiln_filter_describe(k, filter));
    bool is_weighted = has_alpha(line, picture, destination);
    bool is_absolute = destination_is_absolute(destination, weights);
    enum npy_type type = destination_type(destination, picture->type, weights);
    if (is_weighted && weights.has_negative && option_is_given(line, &filter_alpha_option))
        report(
            "some weights are negative, so alpha is copied; --no-alpha filters it like a colour");
    if (is_absolute)
        report("the weights find edges, so %s gets the sums without their sign, which .npy keeps",
               destination->path);
    if (type != picture->type)
        report("the weights can leave the range of %s, so %s gets %s", npy_type_name(picture->type),
               destination->path, npy_type_name(type));

    void *result = type == picture->type
                       ? picture->pixels
                       : allocate(picture_sample_count(picture), npy_type_size(type));
    progress_start("filtering %s", line->operands.items[0]);
    kiln_filter_apply(
        k, filter,
        KILN_FRAME(.type = number_type_of_npy(picture->type), .to_type = number_type_of_npy(type),
                   .channels = picture->channels, .width = picture->width,
                   .height = picture->height, .absolute = is_absolute ? KILN_ON : KILN_OFF,
                   .weight_by_alpha = is_weighted ? KILN_ON : KILN_OFF,
                   .keeps_alpha = is_weighted && option_is_given(line, &keep_alpha_option),
                   .from = picture->pixels, .to = result),
        NULL);
    progress_stop();
    if (result != picture->pixels)
        free(picture->pixels);
    picture->pixels = result;
    picture->type = type;
    return library_check(k);
}

static enum status filter_file(kiln *k, const struct command_line *line, kiln_filter *filter,
                               struct destination *destination)
{
    struct picture picture;
    enum status status =
        source_load(line->operands.items[0], kiln_device_describe(k), destination, &picture);
    if (!status)
        status = destination_prepare(destination, &picture);
    if (!status)
        status = filter_picture(k, line, filter, destination, &picture);
    if (!status)
        status = destination_save(destination, &picture);
    picture_free(&picture);
    return status;
}

static enum status run_filter(const struct command_line *line)
{
    if (line->operands.count != 2)
        return FAIL_USAGE("filter needs IN and OUT; see 'kiln filter --help'");
    kiln_filter_options options = {.struct_size = sizeof options};
    struct destination destination = {0};
    kiln *k = NULL;
    kiln_filter *filter = NULL;
    enum status status = parse_filter(line, &options);
    if (!status)
        status = parse_destination(line, &destination);
    if (!status)
        status = library_open(line, &k);
    if (!status)
        status = create_filter(k, line, options, &filter);
    if (!status)
        status = filter_file(k, line, filter, &destination);
    library_close(k);
    return status;
}

const struct command filter_command = {
    .name = "filter",
    .summary = "Blur, sharpen or otherwise filter a PNG, JPEG or .npy picture",
    .operands = "IN OUT",
    .options = (const struct command_option *const[]){&preset_option, &kernel_option,
                                                      &border_option, &anchor_option,
                                                      &filter_alpha_option, &keep_alpha_option,
                                                      &no_alpha_option, &quality_option,
                                                      &white_option, &device_option, NULL},
    .details = "Presets: box[:SIZE], gaussian[:SIGMA], sharpen[:AMOUNT], sobel[:x|y],\n"
               "laplacian[:4|8] and emboss[:AMOUNT].\n"
               "Weights are applied as written: neither flipped nor normalised.\n"
               "OUT's extension gives its format. A picture may have up to 2^30 pixels.\n"
               "\n"
               "Example:\n"
               "  kiln filter photo.jpg soft.png --preset gaussian:2\n",
    .run = run_filter,
};
