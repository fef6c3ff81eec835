/* Two queues and a user event: the second launch follows the first, which waits for the host.
 * Run it in the folder that has saxpy.cl. */
#include <kiln/kiln.h>

#include <stdio.h>

static void complain(const kiln_failure *failure, void *user_data)
{
    (void)user_data;
    fprintf(stderr, "%s\n", failure->message);
}

int main(void)
{
    float x[] = {1, 2, 3, 4}, y[] = {10, 20, 30, 40};
    size_t n = sizeof x / sizeof *x;

    kiln *k = kiln_open(NULL);
    kiln_error_set_handler(k, complain, NULL);
    cl_kernel saxpy = kiln_kernel(k, kiln_program_file(k, "saxpy.cl", NULL), "saxpy");
    cl_mem dx = kiln_array(k, x, n), dy = kiln_array(k, y, n);
    cl_command_queue other = kiln_queue_create(k, KILN_QUEUE_OPTIONS(.profiling = true));

    cl_event go = kiln_user_event(k), first, second;
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(go), .event = &first), saxpy, kiln_1d(n), 2.0f, dx, dy);
    kiln_run_when(k, KILN_ASYNC(KILN_AFTER(first), .event = &second, .queue = other), saxpy,
                  kiln_1d(n), 1.0f, dy, dx);
    kiln_event_complete(k, go);

    double seconds = kiln_event_seconds(k, second);
    cl_int failed = kiln_read(k, dx, x, sizeof x);
    if (failed)
        fprintf(stderr, "%s\n", kiln_error(k));
    else
        printf("%g %g %g %g after %.3f ms\n", x[0], x[1], x[2], x[3], seconds * 1e3);
    kiln_close(k);
    return failed || x[0] != 13 || x[3] != 52;
}
