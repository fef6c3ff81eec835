/* Fuzzes the include scan, with its lexer, macros and options. An input is the options, the source,
 * a.h and d/b.h, with a backquote between each and the next. */
#include "harness/harness.h"

#include "base/file.h"
#include "cache/scan/scan.h"

#include <string.h>
#include <sys/stat.h>

static struct header {
    const char *path;
    struct buffer text;
} headers[] = {{.path = "a.h"}, {.path = "d/b.h"}};

static bool is_scanning;

/* The linker puts this in the place of stat. The scan opens only what stat has found, so hiding the
 * paths that could lead outside keeps it in the working folder. */
int __wrap_stat64(const char *path, struct stat *status);
int __wrap_stat64(const char *path, struct stat *status)
{
    if (is_scanning && (path[0] == '/' || strstr(path, ".."))) {
        errno = ENOENT;
        return -1;
    }
    return fstatat(AT_FDCWD, path, status, 0);
}

static struct scan scan(struct bytes options, struct bytes source)
{
    struct scan result = {0};
    is_scanning = true;
    scan_run(&result, &(struct scan_input){
                          .source = source, .options = options, .assembler_reads_files = true});
    is_scanning = false;
    return result;
}

static void update(struct header *header, struct bytes text)
{
    if (header->text.data && bytes_equal(buffer_bytes(&header->text), text))
        return;
    buffer_truncate(&header->text, 0);
    buffer_add(&header->text, text);
    fuzz_require(!file_replace((struct replacement){AT_FDCWD, header->path, "new", 0}, text));
}

void fuzz_prepare(void)
{
    static const char *const seeds[] = {
        "-I d -cl-std=CL1.2`#include \"a.h\"\n`#include <b.h>\n`#include \"../a.h\"\n",
        "-DP=d -D N=\\\"a.h\\\"`#define S(x) #x\n#define Q(x) S(x)\n#include Q(P/b.h)\n#include N",
        "`#define A <a.h>\n#include A\n#include F(B, 1e+1)\n`#define F(x, y) x\n#define B <d/b.h>",
        "-g`%:import <a.h>\r?\?=include_next ?\?/\n\"a.h\"\n#inc\\ \r\nlude /* c */ <d/b.h> // d",
        "`#if defined(__has_include) && __has_include(<a.h>)\n#error don't\n#pragma mark /* */\n",
        "-cl-std=CLC++ -Wp,-x`__FILE__ '\\'' \"s\" R\"(\n__TIME__`#define J(a, ...) a##b",
        "-I\"d\" -I 'a b' -Id\\ e \"-DN=<a.h>\"`#include N\n#include <b.h>\n",
        "-x clc++ -igc_opts 'A=1'`asm volatile(\"add\\t\" N(x) : \"=r\"(a));`J(__TI, ME__) ##",
    };
    for (size_t i = 0; i < COUNT_OF(seeds); i++)
        fuzz_add_seed(bytes_of(seeds[i]));
    fuzz_require(!mkdir("d", 0700));

    /* A scan that could see this device would doubt it. */
    struct scan outside = scan(bytes_of(""), bytes_of("#include </dev/null>"));
    fuzz_require(scan_is_sure(&outside));
    scan_free(&outside);
}

void fuzz_one(struct bytes input)
{
    struct bytes parts[2 + COUNT_OF(headers)];
    for (size_t i = 0; i < COUNT_OF(parts); i++)
        if (!bytes_split(&input, '`', &parts[i]))
            parts[i] = bytes_of("");
    for (size_t i = 0; i < COUNT_OF(headers); i++)
        update(&headers[i], parts[2 + i]);

    struct scan result = scan(parts[0], parts[1]);
    fuzz_require(scan_is_sure(&result) || result.bypass_reason.size);
    if (!parts[0].size && !scan_source_looks_for_files(parts[1]))
        fuzz_require(!result.includes.size);
    scan_free(&result);
}
