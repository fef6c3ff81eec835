/* BLAKE2b-256, for keys and checksums. */
#ifndef CACHE_FORMAT_DIGEST_H
#define CACHE_FORMAT_DIGEST_H

#include "base/buffer.h"

#define DIGEST_SIZE 32
#define DIGEST_NAME_LENGTH 64

struct digest {
    unsigned char bytes[DIGEST_SIZE];
};

struct digest_name {
    char text[DIGEST_NAME_LENGTH + 1];
};

/* Picks the processor's fastest code. Optional: the first digest does it otherwise. */
void digest_prepare(void);

struct digest digest_of(struct bytes bytes);
struct bytes digest_bytes(const struct digest *digest);
bool digest_equal(const struct digest *a, const struct digest *b);

/* In lower-case hexadecimal, and back. */
struct digest_name digest_name(const struct digest *digest);
bool digest_parse(struct bytes name, struct digest *digest);

#endif
