/* Shows the residual on a terminal, keeps its history, and turns Ctrl-C into a cancellation. */
#include "cli/progress.h"
#include "cli/solve/parts.h"

#include <math.h>
#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

#define SECONDS_BETWEEN_DRAWINGS 0.1
#define SECONDS_BETWEEN_INTERRUPTS 0.1

static atomic_bool is_interrupted; /* the signal may reach any of the driver's threads */
static struct sigaction earlier_action;
static _Atomic double interrupted_at;

/* A factorisation cannot be cancelled, so another Ctrl-C ends the program. Signals that come
 * together count as one, since `timeout` sends its signal twice. */
static void note_interrupt(int signal_number)
{
    if (!is_interrupted) {
        interrupted_at = seconds_now();
        is_interrupted = true;
    } else if (seconds_now() - interrupted_at > SECONDS_BETWEEN_INTERRUPTS) {
        sigaction(signal_number, &earlier_action, NULL);
        raise(signal_number);
    }
}

struct monitor monitor_start(const struct solve_request *request)
{
    sigaction(SIGINT, NULL, &earlier_action);
    if (earlier_action.sa_handler != SIG_IGN)
        sigaction(SIGINT, &(struct sigaction){.sa_handler = note_interrupt, .sa_flags = SA_RESTART},
                  NULL);
    return (struct monitor){request, .next_drawing = progress_is_shown() ? 0 : INFINITY};
}

/* The bar shows how many of the tolerance's digits have been gained. */
static void draw(struct monitor *monitor, size_t iteration, double residual)
{
    static const char bar[] = "====================";
    int width = sizeof bar - 1;
    double share = fmin(fmax(log(residual) / log(monitor->request->tolerance), 0), 1);
    progress_draw("[%-*.*s] iteration %zu, residual %.2e", width, (int)(share * width), bar,
                  iteration, residual);
    monitor->next_drawing = seconds_now() + SECONDS_BETWEEN_DRAWINGS;
}

static void record_residual(struct vector_result *result, size_t iteration, double residual)
{
    /* A new round reports its first iteration under the number of the last round's final one. */
    while (result->history.count <= iteration)
        if (!ARRAY_PUSH(&result->history, 0))
            exit(FAIL("out of memory"));
    result->history.items[iteration] = residual;
    result->history.count = iteration + 1;
}

bool monitor_follow(size_t iteration, double residual, void *user_data)
{
    struct monitor *monitor = user_data;
    iteration += monitor->result->solution.iterations; /* those of earlier rounds */
    if (monitor->request->history_path)
        record_residual(monitor->result, iteration, residual);
    if (seconds_now() >= monitor->next_drawing)
        draw(monitor, iteration, residual);
    return !is_interrupted;
}

void monitor_stop(void)
{
    progress_erase();
    sigaction(SIGINT, &earlier_action, NULL);
}
