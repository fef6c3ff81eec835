/* The entry points that glibc's dynamic linker calls in an auditor (see rtld-audit(7)). */
#include "os/auditor.h"

#include "os/process.h"

#include <limits.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/auxv.h>
#include <unistd.h>

#define EXPORTED __attribute__((visibility("default")))
#define STATIC_TLS_TUNABLE "glibc.rtld.optional_static_tls="
#define DEFAULT_STATIC_TLS 512

static char **program_arguments;
static bool has_started;

/* glibc passes main()'s arguments to constructors. */
__attribute__((constructor)) static void keep_arguments(int count, char **arguments)
{
    (void)count;
    program_arguments = arguments;
}

EXPORTED unsigned la_version(unsigned version)
{
    return version < LAV_CURRENT ? version : LAV_CURRENT;
}

EXPORTED char *la_objsearch(const char *name, uintptr_t *cookie, unsigned flag)
{
    (void)flag;
    /* A cookie starts as the address of its library's map. */
    const struct link_map *requester =
        (const void *)*cookie; /* NOLINT(performance-no-int-to-ptr) */
    return (char *)auditor_choose_library(name, requester->l_name);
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

/* The bytes that a library needs of static thread-local storage (TLS). */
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

static size_t static_storage_allowed(const char *tunables)
{
    size_t size = DEFAULT_STATIC_TLS;
    for (const char *rest = tunables; (rest = strstr(rest, STATIC_TLS_TUNABLE));)
        size = strtoul(rest += strlen(STATIC_TLS_TUNABLE), NULL, 0);
    return size;
}

/* Under any auditor, glibc sizes that storage before it has seen the program's libraries, and then
 * refuses those that need much (jemalloc, ThreadSanitizer). None of the program has run yet, so it
 * can start again with a larger size. */
static void ensure_static_storage(size_t needed)
{
    const char *given = getenv("GLIBC_TUNABLES");
    char program[PATH_MAX], *tunables;
    bool was_started_as_linker = getauxval(AT_BASE) == 0;
    if (needed <= static_storage_allowed(given ? given : "") || was_started_as_linker ||
        os_is_privileged() || !realpath(os_own_program(), program) ||
        asprintf(&tunables, "%s%s" STATIC_TLS_TUNABLE "%zu", given ? given : "", given ? ":" : "",
                 needed + DEFAULT_STATIC_TLS) < 0)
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
        ensure_static_storage(needed += static_storage_of(map));
    return 0;
}

EXPORTED void la_activity(uintptr_t *cookie, unsigned flag)
{
    (void)cookie;
    has_started |= flag == LA_ACT_CONSISTENT;
}
