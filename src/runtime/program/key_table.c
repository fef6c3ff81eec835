/* The cache keys that kiln_program_key() has given out on a context, each with its fingerprint. */
#include "runtime/program/key_table.h"

#include "base/table.h"

#include <stdlib.h>
#include <string.h>

/* Four times the candidates that one tuning may have. */
#define MOST_KEYS 16384

struct given_key {
    UT_hash_handle hh;
    struct digest_name key, fingerprint;
};

void key_table_init(struct key_table *table)
{
    table->keys = NULL;
    pthread_mutex_init(&table->mutex, NULL);
}

static void remove_oldest(struct key_table *table)
{
    struct given_key *oldest = table->keys;
    HASH_DELETE(hh, table->keys, oldest);
    free(oldest);
}

static const struct given_key *find(const struct key_table *table, const char *digits)
{
    const struct given_key *found;
    HASH_FIND(hh, table->keys, digits, DIGEST_NAME_LENGTH, found);
    return found;
}

void key_table_add(struct key_table *table, const struct digest *key,
                   const struct digest *fingerprint)
{
    struct digest_name name = digest_name(key);
    pthread_mutex_lock(&table->mutex);
    struct given_key *given = find(table, name.text) ? NULL : malloc(sizeof *given);
    if (given) {
        *given = (struct given_key){.key = name, .fingerprint = digest_name(fingerprint)};
        HASH_ADD_KEYPTR(hh, table->keys, given->key.text, DIGEST_NAME_LENGTH, given);
        if (!TABLE_ADDED(given))
            free(given);
    }
    if (HASH_COUNT(table->keys) > MOST_KEYS)
        remove_oldest(table);
    pthread_mutex_unlock(&table->mutex);
}

bool key_table_replace_keys(struct key_table *table, struct buffer *text)
{
    bool has_any = false;
    pthread_mutex_lock(&table->mutex);
    for (size_t at = 0; table->keys && at + DIGEST_NAME_LENGTH <= text->size;) {
        const struct given_key *given = find(table, text->data + at);
        if (given)
            memcpy(text->data + at, given->fingerprint.text, DIGEST_NAME_LENGTH);
        has_any |= given != NULL;
        at += given ? DIGEST_NAME_LENGTH : 1;
    }
    pthread_mutex_unlock(&table->mutex);
    return has_any;
}

void key_table_free(struct key_table *table)
{
    struct given_key *given = table->keys;
    pthread_mutex_destroy(&table->mutex);
    HASH_CLEAR(hh, table->keys);
    for (struct given_key *next; given; given = next) {
        next = given->hh.next;
        free(given);
    }
}
