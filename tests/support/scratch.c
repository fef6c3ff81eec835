/* The folder, the environment and the memory that a test works in. */
#include "support/support.h"

#include <ftw.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static char root[] = "/tmp/kiln-test-XXXXXX";
static pid_t root_owner;
static char **first_environment;
static const char *driver_cache;
static void **kept;
static size_t kept_count;

void *scratch_keep(void *memory)
{
    void **grown = realloc(kept, (kept_count + 1) * sizeof *kept);
    if (!memory || !grown)
        abort();
    kept = grown;
    kept[kept_count++] = memory;
    return memory;
}

char *text_of(const char *format, ...)
{
    va_list arguments;
    va_start(arguments, format);
    char *text = NULL;
    int length = vasprintf(&text, format, arguments);
    va_end(arguments);
    return scratch_keep(length < 0 ? NULL : text);
}

static int remove_one(const char *path, const struct stat *status, int kind, struct FTW *walk)
{
    (void)status, (void)kind, (void)walk;
    remove(path);
    return 0;
}

void remove_tree(const char *path)
{
    nftw(path, remove_one, 16, FTW_DEPTH | FTW_PHYS);
}

static void remove_root(void)
{
    if (getpid() == root_owner)
        remove_tree(root);
}

/* A user's own settings must not reach the tests, except for the choice of device. */
static void remember_environment(void)
{
    size_t count = 0;
    while (environ[count])
        count++;
    first_environment = calloc(count + 1, sizeof *first_environment);
    assert_non_null(first_environment);
    for (size_t from = 0, to = 0; from < count; from++)
        if (strncmp(environ[from], "KILN_", 5) != 0 || !strncmp(environ[from], "KILN_DEVICE=", 12))
            first_environment[to++] = environ[from];
}

void scratch_use_driver_cache(const char *path)
{
    driver_cache = access(path, W_OK) ? NULL : path;
}

int scratch_enter(void **state)
{
    (void)state;
    if (!root_owner) {
        assert_non_null(mkdtemp(root));
        root_owner = getpid();
        atexit(remove_root);
        umask(022);
        remember_environment();
    }
    clearenv();
    for (char **variable = first_environment; *variable; variable++)
        putenv(*variable);

    static unsigned number;
    const char *folder = text_of("%s/%u", root, ++number);
    assert_int_equal(mkdir(folder, 0755), 0);
    assert_int_equal(chdir(folder), 0);
    setenv("KILN_CACHE_DIR", text_of("%s/cache", folder), 1);
    setenv("KILN_FINISH", "wait", 1);
    setenv("POCL_CACHE_DIR", driver_cache ? driver_cache : text_of("%s/pocl", root), 1);
    setenv("CUDA_CACHE_PATH", text_of("%s/cuda", root), 1);
    setenv("MESA_SHADER_CACHE_DIR", root, 1);
    setenv("NEO_CACHE_DIR", root, 1);
    setenv("cl_cache_dir", root, 1); /* the same in 22.43, where it also turns the cache on */
    return 0;
}

int scratch_leave(void **state)
{
    (void)state;
    while (kept_count)
        free(kept[--kept_count]);
    return chdir(root);
}

void write_bytes(const char *path, const void *data, size_t size)
{
    for (const char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/'))
        mkdir(text_of("%.*s", (int)(slash - path), path), 0755);
    FILE *file = fopen(path, "wb");
    assert_non_null(file);
    assert_int_equal(fwrite(data, 1, size, file), size);
    assert_int_equal(fclose(file), 0);
}

void write_text(const char *path, const char *text)
{
    write_bytes(path, text, strlen(text));
}

char *read_bytes(const char *path, size_t *size)
{
    struct stat status = {0};
    FILE *file = fopen(path, "rb");
    if (!file || fstat(fileno(file), &status) != 0)
        fail_msg("cannot read %s", path);
    char *data = scratch_keep(calloc((size_t)status.st_size + 1, 1));
    size_t length = fread(data, 1, (size_t)status.st_size, file);
    fclose(file);
    if (size)
        *size = length;
    return data;
}

char **find_files(const char *pattern)
{
    glob_t found = {0};
    glob(pattern, 0, NULL, &found);
    char **paths = scratch_keep(calloc(found.gl_pathc + 1, sizeof *paths));
    for (size_t i = 0; i < found.gl_pathc; i++)
        paths[i] = text_of("%s", found.gl_pathv[i]);
    globfree(&found);
    return paths;
}

size_t count_files(const char *pattern)
{
    size_t count = 0;
    for (char **path = find_files(pattern); *path; path++)
        count++;
    return count;
}

uint64_t random_below(uint64_t *state, uint64_t bound)
{
    *state = *state * 6364136223846793005u + 1442695040888963407u;
    return (*state >> 24) % bound;
}

void check_contains(const char *text, const char *part, bool wanted, const char *file, int line)
{
    if (text && (strstr(text, part) != NULL) == wanted)
        return;
    print_error("%s \"%s\" in:\n%s\n", wanted ? "missing" : "unexpected", part,
                text ? text : "(null)");
    _fail(file, line);
}
