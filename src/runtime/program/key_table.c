/* The cache keys that kiln_program_key() has given out on a context, each with its fingerprint. */
#include "runtime/program/key_table.h"

#include "base/table.h"
#include "runtime/context.h"

#include <stdlib.h>
#include <string.h>

/* Four times the candidates that one tuning may have. */
#define MOST_KEYS 16384

struct given_key {
    UT_hash_handle hh;
    struct digest_name key, fingerprint;
};

static void remove_oldest(struct context *context)
{
    struct given_key *oldest = context->keys;
    HASH_DELETE(hh, context->keys, oldest);
    free(oldest);
}

static const struct given_key *find(const struct context *context, const char *digits)
{
    const struct given_key *found;
    HASH_FIND(hh, context->keys, digits, DIGEST_NAME_LENGTH, found);
    return found;
}

void key_table_add(struct context *context, const struct digest *key,
                   const struct digest *fingerprint)
{
    struct digest_name name = digest_name(key);
    pthread_mutex_lock(&context->mutex);
    struct given_key *given = find(context, name.text) ? NULL : malloc(sizeof *given);
    if (given) {
        *given = (struct given_key){.key = name, .fingerprint = digest_name(fingerprint)};
        HASH_ADD_KEYPTR(hh, context->keys, given->key.text, DIGEST_NAME_LENGTH, given);
        if (!TABLE_ADDED(given))
            free(given);
    }
    if (HASH_COUNT(context->keys) > MOST_KEYS)
        remove_oldest(context);
    pthread_mutex_unlock(&context->mutex);
}

bool key_table_replace_keys(struct context *context, struct buffer *text)
{
    bool has_any = false;
    pthread_mutex_lock(&context->mutex);
    for (size_t at = 0; context->keys && at + DIGEST_NAME_LENGTH <= text->size;) {
        const struct given_key *given = find(context, text->data + at);
        if (given)
            memcpy(text->data + at, given->fingerprint.text, DIGEST_NAME_LENGTH);
        has_any |= given != NULL;
        at += given ? DIGEST_NAME_LENGTH : 1;
    }
    pthread_mutex_unlock(&context->mutex);
    return has_any;
}

void key_table_free(struct context *context)
{
    struct given_key *given = context->keys;
    HASH_CLEAR(hh, context->keys);
    for (struct given_key *next; given; given = next) {
        next = given->hh.next;
        free(given);
    }
}
