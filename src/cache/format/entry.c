/* The format of a cache entry. */
#include "cache/format/entry.h"

#include "cache/format/fields.h"
#include "cache/format/record.h"

#define MAGIC "KILNENTR"

/* These numbers are stored: never change or reuse one. */
enum {
    TAG_MANIFEST = 1,
    TAG_NAME = 2,
    TAG_LOG = 3,
    TAG_SIGNATURES = 4,
    TAG_BINARY = 5,
    TAG_MACHINE_CODE = 6,
    TAG_FLAGS = 7,
    TAG_COMPILE_MICROSECONDS = 8,
    TAG_CREATED = 9,
    TAG_SPELLING = 10,
    TAG_FIRST_UNKNOWN
};

bool entry_encode(const struct entry *entry, struct buffer *file)
{
    record_begin(file, MAGIC);
    fields_add(file, TAG_MANIFEST, entry->manifest);
    fields_add(file, TAG_NAME, entry->name);
    fields_add_number(file, TAG_FLAGS, entry->flags);
    fields_add_number(file, TAG_COMPILE_MICROSECONDS, entry->compile_microseconds);
    fields_add_number(file, TAG_CREATED, entry->created);
    fields_add(file, TAG_SPELLING, entry->spelling);
    fields_add(file, TAG_LOG, entry->log);
    fields_add(file, TAG_SIGNATURES, entry->signatures);
    fields_add(file, TAG_BINARY, entry->binary);
    fields_add(file, TAG_MACHINE_CODE, entry->machine_code);
    struct bytes rest = entry->fields;
    for (struct field field; fields_next(&rest, &field);)
        if (field.tag >= TAG_FIRST_UNKNOWN)
            fields_add(file, field.tag, field.value);
    return record_seal(file);
}

const char *entry_decode(struct bytes file, const struct digest *key, struct entry *entry)
{
    struct bytes fields;
    const char *fault = record_open(file, MAGIC, &fields);
    if (fault)
        return fault;
    *entry = (struct entry){
        .manifest = fields_find(fields, TAG_MANIFEST),
        .name = fields_find(fields, TAG_NAME),
        .log = fields_find(fields, TAG_LOG),
        .signatures = fields_find(fields, TAG_SIGNATURES),
        .binary = fields_find(fields, TAG_BINARY),
        .machine_code = fields_find(fields, TAG_MACHINE_CODE),
        .spelling = fields_find(fields, TAG_SPELLING),
        .flags = fields_find_number(fields, TAG_FLAGS),
        .compile_microseconds = fields_find_number(fields, TAG_COMPILE_MICROSECONDS),
        .created = fields_find_number(fields, TAG_CREATED),
        .fields = fields,
    };
    struct digest own_key = digest_of(entry->manifest);
    return key && !digest_equal(key, &own_key) ? "another build's" : NULL;
}
