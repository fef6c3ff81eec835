/* habit NAME COUNT: uses the cache as some real programs do, and checks every result. Prints how
 * many builds were compiled and how many were hits.
 *
 *   programs   builds COUNT programs in a row. They differ in a comment, so each is new to Kiln,
 *              and quick for PoCL, whose cache looks at the preprocessed text
 *   hasty      the same, and ends with _exit()
 *   forks      builds one, and forks COUNT children that call exit()
 *   contexts   COUNT threads build one program, each in a context of its own
 *   siblings   the same in one context */
#include <kiln/kiln.h>

#include <pthread.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

#define MOST_THREADS 64

static atomic_int compiled, hits;
static pthread_barrier_t start;

static void require(bool condition, const char *complaint)
{
    if (condition)
        return;
    fprintf(stderr, "habit: %s\n", complaint);
    _exit(1);
}

static cl_program build_and_check(kiln *k, int number)
{
    char source[100];
    snprintf(source, sizeof source,
             "__kernel void answer(__global int *out) { *out = 7; } /* %d */\n", number);
    cl_program program = kiln_program(k, source, NULL);
    const kiln_program_info *info = kiln_program_describe(k, program);
    int value = -1;
    cl_mem out = kiln_array(k, &value, 1);
    kiln_run(k, kiln_kernel(k, program, "answer"), kiln_1d(1), out);
    kiln_read(k, out, &value, sizeof value);
    require(!kiln_status(k), kiln_error(k));
    require(value == 7, "a wrong result");
    compiled += info->outcome == KILN_MISS || info->outcome == KILN_BYPASS;
    hits += info->outcome == KILN_HIT;
    return program;
}

static void fork_children(kiln *k, int count)
{
    build_and_check(k, 0);
    for (int i = 0; i < count; i++) {
        pid_t child = fork();
        if (child == 0)
            exit(0);
        int status = -1;
        require(wait(&status) == child && status == 0, "a child failed, or is not its own");
    }
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    require(!kiln_cache_describe(NULL, &stats), kiln_error(NULL));
    require(stats.pending == (uint64_t)compiled, "a child finished its parent's entry");
}

static void *work(void *k)
{
    pthread_barrier_wait(&start);
    build_and_check(k, 0);
    kiln_close(k);
    return NULL;
}

static void run_threads(kiln *shared, int count)
{
    pthread_t threads[MOST_THREADS];
    require(count <= MOST_THREADS, "too many threads");
    pthread_barrier_init(&start, NULL, (unsigned)count);
    for (int i = 0; i < count; i++)
        require(!pthread_create(&threads[i], NULL, work,
                                shared ? kiln_sibling(shared) : kiln_open(NULL)),
                "cannot start a thread");
    for (int i = 0; i < count; i++)
        pthread_join(threads[i], NULL);
}

int main(int word_count, char **words)
{
    require(word_count == 3, "usage: habit NAME COUNT");
    const char *name = words[1];
    int count = (int)strtol(words[2], NULL, 10);
    static kiln *k; /* so that it is no leak in a child */
    k = kiln_open(NULL);
    if (strcmp(name, "forks") == 0)
        fork_children(k, count);
    else if (strcmp(name, "contexts") == 0)
        run_threads(NULL, count);
    else if (strcmp(name, "siblings") == 0)
        run_threads(k, count);
    else
        for (int i = 0; i < count; i++)
            kiln_release(k, build_and_check(k, i));
    kiln_close(k);
    printf("%d compiled, %d hit", compiled, hits);
    fflush(stdout);
    if (strcmp(name, "hasty") == 0)
        _exit(0);
    return 0;
}
