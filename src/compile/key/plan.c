/* A request's manifests and cache keys. */
#include "compile/key/plan.h"

#include "base/array.h"
#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/scan/option_list.h"
#include "compile/key/tree.h"
#include "driver/variables.h"

#include <endian.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

static void run_scan(struct scan *scan, const struct backend *backend,
                     const struct request *request)
{
    const struct driver *driver = backend_driver(backend);
    struct buffer driver_options = {0}, source_folder = {0}, tree_folders = {0};
    struct buffer system_folders = {0};
    ARRAY(struct scan_header) headers = {0};
    if (driver->source_folder)
        driver->source_folder(&source_folder);
    driver_list_system_folders(driver, &system_folders);
    variables_add_options(driver, &driver_options);
    struct bytes rest = request->parts;
    for (struct scan_header header; request_next_header(&rest, &header.name, &header.text);)
        ARRAY_PUSH(&headers, header);
    tree_list_folders(request, &tree_folders);

    scan_run(scan,
             &(struct scan_input){
                 .source = request_has_text(request) ? request->source : bytes_of(""),
                 .options = request->options,
                 .driver_options = buffer_bytes(&driver_options),
                 .folders = request->folders,
                 .source_folder = buffer_bytes(&source_folder),
                 .system_folders = buffer_bytes(&system_folders),
                 .has_unknown_folders = driver->is_unknown,
                 .assembler_reads_files = driver->assembler_reads_files,
                 .headers = headers.items,
                 .header_count = headers.count,
                 .sought_word = request_random_digits(request).size ? RANDOM_NAME_START : NULL,
                 .find_header = request->has_tree ? tree_find_header : NULL,
                 .header_folders = buffer_bytes(&tree_folders),
             });
    scan->bypass_reason.failed |= driver_options.failed || headers.failed || tree_folders.failed ||
                                  source_folder.failed || system_folders.failed;
    buffer_free(&system_folders);
    buffer_free(&tree_folders);
    buffer_free(&driver_options);
    ARRAY_FREE(&headers);
    buffer_free(&source_folder);
}

static void add_digest(struct buffer *manifest, enum manifest_tag tag, struct bytes contents,
                       struct bytes label)
{
    struct digest digest = digest_of(contents);
    size_t begun = fields_begin(manifest, tag);
    buffer_add(manifest, digest_bytes(&digest));
    buffer_add(manifest, label);
    fields_end(manifest, begun);
}

/* Whether the white space in the options belongs in the key. Not all drivers split options at tabs
 * and line ends, or treat blank options as none. */
static bool spelling_matters(struct bytes options)
{
    bool is_blank = options.size > 0;
    for (size_t i = 0; i < options.size; i++) {
        if ((unsigned char)options.data[i] < ' ')
            return true;
        is_blank &= options.data[i] == ' ';
    }
    return is_blank;
}

/* The scan covers what is in the -I folders, so their paths are left out and checkouts share
 * entries. A path that a driver might misread, or that ends up in the code, stays in. */
static void add_options(struct buffer *manifest, const struct plan *plan)
{
    bool keep_paths = plan->scan.paths_matter;
    struct bytes rest = plan->request->folders;
    for (struct bytes folder; bytes_split(&rest, '\0', &folder);) {
        size_t begun = fields_begin(manifest, MANIFEST_OPTION);
        buffer_format(manifest, "-I%.*s", keep_paths ? (int)folder.size : 0, folder.data);
        fields_end(manifest, begun);
    }
    rest = plan->request->options;
    for (struct build_option option; option_next(&rest, &option);) {
        bool hide = option.kind == OPTION_INCLUDE && !keep_paths && option_is_plain(option.value);
        fields_add(manifest, MANIFEST_OPTION, hide ? bytes_of("-I") : option.text);
    }
    if (plan->scan.spelling_matters || spelling_matters(plan->request->options))
        fields_add(manifest, MANIFEST_OPTION, plan->request->options);
    char working[PATH_MAX];
    if (keep_paths)
        fields_add(manifest, MANIFEST_WORKING_FOLDER, bytes_of(getcwd(working, sizeof working)));
}

static void add_parts(struct buffer *manifest, const struct request *request)
{
    struct bytes rest = request->parts, name, value;
    while (request_next_header(&rest, &name, &value))
        add_digest(manifest, MANIFEST_HEADER, value, name);
    /* A tree's search path counts as a header without a name. */
    struct buffer folders = {0};
    tree_list_folders(request, &folders);
    if (request->has_tree)
        add_digest(manifest, MANIFEST_HEADER, buffer_bytes(&folders), bytes_of(""));
    manifest->failed |= folders.failed;
    buffer_free(&folders);
    rest = request->parts;
    for (uint32_t id; request_next_constant(&rest, &id, &value);) {
        size_t begun = fields_begin(manifest, MANIFEST_CONSTANT);
        id = htole32(id);
        buffer_append(manifest, &id, sizeof id);
        buffer_add(manifest, value);
        fields_end(manifest, begun);
    }
}

/* PyOpenCL's random name changes no code if nothing else mentions it, so its digits count as zeros.
 * The driver still gets the source as it is.
 *
 * A binary counts without the code of launches, so that all binaries of one build share a key. */
static void add_source(struct buffer *manifest, const struct plan *plan)
{
    struct bytes source = plan->request->source, digits = request_random_digits(plan->request);
    const struct launch_code *code = backend_driver(plan->backend)->launch_code;
    struct buffer steady = {0};
    if (plan->request->is_binary && code && code->identify(source, &steady)) {
        source = buffer_bytes(&steady);
    } else if (digits.size && plan->scan.sought_word_count == 1) {
        buffer_add(&steady, source);
        if (!steady.failed)
            memset(steady.data + (digits.data - source.data), '0', digits.size);
        source = buffer_bytes(&steady);
    }
    add_digest(manifest, MANIFEST_SOURCE, source, bytes_of(""));
    manifest->failed |= steady.failed;
    buffer_free(&steady);
}

static void add_common(struct buffer *manifest, const struct plan *plan)
{
    fields_add_number(manifest, MANIFEST_FORMAT, MANIFEST_VERSION);
    fields_add(manifest, MANIFEST_KIND, bytes_of(request_kind(plan->request)));
    add_source(manifest, plan);
    add_options(manifest, plan);
    add_parts(manifest, plan->request);
    buffer_add(manifest, buffer_bytes(&plan->scan.includes));
    buffer_add(manifest, buffer_bytes(&plan->variables));
    fields_add(manifest, MANIFEST_SALT, bytes_of(plan->backend->settings->salt));
}

bool plan_takes_binary(const struct driver *driver, const struct settings *settings,
                       struct bytes binary)
{
    if (binary.size > SOURCE_SIZE_LIMIT)
        return false;
    if (!driver->launch_code)
        return settings->machine_code && driver->lacks_machine_code &&
               driver->lacks_machine_code(binary);
    struct buffer folder = {0};
    size_t count;
    bool is_known = driver->launch_code->locate(binary, &folder, &count);
    buffer_free(&folder);
    return is_known;
}

cl_int plan_make(struct plan *plan, const struct backend *backend, const struct request *request,
                 struct error *error)
{
    *plan = (struct plan){backend, request,
                          .items = calloc(backend->target_count, sizeof *plan->items)};
    if (!plan->items)
        return error_out_of_memory(error);
    run_scan(&plan->scan, backend, request);
    variables_add_fields(backend_driver(backend), &plan->variables);
    variables_find_bypass_reason(backend_driver(backend), &plan->driver_bypass_reason);

    struct buffer common = {0};
    add_common(&common, plan);
    bool failed = common.failed || plan->variables.failed || plan->driver_bypass_reason.failed;
    for (size_t i = 0; i < backend->target_count; i++) {
        const struct target *target = backend->targets[i];
        struct plan_item *item = &plan->items[i];
        buffer_add(&item->manifest, buffer_bytes(&common));
        buffer_add(&item->manifest, buffer_bytes(&target->identity));
        struct bytes rest = request->parts, binary;
        while (request_next_input(&rest, &target->identity_digest, &binary))
            add_digest(&item->manifest, MANIFEST_INPUT, binary, bytes_of(""));
        item->fingerprint_size = item->manifest.size;
        if (request->definitions_size)
            fields_add_number(&item->manifest, MANIFEST_DEFINITIONS, request->definitions_size);
        buffer_add(&item->manifest, buffer_bytes(&target->compiler));
        item->key = digest_of(buffer_bytes(&item->manifest));
        for (size_t earlier = 0; earlier < i; earlier++)
            item->repeats |= digest_equal(&item->key, &plan->items[earlier].key);
        failed |= item->manifest.failed;
    }
    buffer_free(&common);
    return failed ? error_out_of_memory(error) : CL_SUCCESS;
}

void plan_free(struct plan *plan)
{
    for (size_t i = 0; plan->items && i < plan->backend->target_count; i++)
        buffer_free(&plan->items[i].manifest);
    free(plan->items);
    scan_free(&plan->scan);
    buffer_free(&plan->variables);
    buffer_free(&plan->driver_bypass_reason);
}

const char *plan_bypass_reason(const struct plan *plan)
{
    if (scan_is_sure(&plan->scan))
        return NULL;
    return plan->scan.bypass_reason.size ? plan->scan.bypass_reason.data : "out of memory";
}

bool plan_still_holds(const struct plan *plan)
{
    /* Texts that look for no file cannot have changed. */
    if (!plan->scan.includes.size && !plan->scan.stamps.size)
        return scan_is_sure(&plan->scan);
    struct scan again = {0};
    run_scan(&again, plan->backend, plan->request);
    bool same = scan_is_sure(&again) &&
                bytes_equal(buffer_bytes(&again.includes), buffer_bytes(&plan->scan.includes)) &&
                bytes_equal(buffer_bytes(&again.stamps), buffer_bytes(&plan->scan.stamps));
    scan_free(&again);
    return same;
}

uint64_t plan_wanted_flags(const struct plan *plan)
{
    const struct driver *driver = backend_driver(plan->backend);
    bool machine_code = plan->backend->settings->machine_code && driver->find_machine_code &&
                        request_is_executable(plan->request);
    return ENTRY_PROVEN | (machine_code ? ENTRY_MACHINE_CODE_TRIED : 0);
}
