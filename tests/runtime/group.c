/* A kiln that lasts for a group of tests, and running such a group's program under Oclgrind. */
#include "runtime/group.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

/* Compiling is most of these tests' time, so PoCL keeps its work for the other programs. */
int group_open(void **state)
{
    scratch_enter(state);
    setenv("KILN_CACHE", "off", 1);
    mkdir(DRIVER_CACHE, 0755);
    if (access(DRIVER_CACHE, W_OK) == 0)
        setenv("POCL_CACHE_DIR", DRIVER_CACHE, 1);
    k = kiln_open(KILN_OPTIONS(.profile = true));
    if (!k)
        print_error("%s\n", kiln_error(NULL));
    return k ? 0 : -1;
}

int group_test_end(void **state)
{
    if (kiln_status(k))
        print_error("left behind: %s\n", kiln_error(k));
    return kiln_error_clear(k) || scratch_leave(state) ? -1 : 0;
}

const char *oclgrind_reports(const char *program, const char *job)
{
    if (RUN("sh", "-c", "command -v oclgrind").status != 0)
        skip_because("Oclgrind is not installed");
    unsetenv("KILN_DEVICE");
    /* Full groups take five times as long. */
    const char *group = getenv("TEST_SEEDS") ? "1024" : "32";
    struct process process = RUN(
        "CMOCKA_TEST_ABORT=1", "oclgrind", "--data-races", "--max-wgsize", group, "--max-errors",
        "5", "--log", text_of("%s/reports", (char *)scratch_keep(getcwd(NULL, 0))), program, job);
    const char *reports = count_files("reports") ? read_bytes("reports", NULL) : NULL;
    if (!reports || !*reports)
        assert_exit(process, 0);
    assert_non_null(reports);
    return reports;
}
