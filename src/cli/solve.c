/* kiln solve: solves Ax = b for a matrix in a file. */
#include "cli/display.h"
#include "cli/files.h"
#include "cli/library.h"
#include "cli/solve/parts.h"

#include <sys/param.h>

#define DEFAULT_ITERATIONS 10000

static const struct command_option output_option = {
    .name = "output",
    .letter = 'o',
    .value = "FILE",
    .help = "Save x as .mtx, .mm or .npy",
};
static const struct command_option method_option = {
    .name = "method",
    .value = "NAME",
    .help = "auto (default), jacobi, cg, bicgstab, gmres or direct",
};
static const struct command_option preconditioner_option = {
    .name = "preconditioner",
    .value = "NAME",
    .help = "auto (default), none, diagonal or amg",
};
static const struct command_option tolerance_option = {
    .name = "tol",
    .value = "X",
    .help = "Bounds |b - Ax| / |b|, scaled too; 1e-8, 1e-5 in f32",
};
static const struct command_option limit_option = {
    .name = "max-iter",
    .value = "N",
    .help = "The most iterations; 10000",
};
static const struct command_option precision_option = {
    .name = "precision",
    .value = "f32|f64",
    .help = "By default f64, where the device has it",
};
static const struct command_option guess_option = {
    .name = "guess",
    .value = "FILE",
    .help = "Start from this x, not from zeros",
};
static const struct command_option damping_option = {
    .name = "damping",
    .value = "X",
    .help = "Jacobi's share of each step, between 0 and 2",
};
static const struct command_option stop_option = {
    .name = "stop",
    .value = "residual|change",
    .help = "What --tol bounds: for Jacobi, also the change in x",
};
static const struct command_option history_option = {
    .name = "history",
    .value = "FILE",
    .help = "Save each iteration's residual as CSV",
};

static enum status parse_settings(const struct command_line *line, struct solve_request *request)
{
    int method = KILN_METHOD_AUTO, preconditioner = KILN_PRECONDITIONER_AUTO, stop = 0,
        precision = -1;
    if (option_choice(line, &method_option, "auto|jacobi|cg|bicgstab|gmres|direct", &method) ||
        option_choice(line, &preconditioner_option, "auto|none|diagonal|amg", &preconditioner) ||
        option_choice(line, &stop_option, stop_option.value, &stop) ||
        option_choice(line, &precision_option, precision_option.value, &precision))
        return STATUS_USAGE;
    request->method = (kiln_method)method;
    request->preconditioner = (kiln_preconditioner)preconditioner;
    request->stop_on_change = stop == 1;
    if (precision >= 0)
        request->type = precision == 0 ? KILN_FLOAT : KILN_DOUBLE;

    static const char damping_form[] = "a number above 0 and below 2";
    size_t limit = DEFAULT_ITERATIONS;
    if (option_positive(line, &tolerance_option, "a positive number, such as 1e-8",
                        &request->tolerance) ||
        option_positive(line, &damping_option, damping_form, &request->damping) ||
        option_count(line, &limit_option, &limit))
        return STATUS_USAGE;
    if (request->damping >= 2)
        return option_refuse(line, &damping_option, damping_form);
    request->max_iterations = MIN(limit, INT32_MAX);
    if ((request->damping > 0 || request->stop_on_change) && request->method > KILN_METHOD_JACOBI)
        return FAIL_USAGE("%s is for --method jacobi only",
                          request->stop_on_change ? "--stop change" : "--damping");
    if (preconditioner != KILN_PRECONDITIONER_AUTO &&
        (method == KILN_METHOD_JACOBI || method == KILN_METHOD_DIRECT || request->damping > 0 ||
         request->stop_on_change))
        return FAIL_USAGE("--preconditioner is for cg, bicgstab and gmres only");
    return STATUS_DONE;
}

static enum status check_output(const struct solve_request *request, const char *path)
{
    if (file_is_same(path, request->matrix_path) || file_is_same(path, request->b_path))
        return FAIL_USAGE("%s is an input, and would be overwritten", path);
    return path ? file_check_output(path) : STATUS_DONE;
}

static bool has_extension(const char *path, const char *extension)
{
    const char *dot = strrchr(path, '.');
    return dot && strcasecmp(dot, extension) == 0;
}

/* The output may replace the guess, so that a user can continue a solve. */
static enum status check_outputs(struct solve_request *request)
{
    const char *path = request->output_path, *history = request->history_path;
    request->output_is_npy = path && has_extension(path, ".npy");
    if (path && !request->output_is_npy && !has_extension(path, ".mtx") &&
        !has_extension(path, ".mm"))
        return FAIL_USAGE("-o takes a name that ends in .mtx, .mm or .npy, not '%s'", path);
    if (file_is_same(history, path) || file_is_same(history, request->guess_path))
        return FAIL_USAGE("--history needs a file of its own, not %s", history);
    enum status status = check_output(request, path);
    return status ? status : check_output(request, history);
}

static enum status parse_request(const struct command_line *line, struct solve_request *request)
{
    if (line->operands.count < 1 || line->operands.count > 2)
        return FAIL_USAGE("solve needs a MATRIX and at most one RHS; see 'kiln solve --help'");
    *request = (struct solve_request){
        .matrix_path = line->operands.items[0],
        .b_path = line->operands.items[1],
        .guess_path = option_value(line, &guess_option),
        .output_path = option_value(line, &output_option),
        .history_path = option_value(line, &history_option),
        .wants_json = option_is_given(line, &json_option),
    };
    enum status status = parse_settings(line, request);
    return status ? status : check_outputs(request);
}

static void fill_defaults(kiln *k, struct solve_request *request)
{
    if (request->type == KILN_UNTYPED) {
        request->type = kiln_device_list(k)[0]->has_double ? KILN_DOUBLE : KILN_FLOAT;
        if (request->type == KILN_FLOAT)
            report("the device has no f64, so the precision is f32");
    }
    if (request->tolerance == 0)
        request->tolerance = request->type == KILN_DOUBLE ? 1e-8 : 1e-5;
}

static enum status solve_on_device(kiln *k, struct solve_request *request,
                                   const struct system *system)
{
    fill_defaults(k, request);
    struct solve_result result = {0};
    enum status status = request->type == KILN_FLOAT ? system_check_f32(system) : STATUS_DONE;
    if (!status)
        status = system_solve(k, request, system, &result);
    if (!status)
        status = result_publish(request, system, &result);
    fflush(stdout);
    result_free(&result);
    return status;
}

static enum status run_solve(const struct command_line *line)
{
    struct solve_request request;
    struct system system = {0};
    kiln *k = NULL;
    enum status status = parse_request(line, &request);
    if (!status)
        status = system_load(&request, &system);
    if (!status)
        status = library_open(line, &k);
    if (!status)
        status = solve_on_device(k, &request, &system);
    system_free(&system);
    library_close(k);
    return status;
}

const struct command solve_command = {
    .name = "solve",
    .summary = "Solve Ax = b for a matrix in a file",
    .operands = "MATRIX [RHS]",
    .options =
        (const struct command_option *const[]){
            &output_option, &method_option, &preconditioner_option, &tolerance_option,
            &limit_option, &precision_option, &guess_option, &damping_option, &stop_option,
            &history_option, &json_option, &device_option, NULL},
    .details = "MATRIX is Matrix Market, .npy, SciPy's .npz or SuiteSparse's .tar.gz.\n"
               "RHS may also be text or CSV. Any of them may be compressed with gzip.\n"
               "Without RHS, b is the archive's NAME_b.mtx, the last column of a dense\n"
               "n x (n+1) matrix, or else A·1.\n"
               "Without -o or --json, x is printed.\n"
               "The exit status is 3 if x is no answer.\n"
               "\n"
               "Example:\n"
               "  kiln solve a.mtx b.npy -o x.npy --tol 1e-10\n",
    .run = run_solve,
};
