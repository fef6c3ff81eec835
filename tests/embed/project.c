/* kiln_embed_program() in a user's project, whose program prints what is embedded in it. */
#include "support/support.h"

#include <stdlib.h>
#include <sys/stat.h>
#include <unistd.h>

static const char printer[] =
    "#include \"main.kiln.h\"\n"
    "#include <stdio.h>\n"
    "#ifdef PART\n"
    "const char *part(void) { return main_program.source; }\n"
    "#else\n"
    "const char *part(void);\n"
    "int main(void) {\n"
    "    kiln_program_options copy = main_program;\n"
    "    printf(\"%s{part}%s\", copy.source, part());\n"
    "    for (size_t i = 0; i < copy.header_count; i++)\n"
    "        printf(\"{%s}%s\", copy.headers[i].name, copy.headers[i].text);\n"
    "    for (size_t i = 0; i < copy.include_dir_count; i++)\n"
    "        printf(\"{-I}%s\", copy.include_dirs[i]);\n"
    "    return puts(\"{end}\") < 0;\n"
    "}\n"
    "#endif\n";

/* The library is of another folder, and embeds another file of the same name. */
static const char lists[] =
    "cmake_minimum_required(VERSION 3.18)\n"
    "project(user ${language})\n"
    "include([[" SOURCE_DIR "/cmake/Embed.cmake]])\n"
    "include_directories([[" SOURCE_DIR "/include]])\n"
    "add_compile_options(-Wall -Wextra -Wpedantic -Werror -trigraphs)\n"
    "set_source_files_properties(print.c PROPERTIES LANGUAGE ${language})\n"
    "add_executable(print print.c)\n"
    "add_library(part STATIC print.c)\n"
    "target_compile_definitions(part PRIVATE PART)\n"
    "target_link_libraries(print part)\n"
    "add_subdirectory(part)\n"
    "file(WRITE ${CMAKE_BINARY_DIR}/made/made.h made)\n"
    "kiln_embed_program(print \"my kernels/main.cl\" \"my kernels/empty.cl\" EXTERNAL later.h\n"
    "    INCLUDE_DIRS include ../elsewhere ${CMAKE_BINARY_DIR}/made HEADERS chosen.h)\n";

static const char kernel[] =
    "\xef\xbb\xbf#include \"sub/odd bytes.h\"\r\n"
    "  #  include <made.h> // #include \"comment.h\"\r\n"
    "/** a ** b\r\n#include \"comment.h\" **/\r\n"
    "char a['\"'], *b = \"\\\" #include <text.h> /*\";\r\n"
    "#inc\\\r\nlude <far.h>\r\n"
    "#include \"../once.h\"\r\n"
    "#include \"later.h\"\r\n"
    "#include CHOSEN\r\n"
    "#ifndef DEVICE\r\n#define global\r\n#include <stdint.h>\r\n#endif\r\n";

static const char mixed_line_ends[] = "#include \"../../top.h\"\r\n\n\r\xff;\r";

static const char *odd_bytes(void)
{
    char every[256] = "";
    for (int i = 1; i < 256; i++)
        every[i - 1] = (char)i;
    return text_of("#include \"mixed.h\"\n%s\n\xc3\xa9"
                   "e ?\?/ ${a} @a@ $<1:a> \\; ]] [ \\",
                   every);
}

static void write_project(void)
{
    if (access(SOURCE_DIR "/cmake/Embed.cmake", R_OK) || access(CMAKE_PROGRAM, X_OK))
        skip_because("this machine lacks the checkout or CMake");
    write_text("my project/CMakeLists.txt", lists);
    write_text("my project/print.c", printer);
    write_text("my project/part/CMakeLists.txt", "kiln_embed_program(part main.cl)\n");
    write_text("my project/part/main.cl", "the part's own");
    write_text("my project/my kernels/main.cl", kernel);
    write_text("my project/my kernels/empty.cl", "");
    write_text("my project/my kernels/sub/odd bytes.h", odd_bytes());
    write_text("my project/my kernels/sub/mixed.h", mixed_line_ends);
    write_text("my project/top.h", "top");
    write_text("my project/chosen.h", "chosen");
    write_text("my project/include/unused.h", "unused");
    write_text("elsewhere/far.h", "far");
    write_text("once.h", "once");
}

static struct process build(void)
{
    return RUN(CMAKE_PROGRAM, "--build", "my build", "-j2");
}

static const char *build_and_print(void)
{
    assert_exit(build(), 0);
    struct process print = RUN("my build/print");
    assert_exit(print, 0);
    return print.out;
}

static void assert_first_build(void)
{
    const char *out = build_and_print();
    assert_contains(out, "#include \"my kernels/main.cl\"\n#include \"my kernels/empty.cl\"\n"
                         "{part}the part's own{");
    assert_contains(out, text_of("{my kernels/main.cl}%s{my kernels/empty.cl}{", kernel));
    assert_contains(out, text_of("{my kernels/sub/odd bytes.h}%s{", odd_bytes()));
    assert_contains(out, text_of("{my kernels/sub/mixed.h}%s{", mixed_line_ends));
    assert_contains(out, "{top.h}top{");
    assert_contains(out, "{chosen.h}chosen{");
    assert_contains(out, "{_build/made/made.h}made{");
    assert_contains(out, "{_outside2/_/far.h}far{");
    assert_contains(out, "{_outside2/once.h}once{");
    assert_contains(out, "{once.h}#include \"_outside2/once.h\"\n{");
    assert_contains(out, "{-I}include{-I}_outside2/_{-I}_build/made{end}");
    assert_lacks(out, "unused");
    assert_lacks(out, "my project");
    assert_lacks(out, "my build");
}

static void assert_edits_are_followed(void)
{
    assert_lacks(build().out, "Embedding");
    write_text("my project/top.h", "#ifndef TOP\n#define TOP\n#include \"new.h\"\n#endif\n");
    struct process failed = build();
    assert_int_not_equal(failed.status, 0);
    assert_contains(text_of("%s%s", failed.out, failed.err), "top.h: cannot find 'new.h'");

    write_bytes("my project/include/new.h", "a\0b\0", 4);
    failed = build();
    assert_int_not_equal(failed.status, 0);
    assert_contains(text_of("%s%s", failed.out, failed.err), "new.h has NUL bytes");

    write_text("my project/include/new.h", "new");
    assert_contains(build_and_print(), "{include/new.h}new{");
    write_text("my project/top.h", "again");
    assert_int_equal(unlink("my project/include/new.h"), 0);
    assert_contains(build_and_print(), "{top.h}again{");
}

static void check_project(const char *generator, const char *language)
{
    write_project();
    assert_exit(RUN(CMAKE_PROGRAM, "-S", "my project", "-B", "my build", "-G", generator,
                    text_of("-Dlanguage=%s", language)),
                0);
    assert_first_build();
    assert_edits_are_followed();
}

static void ninja_embeds_every_byte_in_cpp_and_follows_edits(void **state)
{
    (void)state;
    check_project("Ninja", "CXX");
}

static void make_embeds_every_byte_in_c_and_follows_edits(void **state)
{
    (void)state;
    check_project("Unix Makefiles", "C");
}

int main(void)
{
    const struct CMUnitTest tests[] = {
        SCRATCH_TEST(ninja_embeds_every_byte_in_cpp_and_follows_edits),
        SCRATCH_TEST(make_embeds_every_byte_in_c_and_follows_edits),
    };
    return cmocka_run_group_tests(tests, NULL, NULL);
}
