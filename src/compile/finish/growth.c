/* Adding the code of launches to an entry. */
#include "compile/finish/growth.h"

#include "cache/format/entry.h"
#include "cache/store/lock.h"
#include "cache/store/space.h"

/* Seconds to wait for another process that is adding to the same entry. */
#define LOCK_WAIT 5

bool growth_locate(struct growth *growth, struct bytes binary)
{
    for (size_t i = 0; i < DRIVER_COUNT && !growth->code; i++) {
        const struct launch_code *code = drivers[i]->launch_code;
        if (code && code->locate(binary, &growth->folder, &growth->count))
            growth->code = code;
    }
    return growth->code != NULL;
}

bool growth_is_possible(const struct growth *growth)
{
    return !growth->code || growth->code->count(buffer_text(&growth->folder)) > growth->count;
}

static bool replace_binary(const struct store *store, const struct digest *key, struct entry entry,
                           struct bytes binary, enum compression compression)
{
    struct buffer frame = {0}, file = {0};
    struct error ignored = {0};
    bool is_compressed = record_compress(&frame, binary, compression);
    entry.binary = buffer_bytes(&frame);
    bool is_stored = is_compressed && entry_encode(&entry, &file) &&
                     !space_put(store, AREA_ENTRIES, key, buffer_bytes(&file), &ignored);
    error_clear(&ignored);
    buffer_free(&frame);
    buffer_free(&file);
    return is_stored;
}

bool growth_add(struct growth *growth, const struct store *store, const struct digest *key,
                enum compression compression)
{
    struct buffer file = {0}, binary = {0};
    struct entry entry;
    struct lock lock;
    bool has_grown = false;
    lock_take(&lock, store, LOCK_GROWTH, key, LOCK_WAIT);
    if (!store_read(store, AREA_ENTRIES, key, &file) &&
        !entry_decode(buffer_bytes(&file), key, &entry) && record_expand(&binary, entry.binary) &&
        growth_locate(growth, buffer_bytes(&binary))) {
        const char *folder = buffer_text(&growth->folder);
        growth->count = growth->code->count(folder);
        has_grown = growth->code->add(&binary, folder) &&
                    replace_binary(store, key, entry, buffer_bytes(&binary), compression);
    }
    lock_release(&lock);
    buffer_free(&file);
    buffer_free(&binary);
    return has_grown;
}

void growth_free(struct growth *growth)
{
    buffer_free(&growth->folder);
    *growth = (struct growth){0};
}
