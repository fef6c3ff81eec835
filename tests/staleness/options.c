/* The spellings that real programs use are cached, and never stale. A header chooses the kernel's
 * name, so nothing has to run. */
#include "layer/layered.h"

#define SOURCE "#include <name.h>\n" NAMED_KERNEL

static void name_kernel(const char *folder, const char *name)
{
    write_text(text_of("%s/name.h", folder), text_of("#define NAME %s\n", name));
}

/* PoCL 3.1 turns the quotes into spaces, so a build without Kiln tells which folder is meant. */
static void layer_follows_the_folder_that_the_driver_reads(void **state)
{
    (void)state;
    const char *options = "-w -I \"my kernels\"";
    write_text("k.cl", SOURCE);
    name_kernel("my kernels", "exact");
    name_kernel(" my kernels ", "padded");
    const char *name = RUN(PLAIN, "name", options).out;
    assert_answer(name, LAYER, PLAIN, "name", options);
    await_finisher();
    assert_answer(name, LAYER, PLAIN, "name", options);
    assert_string_equal(take_outcomes(), "1 hit, 1 missed, 0 bypassed");

    name_kernel(strcmp(name, "exact") == 0 ? "my kernels" : " my kernels ", "edited");
    assert_answer("edited", LOOK_ONLY, LAYER, PLAIN, "name", options);
    assert_string_equal(take_outcomes(), "0 hit, 1 missed, 0 bypassed");
}

static void library_finds_a_folder_in_quotes_on_every_driver(void **state)
{
    (void)state;
    write_text("k.cl", SOURCE);
    name_kernel("my kernels", "one");
    assert_answer("one miss", NAMES, "-I\"my kernels\"");
    await_finisher();
    assert_answer("one hit", NAMES, "-I \"my kernels\"");
    name_kernel("my kernels", "two");
    assert_answer("two miss", LOOK_ONLY, NAMES, "-I\"my kernels\"");
}

static void write_as_pyopencl(unsigned random)
{
    write_text("k.cl",
               text_of(SOURCE "\n\n__constant int pyopencl_defeat_cache_%032x = 0;", random));
}

static void random_name_of_pyopencl_does_not_count(void **state)
{
    (void)state;
    name_kernel("own", "one");
    write_as_pyopencl(0xa1);
    assert_answer("one", LAYER, PLAIN, "name", "-Iown");
    await_finisher();
    write_as_pyopencl(0xb2);
    assert_answer("one", LAYER, PLAIN, "name", "-Iown");
    assert_string_equal(take_outcomes(), "1 hit, 1 missed, 0 bypassed");

    name_kernel("own", "two");
    assert_answer("two", LOOK_ONLY, LAYER, PLAIN, "name", "-Iown");
}

static void random_name_counts_if_a_header_mentions_it(void **state)
{
    (void)state;
    write_text("own/name.h",
               text_of("#define NAME one\n#define pyopencl_defeat_cache_%032x 1\n", 0xb2));
    write_as_pyopencl(0xa1);
    assert_answer("one", LAYER, PLAIN, "name", "-Iown");
    await_finisher();
    write_as_pyopencl(0xb2);
    assert_contains(RUN(LAYER, PLAIN, "name", "-Iown").err, "build: -11");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        LAYERED_TEST(layer_follows_the_folder_that_the_driver_reads),
        LAYERED_TEST(library_finds_a_folder_in_quotes_on_every_driver),
        LAYERED_TEST(random_name_of_pyopencl_does_not_count),
        LAYERED_TEST(random_name_counts_if_a_header_mentions_it),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
