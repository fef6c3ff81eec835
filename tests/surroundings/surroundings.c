/* What the tests of surroundings and crowds share. */
#include "surroundings/surroundings.h"

#include <fcntl.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

size_t count_in(const char *text, const char *part)
{
    size_t count = 0;
    for (; (text = strstr(text, part)); text++)
        count++;
    return count;
}

unsigned mode_of(const char *path)
{
    struct stat status;
    assert_int_equal(stat(path, &status), 0);
    return status.st_mode & 07777;
}

/* Only a finisher's step has KILN_CACHE set. */
void gate_close(const char *gate)
{
    write_text(gate, "");
    setenv("OPENCL_LAYERS", strchr(FAULTS, '=') + 1, 1);
    setenv("OCL_TEST_FAULTS",
           "before-build=gate=gate${KILN_CACHE:+-finisher}; touch $gate.reached; "
           "while test -e $gate; do sleep 0.02; done",
           1);
}

void gate_await_arrival(const char *gate)
{
    await_files(text_of("%s.reached", gate), 1);
}

void gate_open(const char *gate)
{
    assert_int_equal(unlink(gate), 0);
}

/* Only the background finisher leads a session: not the process that forks it, nor a step. */
static bool is_finisher(pid_t id, const char *folder)
{
    char path[64], words[4096];
    snprintf(path, sizeof path, "/proc/%d/cmdline", id);
    int file = getsid(id) == id ? open(path, O_RDONLY | O_CLOEXEC) : -1;
    if (file < 0)
        return false;
    ssize_t size = read(file, words, sizeof words);
    close(file);
    return size > 0 && memmem(words, (size_t)size, "kiln-finisher", sizeof "kiln-finisher") &&
           memmem(words, (size_t)size, folder, strlen(folder) + 1);
}

size_t count_finishers(pid_t *any)
{
    const char *folder = text_of("%s", getenv("KILN_CACHE_DIR"));
    size_t count = 0;
    for (char **path = find_files("/proc/[0-9]*"); *path; path++) {
        pid_t id = (pid_t)strtol(*path + strlen("/proc/"), NULL, 10);
        if (!is_finisher(id, folder))
            continue;
        count++;
        if (any)
            *any = id;
    }
    return count;
}

void await_no_finisher(void)
{
    for (int tries = 0; tries < 3000 && count_finishers(NULL); tries++)
        usleep(20000);
    assert_int_equal(count_finishers(NULL), 0);
}
