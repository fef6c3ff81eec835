/* kiln_tune() and kiln_tuned(): tuning a caller's kernel over lists of defines and local sizes. */
#include "algo/common/arguments.h"
#include "algo/tune/benchmark.h"
#include "base/sized.h"
#include "runtime/program/fingerprint.h"

#include <stdlib.h>
#include <sys/param.h>

/* There is a program for each combination of the defines' values, and a candidate for each program
 * and local size. */
struct tune_request {
    kiln_tune_options options;
    kiln_program_options program;
    cl_device_id device;
    size_t program_count, group_count; /* candidate i uses program i / group_count */
    kiln *trial;
    cl_mem *copies; /* of the outputs */
};

/* The program's options for one combination of the defines. */
struct define_combination {
    kiln_program_options program;
    struct buffer texts; /* "NAME=VALUE", each with its NUL */
    ARRAY(const char *) defines;
};

static size_t count_values(const char *define)
{
    size_t count = 1;
    for (; *define; define++)
        count += *define == ',';
    return count;
}

/* The value that define number `index` has in a program. The last define changes fastest. */
static struct bytes value_in(const struct tune_request *request, size_t program, size_t index)
{
    const char *const *defines = request->options.defines;
    for (size_t later = index + 1; later < request->options.define_count; later++)
        program /= count_values(defines[later]);
    struct bytes rest = bytes_of(strchr(defines[index], '=') + 1), value = {"", 0};
    for (size_t i = 0; i <= program % count_values(defines[index]); i++)
        bytes_split(&rest, ',', &value);
    return value;
}

static void add_define(struct buffer *text, const struct tune_request *request, size_t program,
                       size_t index)
{
    const char *define = request->options.defines[index];
    buffer_append(text, define, strcspn(define, "=") + 1);
    buffer_add(text, value_in(request, program, index));
}

static void combine(kiln *k, const struct tune_request *request, size_t program,
                    struct define_combination *own)
{
    *own = (struct define_combination){.program = request->program};
    for (size_t i = 0; i < request->options.define_count; i++) {
        add_define(&own->texts, request, program, i);
        buffer_append(&own->texts, "", 1);
    }
    for (size_t i = 0; i < request->program.define_count; i++)
        ARRAY_PUSH(&own->defines, request->program.defines[i]);
    struct bytes rest = buffer_bytes(&own->texts);
    for (struct bytes define; bytes_split(&rest, '\0', &define);)
        ARRAY_PUSH(&own->defines, define.data);
    own->program.defines = own->defines.items;
    own->program.define_count = own->defines.count;
    own->program.devices = &request->device;
    own->program.device_count = 1;
    if (own->texts.failed || own->defines.failed)
        report_out_of_memory(k, "kiln_tune");
}

static void combination_free(struct define_combination *own)
{
    buffer_free(&own->texts);
    ARRAY_FREE(&own->defines);
}

static void count_programs(struct tune_request *request, struct error *error)
{
    const kiln_tune_options *options = &request->options;
    request->group_count = MAX(options->local_size_count, 1);
    request->program_count = 1;
    for (size_t i = 0; i < options->define_count && !error->code; i++) {
        const char *define = options->defines && options->defines[i] ? options->defines[i] : "";
        const char *values = define + strcspn(define, "=,");
        if (values == define || *values != '=' || strchr(",", values[1]) || strstr(values, ",,") ||
            values[strlen(values) - 1] == ',')
            error_set(error, CL_INVALID_VALUE, "defines[%zu] is '%s', not NAME=VALUE,VALUE...", i,
                      define);
        request->program_count =
            MIN(request->program_count * count_values(define), KILN_MOST_CANDIDATES + 1);
    }
    if (request->program_count > KILN_MOST_CANDIDATES / request->group_count)
        error_set(error, CL_INVALID_VALUE, "there are more than %d candidates",
                  KILN_MOST_CANDIDATES);
}

static cl_int read_request(kiln *k, struct tune_request *request, const kiln_tune_options *given,
                           struct error *error)
{
    kiln_tune_options *options = &request->options;
    request->device = kiln_device(k);
    sized_read(options, sizeof *options, given, SIZE_THROUGH(kiln_tune_options, user_data), error);
    if (!options->program || !options->kernel)
        error_set(error, CL_INVALID_VALUE, "the options need a program and a kernel's name");
    sized_read(&request->program, sizeof request->program, options->program,
               SIZE_THROUGH(kiln_program_options, header_count), error);
    request->program.struct_size = sizeof request->program;
    if (request->program.define_count && !request->program.defines)
        error_set(error, CL_INVALID_VALUE, "the program's defines are NULL");
    count_programs(request, error);
    for (size_t i = 0; i < options->local_size_count && !error->code; i++)
        if (!options->local_sizes || options->local_sizes[i].dimensions - 1 > 2)
            error_set(error, CL_INVALID_VALUE, "local_sizes[%zu] does not have 1 to 3 dimensions",
                      i);
    return error->code;
}

static void describe(const struct tune_request *request, size_t index,
                     struct tune_candidate *candidate)
{
    struct buffer *label = &candidate->label;
    for (size_t i = 0; i < request->options.define_count; i++) {
        struct bytes value = value_in(request, index / request->group_count, i);
        char *end;
        long number = strtol(value.data, &end, 0);
        ARRAY_PUSH(&candidate->values, end == value.data + value.size ? number : 0);
        buffer_add_text(label, i ? " " : "");
        add_define(label, request, index / request->group_count, i);
    }
    if (!request->options.local_size_count) {
        buffer_add_text(label, label->size ? "" : "default");
        return;
    }
    kiln_range group = request->options.local_sizes[index % request->group_count];
    if (group.global[0])
        candidate->info.group = group;
    buffer_format(label, "%slocal=%s", label->size ? " " : "", group.global[0] ? "" : "any");
    for (cl_uint i = 0; i < candidate->info.group.dimensions; i++)
        buffer_format(label, "%s%zu", i ? "x" : "", group.global[i]);
}

static struct tune_result *list_candidates(kiln *k, const struct tune_request *request)
{
    size_t count = request->program_count * request->group_count;
    struct tune_result *result = result_create(k, count);
    for (size_t i = 0; result && i < count; i++)
        describe(request, i, &result->candidates[i]);
    if (result)
        result_publish(k, result);
    return result;
}

/* The text under which the winner is stored. It has every program's fingerprint, since a define
 * may choose a header. It is left empty if a program has no fingerprint. */
static void name_subject(kiln *k, const struct tune_request *request,
                         const struct tune_result *result, struct buffer *subject)
{
    const char *name = request->options.name ? request->options.name : "";
    buffer_format(subject, "kernel %s\n%zu %s\n", request->options.kernel, strlen(name), name);
    char key[65] = "";
    for (size_t i = 0; i < result->info.candidate_count && subject->size; i++) {
        if (i % request->group_count == 0) {
            struct define_combination combination;
            combine(k, request, i / request->group_count, &combination);
            program_fingerprint(k, &combination.program, key);
            combination_free(&combination);
        }
        buffer_format(subject, "%s %s\n", key, result->list[i]->label);
        if (!key[0] || subject->failed)
            buffer_free(subject);
    }
}

static cl_kernel build_kernel(kiln *k, const struct tune_request *request, size_t index)
{
    struct define_combination combination;
    combine(k, request, index / request->group_count, &combination);
    cl_program program = kiln_program_create(k, &combination.program);
    combination_free(&combination);
    cl_kernel kernel = kiln_kernel(k, program, request->options.kernel);
    kiln_release(k, program);
    return kernel;
}

/* Gives the winner its kernel, or releases a result that has none. */
static const kiln_tuning *build_winner(kiln *k, const struct tune_request *request,
                                       struct tune_result *result)
{
    if (result && result->info.winner) {
        size_t index = result->info.winner->index;
        result->candidates[index].info.kernel =
            kiln_object_keep(k, result, build_kernel(k, request, index));
        if (!kiln_status(k))
            return &result->info;
    }
    kiln_release(k, result);
    return NULL;
}

const kiln_tuning *kiln_tuned(kiln *k, const kiln_tune_options *options)
{
    struct error error = {0};
    struct tune_request request = {0};
    if (report_status(k) || read_request(k, &request, options, &error)) {
        report_error(k, __func__, &error);
        return NULL;
    }
    struct tune_result *result = list_candidates(k, &request);
    struct buffer subject = {0};
    if (result)
        name_subject(k, &request, result, &subject);
    if (result && subject.size) {
        size_t index = winner_load(k, subject.data, result->info.candidate_count).index;
        result->info.winner = index == NO_WINNER ? NULL : result->list[index];
        result->info.is_stored = true;
    }
    buffer_free(&subject);
    return build_winner(k, &request, result);
}

static void build(void *state, struct tune_candidate *candidate)
{
    const struct tune_request *request = state;
    candidate->built = build_kernel(request->trial, request, candidate->info.index);
}

static size_t size_of(cl_mem buffer)
{
    size_t size = 0;
    clGetMemObjectInfo(buffer, CL_MEM_SIZE, sizeof size, &size, NULL);
    return size;
}

static void reset(void *state, struct tune_candidate *candidate)
{
    const struct tune_request *request = state;
    const kiln_tune_options *options = &request->options;
    (void)candidate;
    for (size_t i = 0; i < options->output_count; i++)
        kiln_copy(request->trial, options->outputs[i], 0, request->copies[i], 0,
                  size_of(request->copies[i]), NULL);
    if (options->reset)
        options->reset(request->trial, options->user_data);
}

static kiln_candidate with_kernel(const struct tune_candidate *candidate)
{
    kiln_candidate info = candidate->info;
    info.kernel = candidate->built;
    return info;
}

static void launch(void *state, struct tune_candidate *candidate)
{
    const struct tune_request *request = state;
    kiln_candidate info = with_kernel(candidate);
    request->options.launch(request->trial, &info, request->options.user_data);
}

static bool check(void *state, struct tune_candidate *candidate)
{
    const struct tune_request *request = state;
    kiln_candidate info = with_kernel(candidate);
    return request->options.check(request->trial, &info, request->options.user_data);
}

static cl_int check_functions(const kiln *k, const kiln_tune_options *options, struct error *error)
{
    if (!options->launch || !options->check)
        error_set(error, CL_INVALID_VALUE, "the options need a launch and a check");
    if (!options->output_count && !options->reset)
        error_set(error, CL_INVALID_VALUE,
                  "give the outputs or a reset, so that no candidate passes on another's result");
    for (size_t i = 0; i < options->output_count && !error->code; i++) {
        cl_mem output = options->outputs ? options->outputs[i] : NULL;
        kiln_type type = kiln_type_scalar(kiln_buffer_type(k, output));
        algo_check_buffer(k, "an output", output, type == KILN_UNTYPED ? KILN_UCHAR : type, 0,
                          error);
    }
    return error->code;
}

static void run(kiln *k, struct tune_request *request, struct tune_result *result,
                struct error *error)
{
    const kiln_tune_options *options = &request->options;
    request->copies = calloc(options->output_count + 1, sizeof(cl_mem));
    if (!request->copies) {
        error_out_of_memory(error);
    } else if (!kiln_wait(k) && (request->trial = kiln_trial_sibling(k))) {
        kiln *trial = request->trial;
        for (size_t i = 0; i < options->output_count; i++) {
            size_t size = size_of(options->outputs[i]);
            request->copies[i] = kiln_buffer_from(trial, KILN_UNTYPED, 1, size, NULL);
            kiln_copy(trial, request->copies[i], 0, options->outputs[i], 0, size, NULL);
        }
        benchmark_run(&(struct tune_benchmark){trial, request, build, reset, launch, check,
                                               options->progress, options->user_data},
                      result, error);
        reset(request, NULL);
        if (kiln_wait(trial))
            error_set(error, kiln_status(trial), "cannot reset the outputs: %s", kiln_error(trial));
        kiln_close(trial);
    }
    free(request->copies);
}

const kiln_tuning *kiln_tune(kiln *k, const kiln_tune_options *options)
{
    struct error error = {0};
    struct tune_request request = {0};
    if (report_status(k) || read_request(k, &request, options, &error) ||
        check_functions(k, &request.options, &error)) {
        report_error(k, __func__, &error);
        return NULL;
    }
    /* The subject is named again afterwards, in case a file is edited meanwhile. */
    struct tune_result *result = list_candidates(k, &request);
    struct buffer before = {0}, after = {0};
    if (result) {
        name_subject(k, &request, result, &before);
        run(k, &request, result, &error);
    }
    if (!report_error(k, __func__, &error) && result && result->info.winner) {
        name_subject(k, &request, result, &after);
        result->info.is_stored = before.size &&
                                 bytes_equal(buffer_bytes(&before), buffer_bytes(&after)) &&
                                 winner_store(k, before.data, result->info.winner->index, "");
    }
    buffer_free(&before);
    buffer_free(&after);
    return build_winner(k, &request, result);
}
