/* answer FILE [OPTIONS [HABIT]]: builds FILE, runs its kernel `answer`, and prints what that wrote
 * and where the program came from. A habit makes it behave as some real programs do. */
#include <kiln/kiln.h>

#include <errno.h>
#include <stdio.h>
#include <sys/wait.h>
#include <unistd.h>

static const char *const outcomes[] = {
    [KILN_MISS] = "miss", [KILN_HIT] = "hit", [KILN_BYPASS] = "bypass", [KILN_LIVE_HIT] = "live"};

static int answer(kiln *k, const char *path, const char *options, size_t items)
{
    int value = 0;
    cl_program program = kiln_program_file(k, path, options);
    const kiln_program_info *info = kiln_program_describe(k, program);
    cl_mem out = kiln_array(k, &value, 1);
    kiln_run(k, kiln_kernel(k, program, "answer"), kiln_grouped(kiln_1d(items), kiln_1d(items)),
             out);
    if (kiln_read(k, out, &value, sizeof value)) {
        fprintf(stderr, "%s\n", kiln_error(k));
        return 1;
    }
    printf("%d %s", value, outcomes[info->outcome]);
    return fflush(stdout) != 0;
}

int main(int count, char **words)
{
    if (count < 2)
        return 2;
    const char *habit = count > 3 ? words[3] : "";
    static kiln *k; /* so that it is no leak when left open */
    k = kiln_open(NULL);
    int status = answer(k, words[1], count > 2 ? words[2] : NULL, strcmp(habit, "wide") ? 1 : 4);
    if (strcmp(habit, "reap") == 0 && (wait(NULL) != -1 || errno != ECHILD))
        status = 3;
    if (strcmp(habit, "linger") == 0)
        pause();
    if (strcmp(habit, "vanish") == 0)
        _exit(status);
    if (strcmp(habit, "stay-open") != 0)
        kiln_close(k);
    return status;
}
