/* The man page is well formed, and it and docs/ agree with the program. */
#include "shell/help.h"

#define PAGE BUILD_DIR "/shell/kiln.1"
#define LONG_OPTION "(--[a-z][a-z-]*)"
#define VARIABLE "(KILN_[A-Z_]+)"

/* As plain text, with a paragraph on each line. */
static char *render(void)
{
    struct process groff = RUN("groff", "-man", "-Tascii", "-P-cbou", "-rLL=2000n", PAGE);
    assert_exit(groff, 0);
    return groff.out;
}

/* From the line that starts with `heading` to the next heading. */
static char *section_of(const char *page, const char *heading)
{
    const char *start = strstr(page, text_of("\n%s", heading));
    if (!start) {
        fail_msg("the page has no heading '%s'", heading);
        return NULL;
    }
    const char *end = strchr(start + 1, '\n');
    while (end[1] == '\n' || strspn(end + 1, " ") > 3)
        end = strchr(end + 1, '\n');
    return text_of("%.*s\n", (int)(end - start), start);
}

static void groff_gives_no_warning(void **state)
{
    (void)state;
    const char *devices[] = {"-Tutf8", "-Tascii", "-Tps", NULL};
    for (const char **device = devices; *device; device++) {
        struct process groff = RUN("groff", "-man", "-ww", "-z", *device, PAGE);
        assert_exit(groff, 0);
        assert_string_equal(groff.err, "");
    }
}

static void page_has_the_programs_version(void **state)
{
    (void)state;
    assert_string_equal(set_of(render(), "^Kiln ([0-9.]+) "),
                        set_of(RUN(KILN_PROGRAM, "--version").out, " ([0-9.]+)"));
}

static void page_has_just_the_programs_commands_and_options(void **state)
{
    (void)state;
    const char *page = render();
    size_t headings = 0;
    for (const struct help *help = every_help() + 1; help->path; help++, headings++) {
        const char *section = section_of(page, text_of("   %s", help->path)), *options = "";
        for (char **option = help->options; *option; option++) {
            if (strcmp(*option, "-h, --help") == 0)
                continue;
            assert_contains(section, text_of("\n       %s", *option));
            options = text_of("%s %s", options, *option);
        }
        assert_string_equal(set_of(section, LONG_OPTION), set_of(options, LONG_OPTION));
    }
    assert_non_null(matches_of(page, "^   (kiln) ")[headings - 1]);
    assert_null(matches_of(page, "^   (kiln) ")[headings]);
}

static void page_has_just_the_programs_choices(void **state)
{
    (void)state;
    const char *page = render();
    for (const char *const *line = lines_before_choices; *line; line++) {
        /* They stand in place of the value's name, or are the first sentence. */
        const char *entry = strstr(page, text_of("      %s ", strrchr(*line, ' ')));
        assert_non_null(entry);
        const char *list = matches_of(entry, " ([a-z0-9]+\\|.*|[a-z][^.]*)")[0];
        assert_string_equal(set_of(list, "([a-z0-9]+)(\\[[^ ]+)?( or )?"), accepted_choices(*line));
    }
    for (char **name = matches_of(tuning_cases(), "([^ ]+)"); *name; name++)
        assert_contains(section_of(page, "   kiln tune"), *name);
}

static void page_and_docs_have_just_the_programs_variables(void **state)
{
    (void)state;
    /* kiln exec passes the two that are left out to its own layer and auditor. */
    struct process names =
        RUN("grep", "-rhoP", "\"KILN_(?!TALLY|SWAP_)[A-Z_]+\"", SOURCE_DIR "/src");
    const char *known = set_of(names.out, VARIABLE);
    assert_string_equal(set_of(section_of(render(), "ENVIRONMENT"), "^       " VARIABLE "$"),
                        known);
    assert_string_equal(set_of(read_bytes(SOURCE_DIR "/docs/settings.md", NULL), VARIABLE), known);
}

static void docs_have_just_the_programs_options(void **state)
{
    (void)state;
    const char *options = "--version";
    for (const struct help *help = every_help(); help->path; help++)
        for (char **option = help->options; *option; option++)
            options = text_of("%s %s", options, *option);
    assert_string_equal(set_of(read_bytes(SOURCE_DIR "/docs/commands.md", NULL), LONG_OPTION),
                        set_of(options, LONG_OPTION));
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(groff_gives_no_warning),
        SCRATCH_TEST(page_has_the_programs_version),
        SCRATCH_TEST(page_has_just_the_programs_commands_and_options),
        SCRATCH_TEST(page_has_just_the_programs_choices),
        SCRATCH_TEST(page_and_docs_have_just_the_programs_variables),
        SCRATCH_TEST(docs_have_just_the_programs_options),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
