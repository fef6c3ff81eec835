/* clblast [COUNT]: CLBlast's SAXPY between two kernels of our own, on one queue and Kiln's buffers.
 *
 * CLBlast builds its programs with raw OpenCL calls, which the library does not see. Kiln's layer
 * caches those too. Run this twice, and the second time it tells of no misses:
 *
 *   kiln exec --stats -- ./clblast
 */
#include <kiln/kiln.h>

#include <clblast_c.h>
#include <stdio.h>
#include <stdlib.h>

/* Queues y += a * x, and returns its event. */
static cl_event saxpy(kiln *k, size_t count, float a, cl_mem x, cl_mem y)
{
    cl_command_queue queue = kiln_queue(k);
    cl_event done = NULL;
    KILN_TRY(k, CLBlastSaxpy(count, a, x, 0, 1, y, 0, 1, &queue, &done));
    return kiln_event_adopt(k, done);
}

static size_t count_wrong(const float *y, size_t count)
{
    size_t wrong = 0;
    for (size_t i = 0; i < count; i++) {
        size_t sum = 3 * (i % 100) + i % 7;
        wrong += y[i] != (float)(sum * sum);
    }
    return wrong;
}

int main(int argc, char **argv)
{
    size_t count = argc > 1 ? strtoul(argv[1], NULL, 10) : 1 << 20;
    if (count < 1) {
        fprintf(stderr, "usage: clblast [COUNT]\n");
        return 2;
    }

    kiln *k = kiln_open(KILN_OPTIONS(.profile = true)); /* for kiln_event_seconds() */
    cl_program program = kiln_program_file(k, "clblast.cl", NULL);
    cl_mem x = kiln_zeros(k, KILN_FLOAT, count), y = kiln_zeros(k, KILN_FLOAT, count);

    /* The queue is in order, so nothing has to wait for an event. */
    kiln_run(k, kiln_kernel(k, program, "fill"), kiln_1d(count), x, y);
    cl_event added = saxpy(k, count, 3, x, y);
    kiln_run(k, kiln_kernel(k, program, "square"), kiln_1d(count), y);

    double seconds = kiln_event_seconds(k, added);
    const float *result = kiln_map(k, y, 0, count * sizeof *result, CL_MAP_READ, NULL);
    size_t wrong = result ? count_wrong(result, count) : count;
    if (result)
        printf("SAXPY took %.3f ms: %zu of %zu values are wrong\n", seconds * 1e3, wrong, count);
    else
        fprintf(stderr, "%s\n", kiln_error(k));

    CLBlastClearCache(); /* its programs hold on to the context */
    kiln_close(k);
    return wrong > 0;
}
