/* Writes x and the history, and tells the outcome. */
#include "cli/display.h"
#include "cli/files.h"
#include "cli/memory.h"
#include "cli/number.h"
#include "cli/progress.h"
#include "cli/solve/parts.h"
#include "formats/output_file.h"

#include <math.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

enum {
    TERMINAL_LINES = 20
};

/* Each vector is a column. A single one gives an array of one dimension. */
static bool save_npy(const struct solve_request *request, const struct system *system,
                     const double *x, struct format_error *error)
{
    size_t n = system->matrix.rows, count = system->vector_count;
    enum npy_type type = request->type == KILN_DOUBLE ? NPY_FLOAT64 : NPY_FLOAT32;
    void *data = allocate(n * count, npy_type_size(type));
    for (size_t i = 0; i < n * count; i++) {
        double value = x[i % count * n + i / count];
        if (type == NPY_FLOAT64)
            ((double *)data)[i] = value;
        else
            ((float *)data)[i] = (float)value;
    }
    struct npy_array array = {type, {count > 1 ? 2 : 1, {n, count}}, data};
    bool is_saved = npy_save(request->output_path, &array, error);
    free(data);
    return is_saved;
}

static bool save_market(const char *path, const struct system *system, const double *x,
                        struct format_error *error)
{
    struct output_file file;
    if (!output_file_open(&file, path, error))
        return false;
    size_t n = system->matrix.rows;
    market_write_array(file.stream, (struct market_array){x, n, system->vector_count, 1, n});
    return output_file_commit(&file, error);
}

static enum status save_x(const struct solve_request *request, const struct system *system,
                          const double *x)
{
    const char *path = request->output_path;
    struct format_error error;
    progress_start("writing %s", path);
    bool is_saved = request->output_is_npy ? save_npy(request, system, x, &error)
                                           : save_market(path, system, x, &error);
    progress_stop();
    return is_saved ? STATUS_DONE : file_fail_to_write(path, &error);
}

static enum status save_history(const char *path, bool has_several,
                                const struct solve_result *result)
{
    struct format_error error;
    struct output_file file;
    if (output_file_open(&file, path, &error)) {
        fputs(has_several ? "iteration,residual,vector\n" : "iteration,residual\n", file.stream);
        for (size_t vector = 0; vector < result->count; vector++)
            for (size_t i = 0; i < result->vectors[vector].history.count; i++) {
                fprintf(file.stream, "%zu,%.9g", i, result->vectors[vector].history.items[i]);
                if (has_several)
                    fprintf(file.stream, ",%zu", vector + 1);
                fputc('\n', file.stream);
            }
        if (output_file_commit(&file, &error))
            return STATUS_DONE;
    }
    return file_fail_to_write(path, &error);
}

/* Each vector is a column. */
static void print_x(const struct system *system, const double *x)
{
    size_t n = system->matrix.rows, count = system->vector_count;
    size_t shown = n > TERMINAL_LINES && isatty(STDOUT_FILENO) ? TERMINAL_LINES : n;
    for (size_t row = 0; row < shown; row++)
        for (size_t column = 0; column < count; column++)
            printf("%.17g%c", x[column * n + row], column + 1 < count ? ' ' : '\n');
    if (shown < n)
        report("these are the first %zu of %zu rows; -o FILE or a pipe gets them all", shown, n);
}

static json_t *number_or_null(double number)
{
    return isfinite(number) ? json_real(number) : json_null();
}

static json_t *describe_vector(const struct vector_result *vector, json_error_t *error)
{
    const kiln_solution *solution = &vector->solution;
    /* clang-format off */
    return json_pack_ex(error, 0, "{sb sI so so so sb ss ss ss ss ss ss}",
        "converged", solution->converged,
        "iterations", (json_int_t)solution->iterations,
        "residual", number_or_null(solution->residual),
        "scaled_residual", number_or_null(solution->scaled_residual),
        "error_bound", number_or_null(solution->error_bound),
        "singular", solution->is_singular,
        "method", solution->method_name,
        "preconditioner", solution->preconditioner_name,
        "method_reason", solution->method_reason,
        "outcome", solution->outcome_name,
        "message", vector->message,
        "warning", vector->warning);
    /* clang-format on */
}

static enum status print_summary(const struct solve_request *request, const struct system *system,
                                 const struct solve_result *result)
{
    json_error_t error;
    json_t *summary = describe_vector(result->worst, &error);
    json_object_set_new(summary, "precision", json_string(number_prefix(request->type)));
    json_object_set_new(summary, "tolerance", json_real(request->tolerance));
    json_object_set_new(summary, "rows", json_integer((json_int_t)system->matrix.rows));
    json_object_set_new(summary, "seconds", json_real(result->seconds));
    if (system->vector_count > 1) {
        json_t *vectors = json_array();
        for (size_t i = 0; i < result->count; i++)
            json_array_append_new(vectors, describe_vector(&result->vectors[i], &error));
        json_object_set_new(summary, "vectors", vectors);
    }
    return print_json(summary, &error);
}

/* The diagonal goes without saying. */
static bool names_preconditioner(const kiln_solution *solution)
{
    return solution->method != KILN_METHOD_DIRECT &&
           solution->preconditioner != KILN_PRECONDITIONER_DIAGONAL;
}

static void tell_outcome(const struct solve_request *request, const struct system *system,
                         const struct solve_result *result)
{
    const kiln_solution *solution = &result->worst->solution;
    bool has_run = solution->outcome <= KILN_SOLVE_DIVERGED || solution->is_singular;
    if (*solution->method_reason && has_run)
        report("chose %s: %s", solution->method_name, solution->method_reason);
    char *text = format_text("%s", solution->method_name);
    if (names_preconditioner(solution))
        append_text(&text, " with %s",
                    solution->preconditioner == KILN_PRECONDITIONER_NONE
                        ? "no preconditioner"
                        : solution->preconditioner_name);
    append_text(&text, " in %s", number_prefix(request->type));
    if (system->vector_count > 1)
        append_text(&text, ", right-hand side %zu, the worst of %zu",
                    (size_t)(result->worst - result->vectors) + 1, system->vector_count);
    report("%s: %s%s", text, solution->outcome > KILN_SOLVE_SETTLED ? "did not converge: " : "",
           result->worst->message);
    free(text);
}

/* If the output is also the guess, the user is continuing a solve, so the last iterate is saved. */
static bool holds_earlier_result(const struct solve_request *request)
{
    struct stat facts;
    return stat(request->output_path, &facts) == 0 && S_ISREG(facts.st_mode) && facts.st_size > 0 &&
           !file_is_same(request->output_path, request->guess_path);
}

/* Files come first, because a reader such as `head` may end the program while it prints. */
enum status result_publish(const struct solve_request *request, const struct system *system,
                           const struct solve_result *result)
{
    bool is_answer = result->worst->solution.outcome <= KILN_SOLVE_SETTLED;
    enum status status = is_answer ? STATUS_DONE : STATUS_NOT_CONVERGED;
    const char *path = request->output_path;
    tell_outcome(request, system, result);
    if (path && !result->x)
        report("there is no x, so %s is not written", path);
    else if (path && !is_answer && holds_earlier_result(request))
        report("%s is left as it was, because the last iterate is no answer; to save that, name a "
               "new file",
               path);
    else if (path && save_x(request, system, result->x))
        status = STATUS_FAILED;
    else if (path && !is_answer)
        report("%s holds the last iterate, which is no answer; --guess goes on from it", path);
    if (request->history_path &&
        save_history(request->history_path, system->vector_count > 1, result))
        status = STATUS_FAILED;

    if (request->wants_json)
        return print_summary(request, system, result) ? STATUS_FAILED : status;
    if (!path && is_answer && result->x)
        print_x(system, result->x);
    return status;
}

void result_free(struct solve_result *result)
{
    for (size_t i = 0; i < result->count; i++) {
        free(result->vectors[i].message);
        free(result->vectors[i].warning);
        ARRAY_FREE(&result->vectors[i].history);
    }
    free(result->vectors);
    free(result->x);
}
