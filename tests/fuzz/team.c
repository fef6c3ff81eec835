/* Fuzzes the readers of a team's URL, of a cluster's redirects and of envelopes. */
#include "harness/harness.h"

#include "base/address.h"
#include "remote/envelope.h"

#include <stdlib.h>
#include <string.h>

static const struct seal seal = {.name_space = "kiln"};
static const struct digest key;

void fuzz_prepare(void)
{
    struct buffer envelope = {0};
    envelope_wrap(&seal, &key, bytes_of("entry"), &envelope);
    fuzz_add_seed(buffer_bytes(&envelope));
    fuzz_add_seed(bytes_of("rediss://ann:p%40ss@[::1]:6379/2"));
    fuzz_add_seed(bytes_of("redis+unix://password@/run/redis.sock?db=1"));
    buffer_free(&envelope);
}

void fuzz_one(struct bytes input)
{
    struct bytes entry;
    if (envelope_open(&seal, &key, input, &entry) == ENVELOPE_AUTHENTIC)
        fuzz_require(bytes_are(entry, "entry"));

    struct address address;
    char *url = bytes_copy(input);
    fuzz_require(url);
    if (!address_parse(&address, url))
        fuzz_require(address.peer.host[0] && address.database >= 0 && address.peer.port <= 65535 &&
                     (address.peer.port > 0 || address.peer.host[0] == '/'));
    if (address_parse_peer(&address.peer, input))
        fuzz_require(address.peer.port > 0 && strlen(address.peer.host) <= input.size);
    free(url);
}
