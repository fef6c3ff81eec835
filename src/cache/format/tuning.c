/* Writing and reading a tuning's result. */
#include "cache/format/tuning.h"

#include "cache/format/fields.h"
#include "cache/format/record.h"

#include <string.h>

#define MAGIC "KILNTUNE"

enum tag {
    TAG_KEY = 1,
    TAG_TEXT = 2
};

bool tuning_encode(const struct tuning_record *record, struct buffer *file)
{
    record_begin(file, MAGIC);
    fields_add(file, TAG_KEY, digest_bytes(&record->key));
    fields_add(file, TAG_TEXT, record->text);
    return record_seal(file);
}

const char *tuning_decode(struct bytes file, const struct digest *key, struct tuning_record *record)
{
    struct bytes fields;
    const char *fault = record_open(file, MAGIC, &fields);
    if (fault)
        return fault;
    struct bytes own_key = fields_find(fields, TAG_KEY);
    record->text = fields_find(fields, TAG_TEXT);
    if (own_key.size != DIGEST_SIZE ||
        (record->text.size && memchr(record->text.data, '\0', record->text.size)))
        return "malformed";
    memcpy(record->key.bytes, own_key.data, DIGEST_SIZE);
    return key && !digest_equal(key, &record->key) ? "under another's name" : NULL;
}
