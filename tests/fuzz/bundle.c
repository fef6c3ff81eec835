/* Fuzzes the reader of bundles. Checksums are added here, so that the reading goes on past them:
 * an input is taken as a bundle's fields, and again as the fields of its one entry. */
#include "harness/harness.h"

#include "cache/format/bundle.h"
#include "cache/format/entry.h"
#include "cache/format/record.h"

#include <stdlib.h>
#include <string.h>

#define HEAD_SIZE 12

static void add_fields_as_seed(struct buffer *record)
{
    fuzz_add_seed((struct bytes){record->data + HEAD_SIZE, record->size - HEAD_SIZE - DIGEST_SIZE});
    buffer_free(record);
}

void fuzz_prepare(void)
{
    struct buffer entry = {0}, bundle = {0};
    fuzz_require(entry_encode(&(struct entry){.manifest = bytes_of("manifest")}, &entry));
    bundle_begin(&bundle);
    bundle_add(&bundle, buffer_bytes(&entry));
    bundle_add(&bundle, buffer_bytes(&entry));
    fuzz_require(record_seal(&bundle));
    add_fields_as_seed(&entry);
    add_fields_as_seed(&bundle);
}

static void read_bundle(struct bytes file)
{
    struct bytes entries, one;
    struct entry entry;
    if (bundle_open(file, &entries))
        return;
    while (bundle_next(&entries, &one))
        fuzz_require(one.data >= file.data && one.data + one.size <= file.data + file.size &&
                     !entry_decode(one, NULL, &entry));
}

/* From a copy, since a buffer's spare room would hide a read past the end. */
static void seal_and_read(struct buffer *bundle)
{
    fuzz_require(record_seal(bundle));
    char *copy = malloc(bundle->size);
    fuzz_require(copy);
    read_bundle((struct bytes){memcpy(copy, bundle->data, bundle->size), bundle->size});
    free(copy);
    buffer_free(bundle);
}

void fuzz_one(struct bytes input)
{
    struct buffer bundle = {0}, entry = {0};
    read_bundle(input);
    bundle_begin(&bundle);
    buffer_add(&bundle, input);
    seal_and_read(&bundle);

    record_begin(&entry, "KILNENTR");
    buffer_add(&entry, input);
    fuzz_require(record_seal(&entry));
    bundle_begin(&bundle);
    bundle_add(&bundle, buffer_bytes(&entry));
    seal_and_read(&bundle);
    buffer_free(&entry);
}
