/* Reading a manifest. */
#include "cache/format/manifest.h"

#include "cache/format/fields.h"

struct digest manifest_identity(struct bytes manifest)
{
    struct buffer identity = {0};
    for (struct field field; fields_next(&manifest, &field);)
        if (field.tag >= MANIFEST_PLATFORM && field.tag <= MANIFEST_ABILITIES)
            fields_add(&identity, field.tag, field.value);
    struct digest digest = digest_of(buffer_bytes(&identity));
    buffer_free(&identity);
    return digest;
}
