/* Tagged, length-prefixed fields. */
#include "cache/format/fields.h"

#include <endian.h>
#include <string.h>

struct field_header {
    uint32_t tag;
    uint32_t length;
};

size_t fields_begin(struct buffer *fields, uint32_t tag)
{
    struct field_header head = {htole32(tag), 0};
    buffer_append(fields, &head, sizeof head);
    return fields->size;
}

void fields_end(struct buffer *fields, size_t begun)
{
    if (fields->size - begun > UINT32_MAX)
        fields->failed = true;
    if (fields->failed)
        return;
    uint32_t length = htole32((uint32_t)(fields->size - begun));
    memcpy(fields->data + begun - sizeof length, &length, sizeof length);
}

void fields_add(struct buffer *fields, uint32_t tag, struct bytes value)
{
    size_t begun = fields_begin(fields, tag);
    buffer_add(fields, value);
    fields_end(fields, begun);
}

void fields_add_number(struct buffer *fields, uint32_t tag, uint64_t number)
{
    number = htole64(number);
    fields_add(fields, tag, (struct bytes){(const char *)&number, sizeof number});
}

bool fields_next(struct bytes *rest, struct field *field)
{
    struct field_header head;
    if (rest->size < sizeof head)
        return false;
    memcpy(&head, rest->data, sizeof head);
    size_t length = le32toh(head.length);
    if (length > rest->size - sizeof head)
        return false;
    *field = (struct field){le32toh(head.tag), {rest->data + sizeof head, length}};
    *rest = bytes_after(*rest, sizeof head + length);
    return true;
}

bool fields_next_tagged(struct bytes *rest, uint32_t tag, struct bytes *value)
{
    for (struct field field; fields_next(rest, &field);) {
        if (field.tag == tag) {
            *value = field.value;
            return true;
        }
    }
    return false;
}

struct bytes fields_find(struct bytes fields, uint32_t tag)
{
    struct bytes value = {"", 0};
    fields_next_tagged(&fields, tag, &value);
    return value;
}

uint64_t fields_find_number(struct bytes fields, uint32_t tag)
{
    struct bytes value = fields_find(fields, tag);
    uint64_t number = 0;
    if (value.size == sizeof number)
        memcpy(&number, value.data, sizeof number);
    return le64toh(number);
}
