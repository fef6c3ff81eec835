/* Fuzzes the readers of entries and recipes, and of all that is inside them. An input is a file
 * without its checksum, which is added here so that the reading goes on past it. */
#include "harness/harness.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/manifest.h"
#include "cache/format/recipe.h"
#include "cache/format/record.h"
#include "compile/native/signature.h"

#include <stdlib.h>
#include <string.h>

static void add_text(struct buffer *fields, uint32_t tag, const char *text)
{
    fields_add(fields, tag, (struct bytes){text, strlen(text) + 1});
}

static void add_signatures(struct buffer *fields)
{
    size_t kernel = fields_begin(fields, SIGNATURE_KERNEL);
    add_text(fields, CL_KERNEL_FUNCTION_NAME, "scale");
    size_t parameter = fields_begin(fields, SIGNATURE_PARAMETER);
    add_text(fields, CL_KERNEL_ARG_TYPE_NAME, "real");
    fields_end(fields, parameter);
    fields_end(fields, kernel);
    size_t type = fields_begin(fields, SIGNATURE_TYPE);
    add_text(fields, CL_KERNEL_ARG_TYPE_NAME, "real");
    fields_add_number(fields, SIGNATURE_SIZE, 4);
    fields_end(fields, type);
}

void fuzz_prepare(void)
{
    struct buffer manifest = {0}, signatures = {0}, frame = {0}, entry = {0}, request = {0},
                  recipe = {0};
    fields_add_number(&manifest, MANIFEST_FORMAT, MANIFEST_VERSION);
    add_signatures(&signatures);
    fuzz_require(record_compress(&frame, bytes_of("code, code, code, code, code, and more code"),
                                 COMPRESS_WELL));
    fuzz_require(entry_encode(&(struct entry){.manifest = buffer_bytes(&manifest),
                                              .signatures = buffer_bytes(&signatures),
                                              .binary = buffer_bytes(&frame),
                                              .machine_code = buffer_bytes(&frame)},
                              &entry));
    request_encode(&(struct request){.source = bytes_of("int a;"), .options = bytes_of("-w")},
                   &request);
    fuzz_require(recipe_encode(
        &(struct recipe){.draft = buffer_bytes(&entry), .request = buffer_bytes(&request)},
        &recipe));
    fuzz_add_seed((struct bytes){entry.data, entry.size - DIGEST_SIZE});
    fuzz_add_seed((struct bytes){recipe.data, recipe.size - DIGEST_SIZE});
    struct buffer *all[] = {&manifest, &signatures, &frame, &entry, &request, &recipe};
    for (size_t i = 0; i < COUNT_OF(all); i++)
        buffer_free(all[i]);
}

static bool lies_in(struct bytes whole, struct bytes part)
{
    return !part.size ||
           (part.data >= whole.data && part.data + part.size <= whole.data + whole.size);
}

static void walk_signatures(struct bytes signatures)
{
    struct bytes rest = signatures;
    for (struct bytes kernel, parameter; fields_next_tagged(&rest, SIGNATURE_KERNEL, &kernel);) {
        const char *name = signature_text(kernel, CL_KERNEL_FUNCTION_NAME);
        fuzz_require(lies_in(kernel, bytes_of(name)));
        fuzz_require(lies_in(signatures, signature_find_kernel(signatures, name)));
        fuzz_require(lies_in(signatures, signature_find_names(signatures, name)));
        while (fields_next_tagged(&kernel, SIGNATURE_PARAMETER, &parameter))
            signature_find_type(signatures, "", signature_text(parameter, CL_KERNEL_ARG_TYPE_NAME));
    }
}

static void read_entry(struct bytes file)
{
    struct entry entry, again;
    if (entry_decode(file, NULL, &entry))
        return;
    walk_signatures(entry.signatures);
    struct buffer code = {0}, copy = {0};
    record_expand(&code, entry.binary);
    record_expand(&code, entry.machine_code);

    struct digest key = digest_of(entry.manifest);
    fuzz_require(entry_encode(&entry, &copy) && !entry_decode(buffer_bytes(&copy), &key, &again));
    fuzz_require(bytes_equal(again.binary, entry.binary) && again.flags == entry.flags);
    buffer_free(&code);
    buffer_free(&copy);
}

static void read_recipe(struct bytes file)
{
    struct recipe recipe;
    if (recipe_decode(file, &recipe))
        return;
    read_entry(recipe.draft);
    struct request request = request_decode(recipe.request);
    struct bytes rest = request.parts, name, value;
    while (request_next_header(&rest, &name, &value))
        fuzz_require(lies_in(file, name) && lies_in(file, value));
    rest = request.parts;
    for (uint32_t id; request_next_constant(&rest, &id, &value);)
        fuzz_require(lies_in(file, value));
    rest = request.parts;
    while (request_next_input(&rest, &(struct digest){0}, &value))
        fuzz_require(lies_in(file, value));
}

void fuzz_one(struct bytes input)
{
    read_entry(input);

    /* Not a buffer, whose spare room would hide a read past the end. */
    struct bytes file = {.size = input.size + DIGEST_SIZE};
    char *sealed = malloc(file.size);
    fuzz_require(sealed);
    memcpy(sealed, input.data, input.size);
    memcpy(sealed + input.size, digest_of(input).bytes, DIGEST_SIZE);
    file.data = sealed;
    read_entry(file);
    read_recipe(file);
    free(sealed);
}
