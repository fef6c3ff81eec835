/* What the scenarios share. */
#include "scenario/scenario.h"

#include "base/file.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <unistd.h>

struct process check_answer(struct process process, const char *wanted, const char *file, int line)
{
    check_exit(process, 0, file, line);
    if (strcmp(process.out, wanted) != 0) {
        print_error("\"%s\", not \"%s\"\n%s\n", process.out, wanted, process.err);
        _fail(file, line);
    }
    return process;
}

int launch_answer(kiln *k, cl_program program)
{
    int value = 0;
    cl_mem out = kiln_array(k, &value, 1);
    kiln_run(k, kiln_kernel(k, program, "answer"), kiln_grouped(kiln_1d(1), kiln_1d(1)), out);
    if (kiln_read(k, out, &value, sizeof value))
        fail_msg("%s", kiln_error(k));
    return value;
}

struct answered answer_here(kiln_cache_mode mode, const char *options)
{
    static const char *const outcomes[] = {[KILN_MISS] = "miss",
                                           [KILN_HIT] = "hit",
                                           [KILN_BYPASS] = "bypass",
                                           [KILN_LIVE_HIT] = "live"};
    kiln *k = kiln_open(KILN_OPTIONS(.cache = mode, .log_level = KILN_LOG_OFF));
    cl_program program = kiln_program_file(k, "k.cl", options);
    int value = launch_answer(k, program);
    const kiln_program_info *info = kiln_program_describe(k, program);
    struct answered answered = {text_of("%d %s", value, outcomes[info->outcome]),
                                text_of("%s", info->reason)};
    kiln_close(k);
    return answered;
}

void write_kernel(void)
{
    write_text("k.cl", "#define VALUE 7\n" KERNEL);
}

kiln_cache_stats cache_stats(void)
{
    kiln_cache_stats stats = {.struct_size = sizeof stats};
    assert_int_equal(kiln_cache_describe(NULL, &stats), CL_SUCCESS);
    return stats;
}

void await_finisher(void)
{
    if (kiln_cache_wait(NULL))
        fail_msg("%s", kiln_error(NULL));
}

const char *only_entry(void)
{
    assert_int_equal(count_files("cache/entries/*"), 1);
    return find_files("cache/entries/*")[0];
}

int keep_driver_cache(void **state)
{
    (void)state;
    static char path[PATH_MAX];
    snprintf(path, sizeof path, DRIVER_CACHE "/%s", program_invocation_short_name);
    file_make_folders(AT_FDCWD, path, 0755);
    scratch_use_driver_cache(path);
    return 0;
}

void empty_driver_caches(void)
{
    char folder[] = "driver-XXXXXX";
    assert_non_null(mkdtemp(folder));
    const char *path = scratch_keep(realpath(folder, NULL));
    setenv("POCL_CACHE_DIR", path, 1);
    setenv("CUDA_CACHE_PATH", path, 1);
    setenv("MESA_SHADER_CACHE_DIR", path, 1);
    setenv("NEO_CACHE_DIR", path, 1);
    setenv("cl_cache_dir", path, 1);
}

/* Not asked in this process: the CUDA toolkit's loader would damage its environment. */
const char *platform_name(void)
{
    const char *line = strstr(RUN(KILN_PROGRAM, "devices").out, "default)\n");
    assert_non_null(line);
    line = strchr(line, '\n') + 1;
    return text_of("%.*s", (int)strcspn(line, "\n"), line);
}

void await_files(const char *pattern, size_t count)
{
    for (int tries = 0; tries < 3000 && count_files(pattern) != count; tries++)
        usleep(20000);
    assert_int_equal(count_files(pattern), count);
}
