/* The include scan.
 *
 * Drivers differ in where they look for a header and in what order, so every place is recorded:
 * beside the including file, in the working folder, and in each -I folder. */
#include "cache/scan.h"

#include "base/file.h"
#include "base/table.h"
#include "cache/digest.h"
#include "cache/fields.h"
#include "cache/lexer.h"
#include "cache/macros.h"
#include "cache/manifest.h"
#include "cache/option_list.h"

#include <endian.h>
#include <stdlib.h>
#include <sys/stat.h>

struct identity {
    uint64_t device;
    uint64_t inode;
};

/* What the walk has met: a file, a folder, a file as seen from a folder, or an include. */
struct memo {
    UT_hash_handle hh;
    struct buffer text; /* of a file */
    struct digest digest;
    uint16_t number; /* of a file or a folder, little-endian */
    bool exists;     /* for an include: in some place */
    char key[];
};

/* What a key holds of a place that has a file. */
struct place {
    struct digest digest;
    uint16_t file;   /* tells one file under two names from two copies, as #pragma once does */
    uint16_t folder; /* tells whose neighbours it shares, since those are recorded only once */
};

/* A text to be read, or a computed include to be expanded. */
struct task {
    struct bytes text;
    char *path; /* of the file that it is or stands in; NULL for the source */
    struct identity folder;
    size_t depth;
    struct bytes header; /* its name, if it is in memory */
    bool may_search_on;  /* past a header that is found, as #include_next does */
};

struct walk {
    struct scan *scan;
    const struct scan_input *input;
    struct buffer folders;  /* each followed by a NUL */
    struct buffer texts;    /* of struct task; it grows while it is worked through */
    struct buffer computed; /* of struct task, which owns its text and borrows its path */
    struct task current;
    struct buffer path, last_folder;
    struct identity last_identity;
    struct memo *memos;
    struct macros macros;
    struct buffer odd_folder; /* an -I option that drivers read differently */
    size_t file_count, folder_count, place_count, byte_count, queued_bytes;
    bool has_raw_strings; /* the language is C++ */
};

PRINTF_LIKE(2, 3) static void doubt(struct walk *walk, const char *format, ...)
{
    if (!scan_is_sure(walk->scan))
        return;
    va_list values;
    va_start(values, format);
    buffer_vformat(&walk->scan->doubt, format, values);
    va_end(values);
}

static const char *current_name(const struct walk *walk)
{
    if (walk->current.header.size)
        return "a header in memory";
    return walk->current.path ? walk->current.path : "the source";
}

/* Finds or adds the memo for `kind`, `identity` and `more`. Returns NULL if memory ran out. */
static struct memo *remember(struct walk *walk, char kind, struct identity identity,
                             struct bytes more, bool *is_new)
{
    size_t size = 1 + sizeof identity + more.size;
    struct memo *memo = calloc(1, sizeof *memo + size), *known = NULL;
    if (memo) {
        memo->key[0] = kind;
        memcpy(memo->key + 1, &identity, sizeof identity);
        memcpy(memo->key + 1 + sizeof identity, more.data, more.size);
        HASH_FIND(hh, walk->memos, memo->key, size, known);
        if (!known)
            HASH_ADD_KEYPTR(hh, walk->memos, memo->key, size, memo);
    }
    *is_new = memo && TABLE_ADDED(memo);
    if (*is_new)
        return memo;
    free(memo);
    walk->scan->includes.failed |= !known;
    return known;
}

static struct identity identity_of(const struct stat *status)
{
    return (struct identity){status->st_dev, status->st_ino};
}

static const struct memo *read_file(struct walk *walk, const char *path, const struct stat *status)
{
    bool is_new;
    struct memo *file = remember(walk, 'f', identity_of(status), bytes_of(""), &is_new);
    if (!is_new)
        return file;
    errno = file_read_regular(AT_FDCWD, path, SCAN_MOST_BYTES - walk->byte_count, &file->text);
    if (errno == EFBIG)
        doubt(walk, "the headers take more than %zu MiB", SCAN_MOST_BYTES >> 20);
    else if (errno)
        doubt(walk, "cannot read %s: %s", path, strerror(errno));
    else
        walk->byte_count += file->text.size;
    if (++walk->file_count > SCAN_MOST_FILES)
        doubt(walk, "there are more than %d headers", SCAN_MOST_FILES);
    file->digest = digest_of(buffer_bytes(&file->text));
    file->number = htole16((uint16_t)walk->file_count);
    buffer_append(&walk->scan->stamps, &status->st_ino, sizeof status->st_ino);
    buffer_append(&walk->scan->stamps, &status->st_ctim, sizeof status->st_ctim);
    return file;
}

/* Headers come in runs from one folder, so the last answer is kept. */
static struct identity folder_of(struct walk *walk, const char *path)
{
    struct bytes folder = file_folder_of(bytes_of(path));
    if (!bytes_equal(folder, buffer_bytes(&walk->last_folder))) {
        struct stat status = {0};
        buffer_truncate(&walk->last_folder, 0);
        buffer_add(&walk->last_folder, folder);
        if (stat(buffer_text(&walk->last_folder), &status))
            doubt(walk, "cannot examine the folder of %s", path);
        walk->last_identity = identity_of(&status);
    }
    return walk->last_identity;
}

static uint16_t number_folder(struct walk *walk, struct identity identity)
{
    bool is_new;
    struct memo *folder = remember(walk, 'd', identity, bytes_of(""), &is_new);
    if (is_new)
        folder->number = htole16((uint16_t)++walk->folder_count);
    if (walk->folder_count > SCAN_MOST_FILES)
        doubt(walk, "the headers are in more than %d folders", SCAN_MOST_FILES);
    return folder ? folder->number : 0;
}

/* A file that links make appear in two folders has two sets of neighbours, so it is read twice. */
static void queue_file(struct walk *walk, const char *path, const struct stat *status,
                       const struct memo *file, struct identity folder)
{
    struct task task = {
        .text = buffer_bytes(&file->text), .folder = folder, .depth = walk->current.depth + 1};
    bool is_new;
    remember(walk, 'v', identity_of(status),
             (struct bytes){(const char *)&task.folder, sizeof task.folder}, &is_new);
    if (!is_new)
        return;
    walk->queued_bytes += task.text.size + strlen(path);
    if (walk->queued_bytes > SCAN_MOST_BYTES)
        doubt(walk, "the headers take more than %zu MiB", SCAN_MOST_BYTES >> 20);
    if (task.depth > SCAN_DEEPEST)
        doubt(walk, "includes are nested more than %d deep", SCAN_DEEPEST);
    struct task *room = buffer_extend(&walk->texts, sizeof task);
    if (room) {
        task.path = strdup(path);
        *room = task;
    }
    walk->scan->includes.failed |= !room || !task.path;
}

/* Valid until the next call. */
static const char *join(struct walk *walk, struct bytes folder, struct bytes name)
{
    buffer_truncate(&walk->path, 0);
    buffer_add(&walk->path, folder);
    buffer_append(&walk->path, "/", folder.size > 0);
    buffer_add(&walk->path, name);
    walk->scan->includes.failed |= walk->path.failed;
    return buffer_text(&walk->path);
}

/* Records what is at `folder`/`name`, and returns whether that is a file. */
static bool look_in(struct walk *walk, struct bytes folder, struct bytes name)
{
    if (++walk->place_count > SCAN_MOST_PLACES)
        doubt(walk, "there are more than %d places to look for headers", SCAN_MOST_PLACES);
    if (!scan_is_sure(walk->scan))
        return false;
    const char *path = join(walk, folder, name);

    struct stat status;
    const struct memo *file = NULL;
    struct place place = {0};
    if (stat(path, &status)) {
        if (errno != ENOENT && errno != ENOTDIR)
            doubt(walk, "cannot examine %s: %s", path, strerror(errno));
    } else if (S_ISREG(status.st_mode)) {
        if ((file = read_file(walk, path, &status))) {
            struct identity beside = folder_of(walk, path);
            place = (struct place){file->digest, file->number, number_folder(walk, beside)};
            queue_file(walk, path, &status, file, beside);
        }
    } else if (!S_ISDIR(status.st_mode)) {
        doubt(walk, "%s is not a regular file", path);
    }
    fields_add(&walk->scan->includes, INCLUDE_PLACE,
               (struct bytes){(const char *)&place, file ? sizeof place : 0});
    return file != NULL;
}

/* That folder is the driver's and moves with its cache, so it has no place in a key. */
static void rule_out_source_folder(struct walk *walk, struct bytes name)
{
    const char *path = join(walk, walk->input->source_folder, name);
    struct stat status;
    if (walk->input->source_folder.size && !stat(path, &status) && !S_ISDIR(status.st_mode))
        doubt(walk, "the driver may find %s, beside its own copy of the source", path);
}

/* Returns whether the name exists in any place on the disk. */
static bool follow_on_disk(struct walk *walk, struct bytes name)
{
    bool is_new;
    struct memo *include = remember(walk, 'i', walk->current.folder, name, &is_new);
    if (!is_new)
        return include && include->exists;
    if (walk->odd_folder.size)
        doubt(walk, "drivers differ on the option %s", buffer_text(&walk->odd_folder));

    size_t begun = fields_begin(&walk->scan->includes, MANIFEST_INCLUDE);
    fields_add(&walk->scan->includes, INCLUDE_NAME, name);
    include->exists = look_in(walk, bytes_of(""), name);
    if (!bytes_start_with(name, "/")) {
        if (walk->current.path)
            include->exists |= look_in(walk, file_folder_of(bytes_of(walk->current.path)), name);
        else
            rule_out_source_folder(walk, name);
        struct bytes rest = buffer_bytes(&walk->folders);
        for (struct bytes folder; bytes_split(&rest, '\0', &folder);)
            include->exists |= look_in(walk, folder, name);
    }
    fields_end(&walk->scan->includes, begun);
    return include->exists;
}

/* Returns whether the name exists in any place. */
static bool follow_include(struct walk *walk, struct bytes name, bool is_quoted)
{
    const struct scan_input *input = walk->input;
    enum scan_answer answer = input->find_header && !walk->current.path
                                  ? input->find_header(input, walk->current.header, name, is_quoted)
                                  : SCAN_ABSENT;
    if (answer == SCAN_ASTRAY)
        doubt(walk, "%.*s goes too far up from the headers in memory", BYTES_FORMAT(name));
    if (answer != SCAN_CERTAIN || walk->current.may_search_on)
        return follow_on_disk(walk, name) || answer != SCAN_ABSENT;
    /* A namesake in the working folder is kept out, unless it appears during the build. */
    struct stat status;
    buffer_append(&walk->scan->stamps, stat(join(walk, bytes_of(""), name), &status) ? "-" : "+",
                  1);
    return true;
}

static void keep_computed(struct walk *walk, struct bytes line)
{
    if (BUFFER_COUNT(&walk->computed, struct task) >= SCAN_MOST_FILES)
        doubt(walk, "there are more than %d computed includes", SCAN_MOST_FILES);
    struct task *task = buffer_extend(&walk->computed, sizeof *task);
    if (task) {
        *task = walk->current;
        task->text = bytes_of(NULL);
        task->text.data = bytes_copy(line);
        task->text.size = task->text.data ? strlen(task->text.data) : 0;
    }
    if (!task || task->text.size != line.size)
        doubt(walk, "%s has a computed include that cannot be read", current_name(walk));
}

static void on_finding(void *context, enum finding_kind kind, struct bytes text)
{
    struct walk *walk = context;
    if (!scan_is_sure(walk->scan))
        return;
    if (kind == FOUND_INCLUDE)
        follow_include(walk, text, text.data[-1] == '"');
    else if (kind == FOUND_COMPUTED)
        keep_computed(walk, text);
    else if (kind == FOUND_PATH)
        walk->scan->paths_matter = true;
    else if (kind == FOUND_CLOCK)
        doubt(walk, "%s uses %.*s", current_name(walk), BYTES_FORMAT(text));
    else
        doubt(walk, "%s has %.*s", current_name(walk), BYTES_FORMAT(text));
}

static void on_definition(void *context, enum finding_kind kind, struct bytes text)
{
    if (kind == FOUND_DEFINE)
        macros_define(context, text);
}

static void read_options(struct walk *walk, struct bytes options, struct buffer *define_lines)
{
    for (struct build_option option; option_next(&options, &option);) {
        if (option.kind == OPTION_UNKNOWN) {
            doubt(walk, "the option %.*s may read files", BYTES_FORMAT(option.text));
        } else if (option.kind == OPTION_DEFINE) {
            option_add_definition(define_lines, option.value);
        } else if (option.kind == OPTION_INCLUDE) {
            if (!option.value.size || strchr("-=", option.value.data[0]) ||
                bytes_contain(option.value, "\"") || bytes_contain(option.value, "'") ||
                bytes_contain(option.value, "\\"))
                buffer_format(&walk->odd_folder, "%.*s ", BYTES_FORMAT(option.text));
            buffer_add(&walk->folders, option.value);
            buffer_append(&walk->folders, "", 1);
        }
        /* A driver that ignores quotes would find more options inside this one. */
        if (bytes_contain(option.value, " -"))
            buffer_format(&walk->odd_folder, "%.*s ", BYTES_FORMAT(option.text));
        walk->scan->paths_matter |= option.kind == OPTION_DEBUG;
        walk->has_raw_strings |= option.kind == OPTION_OTHER && bytes_contain(option.text, "++");
    }
}

static void queue_text(struct walk *walk, struct bytes text, struct bytes header)
{
    struct task task = {.text = text,
                        .header = header,
                        .may_search_on =
                            walk->input->find_header && bytes_contain(text, "include_next")};
    buffer_append(&walk->texts, &task, sizeof task);
}

/* Returns the first computed include that has no certain, existing file, or NULL. */
static const struct task *expand_computed(struct walk *walk)
{
    const struct task *unresolved = NULL;
    for (size_t i = 0; i < BUFFER_COUNT(&walk->computed, struct task); i++) {
        const struct task *task = &BUFFER_ITEMS(&walk->computed, struct task)[i];
        struct buffer names = {0};
        bool sure = macros_expand(&walk->macros, task->text, &names), exists = false;
        walk->current = *task;
        struct bytes rest = buffer_bytes(&names);
        for (struct bytes name;
             sure && scan_is_sure(walk->scan) && bytes_split(&rest, '\0', &name);)
            exists |= follow_include(walk, name, false);
        buffer_free(&names);
        if (!sure)
            return task;
        if (!exists && !unresolved)
            unresolved = task;
    }
    return unresolved;
}

/* A computed include can bring in headers whose macros change what the others expand to, so the
 * two steps alternate until neither finds a new file. */
static void read_everything(struct walk *walk)
{
    const struct lexer_listener finder = {on_finding, walk, false};
    const struct lexer_listener collector = {on_definition, &walk->macros, true};
    const struct task *unresolved = NULL;
    size_t read = 0, collected = 0;
    while (read < BUFFER_COUNT(&walk->texts, struct task) && scan_is_sure(walk->scan)) {
        walk->current = BUFFER_ITEMS(&walk->texts, struct task)[read++];
        if (walk->has_raw_strings && bytes_contain(walk->current.text, "R\""))
            doubt(walk, "%s may have a raw string", current_name(walk));
        lexer_read(walk->current.text, &finder);
        if (read == BUFFER_COUNT(&walk->texts, struct task) && walk->computed.size) {
            for (; collected < read; collected++)
                lexer_read(BUFFER_ITEMS(&walk->texts, struct task)[collected].text, &collector);
            unresolved = expand_computed(walk);
        }
    }
    if (unresolved && scan_is_sure(walk->scan))
        doubt(walk, "cannot tell which file '#include %.*s' names", BYTES_FORMAT(unresolved->text));
}

static void free_walk(struct walk *walk)
{
    for (size_t i = 0; i < BUFFER_COUNT(&walk->texts, struct task); i++)
        free(BUFFER_ITEMS(&walk->texts, struct task)[i].path);
    for (size_t i = 0; i < BUFFER_COUNT(&walk->computed, struct task); i++)
        free((char *)BUFFER_ITEMS(&walk->computed, struct task)[i].text.data);
    struct memo *memo = walk->memos;
    HASH_CLEAR(hh, walk->memos);
    for (struct memo *next; memo; memo = next) {
        next = memo->hh.next;
        buffer_free(&memo->text);
        free(memo);
    }
    macros_free(&walk->macros);
    buffer_free(&walk->texts);
    buffer_free(&walk->computed);
    buffer_free(&walk->folders);
    buffer_free(&walk->path);
    buffer_free(&walk->last_folder);
    buffer_free(&walk->odd_folder);
}

void scan_run(struct scan *scan, const struct scan_input *input)
{
    struct walk walk = {.scan = scan, .input = input};
    struct buffer define_lines = {0};
    buffer_add(&walk.folders, input->folders);
    read_options(&walk, input->options, &define_lines);
    read_options(&walk, input->driver_options, &define_lines);

    queue_text(&walk, input->source, bytes_of(""));
    /* One at a time, so that a comment left open in one value cannot hide the next. */
    struct bytes rest = buffer_bytes(&define_lines);
    for (struct bytes line; bytes_split(&rest, '\n', &line);)
        if (line.size)
            queue_text(&walk, line, bytes_of(""));
    for (size_t i = 0; i < input->header_count; i++)
        queue_text(&walk, input->headers[i].text, input->headers[i].name);
    read_everything(&walk);

    if (scan->includes.failed || scan->stamps.failed || define_lines.failed ||
        walk.folders.failed || walk.texts.failed || walk.odd_folder.failed) {
        scan->includes.failed = false;
        doubt(&walk, "out of memory");
    }
    free_walk(&walk);
    buffer_free(&define_lines);
}

bool scan_is_sure(const struct scan *scan)
{
    return !scan->doubt.size && !scan->doubt.failed && !scan->includes.failed;
}

void scan_free(struct scan *scan)
{
    buffer_free(&scan->includes);
    buffer_free(&scan->stamps);
    buffer_free(&scan->doubt);
}

static void on_any_file(void *context, enum finding_kind kind, struct bytes text)
{
    (void)text;
    *(bool *)context |= kind == FOUND_INCLUDE || kind == FOUND_COMPUTED || kind == FOUND_DOUBT;
}

bool scan_source_looks_for_files(struct bytes source)
{
    bool looks = false;
    lexer_read(source, &(struct lexer_listener){on_any_file, &looks, false});
    return looks;
}
