/* Measures how much a process grows over many launches or open-close cycles. */
#include "light.h"
#include "plain.h"

#include <malloc.h>
#include <stdlib.h>
#include <string.h>

#define TIME_LIMIT 60 /* seconds */
#define LAUNCHES_IN_FLIGHT 1000

typedef struct experiment {
    size_t repeats;
    size_t launch_every; /* of the cycles, which build and launch */
    file_bytes source;
    file_bytes binary;
    cl_context adopted; /* NULL where each cycle makes its own */
    light work;
    light_launch *launch;
} experiment;

typedef void step_function(const experiment *run, size_t turn);

static const float zeros[LIGHT_ITEMS];

static double heap_bytes(void)
{
    struct mallinfo2 heap = mallinfo2();
    return (double)(heap.uordblks + heap.hblkhd);
}

/* An unmeasured tenth comes first, in which pools and queues reach their working size. */
static void measure(const experiment *run, step_function *step)
{
    double start = now();
    for (size_t turn = 0; turn < run->repeats / 10 && now() - start < TIME_LIMIT / 10.0; turn++)
        step(run, turn);

    double resident = resident_bytes(), heap = heap_bytes();
    size_t turn = 0;
    for (start = now(); turn < run->repeats && now() - start < TIME_LIMIT; turn++)
        step(run, turn);
    double resident_growth = resident_bytes() - resident, heap_growth = heap_bytes() - heap;
    report("repeats", (double)turn);
    report("resident_growth", resident_growth);
    report("heap_growth", heap_growth);
}

static void launch_step(const experiment *run, size_t turn)
{
    run->launch(&run->work, turn);
    if ((turn + 1) % LAUNCHES_IN_FLIGHT == 0)
        check(clFinish(run->work.queue), "clFinish");
}

static light plain_work(const plain *opencl, cl_program program)
{
    return (light){.queue = opencl->queue,
                   .kernel = plain_kernel(program, LIGHT_KERNEL),
                   .buffers = {plain_buffer(opencl, zeros, sizeof zeros),
                               plain_buffer(opencl, zeros, sizeof zeros)}};
}

static light kiln_work(kiln *k, cl_program program)
{
    light work = {
        .k = k,
        .queue = kiln_queue(k),
        .kernel = kiln_kernel(k, program, LIGHT_KERNEL),
        .buffers = {kiln_array(k, zeros, LIGHT_ITEMS), kiln_array(k, zeros, LIGHT_ITEMS)}};
    check_kiln(k);
    return work;
}

static void plain_cycle(const experiment *run, size_t turn)
{
    plain opencl = {.device = plain_device(), .context = run->adopted};
    if (run->adopted)
        clRetainContext(run->adopted);
    else
        opencl.context = plain_context(opencl.device);
    opencl.queue = plain_queue(opencl.context, opencl.device);
    if (turn % run->launch_every == 0) {
        cl_program program = plain_build_binary(&opencl, run->binary);
        light work = plain_work(&opencl, program);
        light_launch_plain(&work, turn);
        check(clFinish(opencl.queue), "clFinish");
        clReleaseMemObject(work.buffers[0]);
        clReleaseMemObject(work.buffers[1]);
        clReleaseKernel(work.kernel);
        clReleaseProgram(program);
    }
    plain_close(&opencl);
}

static void kiln_cycle(const experiment *run, size_t turn)
{
    kiln *k = kiln_open(KILN_OPTIONS(.context = run->adopted));
    if (turn % run->launch_every == 0) {
        cl_program program = kiln_program(k, run->source.data, NULL);
        expect_outcome(k, program, KILN_HIT);
        light work = kiln_work(k, program);
        light_launch_kiln(&work, turn);
    }
    check_kiln(k);
    kiln_close(k);
}

static void measure_plain(experiment *run, const char *what)
{
    plain opencl = plain_open();
    cl_program program = plain_build_source(&opencl, run->source.data);
    run->work = plain_work(&opencl, program);
    run->launch = light_launch_plain;
    run->launch(&run->work, 0);
    check(clFinish(opencl.queue), "clFinish");
    run->binary = plain_export(program);
    run->adopted = strcmp(what, "adopted") == 0 ? opencl.context : NULL;
    measure(run, strcmp(what, "launches") == 0 ? launch_step : plain_cycle);
}

static void measure_kiln(experiment *run, const char *what)
{
    kiln *k = kiln_open(NULL);
    run->work = kiln_work(k, kiln_program(k, run->source.data, NULL));
    run->launch = light_launch_kiln;
    run->launch(&run->work, 0);
    kiln_wait(k);
    kiln_cache_finish(k);
    check_kiln(k);
    /* Not this kiln's context, where every cycle would find the program still live. */
    run->adopted = strcmp(what, "adopted") == 0 ? plain_context(kiln_device(k)) : NULL;
    measure(run, strcmp(what, "launches") == 0 ? launch_step : kiln_cycle);
    kiln_close(k);
}

int main(int argc, char **argv)
{
    if (argc != 6)
        fail("usage: growth plain|kiln launches|adopted|fresh FILE REPEATS LAUNCH_EVERY");
    experiment run = {.source = read_file(argv[3]),
                      .repeats = (size_t)parse_number(argv[4]),
                      .launch_every = (size_t)parse_number(argv[5])};
    if (strcmp(argv[1], "kiln") == 0)
        measure_kiln(&run, argv[2]);
    else
        measure_plain(&run, argv[2]);
    free(run.source.data);
    free(run.binary.data);
    return 0;
}
