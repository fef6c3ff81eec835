/* Times Kiln's primitives and their peers, in turns, after checking each one's result. */
#include "checked.h"
#include "contest.h"
#include "primitive_data.h"

#include <stdio.h>
#include <stdlib.h>

#define MOST_CONTENDERS 6
#define MOST_CALLS 201    /* in one sample */
#define SAMPLE_TIME 10e-3 /* seconds, unless a single call takes longer */

typedef struct own_side {
    const primitive_task *task;
    kiln *k;
    cl_mem input, out, indexes, numbers, bins;
} own_side;

static void reset_kiln(void *state)
{
    const own_side *own = state;
    kiln_copy(own->k, own->out, 0, own->input, 0, own->task->size, NULL);
    if (own->task->work == WORK_PAIRS)
        kiln_copy(own->k, own->numbers, 0, own->indexes, 0, 4 * own->task->count, NULL);
}

static void run_kiln(void *state)
{
    const own_side *own = state;
    const primitive_task *task = own->task;
    kiln *k = own->k;
    cl_mem x = own->input, out = own->out;
    if (task->work == WORK_SUM)
        kiln_reduce_to(k, x, out, NULL);
    else if (task->work == WORK_SCAN)
        kiln_scan(k, x, out, NULL);
    else if (task->work == WORK_SELECT)
        kiln_select(
            k, x, out, "x > middle", NULL,
            KILN_SELECT_OPTIONS(.count_buffer = own->numbers,
                                .variables = task->element == ELEMENT_FLOAT
                                                 ? KILN_NAMED("middle", (float)task->middle)
                                                 : KILN_NAMED("middle", (cl_uint)task->middle)));
    else if (task->work == WORK_HISTOGRAM)
        kiln_histogram(k, x, own->bins, KILN_HISTOGRAM_OPTIONS(.high = 2 * task->middle));
    else if (task->work == WORK_MAP)
        kiln_transform(k, "out = 3 * x + 1", KILN_VARIABLES(out, x), NULL);
    else
        kiln_sort(k, out,
                  KILN_SORT_OPTIONS(.values = task->work == WORK_PAIRS ? own->numbers : NULL));
    check_kiln(k);
}

static void read_kiln(void *state, primitive_result result)
{
    const own_side *own = state;
    const primitive_task *task = own->task;
    if (task->work == WORK_HISTOGRAM)
        kiln_read(own->k, own->bins, result.out, HISTOGRAM_BINS * sizeof(cl_uint));
    else
        kiln_read(own->k, own->out, result.out, task->work == WORK_SUM ? 4 : task->size);
    kiln_read(own->k, own->numbers, result.numbers,
              4 * (task->work == WORK_PAIRS ? task->count : 1));
    check_kiln(own->k);
}

static void close_kiln(void *state)
{
    kiln_close(((own_side *)state)->k);
    free(state);
}

/* A kiln of its own, so that its pool has only this work's scratch memory. */
static primitive_contender open_kiln(const kiln *first, const primitive_task *task,
                                     const char *name, kiln_kernel_family family)
{
    static const kiln_type types[] = {KILN_UINT, KILN_FLOAT, KILN_ULONG};
    own_side *own = allocate_zeros(1, sizeof *own);
    kiln *k = kiln_open(KILN_OPTIONS(.context = kiln_context(first)));
    size_t values = task->work == WORK_PAIRS ? task->count : 1;
    *own = (own_side){task,
                      k,
                      kiln_buffer_from(k, types[task->element], 0, task->count, task->input),
                      kiln_zeros(k, types[task->element], task->count),
                      kiln_array(k, task->indexes, values),
                      kiln_zeros(k, KILN_UINT, values),
                      kiln_zeros(k, KILN_UINT, HISTOGRAM_BINS)};
    kiln_primitives_use(k, family);
    check_kiln(k);
    return (primitive_contender){name, own, reset_kiln, run_kiln, read_kiln, close_kiln};
}

static double time_call(const primitive_task *task, const primitive_contender *side)
{
    if (task->work == WORK_SORT || task->work == WORK_PAIRS)
        side->reset(side->state);
    double start = now();
    side->run(side->state);
    return now() - start;
}

static int compare_times(const void *a, const void *b)
{
    return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

/* The untimed call lets the threads of the contender before go to sleep. */
static double median_time(const primitive_task *task, const primitive_contender *side)
{
    double times[MOST_CALLS], total = 0;
    size_t count = 0;
    time_call(task, side);
    while (count < MOST_CALLS && total < SAMPLE_TIME)
        total += times[count++] = time_call(task, side);
    qsort(times, count, sizeof *times, compare_times);
    return times[count / 2];
}

static void check_result(const char *name, const primitive_task *task,
                         const primitive_contender *side)
{
    primitive_result result = {allocate_zeros(task->size, 1), allocate_zeros(task->count, 4)};
    time_call(task, side);
    side->read(side->state, result);
    const char *wrong = primitive_task_check(task, result);
    if (wrong)
        fail("%s, by %s: %s", name, side->name, wrong);
    free(result.out);
    free(result.numbers);
}

static void report_case(const char *name, const char *what, double value)
{
    printf("%s,", name);
    report(what, value);
}

static void time_in_turns(const char *name, const primitive_task *task,
                          const primitive_contender *sides, size_t count, size_t rounds)
{
    for (size_t round = 0; round < rounds; round++)
        for (size_t place = 0, i = round; place < count; place++, i++) {
            while (i >= count)
                i -= count;
            report_case(name, sides[i].name, median_time(task, &sides[i]));
        }
}

static void measure(const kiln *k, const char *name, size_t rounds, char *const *modules)
{
    primitive_task task = primitive_task_make(name);
    primitive_contender sides[MOST_CONTENDERS];
    sides[0] = open_kiln(k, &task, "kiln", KILN_KERNELS_BEST);
    size_t count = 1;
    if (kiln_device_describe(k)->takes_ptx)
        sides[count++] = open_kiln(k, &task, "portable", KILN_KERNELS_PORTABLE);
    for (; *modules && count < MOST_CONTENDERS - 1; modules++) {
        primitive_peer_open_function *entry;
        load_peer(*modules, "primitive_peer_open", &entry);
        primitive_contender peer;
        if (entry(&task, &peer))
            sides[count++] = peer;
    }
    for (size_t i = 0; i < count; i++)
        check_result(name, &task, &sides[i]);
    size_t data = task.size + (task.work == WORK_PAIRS ? 4 * task.count : 0);
    report_case(name, "scratch",
                (double)kiln_scratch_size(((own_side *)sides[0].state)->k) / (double)data);

    const size_t opened = count;
    if (task.work == WORK_MAP)
        sides[count++] =
            (primitive_contender){"copy", sides[0].state, reset_kiln, reset_kiln, NULL, NULL};
    time_in_turns(name, &task, sides, count, rounds);
    for (size_t i = 0; i < opened; i++)
        sides[i].close(sides[i].state);
    primitive_task_free(&task);
}

int main(int argc, char **argv)
{
    if (argc < 3)
        fail("usage: time-primitives ROUNDS 'WORK,TYPE,DISTRIBUTION,COUNT ...' [MODULE...]");
    kiln *k = kiln_open(NULL);
    check_kiln(k);
    for (char *rest = argv[2]; rest;)
        measure(k, strsep(&rest, " "), (size_t)parse_number(argv[1]), argv + 3);
    kiln_close(k);
    return 0;
}
