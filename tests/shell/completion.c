/* The completions, in the real bash and the real zsh. */
#include "shell/help.h"
#include "shell/terminal.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

#define BASH_LIBRARY "/usr/share/bash-completion/bash_completion"

static struct terminal terminal;

/* The kiln on PATH notes how it is called. */
static void make_files(void)
{
    write_text("bin/kiln", "#!/bin/sh\necho \"$*\" >>calls\nexec \"$REAL_KILN\" \"$@\"\n");
    write_text("bin/other", "");
    assert_int_equal(chmod("bin/kiln", 0700) | chmod("bin/other", 0700), 0);
    write_text("my data.npy", "");
    write_text("inner folder/kernel.cl", "");
    write_text("input.cl", "");
    write_text(".zshrc", read_bytes(SOURCE_DIR "/tests/shell/zshrc", NULL));
    const char *here = scratch_keep(getcwd(NULL, 0));
    setenv("PATH", text_of("%s/bin:/usr/bin:/bin", here), 1);
    setenv("HOME", here, 1);
    setenv("ZDOTDIR", here, 1);
    setenv("INPUTRC", "/dev/null", 1);
    setenv("TERM", "dumb", 1);
    setenv("REAL_KILN", KILN_PROGRAM, 1);
    setenv("COMPLETIONS", BUILD_DIR "/shell", 1);
}

static void expect_offers(const char *line, const char *start, const char *set)
{
    const char *after = terminal_type(terminal, text_of("%s %s\a", line, start));
    assert_true(strlen(after) > strlen(line));
    assert_string_equal(text_of("%s: %s", line, set_of_words(after + strlen(line))),
                        text_of("%s: %s", line, set));
}

static void expect_tab(const char *line, const char *added)
{
    assert_string_equal(terminal_type(terminal, text_of("%s\t", line)),
                        text_of("%s%s", line, added));
}

static void check_commands_and_options(void)
{
    for (const struct help *help = every_help(); help->path; help++) {
        const char *options = "";
        for (char **option = help->options; *option; option++)
            options = text_of("%s %s", options, *option);
        if (*help->commands) {
            expect_offers(help->path, "", help->commands);
            continue;
        }
        const char *offers = terminal_type(terminal, text_of("%s --\a", help->path));
        assert_string_equal(set_of(offers, "(--[a-z-]+)"), set_of(options, "(--[a-z-]+)"));
    }
    expect_tab("kiln --v", "ersion ");
    expect_tab("~/bin/kiln cache ver", "ify ");
    expect_tab("kiln solve input.cl --tol 1e-3 --js", "on ");
    expect_tab("kiln build -- --li", "");
    expect_tab("kiln nonsense --h", "");
}

static void check_choices(void)
{
    for (const char *const *line = lines_before_choices; *line; line++) {
        const char *offers = terminal_type(terminal, text_of("%s \a", *line));
        assert_string_equal(set_of(offers + strlen(*line), "([a-z0-9]+)(:.)?"),
                            accepted_choices(*line));
    }
    const char *offers = terminal_type(terminal, "kiln tune \a");
    for (char **name = matches_of(tuning_cases(), "([^ ]+)"); *name; name++)
        assert_contains(offers, *name);
    expect_tab("kiln solve --method=b", "icgstab ");
    expect_tab("kiln filter --preset sobel:y", " ");
    expect_tab("kiln filter --preset=laplacian:8", " ");
    expect_tab("kiln devices --device ac", "celerator ");
}

static void check_paths(void)
{
    expect_tab("kiln build input.cl my", "\\ data.npy ");
    expect_tab("kiln build inner\\ folder/k", "ernel.cl ");
    expect_tab("kiln solve 'my d", "ata.npy' ");
    expect_tab("kiln solve --guess=my\\ d", "ata.npy ");
    expect_tab("kiln solve a b -o my", "\\ data.npy ");
    expect_tab("kiln solve a b my", "");
    expect_tab("kiln solve --tol my", "");
    expect_tab("kiln filter --border=wrap my\\ data.npy my", "\\ data.npy ");
    expect_tab("kiln filter a b c my", "\\ data.npy ");
    expect_tab("kiln filter a --output-dir in", "ner\\ folder/");
    expect_tab("kiln cache import ~/my", "\\ data.npy ");
    expect_tab("kiln build -I in", "ner\\ folder/");
    expect_tab("kiln build -Iin", "ner\\ folder/");
    expect_tab("kiln run -D N=1 inp", "ut.cl ");
    expect_tab("kiln run input.cl my", "");
    expect_tab("kiln run input.cl k x=my", "");
    expect_tab("kiln run input.cl k a=1 x=@my", "\\ data.npy ");
    expect_tab("kiln run input.cl k x=f32:@my\\ d", "ata.npy ");
    expect_tab("kiln run input.cl k --save y=my", "\\ data.npy ");
    assert_string_equal(terminal_type(terminal, "kiln build inp --link\2\2\2\2\2\2\2\t\5"),
                        "kiln build input.cl --link");
}

static void check_other_program(void)
{
    expect_tab("kiln exec -- other it", "s-own ");
    expect_tab("kiln exec --stats other --stats it", "s-own ");
    expect_tab("kiln exec -- kiln solve --method=j", "acobi ");
}

/* Every line has only been completed, so nothing but help may have been asked for. */
static void check_and_close(void)
{
    expect_tab("kiln exec --stats -- othe", "r ");
    expect_tab("kiln cache clear ; kiln cache clear --h", "elp ");
    terminal_close(terminal);
    assert_string_equal(set_of(read_bytes("calls", NULL), "([^ \n]+)$"), "--help ");
}

static void open_bash(void)
{
    make_files();
    terminal = terminal_open(
        (const char *const[]){"bash", "--rcfile", SOURCE_DIR "/tests/shell/bashrc", "-i", NULL});
}

static void bash_completes_what_the_program_takes(void **state)
{
    (void)state;
    open_bash();
    check_commands_and_options();
    check_choices();
    check_paths();
    expect_tab("kiln exec -- other my", "\\ data.npy ");
    check_and_close();
}

static void bash_completion_library_adds_the_other_programs_own(void **state)
{
    (void)state;
    if (access(BASH_LIBRARY, R_OK) != 0)
        skip_because("bash-completion is not installed");
    setenv("WITH_LIBRARY", BASH_LIBRARY, 1);
    open_bash();
    check_paths();
    check_other_program();
    check_and_close();
}

static void zsh_completes_what_the_program_takes(void **state)
{
    (void)state;
    make_files();
    terminal = terminal_open((const char *const[]){"zsh", "--no-globalrcs", "-i", NULL});
    check_commands_and_options();
    check_choices();
    check_paths();
    check_other_program();
    check_and_close();
}

static void help_loads_no_driver_and_makes_no_cache(void **state)
{
    (void)state;
    setenv("LD_DEBUG", "files", 1);
    setenv("LD_DEBUG_OUTPUT", "loaded", 1);
    every_help();
    assert_true(count_files("loaded.*") > 1);
    for (char **log = find_files("loaded.*"); *log; log++)
        assert_lacks(read_bytes(*log, NULL), "dynamically loaded");
    assert_int_equal(count_files("cache"), 0);

    struct process devices = RUN(KILN_PROGRAM, "devices");
    assert_contains(read_bytes(text_of("loaded.%d", devices.id), NULL), "dynamically loaded");
}

static void installed_files_are_where_they_are_looked_for(void **state)
{
    (void)state;
    const char *prefixes[] = {"/usr", "/usr/local", NULL};
    for (const char **prefix = prefixes; *prefix; prefix++) {
        assert_exit(RUN("DESTDIR=stage", "cmake", text_of("-DCMAKE_INSTALL_PREFIX=%s", *prefix),
                        "-P", BUILD_DIR "/shell/cmake_install.cmake"),
                    0);
        assert_int_equal(count_files(text_of("stage%s/share/man/man1/kiln.1", *prefix)), 1);
        assert_int_equal(
            count_files(text_of("stage%s/share/bash-completion/completions/kiln", *prefix)), 1);
        assert_contains(RUN("zsh", "-fc", "print stage$^fpath/_kiln(N)").out, "_kiln");
        remove_tree("stage");
    }
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(bash_completes_what_the_program_takes),
        SCRATCH_TEST(bash_completion_library_adds_the_other_programs_own),
        SCRATCH_TEST(zsh_completes_what_the_program_takes),
        SCRATCH_TEST(help_loads_no_driver_and_makes_no_cache),
        SCRATCH_TEST(installed_files_are_where_they_are_looked_for),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
