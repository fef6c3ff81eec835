/* A library for LD_AUDIT. The dynamic linker shows it each file that it is about to try, whether
 * for an RPATH, LD_LIBRARY_PATH or dlopen(), and it replaces OpenCL loaders that take no layers.
 * It has a C library of its own, and shares only the environment's texts with the program. */
#include "base/printable.h"
#include "cli/exec/inspect.h"
#include "cli/exec/swap.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>
#include <sys/auxv.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define ROOM_TUNABLE "glibc.rtld.optional_static_tls="
#define DEFAULT_ROOM 512

static char **program_arguments;
static char replacement[PATH_MAX];
static bool is_verbose, has_started;

/* The variables are read now, because some programs later reuse their memory. */
__attribute__((constructor)) static void begin(int count, char **arguments)
{
    (void)count;
    program_arguments = arguments;
    const char *loader = secure_getenv(SWAP_LOADER_VARIABLE), *level = getenv("KILN_LOG");
    if (loader && loader[0] == '/')
        snprintf(replacement, sizeof replacement, "%s", loader);
    is_verbose = level && strcasecmp(level, "info") == 0;
}

/* Our setenv() would not reach the program, so the texts are renamed where they lie. */
static void apply_swap_variables(void)
{
    for (char **variable = environ; *variable; variable++) {
        if (strncmp(*variable, SWAP_PREFIX, strlen(SWAP_PREFIX)) != 0)
            continue;
        const char *wanted = *variable + strlen(SWAP_PREFIX);
        for (char **other = environ; *other; other++)
            if (strncmp(*other, wanted, strcspn(wanted, "=") + 1) == 0)
                **other = '_';
        memmove(*variable, wanted, strlen(wanted) + 1);
    }
}

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)cookie, (void)flag;
    /* Bundlers change the rest of the name, as in libOpenCL-1a2b3c4d.so.1.0.0. */
    const char *slash = strrchr(name, '/');
    if (!replacement[0] || !slash || strncmp(slash, "/libOpenCL", strlen("/libOpenCL")) != 0)
        return (char *)name;
    struct loader_traits traits = inspect_loader(name);
    if (!traits.is_loader || traits.takes_layers)
        return (char *)name;
    /* One that sorts is an old ocl-icd, which finds its drivers as a new one does. */
    if (!traits.sorts_platforms)
        apply_swap_variables();
    if (is_verbose) {
        struct buffer line = {0};
        printable_format(&line, "kiln: %s takes no layers, so %s is used\n", name, replacement);
        dprintf(STDERR_FILENO, "%s", buffer_text(&line));
        buffer_free(&line);
    }
    return replacement;
}

static ElfW(Xword) dynamic_value(const struct link_map *library, ElfW(Sxword) tag)
{
    for (const ElfW(Dyn) *entry = library->l_ld; entry && entry->d_tag != DT_NULL; entry++)
        if (entry->d_tag == tag)
            return entry->d_un.d_val;
    return 0;
}

static bool needs_static_storage(const struct link_map *library)
{
#ifdef __aarch64__
    /* GNU ld 2.40 does not set DF_STATIC_TLS here, so only the relocations tell. glibc has made
     * their address absolute, unless the dynamic section is read-only. */
    ElfW(Addr) address = dynamic_value(library, DT_RELA);
    const ElfW(Rela) *relocations =
        (const void *)(address < library->l_addr ? library->l_addr + address : address);
    size_t count = dynamic_value(library, DT_RELASZ) / sizeof *relocations;
    for (size_t i = 0; i < count; i++)
        if (ELF64_R_TYPE(relocations[i].r_info) == R_AARCH64_TLS_TPREL)
            return true;
#endif
    return dynamic_value(library, DT_FLAGS) & DF_STATIC_TLS;
}

/* The bytes that a library needs at a fixed place in each thread's storage. */
static size_t static_storage_of(const struct link_map *library)
{
    if (!library->l_addr || !library->l_name[0] || !needs_static_storage(library))
        return 0;
    const char *base = (const char *)library->l_addr; /* NOLINT(performance-no-int-to-ptr) */
    const ElfW(Ehdr) *header = (const void *)base;
    const ElfW(Phdr) *segments = (const void *)(base + header->e_phoff);
    for (size_t i = 0; i < header->e_phnum; i++)
        if (segments[i].p_type == PT_TLS)
            return segments[i].p_memsz + segments[i].p_align;
    return 0;
}

static size_t room_in(const char *tunables)
{
    size_t room = DEFAULT_ROOM;
    for (const char *rest = tunables; (rest = strstr(rest, ROOM_TUNABLE));)
        room = strtoul(rest += strlen(ROOM_TUNABLE), NULL, 0);
    return room;
}

/* Under any auditor, glibc sizes that storage before it has seen the program's libraries, and then
 * refuses those that need much (jemalloc, ThreadSanitizer). None of the program has run yet, so it
 * can start again with more room. */
static void ensure_room(size_t needed)
{
    const char *given = getenv("GLIBC_TUNABLES");
    char program[PATH_MAX], *tunables;
    bool was_started_as_linker = getauxval(AT_BASE) == 0;
    if (needed <= room_in(given ? given : "") || was_started_as_linker || getauxval(AT_SECURE) ||
        !realpath("/proc/self/exe", program) ||
        asprintf(&tunables, "%s%s" ROOM_TUNABLE "%zu", given ? given : "", given ? ":" : "",
                 needed + DEFAULT_ROOM) < 0)
        return;
    if (setenv("GLIBC_TUNABLES", tunables, 1) == 0)
        execv(program, program_arguments);
    free(tunables);
}

EXPORTED unsigned la_objopen(struct link_map *map, Lmid_t lmid, uintptr_t *cookie)
{
    (void)lmid, (void)cookie;
    static size_t needed;
    if (!has_started)
        ensure_room(needed += static_storage_of(map));
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
