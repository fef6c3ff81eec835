/* The compiler that really runs, told by the files that it is made of. */
#include "driver/libraries.h"

#include "cache/format/digest.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"

#include <glob.h>
#include <link.h>
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>

typedef ElfW(Phdr) elf_segment;
typedef ElfW(Dyn) elf_dynamic;
typedef ElfW(Nhdr) elf_note;

/* Its pointers lead into the library itself. They stay valid because the driver needs it. */
struct library {
    const char *path;
    const char *name; /* by which others ask for it */
    const elf_dynamic *dynamic;
    const char *strings;
    struct bytes build_id;
};

static const void *address_in(const struct dl_phdr_info *loaded, uintptr_t place)
{
    /* The dynamic linker has added the base to some addresses, depending on the architecture. */
    uintptr_t address = place < loaded->dlpi_addr ? loaded->dlpi_addr + place : place;
    return (const void *)address; /* NOLINT(performance-no-int-to-ptr) */
}

static struct bytes find_build_id(const char *notes, const elf_segment *segment)
{
    size_t padding = segment->p_align == 8 ? 7 : 3;
    for (size_t at = 0; at + sizeof(elf_note) <= segment->p_memsz;) {
        elf_note note;
        memcpy(&note, notes + at, sizeof note);
        const char *owner = notes + at + sizeof note;
        size_t value = (at + sizeof note + note.n_namesz + padding) & ~padding;
        at = (value + note.n_descsz + padding) & ~padding;
        if (note.n_type == NT_GNU_BUILD_ID && note.n_namesz == 4 && at <= segment->p_memsz &&
            memcmp(owner, "GNU", 4) == 0)
            return (struct bytes){notes + value, note.n_descsz};
    }
    return bytes_of("");
}

static struct library examine(const struct dl_phdr_info *loaded)
{
    struct library library = {.path = loaded->dlpi_name, .name = basename(loaded->dlpi_name)};
    for (size_t i = 0; i < loaded->dlpi_phnum; i++) {
        const elf_segment *segment = &loaded->dlpi_phdr[i];
        const void *contents = address_in(loaded, loaded->dlpi_addr + segment->p_vaddr);
        if (segment->p_type == PT_DYNAMIC)
            library.dynamic = contents;
        else if (segment->p_type == PT_NOTE && !library.build_id.size)
            library.build_id = find_build_id(contents, segment);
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

/* For the first library that has an address, or else whose name starts so. */
struct library_search {
    uintptr_t address;
    const char *name;
    struct library found;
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
    bool matches = search->name ? bytes_start_with(bytes_of(examine(loaded).name), search->name)
                                : has_address(loaded, search->address);
    if (matches)
        search->found = examine(loaded);
    return matches;
}

/* The path is NULL if there is none. */
static struct library find(struct library_search search)
{
    dl_iterate_phdr(try_library, &search);
    return search.found;
}

const char *libraries_path_of(uintptr_t function)
{
    return find((struct library_search){.address = function}).path;
}

bool libraries_has_loaded(const char *name)
{
    return name && find((struct library_search){.name = name}).path;
}

static void add_once(struct buffer *libraries, struct library library)
{
    bool is_new = library.path != NULL;
    for (size_t i = 0; is_new && i < BUFFER_COUNT(libraries, struct library); i++)
        is_new = BUFFER_ITEMS(libraries, struct library)[i].path != library.path;
    if (is_new)
        buffer_append(libraries, &library, sizeof library);
}

/* Every known compiler is built on LLVM. Of an unknown one, only the C and C++ runtimes are left
 * out. Each library that counts needlessly keeps machines from sharing entries. */
static bool is_part_of_compiler(const struct driver *driver, const char *name)
{
    if (!driver->is_unknown)
        return strstr(name, "LLVM") || strstr(name, "clang");
    return !bytes_start_with_any(bytes_of(name),
                                 LIST("ld-", "libc.so", "libm.so", "libdl.so", "librt.so",
                                      "libpthread.so", "libgcc_s.so", "libstdc++.so"));
}

/* The driver's own library comes first. */
static void list_libraries(const struct driver *driver, uintptr_t function, struct buffer *list)
{
    add_once(list, find((struct library_search){.address = function}));
    for (const char *const *name = driver->opened_libraries; list->size && name && *name; name++)
        add_once(list, find((struct library_search){.name = *name}));
    for (size_t i = 0; i < BUFFER_COUNT(list, struct library); i++) {
        struct library user = BUFFER_ITEMS(list, struct library)[i];
        for (const elf_dynamic *item = user.dynamic; user.strings && item->d_tag != DT_NULL; item++)
            if (item->d_tag == DT_NEEDED &&
                is_part_of_compiler(driver, user.strings + item->d_un.d_val))
                add_once(list,
                         find((struct library_search){.name = user.strings + item->d_un.d_val}));
    }
}

/* In whole seconds, since archives and container images keep no more. */
static void add_size_and_time(const char *path, bool with_time, struct buffer *text)
{
    struct stat status = {0};
    stat(path, &status);
    buffer_format(text, "%lld bytes", (long long)status.st_size);
    if (with_time)
        buffer_format(text, " of %lld", (long long)status.st_mtime);
}

static int compare_paths(const void *a, const void *b)
{
    return strcmp(*(const char *const *)a, *(const char *const *)b);
}

/* Sorted here, because glob() would sort by the locale. */
static void describe_matches(const char *folder, const char *pattern, struct buffer *text)
{
    struct buffer escaped = {0};
    for (const char *at = folder; *at; at++) {
        buffer_append(&escaped, "\\", strchr("*?[\\", *at) != NULL);
        buffer_append(&escaped, at, 1);
    }
    buffer_add_text(&escaped, pattern);
    glob_t found = {0};
    if (!glob(buffer_text(&escaped), GLOB_NOSORT, NULL, &found))
        qsort(found.gl_pathv, found.gl_pathc, sizeof *found.gl_pathv, compare_paths);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        buffer_format(text, "\n%s ", basename(found.gl_pathv[i]));
        add_size_and_time(found.gl_pathv[i], true, text);
    }
    text->failed |= escaped.failed;
    globfree(&found);
    buffer_free(&escaped);
}

static void describe_files(const struct driver *driver, const struct library *library,
                           struct buffer *text)
{
    char folder[PATH_MAX] = "";
    for (const struct compiler_files *files = driver->files; files && files->beside; files++) {
        if (!bytes_start_with(bytes_of(library->name), files->beside))
            continue;
        if (!folder[0] && !realpath(library->path, folder))
            return;
        strrchr(folder, '/')[1] = '\0';
        describe_matches(folder, files->pattern, text);
    }
}

static void add_library(const struct library *library, bool with_time, struct buffer *manifest)
{
    size_t begun = fields_begin(manifest, MANIFEST_COMPILER);
    buffer_format(manifest, "%s=", library->name);
    for (size_t i = 0; i < library->build_id.size; i++)
        buffer_format(manifest, "%02x", (unsigned char)library->build_id.data[i]);
    if (!library->build_id.size)
        add_size_and_time(library->path, with_time, manifest);
    fields_end(manifest, begun);
}

void libraries_describe(const struct driver *driver, uintptr_t function, struct buffer *manifest)
{
    struct buffer list = {0}, files = {0};
    list_libraries(driver, function, &list);
    const struct library *libraries = BUFFER_ITEMS(&list, struct library);
    size_t count = BUFFER_COUNT(&list, struct library);
    for (size_t i = 0; i < count; i++)
        describe_files(driver, &libraries[i], &files);
    /* The files that came in the same package have that package's times. */
    for (size_t i = 0; i < count; i++)
        add_library(&libraries[i], i > 0 || !driver->is_patched_at_install || !files.size,
                    manifest);
    if (files.size) {
        struct digest digest = digest_of(buffer_bytes(&files));
        size_t begun = fields_begin(manifest, MANIFEST_COMPILER);
        buffer_format(manifest, "data=%.32s", digest_name(&digest).text);
        fields_end(manifest, begun);
    }
    manifest->failed |= list.failed || files.failed;
    buffer_free(&list);
    buffer_free(&files);
}

/* One for each driver in the process. They are never changed or freed. */
struct known_compiler {
    struct known_compiler *next;
    const struct driver *driver;
    uintptr_t function;
    struct buffer fields;
};

static struct known_compiler *_Atomic known_compilers;

void libraries_recall(const struct driver *driver, uintptr_t function, struct buffer *manifest)
{
    struct known_compiler *known = atomic_load(&known_compilers);
    while (known && (known->driver != driver || known->function != function))
        known = known->next;
    if (!known && (known = calloc(1, sizeof *known))) {
        *known = (struct known_compiler){atomic_load(&known_compilers), driver, function, {0}};
        libraries_describe(driver, function, &known->fields);
        while (!atomic_compare_exchange_weak(&known_compilers, &known->next, known))
            continue;
    }
    if (known)
        buffer_add(manifest, buffer_bytes(&known->fields));
    manifest->failed |= !known || known->fields.failed;
}
