/* Authenticating entries with the shared secret. */
#include "remote/envelope.h"

#include <endian.h>
#include <sodium.h>
#include <string.h>

#define MAGIC "KILNTEAM"
#define MAGIC_AND_VERSION MAGIC "\1\0\0\0"
#define FINGERPRINT_SIZE 8

struct envelope_header {
    char magic_and_version[sizeof MAGIC_AND_VERSION - 1];
    unsigned char fingerprint[FINGERPRINT_SIZE];
    struct digest code;
};

/* Each part follows its length, in 8 bytes, little-endian. */
struct digest envelope_sign(const struct seal *seal, const struct bytes *parts, size_t count)
{
    struct digest code;
    crypto_generichash_state state;
    digest_prepare();
    crypto_generichash_init(&state, seal->secret.bytes, DIGEST_SIZE, DIGEST_SIZE);
    for (size_t i = 0; i < count; i++) {
        uint64_t length = htole64(parts[i].size);
        crypto_generichash_update(&state, (const unsigned char *)&length, sizeof length);
        crypto_generichash_update(&state, (const unsigned char *)parts[i].data, parts[i].size);
    }
    crypto_generichash_final(&state, code.bytes, DIGEST_SIZE);
    return code;
}

static struct envelope_header head_for(const struct seal *seal, const struct digest *key,
                                       struct bytes entry)
{
    struct envelope_header head;
    struct digest fingerprint = envelope_sign(seal, (struct bytes[]){bytes_of("fingerprint")}, 1);
    memcpy(head.magic_and_version, MAGIC_AND_VERSION, sizeof head.magic_and_version);
    memcpy(head.fingerprint, fingerprint.bytes, FINGERPRINT_SIZE);
    const struct bytes parts[] = {{(const char *)&head, offsetof(struct envelope_header, code)},
                                  bytes_of(seal->name_space),
                                  digest_bytes(key),
                                  entry};
    head.code = envelope_sign(seal, parts, COUNT_OF(parts));
    return head;
}

void envelope_wrap(const struct seal *seal, const struct digest *key, struct bytes entry,
                   struct buffer *envelope)
{
    struct envelope_header head = head_for(seal, key, entry);
    buffer_append(envelope, &head, sizeof head);
    buffer_add(envelope, entry);
}

enum envelope_verdict envelope_open(const struct seal *seal, const struct digest *key,
                                    struct bytes envelope, struct bytes *entry)
{
    if (envelope.size < sizeof(struct envelope_header) || !bytes_start_with(envelope, MAGIC))
        return ENVELOPE_INVALID;
    struct bytes rest = bytes_after(envelope, sizeof(struct envelope_header));
    struct envelope_header head = head_for(seal, key, rest);
    if (memcmp(envelope.data, &head, offsetof(struct envelope_header, code)) != 0)
        return ENVELOPE_FOREIGN;
    if (sodium_memcmp(envelope.data, &head, sizeof head) != 0)
        return ENVELOPE_INVALID;
    *entry = rest;
    return ENVELOPE_AUTHENTIC;
}
