/* The format of a bundle. */
#include "cache/format/bundle.h"

#include "cache/format/entry.h"
#include "cache/format/fields.h"
#include "cache/format/record.h"
#include "cache/format/tuning.h"

#define MAGIC "KILNBNDL"
#define TAG_ENTRY 1
#define TAG_TUNING 2

void bundle_begin(struct buffer *bundle)
{
    record_begin(bundle, MAGIC);
}

void bundle_add(struct buffer *bundle, struct bytes entry_file)
{
    fields_add(bundle, TAG_ENTRY, entry_file);
}

bool bundle_next(struct bytes *entries, struct bytes *entry_file)
{
    return fields_next_tagged(entries, TAG_ENTRY, entry_file);
}

void bundle_add_tuning(struct buffer *bundle, struct bytes tuning_file)
{
    fields_add(bundle, TAG_TUNING, tuning_file);
}

bool bundle_next_tuning(struct bytes *entries, struct bytes *tuning_file)
{
    return fields_next_tagged(entries, TAG_TUNING, tuning_file);
}

static const char *check_fields(struct bytes fields, size_t *checked)
{
    const char *fault = NULL;
    struct bytes rest = bytes_after(fields, *checked);
    struct entry entry;
    for (struct field field; !fault && fields_next(&rest, &field);) {
        if (field.tag == 0 || field.value.size > RECORD_SIZE_LIMIT)
            fault = "malformed";
        else if (field.tag == TAG_ENTRY)
            fault = entry_decode(field.value, NULL, &entry);
        else if (field.tag == TAG_TUNING)
            fault = tuning_decode(field.value, NULL, &(struct tuning_record){0});
    }
    *checked = fields.size - rest.size;
    return fault;
}

const char *bundle_check_start(struct bytes start, size_t *checked)
{
    struct bytes fields;
    const char *fault = record_check_start(start, MAGIC, &fields);
    return fault ? fault : check_fields(fields, checked);
}

const char *bundle_check_rest(struct bytes file, size_t checked, struct bytes *entries)
{
    const char *fault = record_open(file, MAGIC, entries);
    return fault ? fault : check_fields(*entries, &checked);
}

const char *bundle_open(struct bytes file, struct bytes *entries)
{
    return bundle_check_rest(file, 0, entries);
}
