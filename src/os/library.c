/* Shared libraries, with ELF and glibc's dynamic linker. */
#include "os/library.h"

#include "os/process.h"

#include <dlfcn.h>
#include <execinfo.h>
#include <link.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define MOST_FRAMES 64

typedef ElfW(Phdr) elf_segment;
typedef ElfW(Dyn) elf_dynamic;
typedef ElfW(Nhdr) elf_note;

static const void *address_in(const struct dl_phdr_info *loaded, uintptr_t value)
{
    /* The dynamic linker has added the base to some addresses, depending on the architecture. */
    uintptr_t address = value < loaded->dlpi_addr ? loaded->dlpi_addr + value : value;
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static void find_build_id(const char *notes, const elf_segment *segment, struct os_library *library)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(elf_note) <= segment->p_memsz;) {
        elf_note note;
        memcpy(&note, notes + at, sizeof note);
        const char *owner = notes + at + sizeof note;
        size_t value = (at + sizeof note + note.n_namesz + padding) & ~padding;
        at = (value + note.n_descsz + padding) & ~padding;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && at <= segment->p_memsz &&
            memcmp(owner, "GNU", 4) == 0) {
            library->build_id = notes + value;
            library->build_id_size = note.n_descsz;
            return;
        }
    }
}

static struct os_library examine(const struct dl_phdr_info *loaded)
{
    struct os_library library = {.path = loaded->dlpi_name, .name = basename(loaded->dlpi_name)};
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const elf_segment *segment = &loaded->dlpi_phdr[i];
        const void *contents = address_in(loaded, loaded->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_DYNAMIC)
            library.dynamic = contents;
        else if (segment->p_type == PT_NOTE && !library.build_id_size)
            find_build_id(contents, segment, &library);
    }
    const elf_dynamic *own_name = NULL;
    for (const elf_dynamic *item = library.dynamic; item && item->d_tag != DT_NULL; item++) {
        if (item->d_tag == DT_STRTAB)
            library.strings = address_in(loaded, item->d_un.d_ptr);
        else if (item->d_tag == DT_SONAME)
            own_name = item;
    }
    if (own_name && library.strings)
        library.name = library.strings + own_name->d_un.d_val;
    return library;
}

/* A search by the start of a name, or by address if `name` is NULL. */
struct library_search {
    uintptr_t address;
    const char *name;
    struct os_library found;
};

static bool has_address(const struct dl_phdr_info *loaded, uintptr_t address)
{
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const elf_segment *segment = &loaded->dlpi_phdr[i];
        if (segment->p_type == PT_LOAD &&
            address - (loaded->dlpi_addr + segment->p_vaddr) < segment->p_memsz)
            return true;
    }
    return false;
}

static int try_library(struct dl_phdr_info *loaded, size_t size, void *data)
{
    (void)size;
    struct library_search *search = data;
    bool matches = search->name ? !strncmp(examine(loaded).name, search->name, strlen(search->name))
                                : has_address(loaded, search->address);
    if (matches)
        search->found = examine(loaded);
    return matches;
}

struct os_library os_library_at(uintptr_t address)
{
    struct library_search search = {.address = address};
    dl_iterate_phdr(try_library, &search);
    return search.found;
}

struct os_library os_library_named(const char *prefix)
{
    struct library_search search = {.name = prefix};
    if (prefix)
        dl_iterate_phdr(try_library, &search);
    return search.found;
}

const char *os_library_next_dependency(const struct os_library *library, size_t *cursor)
{
    const elf_dynamic *items = library->dynamic;
    while (library->strings && items[*cursor].d_tag != DT_NULL) {
        const elf_dynamic *item = &items[(*cursor)++];
        if (item->d_tag == DT_NEEDED)
            return library->strings + item->d_un.d_val;
    }
    return NULL;
}

bool os_library_real_path(const struct os_library *library, char path[PATH_MAX])
{
    return library->path && realpath(library->path[0] ? library->path : os_own_program(), path);
}

/* The working folder may have changed since a relative path was loaded, so the kernel is asked. */
static bool find_mapped_file(uintptr_t address, char path[PATH_MAX])
{
    FILE *maps = fopen("/proc/self/maps", "re");
    if (!maps)
        return false;
    bool found = false;
    for (char line[PATH_MAX + 128], *end; !found && fgets(line, sizeof line, maps);) {
        const char *file = strchr(line, '/');
        found =
            file && strtoull(line, &end, 16) <= address && address < strtoull(end + 1, NULL, 16);
        if (found)
            snprintf(path, PATH_MAX, "%.*s", (int)strcspn(file, "\n"), file);
    }
    fclose(maps);
    return found;
}

bool os_library_absolute_path(const struct os_library *library, char path[PATH_MAX])
{
    if (!library->path || !library->path[0])
        return false;
    if (library->path[0] == '/')
        return snprintf(path, PATH_MAX, "%s", library->path) < PATH_MAX;
    return find_mapped_file((uintptr_t)library->dynamic, path);
}

/* Linkers write the table of sections last. */
bool os_library_is_whole(const void *contents, size_t size)
{
    ElfW(Ehdr) header;
    if (size < sizeof header || memcmp(contents, ELFMAG, SELFMAG) != 0)
        return false;
    memcpy(&header, contents, sizeof header);
    return header.e_shnum && header.e_shoff <= size &&
           (size_t)header.e_shnum * header.e_shentsize <= size - header.e_shoff;
}

void *os_loaded_symbol(const char *library, const char *symbol)
{
    void *loaded = dlopen(library, RTLD_LAZY | RTLD_NOLOAD);
    if (!loaded)
        return NULL;
    void *address = dlsym(loaded, symbol);
    dlclose(loaded);
    return address;
}

/* The first backtrace() loads a library, which a signal handler must not do. */
bool os_stack_has_library(const char *part)
{
    void *frames[MOST_FRAMES];
    int count = backtrace(frames, MOST_FRAMES);
    for (int i = 0; i < count; i++) {
        Dl_info frame;
        if (dladdr(frames[i], &frame) && frame.dli_fname && strstr(frame.dli_fname, part))
            return true;
    }
    return false;
}

static char *try_path(const char *path, bool (*accept)(const char *path))
{
    return !accept || accept(path) ? realpath(path, NULL) : NULL;
}

char *os_search_library(const char *name, bool (*accept)(const char *path))
{
    if (strchr(name, '/'))
        return try_path(name, accept);
    void *self = dlopen(NULL, RTLD_LAZY);
    Dl_serinfo measure;
    if (dlinfo(self, RTLD_DI_SERINFOSIZE, &measure))
        return NULL;
    Dl_serinfo *list = calloc(1, measure.dls_size + sizeof measure);
    if (!list)
        return NULL;
    *list = measure;
    dlinfo(self, RTLD_DI_SERINFO, list);
    const Dl_serpath *folders = list->dls_serpath;
    char *found = NULL, path[PATH_MAX];
    for (unsigned i = 0; !found && i < list->dls_cnt; i++)
        if (snprintf(path, sizeof path, "%s/%s", folders[i].dls_name, name) < PATH_MAX)
            found = try_path(path, accept);
    free(list);
    return found;
}
