/* Threads that take ranges of a loop until none is left. */
#include "parallel.h"

#include "support.h"

#include <pthread.h>
#include <stdatomic.h>
#include <unistd.h>

#define MOST_THREADS 32
#define RANGES 256

typedef struct loop {
    size_t count;
    range_function *function;
    void *context;
    atomic_size_t next;
} loop;

static void *take_ranges(void *argument)
{
    loop *shared = argument;
    for (size_t i; (i = shared->next++) < RANGES;)
        shared->function(shared->context, shared->count * i / RANGES,
                         shared->count * (i + 1) / RANGES);
    return NULL;
}

void in_parallel(size_t count, range_function *function, void *context)
{
    loop shared = {count, function, context, 0};
    pthread_t threads[MOST_THREADS];
    long cores = sysconf(_SC_NPROCESSORS_ONLN), started = 0;
    for (; started < cores - 1 && started < MOST_THREADS; started++)
        if (pthread_create(&threads[started], NULL, take_ranges, &shared) != 0)
            fail("a thread cannot be started");
    take_ranges(&shared);
    while (started > 0)
        pthread_join(threads[--started], NULL);
}
