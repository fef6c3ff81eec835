/* host HABIT: a program that treats its process as daemons and servers do, uses Kiln, and checks
 * that neither harms the other. It prints nothing but a complaint. The habits are at the end. */
#include <kiln/kiln.h>

#include <errno.h>
#include <fcntl.h>
#include <locale.h>
#include <pthread.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

#define SOURCE "__kernel void answer(__global int *out) { *out = 7; }"
#define OWN_FILES 16

static kiln *k;
static cl_mem out;
static cl_kernel kernel;
static kiln_job *job;

#define require(condition) check((condition), #condition, __LINE__)

static void check(bool condition, const char *text, int line)
{
    if (condition)
        return;
    fprintf(stderr, "host.c:%d: %s is false. %s\n", line, text, kiln_error(k));
    _exit(1);
}

/* Each number gives a program that is new to Kiln, but not to PoCL's own cache. */
static void prepare(int number)
{
    char source[100];
    snprintf(source, sizeof source, SOURCE " /* %d */", number);
    k = k ? k : kiln_open(NULL);
    kernel = kiln_kernel(k, kiln_program(k, source, NULL), "answer");
    out = kiln_array(k, &(int){0}, 1);
}

/* PoCL compiles and links anew for each size. */
static cl_int launch(size_t size)
{
    return kiln_run(k, kernel, kiln_grouped(kiln_1d(size), kiln_1d(size)), out);
}

static void check_answer(size_t size)
{
    int value = 0;
    launch(size);
    kiln_read(k, out, &value, sizeof value);
    require(value == 7);
}

/* Closes every descriptor, and gives their numbers to files of its own. */
static void replace_descriptors(void)
{
    closefrom(3);
    for (int file = 3; file < 3 + OWN_FILES; file++)
        require(open("own", O_RDWR | O_CREAT, 0600) == file);
}

static void check_descriptors(void)
{
    struct stat status;
    for (int file = 3; file < 3 + OWN_FILES; file++) {
        struct flock range = {.l_type = F_WRLCK};
        require(!fstat(file, &status) && S_ISREG(status.st_mode) && status.st_size == 0);
        require(!fcntl(file, F_GETLK, &range) && range.l_type == F_UNLCK);
    }
}

static void close_between_builds(void)
{
    prepare(0);
    check_answer(1);
    replace_descriptors();
    prepare(1);
    check_answer(1);
    kiln_close(k);
    check_descriptors();
}

/* The test driver holds the build at its gate. */
static void close_during_a_build(void)
{
    k = kiln_open(NULL);
    const char *path = "k.cl";
    job = kiln_job_start(k, KILN_PROGRAM_OPTIONS(.files = &path, .file_count = 1));
    while (access("replace", F_OK))
        usleep(1000);
    replace_descriptors();
    require(!unlink("replace"));
    require(kiln_job_finish(k, job));
    kiln_close(k);
    check_descriptors();
}

static void close_under_a_subscription(void)
{
    bool is_announced = true;
    char key[65];
    snprintf(key, sizeof key, "%064d", 1);
    kiln_team *kept = kiln_team_subscribe(NULL), *closed = kiln_team_subscribe(NULL);
    require(kept && closed && !kiln_team_wait(kept, key, 0, &is_announced));
    replace_descriptors();
    kiln_team_close(closed);
    require(!kiln_team_wait(kept, key, 1000, &is_announced) && !is_announced);
    kiln_team_close(kept);
    check_descriptors();
}

static void close_standard_streams(void)
{
    closefrom(0);
    prepare(0);
    check_answer(1);
    for (int stream = 0; stream < 3; stream++)
        require(open("/dev/null", O_RDWR) == stream);
    kiln_close(k);
}

static void reap(int number)
{
    int saved = errno;
    while (number == SIGCHLD && waitpid(-1, NULL, WNOHANG) > 0)
        continue;
    errno = saved;
}

static void do_nothing(int number)
{
    (void)number;
}

/* A child of its own ends while the driver works, and must not be left a zombie. */
static void launch_with_action(size_t size, void (*handler)(int), int flags)
{
    struct sigaction action = {.sa_handler = handler, .sa_flags = flags | SA_RESTART}, after;
    require(!sigaction(SIGCHLD, &action, NULL) && !sigaction(SIGCHLD, NULL, &action));
    launch(size);
    pid_t child = fork();
    if (child == 0)
        _exit(0);
    siginfo_t ended;
    waitid(P_PID, (id_t)child, &ended, WEXITED | WNOWAIT);
    check_answer(size);
    require(!sigaction(SIGCHLD, NULL, &after));
    require(after.sa_handler == handler && after.sa_flags == action.sa_flags);
    require(waitpid(-1, NULL, WNOHANG) < 0 && errno == ECHILD);
}

static void discard_children(void)
{
    prepare(0);
    check_answer(1);
    launch_with_action(2, reap, 0);
    launch_with_action(3, SIG_DFL, SA_NOCLDWAIT);
    launch_with_action(4, do_nothing, SA_NOCLDWAIT);
    launch_with_action(5, SIG_IGN, 0);

    /* An action that is chosen during a first launch stays. */
    launch(6);
    signal(SIGCHLD, SIG_DFL);
    check_answer(6);
    require(signal(SIGCHLD, SIG_IGN) == SIG_DFL);
    kiln_close(k);
    require(signal(SIGCHLD, SIG_IGN) == SIG_IGN);
}

static void read_and_close(void)
{
    int value = 0;
    kiln_read(k, out, &value, sizeof value);
    require(value == 7);
    kiln_close(k);
}

static void exit_during_a_first_launch(void)
{
    atexit(read_and_close);
    prepare(0);
    require(!launch(1));
    exit(0);
}

static void *exit_on_this_thread(void *unused)
{
    exit_during_a_first_launch();
    return unused;
}

static void exit_from_a_thread(void)
{
    pthread_t thread;
    require(!pthread_create(&thread, NULL, exit_on_this_thread, NULL));
    pthread_join(thread, NULL);
}

static void close_after_the_job(void)
{
    require(kiln_job_is_done(k, job));
    kiln_close(k);
}

static void exit_during_a_build(void)
{
    atexit(close_after_the_job);
    k = kiln_open(NULL);
    job = kiln_job_start(k, KILN_PROGRAM_OPTIONS(.source = SOURCE));
    require(job);
}

static void run_in_child(void (*work)(void))
{
    pid_t child = fork();
    if (child == 0) {
        alarm(60);
        work();
        exit(0);
    }
    int status = -1;
    require(waitpid(child, &status, 0) == child && status == 0);
}

static bool is_refused(kiln *failed)
{
    bool names_fork = strstr(kiln_error(failed), "after fork()") != NULL;
    return kiln_error_clear(failed) == CL_INVALID_OPERATION && names_fork;
}

static void open_in_vain(void)
{
    require(!kiln_open(NULL) && is_refused(NULL));
    require(!kiln_devices_find(NULL) && is_refused(NULL));
    require(!kiln_device_select(NULL) && is_refused(NULL));
}

static cl_event gate;
static void *mapped;

/* Above all, the functions that go on working after an ordinary failure. */
static void use_in_vain(void)
{
    int value = 0;
    open_in_vain();
    require(!kiln_open_shared(kiln_context(k), kiln_queue(k)) && is_refused(NULL));
    require(!kiln_build(kiln_context(k), SOURCE, NULL, NULL) && is_refused(NULL));
    require(kiln_status(k) && is_refused(k));
    require(launch(1) && is_refused(k));
    require(kiln_read(k, out, &value, sizeof value) && is_refused(k));
    require(!kiln_program(k, SOURCE, NULL) && is_refused(k));
    require(!kiln_sibling(k) && is_refused(k));
    require(kiln_wait(k) && is_refused(k));
    require(kiln_cache_finish(k) && is_refused(k));
    require(kiln_event_complete(k, gate) && is_refused(k));
    require(kiln_event_wait(k, gate) && is_refused(k));
    require(kiln_unmap(k, out, mapped, NULL) && is_refused(k));
    require(kiln_job_is_done(k, job) && !kiln_job_finish(k, job) && is_refused(k));
    require(kiln_release(k, job) && is_refused(k));
    kiln_shared_purge(NULL);
    kiln_close(k);
}

static void work_as_usual(void)
{
    prepare(0);
    check_answer(1);
    kiln_close(k);
}

static void fork_at_each_stage(void)
{
    run_in_child(work_as_usual);
    prepare(0);
    job = kiln_job_start(k, KILN_PROGRAM_OPTIONS(.source = SOURCE));
    gate = kiln_user_event(k);
    launch(1);
    mapped = kiln_map(k, out, 0, sizeof(int), CL_MAP_READ, NULL);
    kiln_marker(k, KILN_ASYNC(.after = &gate, .after_count = 1));
    run_in_child(use_in_vain);
    require(!kiln_event_complete(k, gate) && !kiln_unmap(k, out, mapped, NULL));
    check_answer(1);
    kiln_close(k);
}

static void fork_after_plain_opencl(void)
{
    cl_platform_id platform;
    cl_device_id device;
    require(!clGetPlatformIDs(1, &platform, NULL));
    require(!clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL));
    run_in_child(open_in_vain);
}

static void set_the_locale(void)
{
    require(setlocale(LC_ALL, "") && strcmp(localeconv()->decimal_point, ".") != 0);
    require(kiln_cache_parse_size("1.5GIB") == 3ULL << 29);
    k = kiln_open(KILN_OPTIONS(.profile = true));
    work_as_usual();
    require(kiln_cache_prune(NULL, -1.5, NULL) && strstr(kiln_error(NULL), "-1.5 "));
    require(strcmp(localeconv()->decimal_point, ".") != 0);
}

int main(int count, char **words)
{
    static const struct {
        const char *name;
        void (*run)(void);
    } habits[] = {
        {"close-between-builds", close_between_builds},
        {"close-during-a-build", close_during_a_build},
        {"close-under-a-subscription", close_under_a_subscription},
        {"close-standard-streams", close_standard_streams},
        {"discard-children", discard_children},
        {"exit-during-a-first-launch", exit_during_a_first_launch},
        {"exit-from-a-thread", exit_from_a_thread},
        {"exit-during-a-build", exit_during_a_build},
        {"fork-at-each-stage", fork_at_each_stage},
        {"fork-after-plain-opencl", fork_after_plain_opencl},
        {"set-the-locale", set_the_locale},
    };
    for (size_t i = 0; count == 2 && i < sizeof habits / sizeof *habits; i++) {
        if (strcmp(words[1], habits[i].name) == 0) {
            habits[i].run();
            return 0;
        }
    }
    return 2;
}
