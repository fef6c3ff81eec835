/* The include scan, without a driver. */
#include "support/support.h"

#include "cache/format/digest.h"
#include "cache/scan/scan.h"

#include <sys/stat.h>
#include <unistd.h>

/* A digest of what was found, or "unsure: " and why. */
static const char *scan(const char *source, const char *options)
{
    struct scan result = {0};
    scan_run(&result, &(struct scan_input){.source = bytes_of(source),
                                           .options = bytes_of(options),
                                           .system_folders = {"system", sizeof "system"},
                                           .assembler_reads_files = true});
    struct digest digest = digest_of(buffer_bytes(&result.includes));
    const char *text = scan_is_sure(&result)
                           ? text_of("%s", digest_name(&digest).text)
                           : text_of("unsure: %s", buffer_text(&result.bypass_reason));
    scan_free(&result);
    return text;
}

static bool depends_on(const char *path, const char *source, const char *options)
{
    write_text(path, "int one;\n");
    const char *before = scan(source, options);
    assert_lacks(before, "unsure");
    write_text(path, "int two;\n");
    return strcmp(before, scan(source, options)) != 0;
}

static void comments_and_literals_hide_includes(void **state)
{
    (void)state;
    const char *const sources[] = {
        "// #include \"a.h\"\n",
        "/* \n#include \"a.h\"\n */",
        "// goes on \\\n#include \"a.h\"\n",
        "const char *s = \"#include <a.h>\";",
        "/*/ \n#include <a.h>\n */",
        "#define QUOTE(include) #include <a.h>\n",
        "// __TIME__\n int MY__TIME__;",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_false(depends_on("a.h", sources[i], ""));
}

static void every_branch_is_followed(void **state)
{
    (void)state;
    assert_true(depends_on("a.h", "#if 0\n#include \"a.h\"\n#endif\n", ""));
    assert_true(depends_on("a.h", "#if __has_include(\"a.h\")\n#endif\n", ""));
}

static void every_place_counts(void **state)
{
    (void)state;
    const char *source = "#include \"outer.h\"\n", *options = "-I first -Isecond";
    write_text("second/outer.h", "#include \"sub/middle.h\"\n");
    write_text("second/sub/middle.h", "#include \"inner.h\"\n");
    const char *const places[] = {"second/sub/inner.h", "second/inner.h",
                                  "first/inner.h",      "inner.h",
                                  "first/sub/middle.h", "outer.h"};
    for (size_t i = 0; i < COUNT_OF(places); i++) {
        const char *before = scan(source, options);
        write_text(places[i], "");
        assert_string_not_equal(scan(source, options), before);
    }
    assert_false(depends_on("elsewhere/inner.h", source, options));
}

/* Each row has options, and a folder that some driver searches when it is given them. */
static void every_reading_of_quotes_counts(void **state)
{
    (void)state;
    const char *const cases[][2] = {
        {"-I\"a\"", "a"},
        {"-I\"a\"", " a "},
        {"-I\"a\"", "\"a\""},
        {"-I \"a b\"", "a b"},
        {"-I \"a b\"", " a b "},
        {"-I \"a b\"", "\"a"},
        {"-I \"a b\"", "a"},
        {"-I\" a\"", "a"},
        {"\"-Ia b\"", "a b"},
        {"-I'a'", "'a'"},
        {"-I'a b'", "a b"},
        {"-I'a b'", "'a"},
        {"-Ia\\ b", "a b"},
        {"-Ia\\ b", "a\\"},
        {"-Ia\\\\b", "a\\b"},
        {"-Ia\\b", "a\\b"},
        {"-I\"a\"/\"b\"", "a/b"},
        {"-I\"a\"-Ib", "b"},
        {"-DX=\"1 -Ib\"", "b\""},
        {"-DX=\"1\"-Ib", "b"},
        {"-I\"o'brien\" -w", "o'brien"},
        {"-I\"copy - 2\"", "copy - 2"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        const char *header = text_of("%s/%zu.h", cases[i][1], i);
        if (!depends_on(header, text_of("#include <%zu.h>", i), cases[i][0]))
            fail_msg("%s does not lead to %s", cases[i][0], header);
    }
    assert_false(depends_on("other/a.h", "#include <a.h>", "-I \"a b\""));
    assert_true(depends_on("n.h", "#include NAME", "\"-DNAME=<n.h>\""));
    assert_true(depends_on("word", "", "-Ia\\ word"));
    assert_lacks(scan("#include <a.h>", "-DX=\"(a - b) * -1\""), "unsure");
    assert_lacks(scan("", "-DX=\"a -b\""), "unsure");
}

/* PoCL 3.1, for one, does not find a folder that is in quotes, and so looks further. */
static void folder_in_quotes_does_not_hide_system_folders(void **state)
{
    (void)state;
    write_text("own/a.h", "");
    assert_false(depends_on("system/a.h", "#include <a.h>", "-Iown"));
    assert_true(depends_on("system/a.h", "#include <a.h>", "-I\"own\""));
}

static void result_holds_no_folder_path(void **state)
{
    (void)state;
    write_text("one/a.h", "int a;");
    write_text("two/a.h", "int a;");
    assert_string_equal(scan("#include <a.h>", "-Ione"), scan("#include <a.h>", "-Itwo"));
}

static void link_and_copy_differ_as_they_do_for_pragma_once(void **state)
{
    (void)state;
    const char *source = "#include <a.h>\n#include <b.h>\n";
    write_text("a.h", "#pragma once\n");
    write_text("b.h", "#pragma once\n");
    const char *copies = scan(source, "");
    assert_int_equal(unlink("b.h") || symlink("a.h", "b.h"), 0);
    assert_string_not_equal(scan(source, ""), copies);
}

static void cycles_end(void **state)
{
    (void)state;
    write_text("d/a.h", "#include \"../d/b.h\"\n");
    write_text("d/b.h", "#include \"../d/a.h\"\n#include \"c.h\"\n");
    assert_true(depends_on("d/c.h", "#include \"d/a.h\"", ""));
}

static void computed_includes_are_resolved(void **state)
{
    (void)state;
    const char *quote = "#define QUOTE_(x) #x\n#define QUOTE(x) QUOTE_(x)\n";
    assert_true(depends_on("lib-1.2/a.h", text_of("%s#include QUOTE(PATH/a.h)\n", quote),
                           "-D PATH=lib-1.2"));
    assert_true(depends_on("a.h", "#include NAME\n", "-DNAME=<a.h>"));
    assert_true(depends_on("a.h", "#include NAME\n", "-DNAME=\"a.h\""));

    const char *either = "#if X\n#define NAME \"a.h\"\n#else\n#define NAME \"b.h\" // b\n#endif\n"
                         "#include NAME\n";
    assert_true(depends_on("a.h", either, "") && depends_on("b.h", either, ""));

    write_text("names.h", "#define SECOND \"c.h\"\n");
    assert_true(depends_on("c.h", "#define FIRST <names.h>\n#include FIRST\n#include SECOND", ""));
}

static void what_cannot_be_known_is_named(void **state)
{
    (void)state;
    write_text("clock.h", "__DATE__");
    write_text("a.h", "");
    assert_int_equal(mkfifo("pipe.h", 0600), 0);
    const char *const cases[][3] = {
        {"char t[] = __TIME__;", "", "the source uses __TIME__"},
        {"#include \"clock.h\"", "", "clock.h uses __DATE__"},
        {"", "-DSTAMP=__TIMESTAMP__", "uses __TIMESTAMP__"},
        {"#include UNKNOWN\n", "", "cannot tell which file '#include UNKNOWN' names"},
        {"#define J(a, b) <a##b.h>\n#include J(a,)\n", "", "cannot tell"},
        {"#define Q(x) #x\n#define R(x) Q(x)\n#include R(__OPENCL_VERSION__)", "", "cannot tell"},
        {"#define HAS(x) __has_include(x)\n", "", "__has_include"},
        {"#warning open /*\n#include <a.h>\n*/", "", "a comment that opens"},
        {"#include <pipe.h>", "", "pipe.h is not a regular file"},
        {"", "-include a.h", "the option -include may read files"},
        {"", "@more-options", "may read files"},
        {"#include <a.h>", "-I \"a -include b\"", "drivers differ on the option -include"},
        {"#include <a.h>", "-I\"a @b\"", "drivers differ on the option @b"},
        {"#include <a.h>", "-I\"\" -Ib", "drivers differ"},
        {"#include <a.h>", "-I\"=a\"", "drivers differ"},
        {"#include <a.h>", "-I\"a", "drivers differ"},
        {"#include <a.h>", "-I\"a\tb\"", "drivers differ"},
        {"", "\"-include\" a.h", "may read files"},
        {"", "-I\"a\" stray", "the option stray may read files"},
        {"", "-Ia\\ -include\\ b", "may read files"},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scan(cases[i][0], cases[i][1]), cases[i][2]);
    assert_lacks(scan("#if defined(__has_include)\n#endif", ""), "unsure");
}

static void time_macro_that_pasting_could_make_is_unsure(void **state)
{
    (void)state;
    write_text("half.h", "#define END ME__\n");
    const char *const cases[][2] = {
        {"#define J(a, b) a##b\nJ(__TI, ME__)", ""},
        {"#define J(a, b) a %:%: b\nJ(__DA, TE__)", ""},
        {"#define J(a, b) a ?\?=?\?= b\nJ(_, _TIMESTAMP__)", ""},
        {"#define J(a, b, c) a#\\\n#b##c\nJ(__, TIME, __)", ""},
        {"#include <half.h>\n#define J(a, b) a##b\n#define K(a, b) J(a, b)\nK(__TI, END)", ""},
        {"J(__TI, ME__)", "-DJ(a,b)=a##b"},
        {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\nK(A, B)", "-DA=__TI -DB=ME__"},
        {"#define J(a) __##a##__\nJ(DATE)", ""},
        {"#define J(a, b, c, d) _##_##a##b##c##d##_##_\nJ(D, A /**/,\nT, E)", ""},
        {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\nK(1 + __TI NONE, NONE ME__ + 1)",
         "-DNONE="},
        {"#define J(a, b) a##b\n#define K(a, b) J(a, b)\n#define L(x) K(__TI x, x ME__)\nL()", ""},
        {"#define J(a, b) a##b\n#define F (ME__)\n#define G(x) J(__TI, x)\nAPPLY(G, F)", ""},
    };
    for (size_t i = 0; i < COUNT_OF(cases); i++)
        assert_contains(scan(cases[i][0], cases[i][1]), "unsure: ## may put together __");
    assert_lacks(scan("#define J(a, b) a##b\nJ(float, 4) TIME, __x;", ""), "unsure");
    assert_lacks(scan("int __TI, ME__;", ""), "unsure");
}

static void ordinary_pasting_with_an_underscore_is_sure(void **state)
{
    (void)state;
    const char *const sources[] = {
        "#include \"v.h\"\n#define N(f, T) f##_##T\nvoid N(f, int)(int *a) { g(h, a, s); }",
        "#define N(f, T) f##_##T\nvoid N(f, int)(T *A, T D, T E) { A[I] = D * E + M; }",
        "#define J(a, b, c) a##b##c\n#define STEP(A, D, E, T) g(A, D, E, T)\nJ(f, _, int)",
        "#define N(f, T) f##_##T\nfloat x = TIME * DATE;",
    };
    for (size_t i = 0; i < COUNT_OF(sources); i++)
        assert_lacks(scan(sources[i], ""), "unsure");
}

static void assembly_that_could_read_a_file_is_unsure(void **state)
{
    (void)state;
    const char *const reading[] = {
        "__asm__(\".incbin \\\"data\\\"\");",
        "asm volatile(\".INCLUDE \\\"more.s\\\"\");",
        "__asm(\"nop\\n.inc\" /* in two */ \"bin \\\"data\\\"\");",
        "__asm__(\"\\x2eincbin \\\"data\\\"\");",
        "#define S(x) #x\n__asm__(S(.incbin \"data\"));",
        "#define A \".inc\"\n#define B \"bin\"\n__asm__(A B \" \\\"data\\\"\");",
        "#define B \"bin\"\n__asm__(\".inc\" B \" \\\"data\\\"\");",
        "#define S(x) #x\n#define D(name) S(.name)\n__asm__(D(incbin) \" \\\"data\\\"\");",
        "#define S(x) #x\n#define D(name) S(.name)\n__asm__(D(include) \" \\\"more.s\\\"\");",
        "#define D \"\\x2eincbin\"\n__asm__(D \" \\\"data\\\"\");",
        "#define A __asm__\nA(\".inc\" \"bin \\\"data\\\"\");",
        "__asm__(\".irp x,bin\\n.inc\\\\x \\\"data\\\"\\n.endr\");",
    };
    for (size_t i = 0; i < COUNT_OF(reading); i++)
        assert_contains(scan(reading[i], ""), "inline assembly that may read a file");
    assert_lacks(scan("__asm__(\"add.cc.u32 %0, %1, %2;\" : \"=r\"(a) : \"r\"(b));", ""), "unsure");
    assert_lacks(scan("#define M(I) __asm__(\"\\n\\t\" I \" %0\" : \"=a\"(a))\nM(\"mull\");", ""),
                 "unsure");
    assert_lacks(scan("// .incbin\nint x = s.include;", ""), "unsure");
}

static void options_that_read_no_file_are_sure(void **state)
{
    (void)state;
    const char *const harmless[] = {"-ze-opt-large-register-file -cl-mad-enable",
                                    "-igc_opts 'ForceOCLSIMDWidth=16, EnableA64WA=0' -w",
                                    "-x clc++",
                                    "-x spir -spir-std=1.2",
                                    "-code-object-version=5",
                                    "-code-object-version 5",
                                    "-cl-nv-maxrregcount=32 -O3 -Werror"};
    for (size_t i = 0; i < COUNT_OF(harmless); i++)
        assert_lacks(scan("", harmless[i]), "unsure");
    const char *const reading[] = {"-Wf,-include,a.h", "-Wp,-imacros,a.h", "-x assembler",
                                   "-igc_opts ShaderOverride=1", "-triple -include a.h"};
    for (size_t i = 0; i < COUNT_OF(reading); i++)
        assert_contains(scan("", reading[i]), "may read files");
}

static void nesting_past_the_limit_is_left_to_the_compiler(void **state)
{
    (void)state;
    for (int i = 1; i <= SCAN_DEEPEST; i++)
        write_text(text_of("%d.h", i), text_of("#include \"%d.h\"\n", i + 1));
    assert_lacks(scan("#include \"1.h\"", ""), "unsure");
    write_text(text_of("%d.h", SCAN_DEEPEST + 1), "");
    assert_contains(scan("#include \"1.h\"", ""), "nested more than");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(comments_and_literals_hide_includes),
        SCRATCH_TEST(every_branch_is_followed),
        SCRATCH_TEST(every_place_counts),
        SCRATCH_TEST(every_reading_of_quotes_counts),
        SCRATCH_TEST(folder_in_quotes_does_not_hide_system_folders),
        SCRATCH_TEST(result_holds_no_folder_path),
        SCRATCH_TEST(link_and_copy_differ_as_they_do_for_pragma_once),
        SCRATCH_TEST(cycles_end),
        SCRATCH_TEST(computed_includes_are_resolved),
        SCRATCH_TEST(what_cannot_be_known_is_named),
        SCRATCH_TEST(time_macro_that_pasting_could_make_is_unsure),
        SCRATCH_TEST(ordinary_pasting_with_an_underscore_is_sure),
        SCRATCH_TEST(assembly_that_could_read_a_file_is_unsure),
        SCRATCH_TEST(options_that_read_no_file_are_sure),
        SCRATCH_TEST(nesting_past_the_limit_is_left_to_the_compiler),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
