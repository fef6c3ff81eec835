/* kiln cache list, show and verify. */
#include "cli/cache/commands.h"
#include "cli/display.h"
#include "cli/library.h"
#include "cli/progress.h"

#define ALL_STATES                                                                                 \
    (KILN_ENTRY_FINISHED | KILN_ENTRY_UNPROVEN | KILN_ENTRY_PENDING | KILN_ENTRY_FAILED)

const char *entry_state_word(kiln_entry_state state)
{
    static const char *const words[] = {[KILN_ENTRY_ABSENT] = "absent",
                                        [KILN_ENTRY_FINISHED] = "finished",
                                        [KILN_ENTRY_UNPROVEN] = "unproven",
                                        [KILN_ENTRY_PENDING] = "pending",
                                        [KILN_ENTRY_FAILED] = "failed"};
    return words[state];
}

static const char *state_of(const kiln_cache_entry *entry)
{
    if (*entry->fault)
        return entry->fault;
    return entry->state == KILN_ENTRY_FINISHED && entry->has_machine_code
               ? "machine code"
               : entry_state_word(entry->state);
}

static void print_row(const kiln_cache_entry *entry, void *count)
{
    if ((*(size_t *)count)++ == 0)
        print("%-12s  %-16s  %9s  %-12s  %s\n", "KEY", "LAST USED", "SIZE", "STATE", "PROGRAM");
    print("%.12s  %s  %9s  %-12s", entry->key, format_time(entry->used).text,
          format_bytes(entry->bytes).text, state_of(entry));
    print(*entry->label || *entry->device ? "  %s on %s\n" : "\n", entry->label, entry->device);
    if (*entry->failure)
        print("    last attempt: %s\n", entry->failure);
}

static json_t *entry_as_json(const kiln_cache_entry *entry)
{
    /* clang-format off */
    return json_pack("{ss ss so so so so so sI sI sI sf}",
        "key", entry->key,
        "state", state_of(entry),
        "failure", text_as_json(entry->failure),
        "name", text_as_json(entry->label),
        "built_as", text_as_json(entry->name),
        "device", text_as_json(entry->device),
        "driver", text_as_json(entry->driver),
        "bytes", (json_int_t)entry->bytes,
        "created", (json_int_t)entry->created,
        "used", (json_int_t)entry->used,
        "compile_seconds", entry->compile_seconds);
    /* clang-format on */
}

static void add_object(const kiln_cache_entry *entry, void *array)
{
    json_array_append_new(array, entry_as_json(entry));
}

static enum status list(const struct command_line *line)
{
    kiln_options options = library_options(line);
    size_t count = 0;
    if (option_is_given(line, &json_option)) {
        json_t *array = json_array();
        if (kiln_cache_select(&options, NULL, ALL_STATES, add_object, array) == CL_SUCCESS)
            return print_json(array, NULL);
        json_decref(array);
        return library_fail();
    }
    if (kiln_cache_select(&options, NULL, ALL_STATES, print_row, &count))
        return library_fail();
    if (count == 0)
        report("the cache has no entries");
    return STATUS_DONE;
}

struct entry_search {
    const char *name; /* NULL if a key prefix has selected the entries already */
    size_t count;
    json_t *array; /* NULL for text */
};

static bool ends_with_name(const char *path, const char *name)
{
    const char *slash = strrchr(path, '/');
    return strcmp(path, name) == 0 || (slash && strcmp(slash + 1, name) == 0);
}

static void print_entry(const kiln_cache_entry *entry)
{
    print("Key        %s\nState      %s\n", entry->key, state_of(entry));
    if (*entry->failure)
        print("Failure    %s\n", entry->failure);
    print("Size       %s\nLast used  %s\n", format_bytes(entry->bytes).text,
          format_time(entry->used).text);
    if (*entry->fault)
        return;
    if (entry->created)
        print("Made       %s, in %s\n", format_time(entry->created).text,
              format_seconds(entry->compile_seconds).text);
    print("Program    %s\nDevice     %s\nDriver     %s\n%s", entry->label, entry->device,
          entry->driver, entry->details);
}

static void show_if_wanted(const kiln_cache_entry *entry, void *data)
{
    struct entry_search *search = data;
    if (search->name && !ends_with_name(entry->name, search->name) &&
        strcmp(entry->label, search->name) != 0)
        return;
    search->count++;
    if (search->array) {
        json_t *object = entry_as_json(entry);
        json_object_set_new(object, "details", text_as_json(entry->details));
        json_array_append_new(search->array, object);
        return;
    }
    if (search->count > 1)
        putchar('\n');
    print_entry(entry);
}

static enum status show_matches(const struct command_line *line, struct entry_search *search)
{
    kiln_options options = library_options(line);
    const char *wanted = line->operands.items[0];
    if (kiln_cache_select(&options, wanted, ALL_STATES, show_if_wanted, search))
        return library_fail();
    search->name = wanted;
    if (search->count == 0 && kiln_cache_select(&options, NULL, ALL_STATES, show_if_wanted, search))
        return library_fail();
    return search->count ? STATUS_DONE : FAIL("no entry has the key or name '%s'", wanted);
}

static enum status show(const struct command_line *line)
{
    if (line->operands.count != 1 || !*line->operands.items[0])
        return FAIL_USAGE("show needs one KEY or NAME; see 'kiln cache list'");
    struct entry_search search = {0};
    if (!option_is_given(line, &json_option))
        return show_matches(line, &search);
    search.array = json_array();
    if (!search.array)
        return FAIL("out of memory");
    enum status status = show_matches(line, &search);
    if (!status)
        return print_json(search.array, NULL);
    json_decref(search.array);
    return status;
}

struct verdicts {
    size_t sound, faulty;
};

static void record_verdict(const kiln_cache_entry *entry, void *data)
{
    struct verdicts *verdicts = data;
    ++*(*entry->fault ? &verdicts->faulty : &verdicts->sound);
    if (*entry->fault)
        print("%s is %s\n", entry->key, entry->fault);
}

static enum status verify(const struct command_line *line)
{
    kiln_options options = library_options(line);
    struct verdicts verdicts = {0};
    progress_start("verifying the entries");
    cl_int code = kiln_cache_verify(&options, record_verdict, &verdicts);
    progress_stop();
    if (code)
        return library_fail();
    print("%zu sound, %zu faulty\n", verdicts.sound, verdicts.faulty);
    return verdicts.faulty ? STATUS_FAILED : STATUS_DONE;
}

const struct command list_command = {
    .name = "list",
    .summary = "List the entries and unfinished builds, most recently used first",
    .options = (const struct command_option *const[]){&json_option, NULL},
    .run = list,
};

const struct command show_command = {
    .name = "show",
    .summary = "Show what went into an entry",
    .operands = "KEY|NAME",
    .options = (const struct command_option *const[]){&json_option, NULL},
    .details = "The start of a key is enough. A program's name shows all its entries.\n",
    .run = show,
};

const struct command verify_command = {
    .name = "verify",
    .summary = "Check every entry, and remove the faulty ones",
    .details =
        "The exit status is 1 if one was faulty. With KILN_CACHE=readonly none is removed.\n",
    .run = verify,
};
