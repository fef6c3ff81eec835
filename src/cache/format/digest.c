/* BLAKE2b-256, for keys and checksums. */
#include "cache/format/digest.h"

#include <pthread.h>
#include <sodium.h>
#include <string.h>

static void start_sodium(void)
{
    /* Hashing works without it, only more slowly. */
    int ignored = sodium_init();
    (void)ignored;
}

void digest_prepare(void)
{
    static pthread_once_t once = PTHREAD_ONCE_INIT;
    pthread_once(&once, start_sodium);
}

struct digest digest_of(struct bytes bytes)
{
    digest_prepare();
    struct digest digest;
    crypto_generichash_blake2b(digest.bytes, DIGEST_SIZE, (const unsigned char *)bytes.data,
                               bytes.size, NULL, 0);
    return digest;
}

struct bytes digest_bytes(const struct digest *digest)
{
    return (struct bytes){(const char *)digest->bytes, DIGEST_SIZE};
}

bool digest_equal(const struct digest *a, const struct digest *b)
{
    return memcmp(a->bytes, b->bytes, DIGEST_SIZE) == 0;
}

struct digest_name digest_name(const struct digest *digest)
{
    struct digest_name name;
    sodium_bin2hex(name.text, sizeof name.text, digest->bytes, DIGEST_SIZE);
    return name;
}

bool digest_parse(struct bytes name, struct digest *digest)
{
    return name.size == DIGEST_NAME_LENGTH &&
           sodium_hex2bin(digest->bytes, DIGEST_SIZE, name.data, name.size, NULL, NULL, NULL) ==
               0 &&
           bytes_are(name, digest_name(digest).text);
}
