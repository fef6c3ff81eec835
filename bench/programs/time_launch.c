/* Times Kiln's checked launch and the raw calls, in alternating batches on one queue. */
#include "light.h"
#include "plain.h"

#define BATCH 200
#define WARM_UP_ROUNDS 5

typedef struct contender {
    const char *name;
    light_launch *launch;
    light work;
} contender;

static double time_batch(const contender *side)
{
    double start = now();
    for (size_t turn = 0; turn < BATCH; turn++)
        side->launch(&side->work, turn);
    double seconds = now() - start;
    check(clFinish(side->work.queue), "clFinish");
    return seconds / BATCH;
}

int main(int argc, char **argv)
{
    if (argc != 3)
        fail("usage: time-launch FILE ROUNDS");
    long rounds = parse_number(argv[2]);
    kiln *k = kiln_open(NULL);
    cl_program program = kiln_program_file(k, argv[1], NULL);
    light checked = {
        .k = k, .queue = kiln_queue(k), .kernel = kiln_kernel(k, program, LIGHT_KERNEL)};
    for (size_t i = 0; i < COUNT_OF(checked.buffers); i++)
        checked.buffers[i] = kiln_zeros(k, KILN_FLOAT, LIGHT_ITEMS);
    check_kiln(k);
    light raw = checked;
    raw.kernel = plain_kernel(program, LIGHT_KERNEL);
    light control = checked;
    control.kernel = plain_kernel(program, LIGHT_KERNEL);
    const contender sides[] = {{"raw", light_launch_plain, raw},
                               {"kiln", light_launch_kiln, checked},
                               {"control", light_launch_plain, control}};

    for (long round = 0; round < WARM_UP_ROUNDS + rounds; round++) {
        double seconds[COUNT_OF(sides)];
        for (size_t place = 0; place < COUNT_OF(sides); place++) {
            size_t i = ((size_t)round + place) % COUNT_OF(sides);
            seconds[i] = time_batch(&sides[i]);
        }
        for (size_t i = 0; round >= WARM_UP_ROUNDS && i < COUNT_OF(sides); i++)
            report(sides[i].name, seconds[i]);
    }
    clReleaseKernel(raw.kernel);
    clReleaseKernel(control.kernel);
    kiln_close(k);
    return 0;
}
