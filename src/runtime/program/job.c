/* Builds in the background. */
#include "runtime/program/build_task.h"

#include <signal.h>
#include <stdatomic.h>
#include <stdlib.h>

struct kiln_job {
    struct owned owned;
    struct build_task task;
    struct program_result result;
    struct error error;
    pthread_t thread;
    bool needs_joining;
    atomic_bool is_done;
};

static void *run(void *argument)
{
    kiln_job *job = argument;
    job->result = build_task_run(&job->task, &job->error);
    first_launch_count_build(-1);
    atomic_store(&job->is_done, true);
    return NULL;
}

static void join(kiln_job *job)
{
    if (job->needs_joining)
        pthread_join(job->thread, NULL);
    job->needs_joining = false;
}

static void destroy_job(kiln *k, struct owned *owned)
{
    kiln_job *job = (kiln_job *)owned;
    join(job);
    if (job->result.live)
        live_leave(&k->context->programs, job->result.live, LIVE_DONE);
    program_result_free(&job->result);
    error_clear(&job->error);
    build_task_free(&job->task);
    free(job);
}

static const struct owned_kind job_kind = {.destroy = destroy_job};

/* The thread takes none of the application's signals. */
static void start(kiln_job *job)
{
    first_launch_count_build(1);
    sigset_t all, before;
    sigfillset(&all);
    pthread_sigmask(SIG_SETMASK, &all, &before);
    job->needs_joining = pthread_create(&job->thread, NULL, run, job) == 0;
    pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!job->needs_joining)
        run(job);
}

kiln_job *kiln_job_start(kiln *k, const kiln_program_options *options)
{
    if (state_check(k))
        return NULL;
    kiln_job *job = calloc(1, sizeof *job);
    if (!job) {
        state_out_of_memory(k, __func__);
        return NULL;
    }
    job->owned = (struct owned){.handle = job, .kind = &job_kind};
    if (build_task_prepare(&job->task, program_environment(k), options, STEP_BUILD, &job->error)) {
        state_report(k, __func__, &job->error);
        destroy_job(k, &job->owned);
        return NULL;
    }
    if (owned_add(k, __func__, &job->owned))
        return NULL;
    start(job);
    return job;
}

bool kiln_job_is_done(const kiln *k, const kiln_job *job)
{
    return state_is_unusable(k) || !owned_find(k, job, &job_kind) || atomic_load(&job->is_done);
}

cl_program kiln_job_finish(kiln *k, kiln_job *job)
{
    if (state_check(k))
        return NULL;
    if (!owned_find(k, job, &job_kind)) {
        state_fail(k, __func__, CL_INVALID_VALUE, "the job is not this kiln's, or is finished");
        return NULL;
    }
    join(job);
    cl_program program = program_own(k, __func__, job->result, &job->error);
    job->result = (struct program_result){0};
    owned_destroy(k, &job->owned);
    return program;
}
