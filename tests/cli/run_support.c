/* Runs the shared kernels, and makes and checks their files. */
#include "cli/run_support.h"

struct process run_kernel(const char *words)
{
    /* Finishing an entry compiles every kernel again, which none of these tests is about. */
    const char *all[32] = {"KILN_CACHE=off", (KILN_PROGRAM), "run",
                           (SOURCE_DIR "/tests/cli/kernels.cl")};
    size_t count = 4;
    for (char *rest = text_of("%s", words); rest; count++) {
        assert_true(count + 1 < sizeof all / sizeof *all);
        all[count] = strsep(&rest, " ");
    }
    return process_finish(process_start(all));
}

const char *output_of(const char *words)
{
    struct process process = run_kernel(words);
    assert_exit(process, 0);
    assert_lacks(process.err, "kiln:");
    return process.out;
}

const char *failure_of(int status, const char *words)
{
    struct process process = run_kernel(words);
    assert_exit(process, status);
    assert_string_equal(process.out, "");
    return process.err;
}

const char *keeping(const char *assignment)
{
    static const char *const names[] = {"c", "uc", "i", "ul", "h", "f", "d"};
    const char *given = text_of("%.*s", (int)strcspn(assignment, "="), assignment);
    const char *words = text_of("keep --global 1 %s --print %s", assignment, given);
    for (size_t i = 0; i < sizeof names / sizeof *names; i++)
        if (strcmp(names[i], given) != 0)
            words = text_of("%s %s=0", words, names[i]);
    return words;
}

void save_array(const char *path, struct npy_array array)
{
    struct format_error error;
    assert_true(npy_save(path, &array, &error));
}

void assert_saved(const char *path, enum npy_type type, const char *shape, const void *data)
{
    struct npy_array array;
    struct format_error error;
    assert_true(npy_load(path, &array, &error));
    scratch_keep(array.data);
    assert_int_equal(array.type, type);
    assert_string_equal(npy_shape_describe(&array.shape).text, shape);
    assert_memory_equal(array.data, data, npy_shape_count(&array.shape) * npy_type_size(type));
}
