/* Times the way from a system on the device to its answer, and checks that on the host.
 *
 * A case is PROBLEM,SIDE,B,CHOICE. B is `cosine` or `ones`. The choice is `auto`, `direct`, a
 * method and a preconditioner as in `cg-amg`, or `pyamg` for the module. Cases in a row share a
 * matrix. */
#include "checked.h"
#include "contest.h"
#include "device_memory.h"
#include "parallel.h"
#include "problems.h"

#include <math.h>
#include <stdio.h>

#define TOLERANCE 1e-8
#define MOST_ITERATIONS 20000
#define WARMING_ITERATIONS 100 /* enough for the diagonal to use each of its kernels */
#define MOST_SAMPLES 9

static const struct choice {
    const char *name;
    kiln_method method;
    kiln_preconditioner preconditioner;
} choices[] = {{"auto", KILN_METHOD_AUTO, KILN_PRECONDITIONER_AUTO},
               {"cg-diagonal", KILN_METHOD_CG, KILN_PRECONDITIONER_DIAGONAL},
               {"cg-amg", KILN_METHOD_CG, KILN_PRECONDITIONER_AMG},
               {"bicgstab-diagonal", KILN_METHOD_BICGSTAB, KILN_PRECONDITIONER_DIAGONAL},
               {"bicgstab-amg", KILN_METHOD_BICGSTAB, KILN_PRECONDITIONER_AMG},
               {"gmres-diagonal", KILN_METHOD_GMRES, KILN_PRECONDITIONER_DIAGONAL},
               {"gmres-amg", KILN_METHOD_GMRES, KILN_PRECONDITIONER_AMG},
               {"direct", KILN_METHOD_DIRECT, KILN_PRECONDITIONER_AUTO}};

/* A problem, on the host and on Kiln's device. */
typedef struct task {
    kiln *k;
    const char *name; /* of the case at hand */
    char problem[32], right_hand_side[32];
    size_t side;
    linear_system system;
    double *known, *x, *product; /* the first is the answer for `cosine` */
    cl_mem values, row_starts, columns, b, x_buffer;
} task;

static void write_cosines(void *context, size_t first, size_t end)
{
    for (size_t i = first; i < end; i++)
        ((double *)context)[i] = 2 + cos((double)i);
}

/* product = Ax */
static void multiply_rows(void *context, size_t first, size_t end)
{
    const task *t = context;
    const linear_system *a = &t->system;
    for (size_t row = first; row < end; row++) {
        size_t start = a->row_starts ? a->row_starts[row] : row * a->n;
        size_t length = a->row_starts ? a->row_starts[row + 1] - start : a->n;
        double sum = 0;
        for (size_t i = 0; i < length; i++)
            sum +=
                system_get(a, a->values, start + i) * t->x[a->columns ? a->columns[start + i] : i];
        t->product[row] = sum;
    }
}

static void close_problem(task *t)
{
    const cl_mem buffers[] = {t->values, t->row_starts, t->columns, t->b, t->x_buffer};
    for (size_t i = 0; i < COUNT_OF(buffers); i++)
        if (buffers[i])
            kiln_release(t->k, buffers[i]);
    system_free(&t->system);
    free(t->known);
    free(t->x);
    free(t->product);
    *t = (task){.k = t->k};
}

static void open_problem(task *t, const char *problem, size_t side)
{
    snprintf(t->problem, sizeof t->problem, "%s", problem);
    t->side = side;
    t->system = problem_named(problem, side);
    const linear_system *a = &t->system;
    t->known = allocate_zeros(a->n, sizeof(double));
    t->x = allocate_zeros(a->n, sizeof(double));
    t->product = allocate_zeros(a->n, sizeof(double));
    in_parallel(a->n, write_cosines, t->known);
    t->values = kiln_buffer_from(t->k, KILN_DOUBLE, 0, a->entries, a->values);
    if (a->row_starts) {
        t->row_starts = kiln_array(t->k, a->row_starts, a->n + 1);
        t->columns = kiln_array(t->k, a->columns, a->entries);
    }
    t->b = kiln_zeros(t->k, KILN_DOUBLE, a->n);
    t->x_buffer = kiln_zeros(t->k, KILN_DOUBLE, a->n);
    check_kiln(t->k);
}

static void set_right_hand_side(task *t, const char *name)
{
    snprintf(t->right_hand_side, sizeof t->right_hand_side, "%s", name);
    double *b = t->system.b;
    size_t n = t->system.n;
    if (strcmp(name, "cosine") == 0)
        in_parallel(n, multiply_rows, &(task){.system = t->system, .x = t->known, .product = b});
    else if (strcmp(name, "ones") == 0)
        for (size_t i = 0; i < n; i++)
            b[i] = 1;
    else
        fail("'%s' is not cosine or ones", name);
    kiln_write(t->k, t->b, b, n * sizeof *b);
    check_kiln(t->k);
}

/* Frees the scratch memory of earlier solves, and gives the pool its default limit back. */
static void empty_pool(kiln *k)
{
    kiln_scratch_limit(k, 0);
    kiln_scratch_limit(k, kiln_device_describe(k)->global_memory / 8);
}

/* Returns the seconds from nothing but the buffers to x. */
static double solve(const task *t, const struct choice *choice, size_t limit, bool is_reported)
{
    const double zero = 0;
    kiln_fill(t->k, t->x_buffer, 0, &zero, t->system.n * sizeof zero, NULL);
    kiln_wait(t->k);
    empty_pool(t->k);
    device_memory_peak();

    double start = now();
    kiln_solver *solver = kiln_solver_create(
        t->k,
        KILN_SOLVER_OPTIONS(.type = KILN_DOUBLE, .n = t->system.n, .values_buffer = t->values,
                            .row_starts_buffer = t->row_starts, .columns_buffer = t->columns,
                            .method = choice->method, .preconditioner = choice->preconditioner));
    const kiln_solution *solution =
        kiln_solve(t->k, solver,
                   KILN_SOLVE_OPTIONS(.b_buffer = t->b, .x_buffer = t->x_buffer,
                                      .tolerance = TOLERANCE, .max_iterations = limit));
    double seconds = now() - start;
    check_kiln(t->k);

    if (is_reported)
        printf("%s,outcome %s %s-%s\n%s,iterations %zu\n", t->name, solution->outcome_name,
               solution->method_name, solution->preconditioner_name, t->name, solution->iterations);
    kiln_release(t->k, solver);
    return seconds;
}

static void report_memory(const task *t)
{
    const linear_system *a = &t->system;
    size_t data = (a->entries + 2 * a->n) * sizeof(double), peak = device_memory_peak();
    if (a->row_starts)
        data += (a->entries + a->n + 1) * sizeof(uint32_t);
    if (peak < data)
        fail("Kiln's buffers do not pass through this program's clCreateBuffer");
    printf("%s,memory %.4g\n", t->name, (double)peak / (double)data);
}

static void report_samples(const task *t, const double *samples, size_t count)
{
    printf("%s,seconds", t->name);
    for (size_t i = 0; i < count; i++)
        printf(" %.4g", samples[i]);
    printf("\n");
}

static void measure_kiln(const task *t, const char *name, double seconds)
{
    const struct choice *choice = choices;
    while (strcmp(choice->name, name) != 0)
        if (++choice == choices + COUNT_OF(choices))
            fail("'%s' is no choice", name);
    bool is_slow = choice->preconditioner == KILN_PRECONDITIONER_DIAGONAL;
    solve(t, choice, is_slow ? WARMING_ITERATIONS : MOST_ITERATIONS, false);
    double samples[MOST_SAMPLES];
    size_t count = 0;
    for (; count < MOST_SAMPLES && seconds > 0; count++)
        seconds -= samples[count] = solve(t, choice, MOST_ITERATIONS, count == 0);
    report_samples(t, samples, count);
    report_memory(t);
    kiln_read(t->k, t->x_buffer, t->x, t->system.n * sizeof(double));
    check_kiln(t->k);
}

static void measure_peer(const task *t, const char *module, double seconds)
{
    if (!module)
        fail("%s needs a module", t->name);
    peer_open_function *open;
    load_peer(module, "answer_peer_open", &open);
    contender peer;
    open(&t->system, &peer);
    peer.run(&peer, 1);
    double samples[MOST_SAMPLES];
    size_t count = 0;
    for (; count < MOST_SAMPLES && seconds > 0; count++)
        seconds -= samples[count] = time_run(&peer, 1);
    peer_answer answer = {.x = t->x};
    peer.read(&peer, &answer);
    peer.close(&peer);
    printf("%s,iterations %zu\n", t->name, (size_t)answer.iterations);
    report_samples(t, samples, count);
}

static void measure(task *t, const char *name, double seconds, const char *module)
{
    char problem[32], side[32], right_hand_side[32], choice[32];
    if (sscanf(name, "%31[^,],%31[^,],%31[^,],%31s", problem, side, right_hand_side, choice) != 4)
        fail("'%s' is not PROBLEM,SIDE,B,CHOICE", name);
    if (strcmp(problem, t->problem) != 0 || (size_t)parse_number(side) != t->side) {
        close_problem(t);
        open_problem(t, problem, (size_t)parse_number(side));
    }
    if (strcmp(right_hand_side, t->right_hand_side) != 0)
        set_right_hand_side(t, right_hand_side);
    t->name = name;
    if (strcmp(choice, "pyamg") == 0)
        measure_peer(t, module, seconds);
    else
        measure_kiln(t, choice, seconds);

    in_parallel(t->system.n, multiply_rows, t);
    printf("%s,residual %.3g\n", name, relative_error(&t->system, t->product, t->system.b));
    if (strcmp(right_hand_side, "cosine") == 0)
        printf("%s,error %.3g\n", name, relative_error(&t->system, t->x, t->known));
    printf("%s,done\n", name);
}

int main(int argc, char **argv)
{
    if (argc < 3 || argc > 4 || parse_number(argv[1]) < 1)
        fail("usage: time-answers MILLISECONDS 'PROBLEM,SIDE,B,CHOICE ...' [MODULE]");
    setvbuf(stdout, NULL, _IOLBF, 0);
    task t = {.k = kiln_open(NULL)};
    check_kiln(t.k);
    for (char *rest = argv[2]; rest;)
        measure(&t, strsep(&rest, " "), (double)parse_number(argv[1]) / 1e3, argv[3]);
    close_problem(&t);
    kiln_close(t.k);
    return 0;
}
